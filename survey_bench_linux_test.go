// The survey's figures.

package main

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkLeads(b *testing.B) {
	for i, q := range benchQuestions {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			src := goSource(b)
			t := race(9, runs(b, src, built(b), "--leads", q[0]), runs(b, src, "rg", "-ic", q[1]))
			mib, _ := peak(b, "", src, 0, "--leads", q[0])
			b.ReportMetric(t[0]/t[1], "x-rg")
			b.ReportMetric(t[0]*1000, "ms")
			b.ReportMetric(mib, "MiB")
		})
	}
}

func BenchmarkLeadsTenfold(b *testing.B) {
	src, big, question := goSource(b), b.TempDir(), benchQuestions[0][0]
	runs(b, big, "sh", "-ec", `cp -R "$0" 0; chmod -R u+w 0; for i in 1 2 3 4 5 6 7 8 9; do cp -al 0 $i; done`, src)()
	t := race(3, runs(b, big, built(b), "--leads", question), runs(b, src, built(b), "--leads", question))
	mib, stderr := peak(b, "", big, 0, "--leads", question)
	b.ReportMetric(t[0]/t[1], "x-onefold")
	b.ReportMetric(mib, "MiB")
	b.ReportMetric(float64(strings.Count(stderr, "cut short")), "cut-short")
}
