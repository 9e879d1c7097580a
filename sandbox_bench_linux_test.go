// The sandbox's figures.

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func committedRepo(b *testing.B) string {
	root := testRepo(b, map[string]string{"session.c": sessionC, ".gitignore": "node_modules\n"}).root
	runs(b, root, "sh", "-ec", "git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm x")()
	return root
}

// rounds returns the time between each request of a run and the next. With no back end named, lmg chooses.
func rounds(b *testing.B, root, backend string, steps ...string) (times []time.Duration) {
	// The endpoint's checks are not lmg's time, so its replies are made beforehand.
	var replies [][]byte
	for _, step := range append(steps, "finish") {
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

func BenchmarkManyHidden(b *testing.B) {
	crowded, plain := packagesRepo(b, "key.pem"), packagesRepo(b, "key.txt")
	steps := slices.Repeat([]string{"bash cat session.c"}, 20)
	var hidden, none, noneOnLandlock []time.Duration
	for range 5 {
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
