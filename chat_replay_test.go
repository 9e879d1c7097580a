// What real servers answered, replayed. Each file in testdata/real has one run's responses, in order,
// from llama-server b9222 or Ollama 0.24 with SmolLM3-3B, about testdata/real/repo.
// Each in testdata/real/streams is the body of one streamed response from the same servers, unedited.

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// recordingEnds is the error of a run that asks for more than was recorded.
const recordingEnds = "the recording ends here"

var recordings = map[string]struct {
	codemap []string // in the codemap, if the run ends in one
	err     []string // or else in its error
	stderr  string   // which is otherwise empty
	sent    string   // in the last request
}{
	"llama-server-answer": {codemap: []string{`"session.c:10-13"`, `"input": 1344`, `"output": 82`}},
	"llama-server-instructions": {
		codemap: []string{`"partial"`, `"session.c:10-13"`}, stderr: recordingEnds,
		sent: `"session_expired" is used twice`,
	},
	"llama-server-loading": {
		err: []string{"Invalid API Key", cureKey}, stderr: "HTTP 503: Loading model; retrying in 8s",
	},
	"llama-server-overflow": {
		err: []string{"(1612 tokens) exceeds", cureOverflow}, stderr: "Loading model", sent: overflowNotice,
	},
	"llama-server-overflow-fatal": {err: []string{"(1675 tokens) exceeds", cureOverflow}},
	"llama-server-wrong-key":      {err: []string{"HTTP 401: Invalid API Key", cureKey}},
	"llama-server-wrong-path":     {err: []string{"HTTP 404: File Not Found", cureURL}},

	"ollama-answer": {codemap: []string{`"session.c:17"`, `"input": 2787`}},
	"ollama-bare-json": {
		codemap: []string{`"partial"`, `"session.c:15-21"`}, stderr: recordingEnds,
		sent: `"else" is not the id of a node`,
	},
	"ollama-empty":          {err: []string{"stuck", "an empty message"}},
	"ollama-instructions":   {err: []string{recordingEnds}, sent: `"tool_call_id":"call_h7lbokiy"`},
	"ollama-overflow":       {err: []string{recordingEnds}, stderr: "it read 1802 tokens"},
	"ollama-overflow-first": {err: []string{recordingEnds}, stderr: "it read 512 tokens"},
	"ollama-prose":          {err: []string{recordingEnds}, sent: askForFinish},
	"ollama-single-quotes":  {err: []string{recordingEnds}, sent: askForFinish},
	"ollama-wrong-model":    {err: []string{"HTTP 404: model 'nosuch' not found", cureModel}},
	"ollama-wrong-path":     {err: []string{"HTTP 404: 404 page not found", cureURL}},
}

