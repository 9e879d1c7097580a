// The evidence check's figures.

package main

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkEvidence cites the middles of long functions, which is the slow case.
func BenchmarkEvidence(b *testing.B) {
	r, nodes := repoAt(b, goSource(b)), []node{}
	const file = "net/http/transport.go"
	text, err := r.readText(file, MiB)
	must(b, err)
	for _, d := range newSource(file, strings.Split(text, "\n")).outline(b.Context()) {
		if d.head && d.last-d.header > 15 && len(nodes) < 20 {
			nodes = append(nodes, node{Location: location{file, d.last - 3, d.last - 2}.String(), Symbol: d.name})
		}
	}
	equal(b, "nodes", len(nodes), 20)
	t := race(9, func() { equal(b, "false nodes", len(newChecker(r, quietConsole()).verify(b.Context(), nodes)), 0) }, runs(b, r.root, "rg", "-ic", benchQuestions[0][1]))
	b.ReportMetric(t[0]/t[1], "x-rg")
}

func BenchmarkHugeFile(b *testing.B) {
	for name, width := range map[string]int{"short-lines": 10, "long-lines": 2000, "one-line": 100_000_000} {
		b.Run(name, func(b *testing.B) {
			lines := 100_000_000 / width
			root := testRepo(b, map[string]string{"huge.py": "def name():\n" + strings.Repeat(" "+strings.Repeat("x", width-2)+"\n", lines),
				"map.json": fmt.Sprintf(`{"summary":"s","nodes":[{"id":"a","location":"huge.py:%d","symbol":"absent","description":"d"}]}`, lines)}).root
			mib, _ := peak(b, "", root, exitLocal, "--check", "map.json")
			b.ReportMetric(mib, "MiB")
		})
	}
}
