// Where a declaration ends, in any language and with no parser. The evidence check and the survey share this.

package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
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

const maxSignature = 30 // lines; past that, a brace is not looked for

var (
	continuingKeywords = wordSet(`rescue ensure else elsif elif except finally catch when where throws requires
		begin then do BEGIN AS IS`)
	accessKeywords = wordSet("private protected public")
	endKeywords    = wordSet("end fi done esac END End endif endfunction endfunc endmodule endmacro")

	// statementKeywords start a statement of a free-form language, even if the last had no semicolon.
	statementKeywords = wordSet("CREATE ALTER DROP GO DELIMITER")
	procedureStart    = regexp.MustCompile(`^(?i:CREATE|ALTER)(?i: OR \w+)? (?i:PROC|PACKAGE)`)
)

// extent returns the last line of the declaration that starts on line first, looking no further than limit.
//
// A declaration goes on while a bracket or a string is open, while lines are indented deeper than its first,
// while its last statement is unfinished, and over the few kinds of line that continue it at its own depth.
// In a file of sections, it goes on to the next heading.
func (s *source) extent(first, limit int) int {
	if s.language.heading != nil {
		return s.sectionEnd(first, limit)
	}
	x := lexer{source: s}
	code := x.scan(first)
	if code == "" && !x.inString(first+1) {
		return first
	}
	b := codeBlock{language: s.language, first: first, last: first, header: code, previous: code}
	b.indent = indentOf(s.lines[first])
	b.brace = s.openingBrace(first, code)
	for i := first + 1; i < limit; i++ {
		line := blockLine{index: i, indent: indentOf(s.lines[i]), inString: x.inString(i), inBrackets: x.depth > 0}
		line.code = x.scan(i)
		switch {
		case s.trimmed(i) == "":
		case line.code == "":
			b.addText(line)
			if line.inString && !x.inString(i+1) { // code may follow the string's end
				b.previous = s.trimmed(i)
			}
		case b.goesOn(line):
			b.addCode(line)
		default:
			return b.last
		}
	}
	return b.last
}

// A codeBlock is a declaration as far as it has been read.
type codeBlock struct {
	language    *language
	first, last int
	indent      int    // of the first line
	header      string // its code
	brace       int    // the line of a brace that opens the body from a line of its own
	entered     bool   // a brace has opened the body
	flat        bool   // that body is not indented, as in a C++ namespace
	previous    string // the latest code
	closed      bool   // that code was the end, unless something continues it
	trailing    bool   // a comment has begun that may be the next declaration's
}

type blockLine struct {
	index, indent        int
	code                 string
	inString, inBrackets bool // at its start
}

// goesOn reports whether a line of code is part of the block: if it is indented, or else one of a few kinds.
func (b *codeBlock) goesOn(line blockLine) bool {
	// After a blank line, trust the indentation over a bracket that may have been miscounted.
	afterGap := line.index > b.last+1
	surelyInBrackets := line.inBrackets && (!afterGap || b.flat)
	switch {
	case line.indent > b.indent: // the body
		return true
	case line.index <= b.brace: // the signature, up to a { on a line of its own
		return true
	case b.closed && !surelyInBrackets: // whatever follows the block's own } or end
		return false
	case line.inBrackets: // the ) of a long signature, or the } of the body
		return true
	case b.isUnfinished(line.code): // after a backslash, or in SQL before the semicolon
		return true
	case strings.HasPrefix(line.code, "<<"): // Ruby may start a here-document at the margin
		return true
	case line.indent < b.indent: // the end of the block around it
		return false
	case continuesBlock(line.code): // else, rescue, or the | of another case
		return true
	case isListItem(line.code) && b.hasList(): // YAML's "- item" under its "key:"
		return true
	}
	wasOneStatement := b.last == b.first && strings.HasSuffix(b.previous, ";") // so the end is of the block around it
	return endsBlock(line.code) && !wasOneStatement
}

func (b *codeBlock) addCode(line blockLine) {
	if !b.entered && strings.HasSuffix(b.previous, "{") {
		b.entered = true
		b.flat = line.indent <= b.indent && !endsBlock(line.code)
	}
	reopens := endsWithAny(line.code, "{([:")
	b.closed = line.indent <= b.indent && endsBlock(line.code) && !reopens && !b.language.freeForm
	b.previous = line.code
	b.last = line.index
	b.trailing = false
}

