// What ignore rules cost.

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func BenchmarkIgnoreRules(b *testing.B) {
	plain, ruled := b.TempDir(), b.TempDir()
	runs(b, plain, "sh", "-ec", `cp -R "$0"/. .; chmod -R u+w .; cp -al . "$1"`, goSource(b), ruled)()
	forms := strings.Fields("name# *.ext# /top#/ cache#/ tmp#* **/gen#/** runtime/*/out#.go *_old#_* [ab]log#.?")
	var rules strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&rules, strings.ReplaceAll(forms[i%len(forms)], "#", fmt.Sprint(i)))
	}
	must(b, os.WriteFile(ruled+"/.gitignore", []byte(rules.String()), 0o644))
	question := benchQuestions[0][0]
	t := race(9, runs(b, ruled, built(b), "--leads", question), runs(b, plain, built(b), "--leads", question))
	b.ReportMetric(t[0]/t[1], "x-no-rules")
}

func BenchmarkListing(b *testing.B) {
	r := repoAt(b, goSource(b))
	b.ReportAllocs()
	for b.Loop() {
		r.list(b.Context())
	}
}
