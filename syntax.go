// The structure of source code in any language, found without a parser: which lines are code, where
// a declaration ends, and what it is called. The evidence check and the leads share this one notion.
//
// The room also offers the outline of a source, as a definition for each of its parts; and a line's declaredName.

package main

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A source is a run of a file's lines. Its methods take and return indexes of them.
type source struct {
	language *language
	lines    []string

	unendedHeredocs int // each cost a long search, so after many the lexer stops looking
}

// newSource takes the language from the file's name.
func newSource(file string, lines []string) *source {
	return &source{language: languageOf(file), lines: lines}
}

// A scannedLine says what one line holds.
type scannedLine struct {
	code     string // trimmed, with no comment at either end; empty if the line does not start in code
	prose    bool   // it is a comment, or lies inside a long string
	endsText bool   // it closes a comment or string that an earlier line opened
}

// scan reads lines first to last. The first must not start inside a comment or string.
func (s *source) scan(first, last int) []scannedLine {
	lines := make([]scannedLine, last-first+1)
	if s.language.heading != nil {
		return lines
	}
	x := lexer{source: s}
	for i := first; i <= last; i++ {
		wasOpen := x.closer != ""
		code := x.scan(i)
		inMacro := s.isDirective(s.trimmed(i)) || strings.HasSuffix(s.lines[i], `\`)
		lines[i-first] = scannedLine{code: code, prose: code == "" && !inMacro, endsText: wasOpen && x.closer == ""}
	}
	return lines
}

// encloses reports whether any of the lines, which are in order, names a declaration around the target.
func (s *source) encloses(lines []int, target int) bool {
	const (
		maxEffort = 2_000_000 // lines to read: enough for any code that people write
		overshoot = 100       // the target may be a blank line, which is inside only if more follows
	)
	above, _ := slices.BinarySearch(lines, target)
	effort := 0
	for _, first := range slices.Backward(lines[:above]) {
		if s.inBlockComment(first) {
			continue
		}
		last := s.extent(first, min(target+overshoot, len(s.lines)))
		if last >= target {
			return true
		}
		effort += last - first + maxSignature
		if effort > maxEffort {
			break
		}
	}
	return slices.ContainsFunc(lines[above:], func(last int) bool { return s.closesAround(last, target) })
}

// inBlockComment goes by the look of the line, since a lexer that starts there cannot know.
func (s *source) inBlockComment(i int) bool {
	return strings.HasPrefix(s.trimmed(i), "* ") && !strings.Contains(s.lines[i], "(")
}

// closesAround reports whether line last ends a block around the target, as "} name;" ends a typedef.
func (s *source) closesAround(last, target int) bool {
	if last <= target || last >= len(s.lines) || !strings.HasPrefix(s.trimmed(last), "}") {
		return false
	}
	indent := indentOf(s.lines[last])
	for i := target + 1; i < last; i++ {
		if strings.HasPrefix(s.trimmed(i), "}") && indentOf(s.lines[i]) <= indent {
			return false
		}
	}
	return indentOf(s.lines[target]) > indent || s.extent(target, last+1) == last
}

func (s *source) trimmed(i int) string { return strings.TrimSpace(s.lines[i]) }

// firstWord returns the identifier that s starts with, if any.
func firstWord(s string) string {
	n := 0
	for n < len(s) && (isWordByte(s[n]) || s[n] >= utf8.RuneSelf || s[n] == '$') {
		n++
	}
	return s[:n]
}

func startsWithAny(s, marks string) bool { return s != "" && strings.ContainsAny(s[:1], marks) }

func endsWithAny(s, marks string) bool { return s != "" && strings.ContainsAny(s[len(s)-1:], marks) }

// indentOf returns the width of a line's indentation.
func indentOf(line string) (columns int) {
	const tabStop = 8
	for _, c := range line {
		switch c {
		case ' ':
			columns++
		case '\t':
			columns += tabStop - columns%tabStop
		default:
			return columns
		}
	}
	return columns
}
