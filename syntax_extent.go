// Where a declaration ends, in any language. The evidence check and the leads share this one notion.
//
// A declaration goes on while a bracket or a string is open, while lines are indented deeper
// than its first, and over the few kinds of line that continue it at its own depth.

package main

import "strings"

var (
	continuers = wordSet("rescue ensure else elsif elif except finally catch when where throws requires begin then do BEGIN AS IS")
	accessOnly = wordSet("private protected public")
	enders     = wordSet("end fi done esac END End endif endfunction endfunc endmodule endmacro")
)

// extent returns the last line of the declaration that starts on line first, looking no further than limit.
func (s *source) extent(first, limit int) int {
	if s.heading != "" {
		return s.section(first, limit)
	}
	x := lexer{source: s}
	previous, base, last := x.scan(first), indentOf(s.lines[first]), first
	if previous == "" && !x.inString(first+1) {
		return first
	}
	brace, template := s.openingBrace(first, previous), firstWord(previous) == "template"
	var closed, entered bool
	var flat bool    // the body is not indented, as in a C++ namespace
	var comment bool // one has begun that may be the next declaration's
	for i := first + 1; i < limit; i++ {
		inString, depth := x.inString(i), x.depth
		code, indent := x.scan(i), indentOf(s.lines[i])
		if code == "" {
			if strings.TrimSpace(s.lines[i]) != "" {
				if comment = comment || indent <= base && !inString; !comment && !closed {
					last = i
				}
			}
			continue
		}
		if !entered && strings.HasSuffix(previous, "{") {
			entered, flat = true, indent <= base && code[0] != '}'
		}
		ends := code[0] == '}' || enders[firstWord(code)]
		switch {
		case indent > base, i <= brace:
		case closed && (depth == 0 || !flat && i > last+1): // after a gap, layout outranks a miscounted bracket
			return last
		case depth > 0, strings.HasSuffix(previous, `\`), continues(code, indent, base):
		case !entered && (code[0] == '>' || template && strings.HasSuffix(previous, ">")): // the end of type parameters
		case !ends || indent < base || last == first && strings.HasSuffix(previous, ";"):
			return last
		}
		closed = ends && indent <= base && !strings.ContainsAny(code[len(code)-1:], "{([:")
		previous, last, comment = code, i, false
	}
	return last
}

func continues(code string, indent, base int) bool {
	word := firstWord(code)
	return strings.HasPrefix(code, "<<") || indent == base && (continuers[word] && !strings.HasPrefix(strings.TrimSpace(code[len(word):]), "=") || accessOnly[code] || code[0] == '|')
}

// openingBrace returns the line on which a signature's body opens with a leading brace, or first.
// What lies between may be at any depth: K&R parameters, qualifiers, another branch's signature.
func (s *source) openingBrace(first int, code string) int {
	x := lexer{source: s}
	for i := first; !strings.ContainsAny(code, "{}") || strings.Contains(code, "{}") && !strings.HasSuffix(code, "}"); {
		statement := strings.HasSuffix(code, ";") && (i == first || strings.HasSuffix(code, ");") && !strings.Contains(code, "(*"))
		if i++; statement || i >= min(first+30, len(s.lines)) {
			break
		}
		previous := code
		if code = x.scan(i); strings.HasPrefix(code, "{") {
			return i
		}
		if previous == "" && code != "" && strings.TrimSpace(s.lines[i-1]) == "" {
			break
		}
	}
	return first
}

// section is extent for a heading, which runs to the next of its rank or higher.
func (s *source) section(first, limit int) int {
	rank := func(line string) int { return len(line) - len(strings.TrimLeft(line, s.heading)) }
	own, fenced := rank(s.lines[first]), false
	for i := first + 1; i < limit; i++ {
		fenced = fenced != strings.HasPrefix(s.lines[i], "```")
		if r := rank(s.lines[i]); r > 0 && !fenced && (r <= own || s.heading == "[") || own == 0 && indentOf(s.lines[i]) <= indentOf(s.lines[first]) {
			return i - 1
		}
	}
	return limit - 1
}
