// A file as a list of whole definitions, found without a parser.

package main

import (
	"context"
	"slices"
	"strings"
)

const (
	maxDefinition = 120 // lines; a longer one is given in parts
	maxPart       = 50
	maxContainer  = 30 // a longer class is given as its members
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

var (
	containers = wordSet("class struct interface trait impl module mod namespace object enum record protocol extension union defmodule defimpl instance describe context")
	declarers  = wordSet("func function def defp defmacro defn defun fn fun sub proc type typedef macro_rules define")
	nameless   = wordSet("function const var type decltype")
	controls   = wordSet("if else elif elsif unless for foreach while until switch case when match try catch except with return yield await throw raise new do go defer assert import from use using require include package delete in not and or")
)

// outline returns what it has found so far if ctx ends.
func (s *source) outline(ctx context.Context) []definition {
	return s.split(ctx, 0, len(s.lines), definition{header: -1}, false, 0)
}

// split divides lines [from, to) of the parent, in which all is one body if flat.
func (s *source) split(ctx context.Context, from, to int, parent definition, flat bool, depth int) (defs []definition) {
	loose := from // the first line that is in no definition yet
	if parent.header >= 0 {
		loose = parent.first
	}
	owner := strings.TrimSpace(parent.owner + " " + parent.name)
	flush := func(end int) {
		d := parent
		d.part = parent.header >= 0
		if d.first, d.last = s.trim(loose, end-1); d.first <= d.last {
			if d.head = parent.head && d.first <= parent.header; !d.head && !flat {
				d.name, d.owner = "", owner
			}
			if d.header < 0 {
				d.header = d.first
			}
			defs = append(defs, d)
		}
		loose = end
	}
	x, decorator, decoratorEnd := lexer{source: s}, 0, -2
	for i := from; i < to; i++ {
		if ctx.Err() != nil {
			return defs
		}
		code := s.lines[i]
		if s.heading == "" {
			code = x.scan(i)
		}
		if i-loose >= maxPart && (code != "" || strings.TrimSpace(s.lines[i]) == "" && x.closer == "") && s.lead(i, loose) > loose {
			flush(s.lead(i, loose))
		}
		macro := code == "" && s.comment == "//" && x.until > i && strings.HasPrefix(s.lines[i], "#define")
		label := s.comment == "//" && code == firstWord(code)+":" && !s.regexp
		if strings.TrimSpace(code) == "" && !macro || label {
			continue
		}
		last := min(x.until, to-1)
		if !macro {
			last = s.extent(i, to)
		}
		header, name, container := s.declaration(i, last)
		first := s.lead(i, loose)
		if first <= decoratorEnd+1 {
			first = max(min(first, decorator), loose)
		}
		if strings.HasPrefix(code, "@") || strings.HasPrefix(code, "#[") { // it may span lines, which lead cannot see
			decorator, decoratorEnd = first, last
		}
		if long := last-i >= maxDefinition; name != "" && (!flat || last-i >= 10) || long {
			d := definition{first: first, last: last, header: header, name: name, owner: owner, head: name != "", part: name == "", container: container}
			if name == "" && flat {
				d.name, d.owner, d.header = parent.name, parent.owner, parent.header
			}
			flush(d.first)
			if (long || container && last-i >= maxContainer) && depth < 8 {
				defs = append(defs, s.split(ctx, s.body(max(header, i), last), last+1, d, !container && d.name != "", depth+1)...)
			} else {
				defs = append(defs, d)
			}
			loose = last + 1
		}
		i, x = last, lexer{source: s}
	}
	flush(to)
	return defs
}

// body returns the first line after a declaration's signature.
func (s *source) body(header, last int) int {
	x := lexer{source: s}
	for i := header; s.heading == "" && i < min(last, header+30); i++ {
		if code := x.scan(i); strings.HasSuffix(code, "{") || x.depth == 0 && !strings.HasSuffix(code, "<") && !strings.HasSuffix(code, ",") && s.openingBrace(i, code) == i {
			return i + 1
		}
	}
	return header + 1
}

func (s *source) trim(first, last int) (int, int) {
	for first <= last && strings.TrimSpace(s.lines[first]) == "" {
		first++
	}
	for first <= last && strings.Trim(s.lines[last], " \t") == "" {
		last--
	}
	if rest := strings.Trim(strings.Join(s.lines[first:min(last+1, first+3)], ""), " \t{}();,"); last-first < 3 && (rest == "" || enders[rest]) {
		return first, first - 1 // only the end of a container
	}
	return first, last
}

// lead returns the first of the comments, decorators and return types that stand directly above line i.
func (s *source) lead(i, floor int) int {
	floor = max(floor, i-maxDefinition)
	for at := i - 1; at >= floor && s.heading == ""; at-- {
		line := strings.TrimSpace(s.lines[at])
		comment := line != "" && (strings.HasPrefix(line, s.comment) || line[0] == '*' || strings.HasPrefix(line, "/*") || strings.HasSuffix(line, "*/"))
		switch {
		case line == "" && at == i-1 && at > floor && strings.HasSuffix(s.lines[at-1], "*/"): // a gap after a block comment
		case comment, line != "" && indentOf(s.lines[at]) == indentOf(s.lines[i]) && (line[0] == '@' || line[0] == '[' || strings.HasPrefix(line, "#[") ||
			strings.HasPrefix(line, "template") || s.comment == "//" && line[0] != '#' && !strings.ContainsAny(line, "=;:{}()")):
			i = at
		default:
			return i
		}
	}
	return i
}

// declaration returns the line that names what lines [first, last] declare, and the name, if they declare anything.
func (s *source) declaration(first, last int) (header int, name string, container bool) {
	if s.heading != "" {
		if strings.HasPrefix(s.lines[first], s.heading) {
			name = strings.Trim(s.lines[first], "#[] ")
		}
		return first, name, true
	}
	start := first
	if firstWord(strings.TrimSpace(s.lines[first])) == "template" { // its parameters may call macros
		start += 1 + slices.IndexFunc(s.lines[first:min(last, first+6)], func(line string) bool { return strings.HasSuffix(line, ">") })
	}
	for header = start; header <= min(last, start+3); header++ {
		line := strings.TrimSpace(s.lines[header])
		if name, container = declaredName(line, last > first); name != "" {
			return header, name, container
		}
		if line == "" || controls[firstWord(line)] || strings.ContainsAny(line, "({=\"'`") && !strings.HasPrefix(line, "template") {
			break
		}
	}
	if end := strings.TrimSpace(s.lines[last]); last > first && firstWord(s.lines[first]) == "typedef" {
		return first, firstWord(strings.TrimLeft(end, "} *")), false
	}
	return first, "", false
}

// declaredName returns the name that a line declares. Without a keyword, only a line with a body can declare one.
func declaredName(line string, hasBody bool) (name string, container bool) {
	line = prefix(line, 300)
	if controls[firstWord(line)] || line == "" || strings.HasPrefix(line, "#[") || line[0] == '@' && !strings.Contains(line, " ") {
		return "", false
	}
	keyword, previous, angles := "", "", 0
	for at := 0; at < len(line); at++ {
		c := line[at]
		word := firstWord(line[at:])
		switch {
		case c == '<' && (keyword != "" || previous != ""):
			angles++
		case c == '>' && angles > 0:
			angles--
		case angles > 0:
		case word != "":
			at += len(word) - 1
			rest := strings.TrimLeft(line[at+1:], " ")
			switch {
			case (containers[word] || declarers[word]) && !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ":") && !declarers[keyword] || keyword == "typedef" && containers[word]:
				keyword = word
			case keyword == "impl" && (word == "for" || slices.Contains(strings.Fields(rest), "for")):
			case strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "::") || keyword != "" && word == strings.ToUpper(word) && strings.Contains(word, "_") && firstWord(rest) != "" && keyword != "define":
			case containers[keyword] && strings.HasPrefix(rest, "*"), containers[keyword] && firstWord(rest) != "" && strings.HasPrefix(rest[len(firstWord(rest)):], "("):
				keyword = "" // struct x *f(…)
			case keyword != "" && (hasBody || !containers[keyword] || !strings.HasSuffix(line, ";") || strings.ContainsAny(line, "{(")) && keyword != "typedef":
				return word, containers[keyword]
			}
			previous = word
		case c == '(' && (keyword == "func" && previous == "func" || previous == "pub"): // a receiver, a visibility
			at += max(strings.IndexByte(line[at:], ')'), 0)
		case c == '(' && at == 0:
		case c == '(' || c == '=' || c == ':' && keyword == "" && !strings.HasPrefix(line[at:], "::") && (at == 0 || line[at-1] != ':'):
			if nameless[previous] || !hasBody && !strings.HasSuffix(line, "}") || line[0] == '@' && !strings.Contains(line[:at], " ") {
				return "", false
			}
			return previous, containers[previous] || c == '=' && strings.HasSuffix(line, "= {")
		case c == '"' || c == '\'' || c == '/' || c == '#' && at > 0 || c == '*' && at == 0:
			if containers[keyword] && hasBody { // describe 'x' do
				return keyword, true
			}
			return "", false
		}
	}
	return "", false
}
