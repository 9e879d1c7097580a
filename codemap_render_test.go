// The forms of a codemap for people.

package main

import (
	"strings"
	"testing"
)

func TestTextOnATerminal(t *testing.T) {
	m, _ := parseFinish([]byte(goodMap))
	equal(t, "narrow", renderText(m, 20, false),
		"Expired sessions get\na 401.\n\nsession.c:8: validate_session:\n    Rejects expired\n    sessions.\n")
	m.Nodes[0].Excerpt = "int validate_session(struct session *s, long now)"
	contains(t, renderText(m, 20, false), "\n    8  int validate…\n")
	contains(t, renderText(m, 80, true), "\x1b[35msession.c:8:\x1b[0m \x1b[1mvalidate_session\x1b[0m: Rejects")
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
	secrets := new(redactor)
	secrets.add(key)
	m.redact(secrets)
	lacks(t, m.encode()+renderMarkdown(m)+renderText(m, 20, false), "hidden")
}
