// The figures of saving a map and of following it.

package main

import (
	"slices"
	"strings"
	"testing"
)

// BenchmarkFollow seeks 20 functions of Go's source whose saved file is gone, and whose excerpts are cut.
func BenchmarkFollow(b *testing.B) {
	const file = "net/http/transport.go"
	r := repoAt(b, goSource(b))
	c := newChecker(r, quietConsole())
	text, err := r.readText(file, MiB)
	must(b, err)
	saved := &codemap{}
	for _, d := range newSource(file, strings.Split(text, "\n")).outline(b.Context()) {
		if d.head && d.last-d.header > 15 && len(saved.Nodes) < 20 {
			l := location{file, d.header + 1, d.last + 1}
			saved.Nodes = append(saved.Nodes, node{Location: l.String(), Symbol: d.name})
		}
	}
	equal(b, "nodes", len(saved.Nodes), 20)
	save := func() { c.addExcerpts(b.Context(), saved) }
	follow := func() {
		m := &codemap{Nodes: slices.Clone(saved.Nodes)}
		for i := range m.Nodes {
			m.Nodes[i].Location = "gone/" + m.Nodes[i].Location
		}
		must(b, c.recheck(b.Context(), m))
		equal(b, "followed", slices.Equal(m.Nodes, saved.Nodes), true)
	}
	t := race(9, save, follow, runs(b, r.root, "rg", "-ic", benchQuestions[0][1]))
	b.ReportMetric(t[0]/t[2], "save-x-rg")
	b.ReportMetric(t[1]/t[2], "follow-x-rg")
}
