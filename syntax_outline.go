// What a line declares, and a file as a list of whole definitions.

package main

import (
	"context"
	"slices"
	"strings"
)

const (
	maxDefinitionLines = 120 // a longer definition is given in parts
	maxPartLines       = 50  // of such a part, or of any other run of small statements
	maxContainerLines  = 30  // a longer class is given as its members
	minInnerLines      = 10  // a shorter definition inside a function is just some of its lines
	maxOutlineDepth    = 8   // each level reads its lines again
)

// A definition is a function, a class or the like; or a part of a long one; or a run of small statements.
type definition struct {
	first, last int    // indexes of lines, with the comment above it
	header      int    // the line that declares it, or that declares what it is part of
	name        string // empty for a run of small statements
	owner       string // the names of the containers around it
	part        bool   // the thing named has more lines than these
	container   bool   // it may hold other definitions
}

// outline returns definitions that are in order and do not overlap. If ctx ends, the last one has all that is left.
func (s *source) outline(ctx context.Context) []definition {
	file := outliner{source: s, parent: definition{last: len(s.lines) - 1}}
	return file.split(ctx, 0)
}

// An outliner divides a file, or one long definition in it.
type outliner struct {
	*source
	parent definition // what is being divided
	depth  int        // of definitions around these lines
	loose  int        // the first line that is in no definition yet
	found  []definition
}

// split divides the parent one statement at a time, starting on line from.
func (o *outliner) split(ctx context.Context, from int) []definition {
	x, end := lexer{source: o.source}, o.parent.last+1
	preamble := from // where the next statement's comments and decorators begin
	for i := from; i < end && ctx.Err() == nil; i++ {
		if i-o.loose >= maxPartLines {
			o.addLoose(preamble)
		}
		kind, last := o.readStatement(&x, i)
		if kind == separatingLine {
			preamble = i + 1
		}
		if kind != statementLine {
			continue
		}
		d := o.declaration(i, last)
		d.first = max(preamble, i-maxDefinitionLines)
		standsAlone := o.standsAlone(d, i)
		if standsAlone {
			o.add(ctx, d, i)
		}
		if standsAlone || !o.introducesNext(i, last) {
			preamble = last + 1
		}
		i = last
		x = lexer{source: o.source}
	}
	o.addLoose(end)
	return o.found
}

type lineKind int

const (
	commentLine    lineKind = iota // it goes with the next statement
	separatingLine                 // it keeps what is above it from doing so
	statementLine
)

// readStatement says what line i is, and where the statement ends if it starts one.
func (o *outliner) readStatement(x *lexer, i int) (kind lineKind, last int) {
	line, end := o.trimmed(i), o.parent.last+1
	code := line
	if o.language.heading == nil {
		code = x.scan(i)
	}
	// Some styles leave a blank line under a function's /* comment */.
	isGap := line == "" && x.closer == "" && (i == 0 || !strings.HasSuffix(o.lines[i-1], blockCommentEnd))
	isLabel := o.language.directives && code == firstWord(code)+":" // public:
	switch {
	case strings.HasPrefix(line, "#define") && x.resume > i+1:
		return statementLine, min(x.resume, end) - 1
	case isGap, isLabel, o.isDirective(line):
		return separatingLine, i
	case code == "":
		return commentLine, i
	}
	return statementLine, o.extent(i, end)
}

// standsAlone reports whether d, whose code begins on line start, is a definition. Otherwise its lines stay loose.
func (o *outliner) standsAlone(d definition, start int) bool {
	length := d.last - start
	isSmallInner := o.inFunction() && length < minInnerLines
	return length >= maxDefinitionLines || d.name != "" && !isSmallInner
}

// add adds d whole, or in its parts if it is long. Its code begins on line start.
func (o *outliner) add(ctx context.Context, d definition, start int) {
	d.owner = o.owner()
	if d.name == "" { // a long statement, which is a part of the function around it, if any
		d.part = true
		if o.inFunction() {
			d.name, d.owner, d.header = o.parent.name, o.parent.owner, o.parent.header
		}
	}
	o.addLoose(d.first)
	o.loose = d.last + 1
	length := d.last - start
	isLong := length >= maxDefinitionLines || d.container && length >= maxContainerLines
	if !isLong || o.depth == maxOutlineDepth {
		o.found = append(o.found, d)
		return
	}
	inner := outliner{source: o.source, parent: d, depth: o.depth + 1, loose: d.first}
	o.found = append(o.found, inner.split(ctx, o.body(max(d.header, start), d.last))...)
}

