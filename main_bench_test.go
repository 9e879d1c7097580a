// The figures in docs/figures.md. Each benchmark reports ratios of medians, from runs that take turns.

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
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
	return peakWith(b, "", url, root, code, args...)
}

func peakWith(b *testing.B, stdin, url, root string, code int, args ...string) (float64, string) {
	report := filepath.Join(b.TempDir(), "peak")
	cmd, _ := program(b, "time", url, root, append([]string{"-q", "-o", report, "-f", "%M", built(b)}, args...)...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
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

// The log is as gh prints one, with colours, and a secret, which has it parsed a second time.
func BenchmarkLongLog(b *testing.B) {
	_, url := serve(b, "finish")
	root := testRepo(b, map[string]string{"session.c": sessionC}).root
	var mib float64
	ask := func(size int) func() {
		var log strings.Builder
		for i := 0; log.Len() < size; i++ {
			line := fmt.Sprintf("\x1b[32mok\x1b[0m   test_errors_%d passed in src/part%[1]d.c:12 after 0.01s", i)
			if i%1000 == 0 {
				line = fmt.Sprintf("session.c:%d:3: error: no token at postgres://app:Zq8madeUp41Kx7@db/shop", i%40)
			}
			log.WriteString("test\tRun the tests\t2026-01-31T10:00:00.1234567Z " + line + "\n")
		}
		return func() { mib, _ = peakWith(b, log.String(), url, root, 0, "Why?", "-") }
	}
	seconds := race(5, ask(1), ask(3e6), ask(30e6))
	b.ReportMetric(seconds[1]-seconds[0], "3MB-added-s")
	b.ReportMetric((seconds[2]-seconds[0])/(seconds[1]-seconds[0]), "30MB-x-3MB")
	b.ReportMetric(mib, "30MB-MiB")
}

// Every line of the file is like every other, and the diff fits nowhere.
func BenchmarkRepetitiveDiff(b *testing.B) {
	r := testRepo(b, map[string]string{"a.py": strings.Repeat("x = 0\n", 150_000)}).scan(b.Context(), forSurvey)
	compare := func(context int) func() {
		diff := parseAttachment(gitDiff("a.py", "@@ -1 +1 @@\n"+strings.Repeat(" x = 0\n", context)+"-x = 1\n+x = 2\n"))
		return func() { diff.compareWithTree(b.Context(), r) }
	}
	seconds := race(3, compare(60), compare(60_000))
	b.ReportMetric(seconds[1]/seconds[0], "x-short-hunk")
}

func BenchmarkBinary(b *testing.B) {
	info, err := os.Stat(built(b))
	must(b, err)
	b.ReportMetric(float64(info.Size())/1e6, "MB")
}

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
		r.scan(b.Context(), forSurvey)
	}
}

func committedRepo(b *testing.B) string {
	root := testRepo(b, map[string]string{"session.c": sessionC, ".gitignore": "node_modules\n"}).root
	runs(b, root, "sh", "-ec", "git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm x")()
	return root
}

// rounds returns the time between each request of a run and the next. With no back end named, lmg chooses.
func rounds(b *testing.B, root, backend string, steps ...string) (times []time.Duration) {
	// The endpoint's checks are not lmg's time, so its replies are made beforehand.
	var replies [][]byte
	for _, step := range append(steps, `finish {"summary": "None.", "status": "not_found"}`) {
		w := httptest.NewRecorder()
		body := strings.NewReader(`{"messages":[{"role":"system","content":"s"},{"role":"user","content":"q"}]}`)
		(&endpoint{steps: []string{step}}).ServeHTTP(w, httptest.NewRequest("POST", "/", body))
		replies = append(replies, w.Body.Bytes())
	}
	var at []time.Time
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		at = append(at, time.Now())
		w.Write(replies[len(at)-1])
	}))
	defer server.Close()
	cmd, tmp := program(b, built(b), server.URL, root, "--verbose", "Where?")
	if backend == "landlock" {
		writeFiles(b, tmp, map[string]string{"bwrap": "#!/bin/sh\nexit 1\n"})
		cmd.Env = append(cmd.Env, "PATH="+tmp+":"+os.Getenv("PATH"))
	}
	out, err := cmd.CombinedOutput()
	must(b, err)
	contains(b, string(out), "sandbox="+backend)
	for i := range steps {
		times = append(times, at[i+1].Sub(at[i]))
	}
	return times
}

