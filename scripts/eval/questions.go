// The questions, and what an answer to each must cite. A model wrote and labelled them.

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type question struct {
	name, kind string
	text       string // whatever it has in backquotes must be in the source

	cites     []string // symbols that must all be cited; of "a|b", either will do
	callersOf string   // a function whose callers must all be cited
	absent    string   // a word that the source must not have; the answer's status must then be not_found
}

var questions = []question{
	{
		name: "longest-wait", kind: "everyday",
		text:  "What's the longest it will sit between two tries when the provider is down?",
		cites: []string{"maxRetryDelay"},
	},
	{
		name: "too-long", kind: "everyday",
		text:  "When the chat gets too big for the model, what is thrown away first?",
		cites: []string{"history.shrink"},
	},
	{
		name: "my-variables", kind: "everyday",
		text:  "Can the model's shell see what I exported in my own terminal?",
		cites: []string{"policy.environment"},
	},
	{
		name: "fair-share", kind: "by name",
		text:  "What does `fairShare` return when everything already fits?",
		cites: []string{"fairShare"},
	},
	{
		name: "exit-code", kind: "by name",
		text:  "Which errors does `exitCode` blame on the endpoint or the model?",
		cites: []string{"exitCode"},
	},
	{
		name: "hung-command", kind: "across files",
		text:  "How long may one of the model's commands run, and what kills it after that?",
		cites: []string{"commandTimeout", "supervise"},
	},
	{
		name: "slow-down", kind: "across files",
		text:  "Where is a server's request to slow down read, and where is it obeyed?",
		cites: []string{"askedDelay", "client.complete"},
	},
	{
		name: "callers", kind: "callers",
		text:      "List every caller of `readNamed` outside the tests.",
		callersOf: "readNamed",
	},
	{
		name: "bash-call", kind: "trace",
		text:  "Trace a bash call from the model's reply to the process that runs it.",
		cites: []string{"agent.runAll", "sandbox.run", "sandbox.execOnce"},
	},
	{
		name: "stuck", kind: "trace",
		text:  "I got `the model is stuck: its last turns brought nothing new`. What prints that, and what decides it?",
		cites: []string{"agent.converse", "progress.isStuck"},
	},
	{
		name: "five-retries", kind: "false premise",
		text:  "Why does it give up after five retries of a 503?",
		cites: []string{"client.complete"},
	},
	{
		name: "embeddings", kind: "false premise",
		text:   "Where is the cosine similarity of two embeddings computed?",
		absent: "cosine",
	},
}

// choose returns the questions named, with commas between, or all of them for no name.
func choose(names string) (chosen []question, err error) {
	if names == "" {
		return questions, nil
	}
	var all []string
	for _, q := range questions {
		all = append(all, q.name)
	}
	for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(names, ","))) {
		at := slices.Index(all, strings.TrimSpace(name))
		if at < 0 {
			return nil, fmt.Errorf("there is no question %q; they are %s", name, strings.Join(all, ","))
		}
		chosen = append(chosen, questions[at])
	}
	return chosen, nil
}

// fits returns an error if the source has changed under the question.
func (q question) fits(code *source) error {
	var faults []string
	for i, quoted := range strings.Split(q.text, "`") {
		if i%2 == 1 && !code.has(quoted) {
			faults = append(faults, "nothing says "+quoted)
		}
	}
	for _, name := range strings.FieldsFunc(strings.Join(q.cites, "|"), func(r rune) bool { return r == '|' }) {
		if len(code.named(name)) == 0 {
			faults = append(faults, name+" is not declared")
		}
	}
	if q.callersOf != "" && len(code.callersOf(q.callersOf)) < 2 {
		faults = append(faults, q.callersOf+" has fewer than two callers")
	}
	if q.absent != "" && code.has(q.absent) {
		faults = append(faults, "something says "+q.absent)
	}
	if faults != nil {
		return fmt.Errorf("the question %s no longer fits the source: %s\n  mend it in scripts/eval/questions.go",
			q.name, strings.Join(faults, "; "))
	}
	return nil
}

// An answer is the part of a codemap that is graded. The prose is not.
type answer struct {
	Status string
	Nodes  []struct{ Location string }
}

// missed returns what the answer should have had, and lacks.
func (q question) missed(code *source, a answer) (missed []string) {
	for _, names := range slices.Concat(q.cites, code.callersOf(q.callersOf)) {
		if !slices.ContainsFunc(code.named(names), a.cites) {
			missed = append(missed, names)
		}
	}
	if q.absent != "" && a.Status != "not_found" {
		missed = append(missed, "the status not_found")
	}
	return missed
}

// maxLinesBeside is how much longer than a symbol its citation may be. A whole file points at nothing.
const maxLinesBeside = 40

var locationForm = regexp.MustCompile(`^(.+):(\d+)(?:-(\d+))?$`)

func (a answer) cites(sym symbol) bool {
	for _, n := range a.Nodes {
		m := locationForm.FindStringSubmatch(n.Location)
		if m == nil || m[1] != sym.file {
			continue
		}
		first, _ := strconv.Atoi(m[2])
		last, _ := strconv.Atoi(m[3])
		last = max(last, first)
		if first <= sym.last && last >= sym.first && last-first <= sym.last-sym.first+maxLinesBeside {
			return true
		}
	}
	return false
}