// addLoose makes a definition of the loose lines before end. They are a part of the parent, if that is not the file.
func (o *outliner) addLoose(end int) {
	d := o.parent
	d.first, d.last, d.part = o.loose, end-1, o.depth > 0
	o.loose = end
	for d.first <= d.last && o.isBlankOrEnd(d.first) {
		d.first++
	}
	if d.first > d.last {
		return
	}
	for o.trimmed(d.last) == "" {
		d.last--
	}
	if !d.part {
		d.header = d.first
	} else if d.first > d.header && !o.inFunction() { // such as a class's fields, below its opening
		d.name, d.owner = "", o.owner()
	}
	o.found = append(o.found, d)
}

func (o *outliner) inFunction() bool { return o.parent.name != "" && !o.parent.container }

func (o *outliner) owner() string { return strings.TrimSpace(o.parent.owner + " " + o.parent.name) }

func (s *source) isBlankOrEnd(i int) bool {
	rest := strings.Trim(s.trimmed(i), "{}();,")
	return rest == "" || endKeywords[rest]
}

// introducesNext reports whether lines [start, last] are a decorator, or a return type on a line of its own.
func (s *source) introducesNext(start, last int) bool {
	line := s.trimmed(start)
	isType := s.language.comment == "//" && !strings.ContainsAny(line, "=;:{}()") &&
		last+1 < len(s.lines) && strings.Contains(s.lines[last+1], "(")
	return isType || s.language.heading == nil && isDecorator(line)
}

// isDecorator is also true of an attribute, and of a C++ template's parameters.
func isDecorator(line string) bool {
	return startsWithAny(line, "@[") || strings.HasPrefix(line, "#[") || firstWord(line) == "template"
}

// declaration returns what lines [start, last] declare, which has no name if they declare nothing.
func (s *source) declaration(start, last int) definition {
	const maxLinesBeforeName = 3 // a return type, modifiers
	d := definition{last: last, header: start}
	if s.language.heading != nil {
		if rank := s.headingRank(start); rank > 0 {
			d.name = strings.Trim(s.lines[start][rank:], "#[] ")
		}
		d.container = true
		return d
	}
	if firstWord(s.trimmed(start)) == "template" && strings.HasSuffix(s.lines[last], ">") {
		return d // only its parameters, which look like declarations
	}
	for i := start; i <= min(last, start+maxLinesBeforeName); i++ {
		line := s.trimmed(i)
		if s.isDirective(line) && i > start {
			continue
		}
		if d.name, d.container = declaredName(line, last > start); d.name != "" {
			d.header = i
			return d
		}
		isWholeDecorator := isDecorator(line) && endsWithAny(line, ")]>")
		if controlKeywords[firstWord(line)] || strings.ContainsAny(line, "({=\"'`") && !isWholeDecorator {
			break
		}
	}
	if last > start && firstWord(s.lines[start]) == "typedef" {
		d.name = firstWord(strings.TrimLeft(s.trimmed(last), "} *"))
	}
	return d
}

// body returns the first line after a declaration's signature.
func (s *source) body(header, last int) int {
	if s.language.heading != nil {
		return header + 1
	}
	x := lexer{source: s}
	for i := header; i < min(last, header+maxSignature); i++ {
		code := x.scan(i)
		goesOn := x.depth > 0 || endsWithAny(code, "<,")
		if strings.HasSuffix(code, "{") || !goesOn && s.openingBrace(i, code) == i {
			return i + 1
		}
	}
	return header + 1
}

var (
	containerKeywords = wordSet(`class struct interface trait impl module mod namespace object enum record protocol
		extension union defmodule defimpl instance describe context`)
	definingKeywords = wordSet("func function def defp defmacro defn defun fn fun sub proc type macro_rules define")
	// typeKeywords may also give the type of something else: struct conn *open(…).
	typeKeywords = wordSet("struct enum union object")
	// namelessKeywords stand before a parenthesis, as a name does.
	namelessKeywords = wordSet("func function const var type decltype")
	controlKeywords  = wordSet(`if else elif elsif unless for foreach while until switch case when match try catch
		except with return yield await throw raise new do go defer assert import from use using require include
		package delete in not and or`)
)

