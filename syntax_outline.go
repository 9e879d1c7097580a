// A file as a list of whole definitions, found without a parser.

package main

import (
	"context"
	"strings"
)

// Lengths in lines.
const (
	maxDefinitionLines = 120 // a longer definition is given in parts
	maxPartLines       = 50
	maxContainerLines  = 30 // a longer class is given as its members
	minInnerLines      = 10 // a shorter definition inside a function is just some of its lines

	maxOutlineDepth = 8
)

type definition struct {
	first, last int    // indexes of lines, with the comment above it
	header      int    // the line that declares it, or that declares what it is part of
	name        string // empty for a run of small statements
	owner       string // the names of the containers around it
	head        bool   // it starts the thing named
	part        bool   // the thing named has more lines than these
	container   bool   // it may hold other definitions
}

// outline returns what it has found so far if ctx ends.
func (s *source) outline(ctx context.Context) []definition {
	whole := outliner{source: s}
	return whole.split(ctx, 0, len(s.lines))
}

// An outliner divides a file, or one long definition in it.
type outliner struct {
	*source
	parent definition // what is being divided, unless that is the file
	depth  int        // of definitions around these lines
	loose  int        // the first line that is in no definition yet
	found  []definition

	decorators, afterDecorators int // the latest run of them, which may span lines
}

// split divides lines [from, to), one statement at a time.
func (o *outliner) split(ctx context.Context, from, to int) []definition {
	x := lexer{source: o.source}
	for i := from; i < to; i++ {
		if ctx.Err() != nil {
			return o.found
		}
		code := o.trimmed(i)
		if o.language.heading == nil {
			code = x.scan(i)
		}
		if code != "" || o.trimmed(i) == "" && !x.inString(i) {
			o.cutLongRun(i)
		}
		var last int
		switch {
		case strings.HasPrefix(o.lines[i], "#define") && x.resume > i+1:
			last = min(x.resume, to) - 1
		case code == "", o.language.directives && code == firstWord(code)+":": // a label, such as public:
			continue
		default:
			last = o.extent(i, to)
		}
		o.addStatement(ctx, i, last)
		i = last
		x = lexer{source: o.source}
	}
	o.addLoose(to)
	return o.found
}

// addStatement makes a definition of lines [start, last] if they have a name or are long. Otherwise they stay loose.
func (o *outliner) addStatement(ctx context.Context, start, last int) {
	d := o.declaration(start, last)
	d.first = o.firstAbove(start)
	if d.name == "" && isDecorator(o.trimmed(start)) {
		o.decorators, o.afterDecorators = d.first, last+1
	}

	length := last - start
	long := length >= maxDefinitionLines
	if !long && (d.name == "" || o.inFunction() && length < minInnerLines) {
		return
	}
	d.owner = o.owner()
	d.head = d.name != ""
	d.part = d.name == ""
	if d.name == "" && o.inFunction() {
		d.name, d.owner, d.header = o.parent.name, o.parent.owner, o.parent.header
	}

	o.addLoose(d.first)
	o.loose = last + 1
	if o.depth < maxOutlineDepth && (long || d.container && length >= maxContainerLines) {
		inner := outliner{source: o.source, parent: d, depth: o.depth + 1, loose: d.first}
		o.found = append(o.found, inner.split(ctx, o.body(max(d.header, start), last), last+1)...)
	} else {
		o.found = append(o.found, d)
	}
}

// firstAbove returns the first line that belongs with a statement: of its preamble, or of the decorators above that.
func (o *outliner) firstAbove(start int) int {
	first := o.preamble(start, o.loose)
	if first > o.afterDecorators {
		return first
	}
	return max(min(first, o.decorators), o.loose)
}

// cutLongRun ends the loose lines before the statement on line i, if there are many.
func (o *outliner) cutLongRun(i int) {
	if i-o.loose >= maxPartLines {
		o.addLoose(o.preamble(i, o.loose))
	}
}

