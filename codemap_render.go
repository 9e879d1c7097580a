// --render text: a codemap for people and editors.

package main

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The terminal's own bold, faint and magenta suit its theme, light or dark.
const bold, faint, magenta = "1", "2", "35"

// A page is text for a terminal of some width, or for a pipe if that is 0.
type page struct {
	strings.Builder
	width  int
	colour bool
}

func (p *page) paint(style, text string) string {
	if text = printable(text); p.colour && style != "" {
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	return text
}

func (p *page) line(text string) { p.WriteString(strings.TrimRight(text, " ") + "\n") }

func (p *page) prose(style, indent, text string) {
	for _, line := range wrap(text, p.width-len(indent)) {
		if line != "" {
			p.line(indent + p.paint(style, line))
		}
	}
}

const margin = "    "

// renderText starts each node's line with path:line:, and indents the rest of the node.
func renderText(m *codemap, width int, colour bool) string {
	p := &page{width: width, colour: colour}
	summary := m.Summary
	if m.Status != statusAnswered {
		summary = "[" + strings.ReplaceAll(m.Status, "_", " ") + "] " + summary
	}
	p.prose("", "", summary)

	names, outgoing := map[string]string{}, map[string][]edge{}
	for _, n := range m.Nodes {
		if names[n.ID] = n.Location; n.Symbol != "" {
			names[n.ID] = n.Symbol + " (" + n.Location + ")"
		}
	}
	for _, e := range m.Edges {
		outgoing[e.From] = append(outgoing[e.From], e)
	}
	for _, n := range m.Nodes {
		p.line("")
		p.node(n)
		for _, e := range outgoing[n.ID] {
			p.prose("", margin, e.Relation+" → "+names[e.To])
		}
	}
	for _, n := range m.Unverified {
		p.line("")
		p.prose(faint, "", fmt.Sprintf("unverified (%s) %s Reason: %s", n.Location, n.Description, n.Reason))
	}
	return p.String()
}

func (p *page) node(n node) {
	l, ok := parseLocation(n.Location)
	place, symbol := fmt.Sprintf("%s:%d:", strings.ReplaceAll(l.path, "\n", " "), l.first), oneLine(n.Symbol)
	if !ok {
		place, l.first = oneLine(n.Location)+":", 1
	}
	head, used := p.paint(magenta, place), utf8.RuneCountInString(place+symbol)
	if symbol != "" {
		head, used = head+" "+p.paint(bold, symbol)+":", used+2
	}
	// The first words share the node's line, so that an editor's list shows them.
	lines := wrap(strings.Repeat("x", used)+" "+n.Description, p.width)
	p.line(head + printable(lines[0][used:]))
	p.prose("", margin, strings.Join(lines[1:], " "))
	if n.Excerpt == "" {
		return
	}

	excerpt := dedent(strings.Split(n.Excerpt, "\n"))
	digits := len(fmt.Sprint(l.first + len(excerpt) - 1))
	for i, code := range excerpt {
		// Code that wrapped would run into the numbers.
		if room := p.width - len(margin) - digits - 2; room > 0 && utf8.RuneCountInString(code) > room {
			code = string([]rune(code)[:room-1]) + ellipsis
		}
		p.line(margin + p.paint(faint, fmt.Sprintf("%*d", digits, l.first+i)) + "  " + printable(code))
	}
	if l.first+len(excerpt) <= l.last {
		p.prose(faint, margin, fmt.Sprintf("%s to line %d", ellipsis, l.last))
	}
}

// wrap fills lines of up to width characters, or one line if width is not positive.
func wrap(text string, width int) []string {
	var lines []string
	var line []string
	used := 0
	for word := range strings.FieldsSeq(text) {
		size := utf8.RuneCountInString(word)
		if width > 0 && used > 0 && used+size > width {
			lines, line, used = append(lines, strings.Join(line, " ")), nil, 0
		}
		line, used = append(line, word), used+size+1
	}
	return append(lines, strings.Join(line, " "))
}

// dedent takes off the indentation that all lines share, and writes what is left with spaces,
// since a tab after a line number would not line up.
func dedent(lines []string) []string {
	common := -1
	for i, line := range lines {
		code := strings.TrimLeft(line, " \t")
		indent := strings.ReplaceAll(line[:len(line)-len(code)], "\t", "    ")
		if lines[i] = indent + code; code != "" && (common < 0 || len(indent) < common) {
			common = len(indent)
		}
	}
	for i, line := range lines {
		lines[i] = line[min(max(common, 0), len(line)):]
	}
	return lines
}
