// Telling what was typed from what was pasted, when they come as one stream.

package main

import (
	"regexp"
	"slices"
	"strings"
)

const maxTypedLines = 20 // at each end of a stream with a long paste

// A pastedLine belongs to a diff, a trace, a compiler's output, a log or a map.
var pastedLine = regexp.MustCompile(`^` + anyOf(`
	[ \t\xA0]+\S                                 # \tindented
	[-+\\{}\[\]>|]                               # +added
	\x60{3}                                      # \x60\x60\x60diff
	@@|diff -|index [\da-f]                      # diff --git a/a b/a
	(rename|copy) (from|to)\x20                  # rename from a.py
	(new|deleted|old) (file )?mode\x20           # new file mode 100644
	(similarity index|Binary files|Only in)\x20  # Only in src: a.py
	commit [\da-f]{7}|(Index|Author|Date):\x20   # commit 34499b88
	(Caused by|panic|fatal error|warning):\x20   # panic: late
	Traceback \(|goroutine \d|Exception in\x20   # goroutine 1 [running]:
	at \S|#\d                                    # at main (a.js:1:1)
	\S+\(.*\)$                                   # main.run(0x1)
	\S*(?i:error|exception)\S*:\x20              # TypeError: no
	(\w: )?\S+[:(]\d+\S*[:)]([ \t]|$)            # a.c:12:3: note
	\d+ +\|                                      # 12 | code
	\d{4}[-/]\d\d[-/]\d\d                        # 2026-01-31 10:00 started
	[^\t]*\t[^\t]*\t\x{FEFF}?\d{4}-              # job\tstep\t2026-01-31T10:00:00Z started
	unverified \(                                # unverified (a.c:1) Reads it.
`))

var askingLine = regexp.MustCompile(`(?i)` + anyOf(`
	\?( |$)|？                                # Is it safe?
	^(who|what|when|where|which|why|how)\b   # why does it fail
	^(explain|list|find|trace|review)\b      # Review this.
	^(tell|show|describe|fix|help)\b         # Tell me the cause.
`))

// afterMap divides the line on which a map with no final line break meets its question.
var afterMap = regexp.MustCompile(`^(\{".*\}|\}) ?(\pL[^{}]*)$`)

// separate returns the typed lines, and the stream with those lines left empty.
func separate(stream string) (typed, pasted string) {
	lines := splitLines(stream)
	if parts := afterMap.FindStringSubmatch(prefix(lines[len(lines)-1], maxQuestion)); parts != nil {
		lines = append(lines[:len(lines)-1], parts[1], parts[2])
	}
	start, end := pastedRange(lines, hasLongPaste(stream, lines))
	if start == end || len(lines) == 1 {
		return stream, ""
	}
	askingAbove, askingBelow := upToLastQuestion(lines[:start]), upToLastQuestion(lines[end:])
	switch {
	case askingBelow > 0: // so prose above that asks nothing is pasted too, as a map's summary is
		start = askingAbove
	case askingAbove > 0: // so the prose below is a log's last words
		start, end = askingAbove, len(lines)
	case !slices.ContainsFunc(splitLines(prefix(stream, maxQuestion)), isPasted):
		return stream, "" // nothing tells that it is anything but a question
	}
	typed = strings.Join(slices.Concat(lines[:start], lines[end:]), "\n")
	return typed, strings.Repeat("\n", start) + strings.Join(lines[start:end], "\n") + "\n"
}

// hasLongPaste is true of a stream that is too long for a question, or is long and has any pasted line.
func hasLongPaste(stream string, lines []string) bool {
	return len(stream) > maxQuestion || len(stream) > logViewSize && slices.ContainsFunc(lines, isPasted)
}

func isPasted(line string) bool { return pastedLine.MatchString(prefix(line, KiB)) }

// pastedRange returns the indexes from the first pasted line to just past the last.
func pastedRange(lines []string, hasLongPaste bool) (start, end int) {
	isTyped := func(i int) bool {
		isFarInside := maxTypedLines <= i && i < len(lines)-maxTypedLines
		return !(hasLongPaste && isFarInside) && !isPasted(lines[i])
	}
	end = len(lines)
	for start < end && isTyped(start) {
		start++
	}
	for start < end && isTyped(end-1) {
		end--
	}
	return start, end
}

// upToLastQuestion counts the lines up to the last one that asks something.
func upToLastQuestion(lines []string) int {
	for i, line := range slices.Backward(lines) {
		if askingLine.MatchString(line) {
			return i + 1
		}
	}
	return 0
}