// addText adds a comment, or a line of a long string. A comment at the block's own depth belongs to what follows.
func (b *codeBlock) addText(line blockLine) {
	if line.indent <= b.indent && !line.inString {
		b.trailing = true
	}
	if !b.trailing && (!b.closed || line.inString) {
		b.last = line.index
	}
}

// isUnfinished reports whether the latest code needs the next, however that is indented.
func (b *codeBlock) isUnfinished(next string) bool {
	if b.language.freeForm {
		// A procedure's statements need not stand between BEGIN and END.
		inProcedure := procedureStart.MatchString(b.header) && !strings.EqualFold(firstWord(b.previous), "END")
		ended := strings.HasSuffix(b.previous, ";") && !inProcedure
		return !ended && !statementKeywords[strings.ToUpper(firstWord(next))]
	}
	return strings.HasSuffix(b.previous, `\`)
}

// hasList reports whether the block is a key, whose list may stand at the key's own depth.
func (b *codeBlock) hasList() bool {
	key, value, found := strings.Cut(b.header, ":")
	return found && !isListItem(key) && (value == "" || strings.HasSuffix(value, ":") || strings.HasPrefix(value, " &"))
}

func isListItem(code string) bool { return code == "-" || strings.HasPrefix(code, "- ") }

// continuesBlock reports whether the code, at a declaration's own depth, is more of it.
func continuesBlock(code string) bool {
	word := firstWord(code)
	isStatement := startsWithAny(strings.TrimSpace(code[len(word):]), "=;") // when = 1, BEGIN;
	// These lead another case of a type, end its parameters, or end a statement.
	cannotStart := startsWithAny(code, "|>;")
	return cannotStart || continuingKeywords[word] && !isStatement || accessKeywords[code]
}

func endsBlock(code string) bool { return code[0] == '}' || endKeywords[firstWord(code)] }

// openingBrace returns the line on which a signature's body opens with a leading brace, or first.
// What lies between may be at any depth: K&R parameters, qualifiers, another branch's signature.
func (s *source) openingBrace(first int, header string) int {
	if strings.HasSuffix(header, ";") || endsSignature(header) {
		return first
	}
	x := lexer{source: s}
	for i := first + 1; i < min(first+maxSignature, len(s.lines)); i++ {
		inBrackets := x.depth > 0
		code := x.scan(i)
		if strings.HasPrefix(code, "{") && !inBrackets {
			return i
		}
		if startsParagraph := code != "" && s.trimmed(i-1) == ""; startsParagraph || endsSignature(code) {
			break
		}
	}
	return first
}

// endsSignature is true of a prototype's end, and of a body. An empty pair of braces may be a parameter's default.
func endsSignature(code string) bool {
	hasBody := strings.HasSuffix(code, "}") || strings.ContainsAny(strings.ReplaceAll(code, "{}", ""), "{}")
	return hasBody || strings.HasSuffix(code, ");")
}

// sectionEnd is extent in a file of sections, where a heading runs to the next of its rank or higher.
func (s *source) sectionEnd(first, limit int) int {
	own, fenced := s.headingRank(first), false
	for i := first + 1; i < limit; i++ {
		if strings.HasPrefix(s.lines[i], "```") {
			fenced = !fenced
		}
		rank := s.headingRank(i)
		nextSection := rank > 0 && !fenced && rank <= own
		nextEntry := own == 0 && indentOf(s.lines[i]) <= indentOf(s.lines[first])
		if nextSection || nextEntry {
			return i - 1
		}
	}
	return limit - 1
}

// headingRank is least for the highest heading, and 0 for a line that is none.
func (s *source) headingRank(i int) int {
	return len(s.language.heading.FindString(s.lines[i]))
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
		if strings.HasPrefix(s.trimmed(first), "* ") && !strings.Contains(s.lines[first], "(") {
			continue // inside a /* comment, which a lexer that starts here cannot know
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

// closesAround reports whether line last ends a block around the target, as "} name;" ends a typedef.
func (s *source) closesAround(last, target int) bool {
	if last >= len(s.lines) || !strings.HasPrefix(s.trimmed(last), "}") {
		return false
	}
	for i := target + 2; i < last; i++ { // the brace may have a line of its own
		if indentOf(s.lines[i]) <= indentOf(s.lines[last]) && strings.Contains(s.lines[i], "{") {
			return false
		}
	}
	return true
}

func (s *source) trimmed(i int) string { return strings.TrimSpace(s.lines[i]) }

// firstWord returns the identifier that s starts with, if any.
func firstWord(s string) string {
	for i, c := range s {
		if c < utf8.RuneSelf && !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '$' {
			return s[:i]
		}
	}
	return s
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
