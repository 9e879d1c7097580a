// The figures in docs/figures.md. Each benchmark reports ratios of medians, from runs that take turns.

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func built(b *testing.B) string {
	need(b, "rg", "bwrap", "time")
	path := realPath("lmg")
	if path == "" {
		b.Fatal("there is no ./lmg; run make bench")
	}
	return path
}

func goSource(b *testing.B) string {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	must(b, err)
	return realPath(strings.TrimSpace(string(out)) + "/src")
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

// race returns the median seconds of each function, after one run to warm the caches.
func race(runs int, fs ...func()) (medians []float64) {
	times := make([][]time.Duration, len(fs))
	for range runs + 1 {
		for i, f := range fs {
			began := time.Now()
			f()
			times[i] = append(times[i], time.Since(began))
		}
	}
	for _, t := range times {
		medians = append(medians, median(t[1:]))
	}
	return medians
}

func runs(b *testing.B, dir string, argv ...string) func() {
	return func() {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Stdout = dir, io.Discard
		must(b, cmd.Run())
	}
}

// peak returns lmg's largest resident size in MiB, and its stderr. Go's own figure for a child includes the parent's.
func peak(b *testing.B, url, root string, code int, args ...string) (float64, string) {
	report := filepath.Join(b.TempDir(), "peak")
	cmd, _ := program(b, "time", url, root, append([]string{"-q", "-o", report, "-f", "%M", built(b)}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	cmd.Run()
	equal(b, stderr.String(), cmd.ProcessState.ExitCode(), code)
	text, _ := os.ReadFile(report)
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	must(b, err)
	return kib / KiB, stderr.String()
}

var benchQuestions = [][2]string{
	{"Where are idle HTTP connections closed after a timeout?", "idle|http|connections|closed|timeout"},
	{"How does the garbage collector decide when to start a cycle?", "garbage|collector|decide|start|cycle"},
	{"How does ParseDuration detect overflow?", "ParseDuration|detect|overflow"},
	{"Where is session expiry handled?", "session|expiry|handled"},
}

func BenchmarkSixtyRounds(b *testing.B) {
	var steps []string
	for round := range 60 {
		steps = append(steps, fmt.Sprintf("bash seq %d 60 540000", round)) // new lines, or lmg would stop it
	}
	_, url := serve(b, append(steps, "finish")...)
	mib, _ := peak(b, url, testRepo(b, map[string]string{"session.c": sessionC}).root, 0, "Where?")
	b.ReportMetric(mib, "MiB")
}

func BenchmarkBinary(b *testing.B) {
	info, err := os.Stat(built(b))
	must(b, err)
	b.ReportMetric(float64(info.Size())/1e6, "MB")
}
