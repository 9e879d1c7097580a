// Markdown in which text stays text, and links stay in the repository.

package main

import "testing"

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		"Plain snake_case (and more), 3 - 2!": "Plain snake_case (and more), 3 - 2!",
		"__init__ *a* `b` ~c~ $d$ \\":         "\\_\\_init\\_\\_ \\*a\\* \\`b\\` \\~c\\~ \\$d\\$ \\\\",
		"<img src=x> &amp; ![a](b)":           `&lt;img src=x&gt; &amp;amp; !\[a\](b)`,
		"# one\n\n    two\x1b":                `\# one two�`,
		"12. one":                             `12\. one`,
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
		"javascript:alert(1)?#:1":  "[javascript:alert(1)?#:1](javascript%3Aalert%281%29%3F%23#L1)",
		`\\host\a:1`:               `[\\\\host\\a:1](%5C%5Chost%5Ca#L1)`,
		".//host/a:1":              `[\.//host/a:1](host/a#L1)`,
		"^[a]:1":                   `[\^\[a\]:1](%5E%5Ba%5D#L1)`,
		"//host/a:1":               "//host/a:1",
		"a/../../b:1":              "a/../../b:1",
		"[nowhere](x)":             `\[nowhere\](x)`,
	} {
		equal(t, text, markdownLink(text), want)
	}
}

func TestMarkdownCodeCannotBeClosed(t *testing.T) {
	m := &codemap{Nodes: []node{{Location: "a.mermaid:1-2", Symbol: "`a b`", Description: "d", Excerpt: "````\n<b>"}}}
	contains(t, renderMarkdown(m), " `` `a b` ``: ", "\n`````\n````\n<b>\n`````\n")
	lacks(t, renderMarkdown(m), "flowchart")
}
