// That the questions fit the source, and that answers are graded as they should be. No model is asked.

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func ownSource(t *testing.T) *source {
	t.Helper()
	code, err := readSource("../..")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestQuestionsFitTheSource(t *testing.T) {
	code := ownSource(t)
	for _, q := range questions {
		if err := q.fits(code); err != nil {
			t.Error(err)
		}
		if q.missed(code, answer{Status: "answered"}) == nil {
			t.Errorf("%s passes with an empty answer", q.name)
		}
		for name, data := range code.files {
			if strings.Contains(string(data), q.text) {
				t.Errorf("the model could read the question %s in %s", q.name, name)
			}
		}
	}
	for _, stale := range []question{
		{text: "What is `goneLongAgo`?"}, {cites: []string{"main|agent.goneLongAgo"}}, {callersOf: "main"}, {absent: "Retry"},
	} {
		if stale.fits(code) == nil {
			t.Errorf("%+v fits", stale)
		}
	}
}

func TestWhatCountsAsCited(t *testing.T) {
	for location, want := range map[string]bool{
		"a.go:50-60": true, "a.go:55": true, "a.go:30-50": true,
		"a.go:61-70": false, "a.go:49": false, "b.go:50-60": false, "a.go": false, "a.go:1-200": false,
	} {
		var a answer
		json.Unmarshal(fmt.Appendf(nil, `{"nodes": [{"location": %q}]}`, location), &a)
		if got := a.cites(symbol{file: "a.go", first: 50, last: 60}); got != want {
			t.Errorf("%s: got %v", location, got)
		}
	}
}

// runWith runs three questions with a shell script in lmg's place. Its $2 is the root, and $6 the trace.
func runWith(t *testing.T, script string) (table string, err error) {
	lmg := filepath.Join(t.TempDir(), "lmg")
	if err := os.WriteFile(lmg, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	chosen, _ := choose("embeddings,exit-code,stuck")
	var out, log strings.Builder
	err = eval{lmg: lmg, root: "../..", jobs: 1, timeout: time.Minute, out: &out, log: &log}.run(t.Context(), chosen)
	return strings.Join(strings.Fields(out.String()), " "), err
}

func TestRun(t *testing.T) {
	at := ownSource(t).named("exitCode")[0]
	table, err := runWith(t, fmt.Sprintf(`
		[ -f "$2/agent.go" ] && [ ! -e "$2/.git" ] && [ ! -e "$2/scripts" ] || exit 1
		echo '{"type": "round", "usage": {"input": 100, "output": 11}}' >"$6"
		case $7 in *stuck*) exit 2 ;; esac
		echo '{"status": "answered", "nodes": [{"location": "%s:%d"}]}'`, at.file, at.last))
	for _, want := range []string{
		"embeddings false premise no answered", "exit-code by name yes answered", "stuck trace no failed",
		"total 1/3", " 3 333 mean",
	} {
		if err != nil || !strings.Contains(table, want) {
			t.Errorf("want %q in %q (error: %v)", want, table, err)
		}
	}
	if table, err = runWith(t, "exit 1"); err == nil || strings.Contains(table, "total") {
		t.Errorf("with no endpoint, got %q and the error %v", table, err)
	}
}
