// --render mermaid: a codemap as a flowchart.
//
// A label is left as it is, unless some Mermaid from 10 to 13 would show it as something else.

package main

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const maxMermaidLine = 200 // bytes

// renderMermaid makes its own ids, so that none of the model's can be a keyword.
func renderMermaid(m *codemap) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	if len(m.Nodes) == 0 {
		fmt.Fprintf(&b, "    n0[%s]\n", mermaidPhrase(m.Summary))
	}
	numbers := map[string]int{}
	for i, n := range m.Nodes {
		numbers[n.ID] = i + 1
		fmt.Fprintf(&b, "    n%d[%s]\n", i+1, mermaidNode(n))
	}
	for _, e := range m.Edges {
		fmt.Fprintf(&b, "    n%d -->|%s| n%d\n", numbers[e.From], mermaidPhrase(e.Relation), numbers[e.To])
	}
	return b.String()
}

var (
	// Mathematics, an icon, a line break and Mermaid's own marks, which it finds even in entities.
	mermaidMacros = regexp.MustCompile(`\$\$+|:fa-|\\n|ﬂ°|¶ß`)

	// A quote, a tag, a comment or an entity; and the same with every mark that Markdown has.
	mermaidSyntax   = regexp.MustCompile("[\"<>`]|%%+|&+#?\\w|#\\w+;")
	mermaidAllMarks = regexp.MustCompile(`[[:punct:]]`)

	// What Mermaid 11 would read as Markdown: the start of a block, a pair of marks, an escape or a link.
	mermaidMarkdown = regexp.MustCompile(`^(\d+[.)]|[-+*#_]+)(\s|$)|\*.*\*|~.*~|\b_.*_\b|` +
		`\\|\][(:]|www\.|://|\S@|` + "`")

	// Statements that Mermaid finds wherever they stand, even inside quotes.
	mermaidDirection = regexp.MustCompile(`direction (TB|TD|BT|LR|RL)`)
	mermaidStyle     = regexp.MustCompile(`(style|classDef).*:\S*#`)
)

// mermaidNode returns a label of two lines. It keeps the line numbers, however long the path is.
func mermaidNode(n node) string {
	title := mermaidLine(n.Symbol)
	if title == "" {
		title = mermaidLine(n.ID)
	}
	place := mermaidLine(n.Location)
	if l, ok := parseLocation(n.Location); ok {
		l.path = mermaidLine(l.path)
		place = l.String()
	}
	label := mermaidEscape(title, mermaidSyntax) + "<br>" + mermaidEscape(place, mermaidSyntax)
	if mermaidMarkdown.MatchString(title + " " + place) {
		// Mermaid 11 decodes the entities of a label that has a tag before it reads Markdown. A tag on
		// a line of its own opens a block of HTML instead, in which __init__ is not bold.
		label = "<br>#10;" + label
	}
	return mermaidQuote(label)
}

func mermaidPhrase(text string) string {
	text = mermaidLine(text)
	if mermaidMarkdown.MatchString(text) {
		return mermaidQuote(mermaidEscape(text, mermaidAllMarks))
	}
	return mermaidQuote(mermaidEscape(text, mermaidSyntax))
}

func mermaidLine(text string) string {
	const zeroWidthSpace = "\u200B"
	text = printable(clip(oneLine(text), maxMermaidLine))
	return mermaidMacros.ReplaceAllStringFunc(text, func(macro string) string {
		return strings.Join(strings.Split(macro, ""), zeroWidthSpace)
	})
}

// mermaidEscape writes the marks in each match as entities.
func mermaidEscape(text string, syntax *regexp.Regexp) string {
	return syntax.ReplaceAllStringFunc(text, func(match string) string {
		var b strings.Builder
		for _, r := range match {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		return b.String()
	})
}

func mermaidQuote(label string) string {
	label = mermaidDirection.ReplaceAllString(label, "direction#32;$1")
	if mermaidStyle.MatchString(label) {
		label = strings.ReplaceAll(label, ":", "#58;")
	}
	return `"` + label + `"`
}
