// Just enough of every language to tell code from comments and strings, and to count brackets.

package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

type syntax struct {
	comment string // starts a line comment; "//" implies /* */ and # directives
	quotes  string // the quotes that make strings; a ' outside them is a character or nothing
	long    string // those of the quotes whose strings may span lines
	heredoc bool
	regexp  bool   // /.../ literals
	heading string // in a file of sections, what starts one
}

var syntaxes = func() map[string]*syntax {
	byExt := map[string]*syntax{}
	for exts, s := range map[string]*syntax{
		"c h cc cpp cxx hh hpp hxx inl ipp tcc cu m mm java kt kts scala swift cs zig proto sol v sv d": {comment: "//", quotes: `"`},
		"go": {comment: "//", quotes: "\"`", long: "`"},
		"rs": {comment: "//", quotes: `"`, long: `"`},
		"js jsx mjs cjs ts tsx mts cts vue svelte":     {comment: "//", quotes: "\"'`", long: "`", regexp: true},
		"dart groovy gradle css scss less":             {comment: "//", quotes: `"'`},
		"php":                                          {comment: "//", quotes: `"'`, long: `"`, heredoc: true},
		"py pyi pyx bzl yaml yml r jl nim cmake mk gd": {comment: "#", quotes: `"'`},
		"rb rake gemspec cr pl pm":                     {comment: "#", quotes: `"'`, long: `"`, heredoc: true, regexp: true},
		"sh bash zsh bats":                             {comment: "#", quotes: `"'`, long: `"'`, heredoc: true},
		"ex exs tf hcl nix ps1":                        {comment: "#", quotes: `"`, long: `"`, heredoc: true},
		"lua sql":                                      {comment: "--", quotes: `"'`},
		"hs elm adb ads vhd":                           {comment: "--", quotes: `"`},
		"lisp el clj cljs scm rkt":                     {comment: ";", quotes: `"`, long: `"`},
		"erl hrl tex":                                  {comment: "%", quotes: `"`},
		"md markdown mdx":                              {heading: "#"},
		"ini toml cfg":                                 {heading: "["},
	} {
		for ext := range strings.FieldsSeq(exts) {
			byExt["."+ext] = s
		}
	}
	return byExt
}()

func syntaxOf(file string) *syntax {
	if s := syntaxes[strings.ToLower(path.Ext(file))]; s != nil {
		return s
	}
	return &syntax{comment: "#", quotes: `"'`, heredoc: true}
}

// A lexer may start on any line of code. It forgives: what it cannot close on a line, and
// the language does not allow to span lines, it passes over.
type lexer struct {
	*source
	depth    int    // of open brackets
	closer   string // ends the open string or comment
	raw      bool   // a backslash in it is just a backslash
	until    int    // the last line of a here-document
	branches []int  // the depth at each open #if, which its #else starts from again
}

// inString reports whether line i starts inside a string.
func (x *lexer) inString(i int) bool {
	return x.closer != "" && x.closer != "*/" || i > 0 && i <= x.until
}

var (
	heredocStart = regexp.MustCompile(`^<<<?[-~]?(?: ?['"\\])?([A-Za-z_]\w*)|^<<-? ([A-Z]+)\b`)
	rawStart     = regexp.MustCompile(`^(?:R"(\w*)\(|r(#+)"|@"|\[(=*)\[)`)
	character    = regexp.MustCompile(`^'(?:\\.[^']{0,9}|[^\\])'`)
)

// scan consumes line i. It returns the line's code, trimmed and with no comment at either end;
// or "" if the line does not start in code.
func (x *lexer) scan(i int) string {
	line, startsInText := strings.TrimSpace(x.lines[i]), x.closer != ""
	if line == "" || i > 0 && i <= x.until || !startsInText && x.directive(i, line) {
		return ""
	}
	start, end := len(line), 0
	for at := 0; at < len(line); {
		if x.closer != "" {
			comment := x.closer == "*/"
			if at = x.skipText(line, at); !comment {
				end = at
			}
			continue
		}
		c, rest, step := line[at], line[at:], 1
		switch {
		case c == ' ' || c == '\t':
			at++
			continue
		case isWordByte(c) && c != 'R' && c != 'r':
		case strings.HasPrefix(rest, x.comment) && (x.comment != "#" || at == 0 || line[at-1] <= ' '):
			at = len(line)
			continue
		case x.comment == "//" && strings.HasPrefix(rest, "/*"):
			x.closer, x.raw, at = "*/", true, at+2
			continue
		default:
			step = x.token(i, line, at)
		}
		start = min(start, at)
		at += step
		end = at
	}
	if startsInText || start >= end {
		return ""
	}
	return line[start:min(end, len(line))]
}

