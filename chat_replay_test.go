// What real servers answered, replayed. Each file in testdata/real has one run's responses, in order,
// from llama-server b9222 or Ollama 0.24 with SmolLM3-3B, about testdata/real/repo.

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
	"llama-server-answer":       {codemap: []string{`"session.c:10-13"`, `"input": 1344`, `"output": 82`}},
	"llama-server-instructions": {err: []string{recordingEnds}, sent: `the id "session_expired" is used twice`},
	"llama-server-loading": {
		err: []string{"Invalid API Key", cureKey}, stderr: "HTTP 503: Loading model; retrying in 8s",
	},
	"llama-server-overflow": {
		err: []string{"(1612 tokens) exceeds", cureOverflow}, stderr: "Loading model", sent: overflowNotice,
	},
	"llama-server-overflow-fatal": {err: []string{"(1675 tokens) exceeds", cureOverflow}},
	"llama-server-wrong-key":      {err: []string{"HTTP 401: Invalid API Key", cureKey}},
	"llama-server-wrong-path":     {err: []string{"HTTP 404: File Not Found", cureURL}},

	"ollama-answer":         {codemap: []string{`"session.c:17"`, `"input": 2787`}},
	"ollama-bare-json":      {err: []string{recordingEnds}, sent: `"else" is not the id of a node`},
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