// addLoose makes a definition of the loose lines before end. They are a part of the parent, if there is one.
func (o *outliner) addLoose(end int) {
	d := o.parent
	d.first, d.last = o.withoutBlanks(o.loose, end-1)
	o.loose = end
	if o.isOnlyAnEnd(d.first, d.last) {
		return
	}
	d.part = o.depth > 0
	d.head = o.parent.head && d.first <= o.parent.header
	if !d.head && !o.inFunction() {
		d.name, d.owner = "", o.owner()
	}
	if o.depth == 0 {
		d.header = d.first
	}
	o.found = append(o.found, d)
}

func (o *outliner) inFunction() bool { return o.parent.name != "" && !o.parent.container }

func (o *outliner) owner() string { return strings.TrimSpace(o.parent.owner + " " + o.parent.name) }

func (s *source) withoutBlanks(first, last int) (int, int) {
	for first <= last && s.trimmed(first) == "" {
		first++
	}
	for first <= last && s.trimmed(last) == "" {
		last--
	}
	return first, last
}

// isOnlyAnEnd reports whether lines [first, last] hold no more than the end of a container.
func (s *source) isOnlyAnEnd(first, last int) bool {
	for i := first; i <= last; i++ {
		if rest := strings.Trim(s.lines[i], " \t{}();,"); rest != "" && !endKeywords[rest] {
			return false
		}
	}
	return true
}

// declaration returns what lines [start, last] declare, which has no name if they declare nothing.
func (s *source) declaration(start, last int) definition {
	const maxLinesBeforeName = 3 // a return type, modifiers
	d := definition{first: start, last: last, header: start}
	if s.language.heading != nil {
		if rank := s.headingRank(start); rank > 0 {
			d.name = strings.Trim(s.lines[start][rank:], "#[] ")
		}
		d.container = true
		return d
	}
	start = s.skipTemplate(start, last)
	for i := start; i <= min(last, start+maxLinesBeforeName); i++ {
		line := s.trimmed(i)
		if s.isDirective(line) && i > d.first || isOnlyDecorator(line) {
			continue
		}
		d.name, d.container = declaredName(line, last > d.first)
		if d.name != "" {
			d.header = i
			return d
		}
		if line == "" || controlKeywords[firstWord(line)] || strings.ContainsAny(line, "({=\"'`") {
			break
		}
	}
	if last > start && firstWord(s.lines[start]) == "typedef" {
		d.name = firstWord(strings.TrimLeft(s.trimmed(last), "} *"))
	}
	return d
}

// skipTemplate returns the line after a C++ template's parameters, which look like declarations, or else start.
func (s *source) skipTemplate(start, last int) int {
	const maxLines = 6
	if firstWord(s.trimmed(start)) != "template" {
		return start
	}
	for i := start; i < min(last, start+maxLines); i++ {
		if strings.HasSuffix(s.lines[i], ">") {
			return i + 1
		}
	}
	return start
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

// preamble returns the first of the comments, decorators and return types that stand directly above line i.
func (s *source) preamble(i, floor int) int {
	if s.language.heading != nil {
		return i
	}
	floor = max(floor, i-maxDefinitionLines)
	indent := indentOf(s.lines[i])
	if i-2 >= floor && s.trimmed(i-1) == "" && strings.HasSuffix(s.lines[i-2], blockCommentEnd) {
		i-- // some styles leave a gap under a function's comment
	}
	for i > floor && s.isPreamble(i-1, indent) {
		i--
	}
	return i
}

func (s *source) isPreamble(i, indent int) bool {
	line := s.trimmed(i)
	switch {
	case line == "":
		return false
	case strings.HasPrefix(line, s.language.comment), strings.HasPrefix(line, "/*"):
		return true
	case line[0] == '*', strings.HasSuffix(line, blockCommentEnd):
		return true
	case indentOf(s.lines[i]) != indent:
		return false
	}
	isType := s.language.comment == "//" && line[0] != '#' && !strings.ContainsAny(line, "=;:{}()")
	return isType || isDecorator(line) || firstWord(line) == "template"
}

func isDecorator(line string) bool {
	return startsWithAny(line, "@[") || strings.HasPrefix(line, "#[")
}

func isOnlyDecorator(line string) bool {
	return endsWithAny(line, ")]") && isDecorator(line) && readLineHead(line).words == nil
}
