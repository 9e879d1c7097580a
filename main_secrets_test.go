// No piece of a secret leaves lmg, whatever its form and by whatever way it came in.

package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// otherSecrets are known by where they stand, or because lmg was told of them.
const otherSecrets = `postgres://app:«{14}»@db/shop https://h/a?access_token=«{24}»`

// A secretRun is one question, and the repository that it is asked of.
type secretRun struct {
	question, attachment string
	files                map[string]string
	commitMessage        string
	command              string
}

// waysIn put some lines, each with a secret, where lmg will meet them.
var waysIn = map[string]func(run *secretRun, lines string){
	"question":   func(run *secretRun, lines string) { run.question = "Why this?\n" + lines },
	"attachment": func(run *secretRun, lines string) { run.question, run.attachment = "Why?", lines },
	"source":     func(run *secretRun, lines string) { run.files["notes.py"] = "def expiry():\n" + lines },
	"AGENTS.md":  func(run *secretRun, lines string) { run.files["AGENTS.md"] = lines },
	"commit":     func(run *secretRun, lines string) { run.commitMessage = "Add expiry\n\n" + lines },
	"output": func(run *secretRun, lines string) {
		// Each line is too long to be shown whole, and what is before its secret shrinks when it is blanked.
		filler := "ghp_" + strings.Repeat("x", 2*maxOutputLine-40)
		run.files["long.txt"] = strings.ReplaceAll(lines, " Error:", filler)
		run.command = "cat long.txt"
	},
}

func TestNoPieceOfASecretLeaves(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	need(t, "git")
	rng := rand.New(rand.NewPCG(9, 10))
	key, envValue := madeUp(rng, alphanumerics, 24), madeUp(rng, alphanumerics, 24)
	samples := append(fillForms(rng, tokens+" "+logins+" "+otherSecrets), "«"+key+"»", "«"+envValue+"»")
	// The survey takes only so many words of a text, so each run has a few of the secrets.
	const perRun = 12
	for way, place := range waysIn {
		for first := 0; first < len(samples); first += perRun {
			t.Run(fmt.Sprint(way, first), func(t *testing.T) {
				t.Parallel()
				marked := " Error: " + strings.Join(samples[first:min(first+perRun, len(samples))], "\n Error: ") + "\n"
				lines, _ := markedSecrets(marked)
				run := &secretRun{question: "Why is there expiry?", commitMessage: "Begin", command: "git log",
					files: map[string]string{"notes.py": "def expiry():\n", ".gitignore": ".env\n", ".env": "API_TOKEN=" + envValue}}
				place(run, lines)
				said := strings.ToLower(run.allThatLeaves(t, key))
				contains(t, said, redactedMark)
				for _, secret := range regexp.MustCompile("«([^»]*)»").FindAllStringSubmatch(marked, -1) {
					lacksAnyPiece(t, said, strings.ToLower(secret[1]))
				}
			})
		}
	}
}

func lacksAnyPiece(t *testing.T, text, secret string) {
	const piece = 10
	for i := 0; i+piece <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+piece]) {
			t.Errorf("%q got out, which is a piece of %.40q", secret[i:i+piece], secret)
			return
		}
	}
}

// allThatLeaves returns the requests, the trace, stdout and stderr.
func (run *secretRun) allThatLeaves(t *testing.T, key string) string {
	w := newWorld(t, "")
	root, trace := w.dir+"/repo", w.dir+"/trace"
	writeFiles(t, root, run.files)
	w.shell("cd repo; git add .; git commit -qm " + shellQuote(run.commitMessage))
	e, url := serve(t, "bash "+run.command, `finish {"summary":"s","nodes":["notes.py expiry: Here."]}`)
	cmd, _ := program(t, "lmg", url, root, "--verbose", "--excerpts", "--trace", trace, run.question, "-")
	cmd.Env = append(cmd.Env, "LMG_API_KEY="+key)
	cmd.Stdin = strings.NewReader(run.attachment)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.Join(e.requests, "\n") + read(t, trace) + string(out)
}
