// --render mermaid: a codemap as a flowchart.

package main

import (
	"fmt"
	"strings"
	"unicode"
)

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
		title, place := n.Symbol, mermaidText(n.Location)
		if strings.TrimSpace(title) == "" {
			title = n.ID
		}
		if l, ok := parseLocation(n.Location); ok {
			place = mermaidText(l.path) + strings.TrimPrefix(l.String(), l.path)
		}
		fmt.Fprintf(&b, "    n%d[\"%s<br>%s\"]\n", i+1, mermaidText(title), place)
	}
	for _, e := range m.Edges {
		fmt.Fprintf(&b, "    n%d -->|\"%s\"| n%d\n", numbers[e.From], mermaidText(e.Relation), numbers[e.To])
	}
	return b.String()
}

// mermaidText writes as an entity whatever Mermaid, its Markdown or HTML could take for syntax.
func mermaidText(text string) string {
	var b strings.Builder
	runes := []rune(printable(clip(oneLine(text), 200)))
	plain := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		joins := strings.ContainsRune("_./-", r) && plain(i-1) && plain(i+1) && !strings.HasSuffix(b.String(), "www")
		afterDirection := r == ' ' && strings.HasSuffix(b.String(), "direction")        // a statement wherever it stands
		if (plain(i) || joins || r == ' ' || r > 0xFF) && r != 'ﬂ' && !afterDirection { // Mermaid marks its own entities with ﬂ
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
