// --render text: a codemap for people and editors.

package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A textStyle is one of the terminal's own, which suit its theme, light or dark.
type textStyle string

const (
	stylePlain   textStyle = ""
	styleBold    textStyle = "1"
	styleFaint   textStyle = "2"
	styleMagenta textStyle = "35"
)

const textMargin = "    "

// A textPage is text for a terminal of some width, or for a pipe if that is 0.
type textPage struct {
	strings.Builder
	width  int
	colour bool
}

// renderText starts each node's line with path:line:, and indents the rest of the node.
func renderText(m *codemap, width int, colour bool) string {
	p := &textPage{width: width, colour: colour}
	p.prose(stylePlain, "", m.headline())
	links := m.linksFrom()
	for _, n := range m.Nodes {
		p.line("")
		p.heading(n)
		p.excerpt(n)
		for _, link := range links[n.ID] {
			p.prose(stylePlain, textMargin, link.relation+" → "+link.to.label())
		}
	}
	for _, n := range m.Unverified {
		p.line("")
		p.prose(styleFaint, "", fmt.Sprintf("unverified (%s) %s Reason: %s", n.Location, n.Description, n.Reason))
	}
	return p.String()
}

func (n node) label() string {
	if n.Symbol == "" {
		return n.Location
	}
	return n.Symbol + " (" + n.Location + ")"
}

// heading puts the description's first words on the node's own line, so that an editor's list shows them.
func (p *textPage) heading(n node) {
	place := oneLine(n.Location) + ":"
	if l, ok := parseLocation(n.Location); ok {
		place = fmt.Sprintf("%s:%d:", strings.ReplaceAll(l.path, "\n", " "), l.first)
	}
	plain := place + " "
	painted := p.paint(styleMagenta, place) + " "
	words := strings.Fields(n.caption())
	if symbol := oneLine(n.Symbol); symbol != "" {
		plain += symbol + ": "
		painted += p.paint(styleBold, symbol)
		if len(words) > 0 {
			painted += ": "
		}
	}
	fit := p.wordsThatFit(words, plain)
	p.line(painted + p.paint(stylePlain, strings.Join(words[:fit], " ")))
	p.prose(stylePlain, textMargin, strings.Join(words[fit:], " "))
}

func (p *textPage) excerpt(n node) {
	l := n.place()
	lines := dedentExcerpt(n.excerptLines())
	first := max(l.first, 1)
	digits := len(strconv.Itoa(first + len(lines) - 1))
	for i, code := range lines {
		number := fmt.Sprintf("%*d", digits, first+i)
		code = p.cutToFit(code, textMargin+number+"  ") // code that wrapped would run into the numbers
		p.line(textMargin + p.paint(styleFaint, number) + "  " + p.paint(stylePlain, code))
	}
	if n.isCut() {
		p.prose(styleFaint, textMargin, fmt.Sprintf("%s to line %d", ellipsis, l.last))
	}
}

// prose fills lines with the words of text.
func (p *textPage) prose(style textStyle, indent, text string) {
	words := strings.Fields(text)
	for len(words) > 0 {
		fit := max(p.wordsThatFit(words, indent), 1)
		p.line(indent + p.paint(style, strings.Join(words[:fit], " ")))
		words = words[fit:]
	}
}

func (p *textPage) line(text string) {
	p.WriteString(strings.TrimRight(text, " ") + "\n")
}

// paint is the one way that the map's text gets onto the page.
func (p *textPage) paint(style textStyle, text string) string {
	if !p.colour || style == stylePlain {
		return printable(text)
	}
	return "\x1b[" + string(style) + "m" + printable(text) + "\x1b[0m"
}

// roomAfter returns the columns that are left on a line that starts with some text.
func (p *textPage) roomAfter(start string) int {
	if p.width == 0 {
		return math.MaxInt
	}
	return p.width - utf8.RuneCountInString(start)
}

func (p *textPage) wordsThatFit(words []string, start string) int {
	room := p.roomAfter(start)
	for i, word := range words {
		room -= utf8.RuneCountInString(word)
		if room < 0 {
			return i
		}
		room-- // the space
	}
	return len(words)
}

func (p *textPage) cutToFit(code, start string) string {
	room := p.roomAfter(start)
	if room <= 0 || utf8.RuneCountInString(code) <= room {
		return code
	}
	return string([]rune(code)[:room-1]) + ellipsis
}
