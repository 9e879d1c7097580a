// What real servers answered, replayed. Each file in testdata/real has one run's responses, in order,
// from llama-server b9222 or Ollama 0.24 with SmolLM3-3B, about testdata/real/repo.

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRealServers(t *testing.T) {
	const ranOut = "the recording ends here"
	wants := map[string][]string{ // in the codemap, the error, stderr or the last request
		"llama-server-answer":         {`"location": "session.c:10-13"`, `"input": 1344`, `"output": 82`},
		"llama-server-instructions":   {`the id "session_expired" is used twice`},
		"ollama-instructions":         {`"tool_call_id":"call_h7lbokiy"`, askForFinish},
		"ollama-prose":                {`"role":"tool"`, askForFinish},
		"llama-server-loading":        {"HTTP 503: Loading model; retrying in 8s", "Invalid API Key", "LMG_API_KEY"},
		"llama-server-overflow":       {"exceeds the available context size", "llama-server -c"},
		"llama-server-overflow-fatal": {"exceeds the available context size", "llama-server -c"},
		"llama-server-wrong-key":      {"HTTP 401: Invalid API Key", "LMG_API_KEY"},
		"llama-server-wrong-path":     {"HTTP 404: File Not Found", "LMG_ENDPOINT"},
		"ollama-answer":               {`"location": "session.c:17"`, `"input": 2787`},
		"ollama-bare-json":            {`"else" is not the id of a node`},
		"ollama-empty":                {"stuck", "an empty message"},
		"ollama-overflow":             {"it read 1802 tokens", "OLLAMA_CONTEXT_LENGTH"},
		"ollama-overflow-first":       {"it read 512 tokens", "OLLAMA_CONTEXT_LENGTH"},
		"ollama-single-quotes":        {ranOut, askForFinish},
		"ollama-wrong-model":          {"HTTP 404", "LMG_MODEL"},
		"ollama-wrong-path":           {"HTTP 404: 404 page not found", "LMG_ENDPOINT"},
	}
	files, _ := filepath.Glob("testdata/real/*.jsonl")
	equal(t, "recordings", len(files), len(wants))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		simulated(t, name, func(t *testing.T) {
			data, err := os.ReadFile(file)
			must(t, err)
			c := &conversation{hints: "some hints", repo: repoAt(t, "testdata/real/repo")}
			for line := range strings.Lines(string(data)) {
				c.steps = append(c.steps, fmt.Sprint("http ", gjson.Get(line, "status"), " ", gjson.Get(line, "body")))
			}
			c.steps = append(c.steps, "http 401 "+ranOut)
			m, err := c.run(t)
			outcome := fmt.Sprint(err, c.stderr.String(), strings.ReplaceAll(c.last(), `\"`, `"`))
			if err == nil {
				outcome += m.encode()
			}
			contains(t, outcome, wants[name]...)
		})
	}
}
