// What an excerpt shows, and how much of it fits.

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestExcerpts(t *testing.T) {
	r := testRepo(t, map[string]string{
		"big":  strings.Repeat(strings.Repeat("x", 59)+"\r\n", 500),
		"wide": strings.Repeat("é", 9000) + "\nb\n",
		"old":  "caf\xe9\n\n",
	})
	nodes := []node{{Location: "big:1-400"}, {Location: "wide:1-2"}, {Location: "old:1-2"}}
	newChecker(r, quietConsole()).addExcerpts(t.Context(), &codemap{Nodes: nodes})
	equal(t, "whole lines", nodes[0].Excerpt, strings.TrimSpace(strings.Repeat(strings.Repeat("x", 59)+"\n", 49)))
	equal(t, "a cut line", nodes[1].Excerpt, strings.Repeat("é", 1498)+ellipsis)
	equal(t, "a short one", nodes[2].Excerpt, "café\n")
	equal(t, "truncated", fmt.Sprint(nodes[0].Truncated, nodes[1].Truncated, nodes[2].Truncated), "true true false")
	for _, n := range nodes {
		equal(t, "checked again", recite(t, r, n), n.Location)
	}
}

func TestWordyMapGetsShorterExcerpts(t *testing.T) {
	r := testRepo(t, map[string]string{"a": strings.Repeat("\t\t\t\"x\"\n", 2000)})
	for _, question := range []int{0, 3000, 200_000} {
		m := &codemap{Question: strings.Repeat("q", question), Summary: strings.Repeat("s", 3000)}
		m.Nodes = slices.Repeat([]node{{Location: "a:1-2000"}}, 8)
		newChecker(r, quietConsole()).addExcerpts(t.Context(), m)
		if size := len(m.encode()); size > mapBudget || size < mapBudget-1000 {
			t.Errorf("with a question of %d bytes, the map has %d", question, size)
		}
	}
}

func TestLatin1GetsOneWarning(t *testing.T) {
	r := testRepo(t, map[string]string{"sjis.c": "a\n\x97L\x8c\xf8\n", "utf8.c": "有効\n"})
	var stderr strings.Builder
	m := &codemap{Nodes: []node{{Location: "sjis.c:1-2"}, {Location: "sjis.c:2"}, {Location: "utf8.c:1"}}}
	newChecker(r, &console{out: &stderr, secrets: r.secrets}).addExcerpts(t.Context(), m)
	contains(t, stderr.String(), "lmg: sjis.c is not UTF-8")
	equal(t, "warnings", strings.Count(stderr.String(), "lmg: "), 1)
}
