// The view of a log: its end, and the lines nearest to those that are loud, as errors are.

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	logViewSize  = 32 * KiB
	maxLogLine   = 400       // bytes, unless there is room for more of every line
	maxClueLine  = 32 * KiB  // one line may hold a whole trace
	maxClueLines = 256 * KiB // together
)

func viewLog(text string, lines []string) attachment {
	a := attachment{kind: attachedLog, text: text, isPartial: len(text) > logViewSize}
	nearest := nearestToLoud(lines)
	if a.isPartial {
		width := max(maxLogLine, logViewSize/len(lines))
		isShown := chooseLines(lines, nearest, width)
		nearest = filter(nearest, func(i int) bool { return isShown[i] })
		a.view = writeChosen(lines, isShown, width)
	} else {
		a.view = numberLines(lines)
	}
	size := 0
	for _, i := range nearest {
		line := unquoteFields(prefix(lines[i], maxClueLine))
		if size += len(line); size > maxClueLines {
			break
		}
		a.places = append(a.places, writtenPlaces(line, false)...)
		a.messages = append(a.messages, loggedMessage.FindAllString(line, -1)...)
	}
	return a
}

var (
	loggedMessage = regexp.MustCompile(`(?i)(?:error|exception|panic|fatal|warn(?:ing)?)\b[\]:]* +.+`)
	quotedField   = regexp.MustCompile(`[:=,[] ?` + jsonString)
)

// unquoteFields brings out a trace that a structured log has in one string, with its line breaks escaped.
func unquoteFields(line string) string {
	if !strings.Contains(line, `\n`) {
		return line
	}
	return quotedField.ReplaceAllStringFunc(line, func(field string) string {
		var value string
		if json.Unmarshal([]byte(field[1:]), &value) != nil {
			return field
		}
		return "\n" + unquoteFields(value) + "\n" // Docker quotes a whole line of JSON again
	})
}

var (
	loudCapitals = []string{"FAIL", "ERR", "FATAL"}
	loudWords    = []string{"error", "exception", "fatal", "panic", "fail"}
)

func isLoud(line string) bool {
	// Python's frames are, so that of a traceback the last, which is the innermost, comes first.
	if containsAny(line, loudCapitals) || strings.Contains(line, `.py", line `) {
		return true
	}
	lower := lowerASCII(line)
	return slices.ContainsFunc(loudWords, func(word string) bool { return isAnnounced(lower, word) })
}

// isAnnounced is true of "error:", "errors(" and "[error]", but two colons are a module's, as in error::test_ok.
func isAnnounced(line, word string) bool {
	for {
		_, rest, found := strings.Cut(line, word)
		if !found {
			return false
		}
		line = rest[len(firstWord(rest)):]
		if startsWithAny(line, ":[]()!") && !strings.HasPrefix(line, "::") {
			return true
		}
	}
}

// nearestToLoud returns the lines' indexes by their distance from a loud line, and among equals the later first.
// Each repeat of a loud line, numbers apart, counts as one line further away.
func nearestToLoud(lines []string) []int {
	indexes, distance := make([]int, len(lines)), make([]int, len(lines))
	repeats := map[string]int{}
	below := len(lines)
	for i, line := range slices.Backward(lines) {
		below++
		if isLoud(line) {
			key := withoutDigits(prefix(line, maxLogLine))
			below = min(below, repeats[key])
			repeats[key]++
		}
		indexes[i], distance[i] = i, below
	}
	for i := 1; i < len(lines); i++ {
		distance[i] = min(distance[i], distance[i-1]+1)
	}
	slices.SortFunc(indexes, func(a, b int) int { return cmp.Or(distance[a]-distance[b], b-a) })
	return indexes
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return '0' <= r && r <= '9' }), "")
}

// chooseLines gives a third of the view to the end, and the rest to the nearest lines.
func chooseLines(lines []string, nearest []int, width int) (isShown []bool) {
	isShown = make([]bool, len(lines))
	size := 0
	show := func(i int) {
		if _, text := tidyLogLine(lines[i], width); text != "" && !isShown[i] {
			isShown[i] = true
			size += len(numbered(i+1, text))
		}
	}
	for i := len(lines) - 1; i >= 0 && size < logViewSize/3; i-- {
		show(i)
	}
	for _, i := range nearest {
		if size >= logViewSize {
			break
		}
		show(i)
	}
	return isShown
}

// logPrefix is a time, and before it the job and the step that gh adds.
var logPrefix = regexp.MustCompile(`^([^\t]*\t[^\t]*\t)?\x{FEFF}?\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]? ?`)

// tidyLogLine returns what a terminal would be left with, and apart from that the line's job and step, if any.
func tidyLogLine(line string, width int) (step, text string) {
	if match := logPrefix.FindStringSubmatch(prefix(line, maxLogLine)); match != nil {
		step, line = oneLine(match[1]), line[len(match[0]):]
	}
	line = trimEnd(line)
	line = line[strings.LastIndexByte(line, '\r')+1:]
	return step, clip(line, width)
}

// writeChosen names a step where it begins. The numbers show the gaps.
func writeChosen(lines []string, isShown []bool, width int) string {
	var view strings.Builder
	current := ""
	for i, line := range lines {
		if !isShown[i] {
			continue
		}
		step, text := tidyLogLine(line, width)
		if step != current && step != "" && view.Len() < logViewSize {
			current = step
			fmt.Fprintf(&view, "[%s]\n", step)
		}
		view.WriteString(numbered(i+1, text))
	}
	return view.String()
}

func numberLines(lines []string) string {
	var view strings.Builder
	for i, line := range lines {
		if !isBlank(line) {
			view.WriteString(numbered(i+1, line))
		}
	}
	return view.String()
}

func numbered(number int, line string) string { return fmt.Sprintf("%d\t%s\n", number, line) }
