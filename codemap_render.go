// A codemap for people: what the forms of --render share, and the text form.

package main

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// headline is the summary, after the status if the question was not answered.
func (m *codemap) headline() string {
	if m.Status == statusAnswered {
		return m.Summary
	}
	return "[" + strings.ReplaceAll(m.Status, "_", " ") + "] " + m.Summary
}

// summaryLine divides a line of a summary into its indentation, its mark as an item of a list, and its words.
var summaryLine = regexp.MustCompile(`(?m)^([ \t]*)(?:([-*+]|\d{1,9}[.)]) +)?(.*)$`)

// A nodeLink is an edge as its source sees it.
type nodeLink struct {
	relation string
	to       node
}

// linksFrom returns the edges by the id of their source.
func (m *codemap) linksFrom() map[string][]nodeLink {
	byID := nodesByID(m.Nodes)
	links := map[string][]nodeLink{}
	for _, e := range m.Edges {
		links[e.From] = append(links[e.From], nodeLink{e.Relation, *byID[e.To]})
	}
	return links
}

// caption is the description, unless that adds nothing to the node's place and symbol.
func (n node) caption() string {
	if n.Description == noDescription || n.Description == n.Symbol {
		return ""
	}
	return n.Description
}

// dedentExcerpt takes off the indentation that all lines share, and writes what is left with spaces,
// since a tab after a line number would not line up.
func dedentExcerpt(lines []string) []string {
	shared := math.MaxInt
	for i, line := range lines {
		code := strings.TrimLeft(line, " \t")
		indent := strings.ReplaceAll(strings.TrimSuffix(line, code), "\t", "    ")
		lines[i] = indent + code
		if code != "" {
			shared = min(shared, len(indent))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(shared, len(line)):]
	}
	return lines
}

// A textStyle is one of the terminal's own, which suit its theme, light or dark.
type textStyle string

const (
	styleBold    textStyle = "1"
	styleFaint   textStyle = "2"
	styleMagenta textStyle = "35"
)

const (
	textMargin  = "    "
	screenLines = 22 // of the smallest usual terminal, less the command and the prompt
)

// A screen is a terminal of some width, or a pipe if that is 0.
type screen struct {
	width  int
	colour bool
	taken  int // rows that will follow the text
}

var styleCode = regexp.MustCompile("\x1b\\[\\d+m")

// rows is how many a text takes, where East Asian letters take two columns.
func (s screen) rows(text string) (rows int) {
	const firstWide = 0x2E80
	for line := range strings.Lines(styleCode.ReplaceAllString(text, "")) {
		columns := len([]rune(line)) + len(filter([]rune(line), func(r rune) bool { return r >= firstWide }))
		rows += 1 + max(columns-len("\n")-1, 0)/s.width
	}
	return rows
}

func (s screen) fits(text string) bool { return s.width == 0 || s.rows(text)+s.taken <= screenLines }

type textPage struct {
	strings.Builder
	screen
}

// renderText starts each node's line with path:line:, and indents the rest of the node.
func renderText(m *codemap, on screen) string {
	p := &textPage{screen: on}
	links := m.linksFrom()
	for _, n := range m.Nodes {
		p.line("")
		p.heading(n)
		p.excerpt(n)
		for _, link := range links[n.ID] {
			p.line(p.wrap(textMargin, textMargin, link.relation+" → "+link.to.label()))
		}
	}
	return p.finish(m)
}

// renderBrief is renderText with no code.
func renderBrief(m *codemap, on screen) string {
	p := &textPage{screen: on}
	for i, n := range m.Nodes {
		if i == 0 {
			p.line("")
		}
		p.heading(n)
	}
	return p.finish(m)
}

// firstSentence ends at a line's end, or at a full stop that no small letter follows.
var firstSentence = regexp.MustCompile(`^(.*?[.!?]) [^\p{Ll}]|^(.*?。|.*)`)

// finish adds the summary to the nodes, so that the answer is on the screen when the text ends.
func (p *textPage) finish(m *codemap) string {
	for _, n := range m.Unverified {
		p.line("")
		p.line(p.wrap("", textMargin, fmt.Sprintf("unverified (%s) %s Reason: %s", n.Location, n.Description, n.Reason)))
	}
	summary, nodes := p.summary(m.headline()), p.String()
	if p.fits(summary + nodes) {
		return summary + nodes
	}
	if !p.fits(summary) {
		const maxRepeated = 600 // bytes
		match := firstSentence.FindStringSubmatch(strings.TrimSpace(m.headline()))
		summary += "\n" + p.summary("In short: "+clip(match[1]+match[2], maxRepeated))
	}
	return strings.TrimLeft(nodes+"\n", "\n") + summary
}

// nodeLine is how an editor knows a node.
var nodeLine = regexp.MustCompile(`(?m)^\S*:\d+:`)

// summary keeps the text's paragraphs and lists. It indents a line that would look like a node's.
func (p *textPage) summary(text string) string {
	var lines []string
	for _, m := range summaryLine.FindAllStringSubmatch(strings.TrimSpace(text), -1) {
		start, hanging := m[1]+m[2], m[1]
		if m[2] != "" {
			hanging += strings.Repeat(" ", len(m[2])+1)
		}
		lines = append(lines, p.wrap(start, hanging, m[3]))
	}
	return nodeLine.ReplaceAllString(strings.Join(lines, "\n"), " $0") + "\n"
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
	symbol := oneLine(n.Symbol)
	if symbol != "" && n.caption() != "" {
		symbol += ":"
	}
	lines := p.wrap(place, textMargin, symbol+" "+n.caption())
	rest := strings.Replace(lines[len(printable(place)):], printable(symbol), p.paint(styleBold, symbol), 1)
	p.line(p.paint(styleMagenta, place) + rest)
}

func (p *textPage) excerpt(n node) {
	l := n.place()
	lines := dedentExcerpt(n.excerptLines())
	digits := len(strconv.Itoa(l.first + len(lines) - 1))
	room := math.MaxInt
	if p.width > 0 {
		room = max(p.width-len(textMargin)-digits-len("  "), 1)
	}
	for i, code := range lines {
		number := fmt.Sprintf("%*d", digits, l.first+i)
		for part := range slices.Chunk([]rune(cmp.Or(code, " ")), room) { // the rest of a long line goes under its start
			p.line(textMargin + p.paint(styleFaint, number) + "  " + printable(string(part)))
			number = strings.Repeat(" ", digits)
		}
	}
	if n.isCut() {
		p.line(textMargin + p.paint(styleFaint, fmt.Sprintf("%s to line %d", ellipsis, l.last)))
	}
}

// wrap fills lines with the words of text. The first begins with start, and the others with indent.
func (p *textPage) wrap(start, indent, text string) string {
	var b strings.Builder
	b.WriteString(start)
	column := utf8.RuneCountInString(start)
	for i, word := range strings.Fields(text) {
		width := utf8.RuneCountInString(word)
		switch {
		case i == 0 && isBlank(start):
		case p.width > 0 && column+width >= p.width:
			b.WriteString("\n" + indent)
			column = len(indent)
		default:
			b.WriteString(" ")
			column++
		}
		b.WriteString(word)
		column += width
	}
	return printable(b.String())
}

func (p *textPage) line(text string) {
	p.WriteString(strings.TrimRight(text, " ") + "\n")
}

func (p *textPage) paint(style textStyle, text string) string {
	if !p.colour || text == "" {
		return printable(text)
	}
	return "\x1b[" + string(style) + "m" + printable(text) + "\x1b[0m"
}
