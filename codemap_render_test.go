// The forms of a codemap for people, in which its text stays text.

package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTextOnATerminal(t *testing.T) {
	m, _ := parseFinish([]byte(goodMap))
	equal(t, "narrow", renderText(m, 32, false),
		"Expired sessions get a 401.\n\nsession.c:8: validate_session:\n    Rejects expired sessions.\n")
	contains(t, renderText(m, 80, true), "\x1b[35msession.c:8:\x1b[0m \x1b[1mvalidate_session:\x1b[0m Rejects")
}

func TestALongMapOnATerminal(t *testing.T) {
	m := &codemap{Summary: "The answer.", Status: statusAnswered}
	m.Nodes = []node{{Location: "a.c:9-10", Excerpt: "\treturn expired(s, now) ? 401 : 0;\n"}}
	equal(t, "a long line", renderText(m, 30, false),
		"The answer.\n\na.c:9:\n     9  return expired(s, now)\n         ? 401 : 0;\n    10\n")
	m.Nodes = slices.Repeat(m.Nodes, 10)
	equal(t, "the answer ends it", strings.HasSuffix(renderText(m, 80, false), "\n\nThe answer.\n"), true)
	equal(t, "but starts it in a pipe", strings.HasPrefix(renderText(m, 0, false), "The answer.\n\n"), true)
}

func TestSummaryKeepsItsParagraphsAndLists(t *testing.T) {
	m := &codemap{Status: statusAnswered}
	m.Summary = "In two steps:\r\n1. `read` takes the line\n   - or <b>fails\n2. # stops\nSo it ends.\n\na.c:1: no node\n"
	equal(t, "text", renderText(m, 20, false),
		"In two steps:\n1. `read` takes the\n   line\n   - or <b>fails\n2. # stops\nSo it ends.\n\n a.c:1: no node\n")
	equal(t, "Markdown", renderMarkdown(m),
		"In two steps:\n\n1. `read` takes the line\n   - or &lt;b&gt;fails\n2. \\# stops\n\nSo it ends.\n\na.c:1: no node\n")
}

func TestAnEmptyDescriptionIsNotShown(t *testing.T) {
	m, _ := parseFinish(shortMap([]string{"a.c:1 f", "a.c:2", "a.c:3 g: g"}, nil))
	equal(t, "text", renderText(m, 0, false), "s\n\na.c:1: f\n\na.c:2:\n\na.c:3: g\n")
	equal(t, "Markdown", renderMarkdown(m), "s\n\n[a.c:1](a.c#L1) `f`\n\n[a.c:2](a.c#L2)\n\n[a.c:3](a.c#L3) `g`\n")
}

func TestCutIsVisibleInEachForm(t *testing.T) {
	for name, c := range map[string]struct {
		node
		cut bool
	}{
		"whole":                 {node{Location: "a:1-2", Excerpt: "a\nb"}, false},
		"no excerpt":            {node{Location: "a:1-2"}, false},
		"nothing shown":         {node{Location: "a:1-2", Truncated: true}, true},
		"in a map with no flag": {node{Location: "a:1-2", Excerpt: "a"}, true},
	} {
		m := &codemap{Nodes: []node{c.node}}
		equal(t, name+", as text", strings.Contains(renderText(m, 0, false), "… to line 2"), c.cut)
		equal(t, name+", as Markdown", strings.Contains(renderMarkdown(m), "… to line 2"), c.cut)
	}
}

func TestRedactComesBeforeEscapes(t *testing.T) {
	const key = "_hidden*key*0123456789"
	n := node{ID: key, Location: key + ":1", Symbol: key, Description: key, Excerpt: key, Reason: key}
	m := &codemap{Question: key, Summary: key, Nodes: []node{n}, Unverified: []node{n}, Edges: []edge{{key, key, key}}}
	m.Nodes[0].Location = "team-0123456789abcdef/a.c:1"
	secrets := new(redactor)
	secrets.add(key, "team-0123456789abcdef")
	m.redact(secrets)
	equal(t, "a checked location", m.Nodes[0].Location, "team-0123456789abcdef/a.c:1")
	lacks(t, m.encode()+renderMarkdown(m)+renderText(m, 20, false), "hidden")
}

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		"Plain snake_case (and more), 3 - 2!": "Plain snake_case (and more), 3 - 2!",
		"__init__ *a* `b` ~c~ $d$ \\":         "\\_\\_init\\_\\_ \\*a\\* `b` \\~c\\~ \\$d\\$ \\\\",
		"<img src=x> &amp; ![a](b)":           `&lt;img src=x&gt; &amp;amp; !\[a\](b)`,
		"# one\n\n    two\x1b":                `\# one two�`,
		"12. one":                             `12\. one`,
		"`a<b>_c_` and a stray `":             "`a<b>_c_` and a stray \\`",
		"---":                                 `\---`,
		"@Override fixes #1#2 :tada:":         "`@Override` fixes `#1#2` `:tada:`",
		"See https://a.test/b_c, a@b.test.":   "See `https://a.test/b_c`, `a@b.test`.",
		"std::a::b":                           "`std::a::b`",
	} {
		equal(t, text, markdownText(text), want)
	}
}

func TestMarkdownLink(t *testing.T) {
	for text, want := range map[string]string{
		"src/a.c:8":                "[src/a.c:8](src/a.c#L8)",
		"(my shop)/[id]/+é.py:1-3": `[(my shop)/\[id\]/+é.py:1-3](%28my%20shop%29/%5Bid%5D/%2B%C3%A9.py#L1-L3)`,
		"javascript:alert(1)?#:1":  "`javascript:alert(1)?#:1`",
		"34499b88:batch.go:66-71":  "`34499b88:batch.go:66-71`",
		`\\host\a:1`:               `[\\\\host\\a:1](%5C%5Chost%5Ca#L1)`,
		".//host/a:1":              `[\.//host/a:1](host/a#L1)`,
		"^[a]:1":                   `[\^\[a\]:1](%5E%5Ba%5D#L1)`,
		"//host/a:1":               "`//host/a:1`",
		"a/../../b:1":              "`a/../../b:1`",
		"[nowhere](x)":             "`[nowhere](x)`",
	} {
		equal(t, text, markdownLink(text), want)
	}
}

func TestMarkdownCodeCannotBeClosed(t *testing.T) {
	m := &codemap{Nodes: []node{{Location: "a.mermaid:1-2", Symbol: "`a b`", Description: "d", Excerpt: "````\n<b>"}}}
	contains(t, renderMarkdown(m), " `` `a b` ``: ", "\n`````\n````\n<b>\n`````\n")
	lacks(t, renderMarkdown(m), "flowchart")
}

func TestMermaidText(t *testing.T) {
	for text, want := range map[string]string{
		"calls validate_session(), in src/a-b.c": "calls validate_session(), in src/a-b.c",
		`"a" <b> &lt; #1; %%`:                    "#34;a#34; #60;b#62; #38;lt#59; #35;1#59; #37;#37;",
		"__init__.py":                            "#95;#95;init#95;#95;.py",
		"1. 退款":                                  "#49;#46; 退款",
		"direction LR":                           "#100;#105;#114;#101;#99;#116;#105;#111;#110;#32;LR",
		"$$a$$ fa:fa-x\n`b`":                     "#36;#36;a#36;#36; fa#58;fa-x #96;b#96;",
	} {
		equal(t, text, mermaidText(text), want)
	}
	long := node{ID: "id", Location: strings.Repeat("a", 300) + ":8-15"}
	equal(t, "a long path", mermaidNode(long), "id\n"+strings.Repeat("a", maxMermaidLine)+"#8230;:8-15")
}
