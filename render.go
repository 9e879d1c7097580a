// --render: a codemap as text for people and editors, or as a Mermaid flowchart.

package main

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The terminal's own bold, faint and cyan suit its theme, light or dark.
const bold, faint, cyan = "1", "2", "36"

// renderText wraps prose to width, unless that is 0. Only a node's line starts with path:line:.
func renderText(m *codemap, width int, colour bool) string {
	var b strings.Builder
	paint := func(style, text string) string {
		if text = printable(text); colour && style != "" {
			return "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		return text
	}
	say := func(style, indent, text string) {
		for _, line := range wrap(text, width-len(indent)) {
			if line != "" {
				b.WriteString(indent + paint(style, line) + "\n")
			}
		}
	}
	summary := m.Summary
	if m.Status != statusAnswered {
		summary = "[" + strings.ReplaceAll(m.Status, "_", " ") + "] " + summary
	}
	say("", "", summary)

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
		l, ok := parseLocation(n.Location)
		place, title := fmt.Sprintf("%s:%d:", strings.ReplaceAll(l.path, "\n", " "), l.first), oneLine(n.Symbol)
		if !ok {
			place = oneLine(n.Location) + ":"
		}
		head, description := paint(cyan, place)+" ", oneLine(n.Description)
		if title != "" {
			head += paint(bold, title) + ": "
			title += ": "
		}
		// The first words share the node's line, so that an editor's list shows them.
		lines := wrap(strings.Repeat("x", max(utf8.RuneCountInString(place+title)-4, 1))+" "+description, width-4)
		_, lines[0], _ = strings.Cut(lines[0], " ")
		b.WriteString("\n" + strings.TrimSuffix(head+printable(lines[0]), " ") + "\n")
		say("", "    ", strings.Join(lines[1:], " "))

		if n.Excerpt != "" {
			excerpt := dedent(strings.Split(n.Excerpt, "\n"))
			digits := len(fmt.Sprint(l.first + len(excerpt) - 1))
			for i, line := range excerpt {
				b.WriteString(strings.TrimRight("    "+paint(faint, fmt.Sprintf("%*d", digits, l.first+i))+"  "+printable(line), " ") + "\n")
			}
			if l.first+len(excerpt) <= l.last {
				say(faint, "    ", fmt.Sprintf("%s to line %d", ellipsis, l.last))
			}
		}
		for _, e := range outgoing[n.ID] {
			say("", "    ", "→ "+e.Relation+" "+names[e.To])
		}
	}
	for _, n := range m.Unverified {
		b.WriteString("\n")
		say(faint, "", fmt.Sprintf("unverified (%s) %s Reason: %s", n.Location, n.Description, n.Reason))
	}
	return b.String()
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
		afterDirection := r == ' ' && strings.HasSuffix(b.String(), "direction") // a statement wherever it stands
		if (plain(i) && r != 'ﬂ' || joins || r == ' ' || r > 0xFF && r != 'ﬂ') && !afterDirection {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
