// --render mermaid: a codemap as a flowchart.

package main

import (
	"fmt"
	"strings"
	"unicode"
)

const maxMermaidLabel = 200 // bytes

// renderMermaid makes its own ids, so that none of the model's can be a keyword.
func renderMermaid(m *codemap) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	if len(m.Nodes) == 0 {
		fmt.Fprintf(&b, "    n0[\"%s\"]\n", mermaidText(m.Summary))
	}
	numbers := map[string]int{}
	for i, n := range m.Nodes {
		numbers[n.ID] = i + 1
		fmt.Fprintf(&b, "    n%d[\"%s<br>%s\"]\n", i+1, mermaidText(n.title()), mermaidPlace(n.Location))
	}
	for _, e := range m.Edges {
		fmt.Fprintf(&b, "    n%d -->|\"%s\"| n%d\n", numbers[e.From], mermaidText(e.Relation), numbers[e.To])
	}
	return b.String()
}

func (n node) title() string {
	if strings.TrimSpace(n.Symbol) == "" {
		return n.ID
	}
	return n.Symbol
}

// mermaidPlace keeps the line numbers, however long the path is.
func mermaidPlace(text string) string {
	l, ok := parseLocation(text)
	if !ok {
		return mermaidText(text)
	}
	return mermaidText(l.path) + strings.TrimPrefix(l.String(), l.path)
}

// mermaidText writes as an entity whatever Mermaid, its Markdown or HTML could take for syntax.
func mermaidText(text string) string {
	var b strings.Builder
	runes := []rune(printable(clip(oneLine(text), maxMermaidLabel)))
	for i, r := range runes {
		if isMermaidSafe(runes, i) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

func isMermaidSafe(runes []rune, i int) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	before := string(runes[:i])
	switch runes[i] {
	case 'ﬂ': // Mermaid marks its own entities with it
		return false
	case ' ': // "direction LR" is a statement wherever it stands
		return !strings.HasSuffix(before, "direction")
	case '_', '.', '/', '-':
		return inWord(i-1) && inWord(i+1) && !strings.HasSuffix(before, "www")
	}
	return inWord(i) || runes[i] > unicode.MaxLatin1
}
