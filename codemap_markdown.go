// A codemap for a pull request or a page of docs: CommonMark that GitHub also reads, and a Mermaid flowchart.

package main

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// renderMarkdown gives each part of the map a block of its own.
func renderMarkdown(m *codemap) string {
	var blocks []string
	if m.Question != "" {
		blocks = append(blocks, "> "+markdownText(m.Question))
	}
	blocks = append(blocks, markdownSummary(m.headline()))
	if len(m.Edges) > 0 {
		blocks = append(blocks, markdownFence("mermaid", strings.TrimSuffix(renderMermaid(m), "\n")))
	}
	links := m.linksFrom()
	for _, n := range m.Nodes {
		blocks = append(blocks, markdownNode(n, links[n.ID])...)
	}
	for _, n := range m.Unverified {
		blocks = append(blocks, "**Unverified:** "+markdownText(n.Location+": "+n.Description+" Reason: "+n.Reason))
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// markdownSummary keeps the text's lists, and makes each other line a paragraph.
func markdownSummary(text string) string {
	var b strings.Builder
	for _, m := range summaryLine.FindAllStringSubmatch(text, -1) {
		switch words := markdownText(m[3]); {
		case words == "":
		case m[2] == "":
			b.WriteString("\n\n" + words + "\n")
		default:
			b.WriteString("\n" + m[1] + m[2] + " " + words)
		}
	}
	return strings.ReplaceAll(strings.TrimSpace(b.String()), "\n\n\n", "\n\n")
}

func markdownNode(n node, links []nodeLink) []string {
	heading := markdownLabel(n)
	if n.caption() != "" {
		heading += ": " + markdownText(n.caption())
	}
	blocks := []string{heading}
	l := n.place()
	lines := n.excerptLines()
	if lines != nil {
		blocks = append(blocks, markdownFence(markdownLanguage(l.path), strings.Join(lines, "\n")))
	}
	if n.isCut() {
		blocks = append(blocks, fmt.Sprintf("*%s to line %d*", ellipsis, l.last))
	}
	var items []string
	for _, link := range links {
		items = append(items, "- "+markdownText(link.relation)+" → "+markdownLabel(link.to))
	}
	if items != nil {
		blocks = append(blocks, strings.Join(items, "\n"))
	}
	return blocks
}

func markdownLabel(n node) string {
	if symbol := oneLine(n.Symbol); symbol != "" {
		return markdownLink(n.Location) + " " + markdownSpan(symbol)
	}
	return markdownLink(n.Location)
}

// markdownLink is relative to the root. A location outside it, at another revision or in stdin gets no link.
func markdownLink(text string) string {
	l, ok := parseLocation(text)
	if !ok || !filepath.IsLocal(l.path) || strings.Contains(l.path, ":") || l.path == stdinName {
		return markdownSpan(oneLine(text))
	}
	// With only letters, digits, -._~ and slashes left, there can be no scheme, host, query or closing bracket.
	target := strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(path.Clean(l.path)))
	target += fmt.Sprintf("#L%d", l.first)
	if l.last != l.first {
		target += fmt.Sprintf("-L%d", l.last)
	}
	return "[" + markdownText(text) + "](" + target + ")"
}

var (
	// What is shown as code: a name in backquotes, and what GitHub makes into a link, a mention or an emoji
	// whatever is escaped.
	markdownSpans = regexp.MustCompile(`(?i)` + anyOf(`
		\x60[^\x60]+\x60                                # \x60name\x60
		(\w+://|www\.|[\w.+-]*@)[\w./:%?=&#@~+-]*[\w/]  # https://example.com/a
		#\d+                                            # #12
		[\w:]*:[a-z]\w*:[\w:]*                          # :smile:
	`) + `+`)

	// What is syntax within a line. An underscore is not, inside a word.
	markdownInline  = regexp.MustCompile("[\\\\`*\\[\\]~$]|\\b_+|_+\\b")
	markdownOpening = regexp.MustCompile(`^(\d*)([-+#.)^])`) // a list, a heading, a rule or a footnote
	markdownHTML    = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// markdownText returns a line that is shown as the text's own words, and does nothing else.
func markdownText(text string) string {
	text = printable(oneLine(text))
	var b strings.Builder
	done := 0
	for _, code := range markdownSpans.FindAllStringIndex(text, -1) {
		b.WriteString(markdownEscape(text[done:code[0]]))
		b.WriteString(markdownSpan(strings.ReplaceAll(text[code[0]:code[1]], "`", "")))
		done = code[1]
	}
	b.WriteString(markdownEscape(text[done:]))
	return markdownOpening.ReplaceAllString(b.String(), `$1\$2`)
}

func markdownEscape(text string) string {
	return markdownInline.ReplaceAllStringFunc(markdownHTML.Replace(text), func(marks string) string {
		return `\` + strings.Join(strings.Split(marks, ""), `\`)
	})
}

func markdownSpan(text string) string {
	ticks := backticksFor(text, 1)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticks + printable(text) + ticks
}

func markdownFence(language, code string) string {
	fence := backticksFor(code, 3)
	return fence + language + "\n" + printable(code) + "\n" + fence
}

// backticksFor returns a run of at least some backticks that is longer than any in the text.
func backticksFor(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Other names may ask a host to draw or run the block, as mermaid and math do.
var markdownLanguages = wordSet(`c h cc cpp hpp cs go rs zig swift java kt kts scala clj dart py rb php pl lua r ex exs
	erl hs ml js mjs cjs jsx ts tsx vue svelte html css scss xml json yaml yml toml ini sql sh bash ps1 tf proto nix`)

func markdownLanguage(file string) string {
	if extension := strings.TrimPrefix(path.Ext(file), "."); markdownLanguages[extension] {
		return extension
	}
	return ""
}

const maxMermaidLine = 200 // bytes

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
		fmt.Fprintf(&b, "    n%d[\"%s\"]\n", i+1, mermaidNode(n))
	}
	for _, e := range m.Edges {
		fmt.Fprintf(&b, "    n%d -->|\"%s\"| n%d\n", numbers[e.From], mermaidText(e.Relation), numbers[e.To])
	}
	return b.String()
}

// mermaidNode returns a label of two lines. It keeps the line numbers, however long the path is. The break is
// a real newline: in a label that has a tag such as <br>, Mermaid decodes the entities and then acts on them.
func mermaidNode(n node) string {
	place := mermaidText(n.Location)
	if l, ok := parseLocation(n.Location); ok {
		l.path = mermaidText(l.path)
		place = l.String()
	}
	return mermaidText(cmp.Or(oneLine(n.Symbol), n.ID)) + "\n" + place
}

// All but plain words and paths: other marks, underscores at a word's end, the start of a list or a link, and
// "direction LR", which Mermaid finds even inside quotes.
var mermaidMarks = regexp.MustCompile(`[^\pL\pM\w ,/()'.-]|\b_+|_+\b|^\d*[.)-]|www\.|direction `)

// mermaidText writes each mark as an entity.
func mermaidText(text string) string {
	return mermaidMarks.ReplaceAllStringFunc(printable(clip(oneLine(text), maxMermaidLine)), func(marks string) string {
		entities := ""
		for _, r := range marks {
			entities += fmt.Sprintf("#%d;", r)
		}
		return entities
	})
}
