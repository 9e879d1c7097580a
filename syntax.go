// The structure of source code in any language, found without a parser.
//
// The room also offers a source's outline of each definition, declaredName, firstWord and indentOf.

package main

import (
	"slices"
	"strings"
)

// A source is a run of a file's lines.
type source struct {
	*syntax
	lines  []string
	misses int // searches for the end of a here-document that found none; after many, it stops looking
}

// newSource takes the language from the file's name.
func newSource(file string, lines []string) *source {
	return &source{syntax: syntaxOf(file), lines: lines}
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
	if s.heading != "" {
		return lines
	}
	x := lexer{source: s}
	for i := first; i <= last; i++ {
		wasOpen := x.closer != ""
		code := x.scan(i)
		directive := strings.HasSuffix(s.lines[i], `\`) || s.comment == "//" && strings.HasPrefix(s.lines[i], "#")
		lines[i-first] = scannedLine{code: code, prose: code == "" && !directive, endsText: wasOpen && x.closer == ""}
	}
	return lines
}

// encloses reports whether one of the hits names a declaration that reaches the range.
func (s *source) encloses(hits []int, offset, line int) bool {
	target, effort := line-offset, 2_000_000 // lines to read: enough for any code that people write
	for _, hit := range slices.Backward(hits) {
		switch at := hit - offset; {
		case at < target && effort > 0:
			if code := strings.TrimSpace(s.lines[at]); strings.HasPrefix(code, "* ") && !strings.Contains(code, "(") {
				continue // inside a block comment, where the lexer cannot know it is
			}
			last := s.extent(at, min(target+100, len(s.lines))) // a little further, as the range may start on a blank line
			if effort -= last - at + 30; last >= target {
				return true
			}
		case at > target && at < len(s.lines) && strings.HasPrefix(strings.TrimSpace(s.lines[at]), "}"):
			// typedef struct { … } name;
			if !slices.ContainsFunc(s.lines[target+1:at], func(line string) bool {
				return strings.HasPrefix(strings.TrimSpace(line), "}") && indentOf(line) <= indentOf(s.lines[at])
			}) && (indentOf(s.lines[target]) > indentOf(s.lines[at]) || s.extent(target, at+1) == at) {
				return true
			}
		}
	}
	return false
}