// declaredName returns the name that a trimmed line declares, and whether that may hold other definitions.
// Without a keyword, only a line with a body can declare one.
func declaredName(line string, hasBody bool) (name string, container bool) {
	const maxWidth = 300
	if controlKeywords[firstWord(line)] || strings.HasPrefix(line, "*") {
		return "", false
	}
	words, rest := leadingWords(prefix(line, maxWidth))
	keyword, names := afterKeyword(words)
	container = containerKeywords[keyword]
	switch {
	case len(names) == 0 && container && hasBody && startsWithAny(rest, `"'`): // describe "a title" do
		return keyword, true
	case len(names) > 1 && typeKeywords[keyword] && startsWithAny(rest, "(="): // only the type of what is declared
	case container && !hasBody && strings.HasPrefix(rest, ";"): // struct conn; is defined elsewhere
	case len(names) > 0:
		return names[0], container
	}
	// What is left are the forms "name(", "name =" and "name:".
	hasBody = hasBody || strings.HasSuffix(line, "}")
	if !hasBody || len(words) == 0 || !startsWithAny(rest, "(=:") || namelessKeywords[words[len(words)-1]] {
		return "", false
	}
	name = words[len(words)-1]
	isObject := rest[0] == '=' && strings.HasSuffix(rest, "= {")
	return name, isObject || containerKeywords[name]
}

// leadingWords returns a line's words up to where its parameters, its value or its body begins, and the rest of it.
// It leaves out qualifiers, annotations and type arguments.
func leadingWords(line string) (words []string, rest string) {
	line = strings.TrimLeft(line, "(#") // (defun, #define
	for line != "" {
		word := firstWord(line)
		line = line[len(word):]
		switch {
		case word == "func" && strings.HasPrefix(line, " ("): // Go's receiver
			line = skipBrackets(line[1:])
		case word == "pub", isMacroName(word) && strings.Contains(skipBrackets(line), "("): // pub(crate), API(int) f()
			line = skipBrackets(line)
		case word == "fun" && strings.HasPrefix(line, " `"): // Kotlin's name with spaces
			name, rest, _ := strings.Cut(line[2:], "`")
			return []string{word, name}, rest
		case word != "":
		case line[0] == '@':
			line = skipBrackets(line[strings.IndexAny(line+" ", " ("):])
		case startsWithAny(line, "<["):
			line = skipBrackets(line)
		case line[0] == '.', strings.HasPrefix(line, "::"):
			words, line = words[:max(len(words)-1, 0)], strings.TrimLeft(line, ".:")
		case startsWithAny(line, "(=:{;\"'`/#"):
			return words, line
		default:
			line = line[1:]
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return words, ""
}

// afterKeyword returns the keyword of "def name" or "class Name", and the words from that name on.
func afterKeyword(words []string) (keyword string, names []string) {
	at := slices.IndexFunc(words, func(word string) bool { return containerKeywords[word] || definingKeywords[word] })
	if at < 0 {
		return "", nil
	}
	keyword, names = words[at], words[at+1:]
	if keyword == "impl" { // impl Trait for Name
		names = names[slices.Index(names, "for")+1:]
	}
	for len(names) > 1 && (containerKeywords[names[0]] || containerKeywords[keyword] && isMacroName(names[0])) {
		names = names[1:] // enum class Name, class LIB_API Name
	}
	return keyword, names
}

func isMacroName(word string) bool {
	return strings.Contains(word, "_") && word == strings.ToUpper(word)
}

// skipBrackets returns what follows the bracketed text that s starts with, or s if it starts with none.
func skipBrackets(s string) string {
	const openers, closers = "([<", ")]>"
	if !startsWithAny(s, openers) {
		return s
	}
	opener, closer := s[0], closers[strings.IndexByte(openers, s[0])]
	depth := 0
	for at := range len(s) {
		switch s[at] {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return s[at+1:]
		}
	}
	return ""
}