func BenchmarkRound(b *testing.B) {
	bare := runs(b, "/", strings.Fields(`bwrap --unshare-all --cap-drop ALL --die-with-parent --new-session
		--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64
		--proc /proc --dev /dev --tmpfs /tmp /bin/bash -c true`)...)
	root := committedRepo(b)
	var bwrap, landlock, bares []time.Duration
	for range 10 {
		steps := slices.Repeat([]string{"bash true"}, 20)
		bwrap = append(bwrap, rounds(b, root, "bwrap", steps...)...)
		landlock = append(landlock, rounds(b, root, "landlock", steps...)...)
		bares = append(bares, time.Duration(race(20, bare)[0]*1e9))
	}
	b.ReportMetric(median(bwrap)/median(bares), "bwrap-x-bare")
	b.ReportMetric(median(landlock)/median(bares), "landlock-x-bare")
	b.ReportMetric(median(bares)*1000, "bare-ms")
}

func BenchmarkEightSleeps(b *testing.B) {
	t := rounds(b, committedRepo(b), "bwrap", "bash sleep 1", "bash sleep 1"+strings.Repeat(" ;; sleep 1", 7))
	b.ReportMetric(t[1].Seconds()/t[0].Seconds(), "x-one")
}

// packagesRepo has 5,000 ignored packages of 40 files, one of them with the given name.
func packagesRepo(b *testing.B, name string) string {
	root := committedRepo(b)
	for i := range 5000 {
		dir := fmt.Sprint(root, "/node_modules/p", i, "/")
		must(b, os.MkdirAll(dir, 0o755))
		must(b, os.WriteFile(dir+name, nil, 0o644))
		for j := range 39 {
			must(b, os.WriteFile(fmt.Sprint(dir, j, ".js"), nil, 0o644))
		}
	}
	return root
}

// BenchmarkBuiltTree compares a round in two copies of an application: $LMG_BENCH_CLEAN as it is checked out,
// and $LMG_BENCH_BUILT with its dependencies installed and its build output present.
func BenchmarkBuiltTree(b *testing.B) {
	clean, built := os.Getenv("LMG_BENCH_CLEAN"), os.Getenv("LMG_BENCH_BUILT")
	if clean == "" || built == "" {
		b.Skip("set LMG_BENCH_CLEAN and LMG_BENCH_BUILT")
	}
	steps := slices.Repeat([]string{"bash ls ;; git log -1 ;; cat .gitignore"}, 10)
	for _, backend := range []string{"bwrap", "landlock"} {
		var cleans, builts []time.Duration
		for range 3 {
			cleans = append(cleans, rounds(b, clean, backend, steps...)...)
			builts = append(builts, rounds(b, built, backend, steps...)...)
		}
		b.ReportMetric(median(builts)/median(cleans), backend+"-x-clean")
		b.ReportMetric(median(builts)-median(cleans), backend+"-more-s")
	}
}

func BenchmarkManyHidden(b *testing.B) {
	crowded, plain := packagesRepo(b, "key.pem"), packagesRepo(b, "key.txt")
	steps := slices.Repeat([]string{"bash cat session.c"}, 5)
	var hidden, none, noneOnLandlock []time.Duration
	for range 3 {
		hidden = append(hidden, rounds(b, crowded, "", steps...)...)
		none = append(none, rounds(b, plain, "", steps...)...)
		noneOnLandlock = append(noneOnLandlock, rounds(b, plain, "landlock", steps...)...)
	}
	b.ReportMetric(median(hidden)/median(none), "x-none")
	b.ReportMetric(median(hidden)/median(noneOnLandlock), "x-none-on-landlock")
	starts := race(3, func() { rounds(b, crowded, "") }, func() { rounds(b, plain, "") })
	b.ReportMetric(starts[0], "start-s")
	b.ReportMetric(starts[1], "start-none-s")
}
