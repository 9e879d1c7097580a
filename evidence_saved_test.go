// Excerpts, and how they keep a saved codemap true.

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestExcerpts(t *testing.T) {
	r := testRepo(t, map[string]string{"big": strings.Repeat(strings.Repeat("x", 59)+"\r\n", 500), "wide": strings.Repeat("é", 9000) + "\nb\n", "old": "caf\xe9\n\n"})
	nodes := []node{{Location: "big:1-400"}, {Location: "wide:1-2"}, {Location: "old:1-2"}}
	newChecker(r, quietConsole()).addExcerpts(t.Context(), &codemap{Nodes: nodes})
	equal(t, "whole lines", nodes[0].Excerpt, strings.TrimSpace(strings.Repeat(strings.Repeat("x", 59)+"\n", 49)))
	equal(t, "a cut line", nodes[1].Excerpt, strings.Repeat("é", 1498)+ellipsis)
	equal(t, "a short one", nodes[2].Excerpt, "café\n")
	for _, n := range nodes {
		equal(t, "checked again", recite(t, r, n), n.Location)
	}
}

func TestWordyMapGetsShorterExcerpts(t *testing.T) {
	r := testRepo(t, map[string]string{"a": strings.Repeat("\t\t\t\"x\"\n", 2000)})
	m := &codemap{Summary: strings.Repeat("s", 3000), Nodes: slices.Repeat([]node{{Location: "a:1-2000"}}, 8)}
	newChecker(r, quietConsole()).addExcerpts(t.Context(), m)
	if size := len(m.encode()); size > mapBudget || size < mapBudget-1000 {
		t.Errorf("the map is %d bytes", size)
	}
}

func TestExcerptFollowsItsOwnCopy(t *testing.T) {
	twin := func(name string) string {
		return "def " + name + "():\n" + strings.Repeat("    pass\n", 5) + "    return 1\n"
	}
	r := testRepo(t, map[string]string{"a.py": twin("inserted") + twin("mine") + twin("other")})
	equal(t, "location", recite(t, r, node{Location: "a.py:7", Symbol: "mine", Excerpt: "    return 1"}), "a.py:14")

	nodes := []node{{Location: "a.py:9", Symbol: "inserted", Excerpt: "    pass"}, {Location: "a.py:2", Symbol: "mine", Excerpt: "    return 1\n"}}
	equal(t, "stale", newChecker(r, quietConsole()).recheck(t.Context(), &codemap{Nodes: nodes}), nil)
	equal(t, "locations", nodes[0].Location+" "+nodes[1].Location, "a.py:6 a.py:14")
}

// A repaired location passes; checking twice changes nothing; inserted text moves a location by just that much.
func TestEvidenceProperties(t *testing.T) {
	r, files := declarations(t)
	rng, passed, repaired := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 1500 {
		f := files[rng.IntN(len(files))]
		lines := slices.Collect(strings.Lines(string(f.Data)))
		first := 1 + rng.IntN(len(lines))
		written := fmt.Sprintf([]string{"%s:%d-%d", "./%s#L%d-L%d"}[rng.IntN(2)], f.Name, first, first+rng.IntN(9))
		nodes := []node{{Location: written, Symbol: []string{"target", "INSIDE", ""}[rng.IntN(3)]}}
		if newChecker(r, quietConsole()).verify(t.Context(), nodes) != nil {
			continue
		}
		if passed++; nodes[0].Location != written {
			repaired++
		}
		equal(t, written+" checked twice", recite(t, r, nodes[0]), nodes[0].Location)
		newChecker(r, quietConsole()).addExcerpts(t.Context(), &codemap{Nodes: nodes})
		equal(t, written+" with its excerpt", recite(t, r, nodes[0]), nodes[0].Location)

		// Text that stands twice in the file can be followed only to the nearer copy.
		if excerpt := nodes[0].Excerpt; strings.TrimSpace(excerpt) != "" && strings.Count("\n"+string(f.Data), "\n"+excerpt+"\n") == 1 {
			l, _ := parseLocation(nodes[0].Location)
			by := 1 + rng.IntN(50)
			writeFiles(t, r.root, map[string]string{f.Name: strings.Repeat("new\n", by) + string(f.Data)})
			equal(t, written+" moved", recite(t, r, nodes[0]), location{l.path, l.first + by, l.last + by}.String())
			writeFiles(t, r.root, map[string]string{f.Name: string(f.Data)})
		}
	}
	if repaired < 100 || passed-repaired < 100 {
		t.Errorf("only %d passed, %d of them repaired", passed, repaired)
	}
}

// recite returns the location as --check would print it, or "!" and the error.
func recite(t *testing.T, r *repo, n node) string {
	m := &codemap{Nodes: []node{n}}
	if err := newChecker(r, quietConsole()).recheck(t.Context(), m); err != nil {
		return "!" + err.Error()
	}
	return m.Nodes[0].Location
}