// directive consumes a line that is no part of the nesting around it.
func (x *lexer) directive(i int, line string) bool {
	if x.heredoc && x.misses < 500 && strings.HasPrefix(x.lines[i], "=begin") {
		x.until = x.find(i, "=end")
		return true
	}
	if x.comment != "//" || line[0] != '#' || x.regexp || strings.HasPrefix(line, "#[") { // not a private name, not an attribute
		return false
	}
	switch word, open := firstWord(strings.TrimSpace(line[1:])), len(x.branches)-1; {
	case strings.HasPrefix(word, "if"):
		x.branches = append(x.branches, x.depth)
	case open >= 0 && strings.HasPrefix(word, "el"):
		x.depth = x.branches[open]
	case open >= 0 && word == "endif":
		x.branches = x.branches[:open]
	}
	for x.until = i; x.until+1 < len(x.lines) && strings.HasSuffix(x.lines[x.until], `\`); {
		x.until++
	}
	return true
}

// token consumes what starts at line[at], and returns its length.
func (x *lexer) token(i int, line string, at int) int {
	c, rest := line[at], line[at:]
	if len(rest) > 1 && (x.comment == "//" && c != '[' && (rest[1] == '"' || rest[1] == '#') || x.comment == "--" && c == '[') && (at == 0 || !isWordByte(line[at-1])) {
		if m := rawStart.FindStringSubmatch(rest); m != nil {
			x.closer, x.raw = map[byte]string{'R': ")" + m[1] + `"`, 'r': `"` + m[2], '@': `"`, '[': "]" + m[3] + "]"}[c], true
			return len(m[0])
		}
	}
	switch c {
	case '(', '[', '{':
		x.depth++
	case ')', ']', '}':
		x.depth = max(x.depth-1, 0)
	case '\\':
		return 2
	case '<':
		if x.heredoc && x.misses < 500 && strings.HasPrefix(rest, "<<") {
			if m := heredocStart.FindStringSubmatch(rest); m != nil {
				x.until = x.find(max(i, x.until), m[1]+m[2])
			}
		}
	case '/':
		if before := strings.TrimSpace(line[:at]); x.regexp && (before == "" || strings.ContainsAny(before[len(before)-1:], "(,=~:[!&|?{;") ||
			line[at-1] == ' ' && !strings.HasPrefix(rest, "/ ")) {
			return max(closedAt(rest, 1, "/", false), 1)
		}
	case '"', '\'', '`':
		quote := rest[:1]
		switch {
		case !strings.Contains(x.quotes, quote):
			return max(len(character.FindString(rest)), 1)
		case c != '`' && strings.HasPrefix(rest, quote+quote+quote):
			x.closer, x.raw = rest[:3], false
			return 3
		case strings.Contains(x.long, quote) && !strings.HasSuffix(line[:at], "$") && !strings.HasSuffix(line[:at], "?"):
			x.closer, x.raw = quote, c != '"' && !x.regexp
		default:
			return max(closedAt(rest, 1, quote, false), 1)
		}
	}
	return 1
}

// skipText returns where the open string or comment ends on the line, or the line's length.
func (x *lexer) skipText(line string, at int) int {
	if end := closedAt(line, at, x.closer, x.raw); end > 0 {
		x.closer = ""
		return end
	}
	return len(line)
}

// closedAt returns the position after the first closer from at, or 0.
func closedAt(line string, at int, closer string, raw bool) int {
	for ; at < len(line); at++ {
		if line[at] == closer[0] && strings.HasPrefix(line[at:], closer) {
			return at + len(closer)
		}
		if line[at] == '\\' && !raw {
			at++
		}
	}
	return 0
}

// find returns the line after i that holds just the terminator, or i if there is none near.
func (x *lexer) find(i int, terminator string) int {
	at := slices.IndexFunc(x.lines[i+1:min(i+2000, len(x.lines))], func(line string) bool { return strings.Trim(line, " \t;,)") == terminator })
	if at < 0 {
		x.misses++
	}
	return i + 1 + at
}

func firstWord(s string) string {
	n := 0
	for n < len(s) && (isWordByte(s[n]) || s[n] >= 0x80 || s[n] == '$') {
		n++
	}
	return s[:n]
}

func indentOf(line string) (columns int) {
	for i := 0; i < len(line) && (line[i] == ' ' || line[i] == '\t'); i++ {
		if columns++; line[i] == '\t' {
			columns = (columns + 7) &^ 7
		}
	}
	return columns
}