func TestRealServers(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/real/*.jsonl")
	equal(t, "recordings", len(files), len(recordings))
	for name, want := range recordings {
		simulated(t, name, func(t *testing.T) {
			c := &conversation{hints: "some hints", repo: repoAt(t, "testdata/real/repo")}
			for line := range strings.Lines(read(t, "testdata/real/"+name+".jsonl")) {
				c.steps = append(c.steps, fmt.Sprint("http ", gjson.Get(line, "status"), " ", gjson.Get(line, "body")))
			}
			recorded := len(c.steps)
			c.steps = append(c.steps, "http 401 "+recordingEnds)

			if want.codemap != nil {
				contains(t, c.answers(t).encode(), want.codemap...)
			} else {
				c.fails(t, exitRemote, want.err...)
			}
			equal(t, "responses used", min(len(c.requests), recorded), recorded)
			equal(t, "stderr is empty", c.stderr.Len() == 0, want.stderr == "")
			contains(t, c.stderr.String(), want.stderr)
			contains(t, strings.ReplaceAll(c.last(), `\"`, `"`), want.sent)
		})
	}
}

func TestRealStreams(t *testing.T) {
	const (
		grep      = `bash{"command": "grep -n IDLE session.c"}`
		grepTerse = `bash{"command":"grep -n IDLE session.c"}`
	)
	streams := map[string]struct {
		calls  string // how they start
		echo   string // a part of it
		usage  usage
		cutOff bool
		cure   string // if it is a failure
	}{
		"llama-server-bash":  {calls: grep},
		"llama-server-usage": {calls: grep, usage: usage{214, 25, 213, 0}},
		"llama-server-parallel": {calls: `bash{"command": "ls"} bash{"command": "cat session.c"}`,
			usage: usage{224, 40, 193, 0}},
		"llama-server-finish": {calls: `finish{"codemap": {"summary"`, usage: usage{274, 77, 193, 0}},
		"llama-server-prose":  {echo: `"content":"Bonjour! こんにちは！"`, usage: usage{48, 6, 0, 0}},
		"llama-server-thinking": {echo: `= 4.","reasoning_content":"\nOkay, the user is`,
			usage: usage{61, 123, 0, 0}},
		"llama-server-cut-prose": {echo: `of time during"`, usage: usage{43, 8, 22, 0}, cutOff: true},
		"llama-server-cut-call": {calls: "finish", echo: `"arguments":"{}"`, usage: usage{274, 24, 273, 0},
			cutOff: true},
		"llama-server-cut-whole-call": {calls: `finish{"codemap": {"french"`, echo: "😊",
			usage: usage{218, 40, 193, 0}, cutOff: true},

		"ollama-bash":  {calls: grepTerse},
		"ollama-usage": {calls: grepTerse, usage: usage{188, 25, 0, 0}},
		"ollama-parallel": {calls: `bash{"command":"ls"} bash{"command":"cat session.c"}`,
			usage: usage{198, 40, 0, 0}},
		"ollama-finish":    {calls: `finish{"codemap":{"edges"`, usage: usage{248, 77, 0, 0}},
		"ollama-prose":     {echo: `"content":"Bonjour! こんにちは！ (Hello!)`, usage: usage{48, 26, 0, 0}},
		"ollama-thinking":  {echo: `is 4.","reasoning":"Okay, the user is`, usage: usage{43, 99, 0, 0}},
		"ollama-cut-prose": {echo: `to an ongoing"`, usage: usage{43, 8, 0, 0}, cutOff: true},
		"ollama-cut-call":  {cure: cureOutputLimit, usage: usage{248, 24, 0, 0}},
		"ollama-empty":     {usage: usage{192, 24, 0, 0}},
	}
	files, _ := filepath.Glob("testdata/real/streams/*.sse")
	equal(t, "recordings", len(files), len(streams))
	body := func(name string) string { return read(t, "testdata/real/streams/"+name+".sse") }
	for name, want := range streams {
		t.Run(name, func(t *testing.T) {
			if want.cure != "" {
				f := failureOf(200, nil, body(name))
				equal(t, "cure", f.cure, want.cure)
				equal(t, "usage", f.usage, want.usage)
				return
			}
			r := replyOf(t, body(name))
			equal(t, "has calls", r.calls != nil, want.calls != "")
			equal(t, "calls", prefix(describeCalls(r), len(want.calls)), want.calls)
			equal(t, "is empty", r.echo == nil, want.calls+want.echo == "")
			contains(t, string(r.echo), want.echo)
			equal(t, "usage", r.usage, want.usage)
			equal(t, "cut off", r.cutOff, want.cutOff)
		})
	}
	for _, server := range []string{"llama-server", "ollama"} {
		simulated(t, server+", a whole run", func(t *testing.T) {
			c := &conversation{repo: repoAt(t, "testdata/real/repo")}
			for _, turn := range []string{"-thinking", "-parallel", "-finish"} {
				c.steps = append(c.steps, "drip 1s "+body(server+turn))
			}
			contains(t, c.answers(t).encode(), `"session.c:10-13"`, `"answered"`)
			contains(t, c.results(3)[1], "IDLE_LIMIT")
		})
	}
}
