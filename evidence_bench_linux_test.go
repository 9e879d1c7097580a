// The figures of checking a map, of saving one and of following it.

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// citeLongFunctions returns nodes for 20 long functions of Go's source. lines says which of each are cited.
func citeLongFunctions(b *testing.B, r *repo, lines func(definition) (first, last int)) (nodes []node) {
	const file, count = "net/http/transport.go", 20
	text, err := r.readText(file, MiB)
	must(b, err)
	for _, d := range newSource(file, strings.Split(text, "\n")).outline(b.Context()) {
		if d.head && d.last-d.header > 15 && len(nodes) < count {
			first, last := lines(d)
			nodes = append(nodes, node{Location: location{file, first, last}.String(), Symbol: d.name})
		}
	}
	equal(b, "nodes", len(nodes), count)
	return nodes
}

// BenchmarkEvidence cites the middles of long functions, which is the slow case.
func BenchmarkEvidence(b *testing.B) {
	r := repoAt(b, goSource(b))
	nodes := citeLongFunctions(b, r, func(d definition) (int, int) { return d.last - 3, d.last - 2 })
	check := func() { equal(b, "false nodes", len(newChecker(r, quietConsole()).verify(b.Context(), nodes)), 0) }
	t := race(9, check, runs(b, r.root, "rg", "-ic", benchQuestions[0][1]))
	b.ReportMetric(t[0]/t[1], "x-rg")
}

// BenchmarkFollow seeks functions whose saved file is gone, and whose excerpts are cut.
func BenchmarkFollow(b *testing.B) {
	r := repoAt(b, goSource(b))
	c := newChecker(r, quietConsole())
	saved := &codemap{Nodes: citeLongFunctions(b, r, func(d definition) (int, int) { return d.header + 1, d.last + 1 })}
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

func BenchmarkHugeFile(b *testing.B) {
	const size = 100_000_000
	const format = `{"summary":"s","nodes":[{"id":"a","location":"huge.py:%d","symbol":"absent","description":"d"}]}`
	for name, width := range map[string]int{"short-lines": 10, "long-lines": 2000, "one-line": size} {
		b.Run(name, func(b *testing.B) {
			lines := size / width
			r := testRepo(b, map[string]string{
				"huge.py":  "def name():\n" + strings.Repeat(" "+strings.Repeat("x", width-2)+"\n", lines),
				"map.json": fmt.Sprintf(format, lines),
			})
			mib, _ := peak(b, "", r.root, exitLocal, "--check", "map.json")
			b.ReportMetric(mib, "MiB")
		})
	}
}
