// Refusals that lmg repairs, and those that stand.

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRefusalsAreRepaired(t *testing.T) {
	t.Parallel()
	has := func(path string) func(string) bool { return func(r string) bool { return gjson.Get(r, path).Exists() } }
	synthetic := has("messages.1.tool_calls")
	for _, c := range []struct {
		who, url, refusal string
		refuses           func(string) bool
	}{
		{"Gemini", "",
			`400 [{"error":{"message":"Please ensure that function call turn comes immediately after a user turn"}}]`,
			synthetic},
		{"Mistral", "", `400 {"message":"Unexpected role 'user' after role 'tool'","code":"3230"}`, synthetic},
		{"Kimi", "", "400 thinking is enabled but reasoning_content is missing in assistant tool call message",
			synthetic},
		{"a validator", "", "422 invalid messages", synthetic},
		{"llama-server", "", "500 Conversation roles must alternate user/assistant/user/assistant/...", synthetic},
		{"o3", "", "400 Unsupported parameter: 'parallel_tool_calls' is not supported with this model.",
			has("parallel_tool_calls")},
		{"LiteLLM", "", "500 UnsupportedParamsError: does not support parameters: ['parallel_tool_calls']",
			has("parallel_tool_calls")},
		{"a cache key", "http://api.mistral.ai/v1", "422 property 'prompt_cache_key' is unsupported",
			has("prompt_cache_key")},
		{"OpenRouter", "http://openrouter.ai/api/v1", "404 No endpoints found that support cache_control",
			has("cache_control")},
		{"a stream field", "", "422 Extra inputs are not permitted: stream", has("stream")},
		{"DashScope", "", "400 This model only support stream mode",
			func(r string) bool { return !gjson.Get(r, "stream").Bool() }},
		{"gpt-5.6", "",
			"400 Function tools with reasoning_effort are not supported. " +
				"Use /v1/responses or set reasoning_effort to 'none'.",
			func(r string) bool { return gjson.Get(r, "reasoning_effort").Str != "none" }},
	} {
		simulated(t, c.who, func(t *testing.T) {
			run := scripted("say Hm.", "finish")
			run.url, run.instructions = c.url, "house rules"
			run.refuse = func(r string) string {
				if c.refuses(r) {
					return "http " + c.refusal
				}
				return ""
			}
			run.answers(t)
			equal(t, "waits", fmt.Sprint(run.waits()), "[0 0]")
			contains(t, run.last(), "house rules")
			equal(t, "stderr", run.stderr.String(), "")
		})
	}
}

func TestRefusalsThatStand(t *testing.T) {
	const wantsNone = "http 400 set reasoning_effort to 'none'"
	for _, c := range []struct {
		name     string
		steps    []string
		extra    fields
		requests int
		says     string
	}{
		{"each repair once", []string{wantsNone}, nil, 3, "Responses API"},
		{"the user's own effort", []string{"say Hm.", wantsNone}, fields{fieldEffort: []byte(`"high"`)}, 2,
			"take reasoning_effort out"},
		{"the user's own field", []string{"say Hm.", "http 400 parallel_tool_calls"},
			fields{"parallel_tool_calls": []byte("false")}, 2, "LMG_EXTRA_JSON"},
		{"lmg's own effort", []string{"say Hm.", wantsNone, "http 400 'none' is not supported with this model"}, nil,
			3, "Responses API"},
		{"the user's own stream", []string{"say Hm.", "http 400 'stream' does not support true"},
			fields{"stream": []byte("true")}, 2, cureRequest},
		{"no credit", []string{"http 400 Your credit balance is too low"}, nil, 1, "add credit"},
		{"a template, later", []string{"say Hm.", "http 500 Jinja Exception"}, nil, 2, "chat template"},
		{"no such model", []string{"http 404 no such model"}, nil, 1, "no such model"},
	} {
		simulated(t, c.name, func(t *testing.T) {
			run := scripted(c.steps...)
			run.instructions, run.extra = "house rules", c.extra
			run.fails(t, exitRemote, c.says)
			equal(t, "requests", len(run.requests), c.requests)
		})
	}
}

func TestOutputCap(t *testing.T) {
	t.Parallel()
	const (
		openRouter = "http://openrouter.ai/api/v1" // the connection is in memory
		usedUp     = `http 200 {"choices":[{"finish_reason":"length"}],"usage":{"completion_tokens":2048}}`
		poor       = "http 402 You requested up to 16384 tokens, but can only afford "
	)
	for name, c := range map[string]struct {
		url, extra string
		steps      []string
		caps       string // of each request
		cure       string // if the run fails
	}{
		"is raised":      {steps: []string{usedUp, "say Hm.", "finish"}, caps: "0 16384 16384"},
		"is raised once": {steps: []string{usedUp}, caps: "0 16384", cure: cureOutputLimit},
		"lmg's own is raised": {url: openRouter, steps: []string{usedUp, "say Hm.", usedUp},
			caps: "16384 65536 65536", cure: cureOutputLimit},
		"a raise is refused": {steps: []string{usedUp, "http 400 max_tokens is too large"}, caps: "0 16384",
			cure: cureOutputLimit},
		"a raise cannot fit": {steps: []string{usedUp, "http 400 maximum context length"}, caps: "0 16384",
			cure: cureOutputLimit},
		"a raise costs too much": {steps: []string{usedUp, poor + "9000"}, caps: "0 16384", cure: cureAfford},
		"the user's stays": {extra: `{"max_tokens":2048}`, steps: []string{usedUp}, caps: "2048",
			cure: cureOutputLimit},
		"so does its other name": {extra: `{"max_completion_tokens":9}`, steps: []string{usedUp}, caps: "0",
			cure: cureOutputLimit},

		"is lowered as credit runs out": {url: openRouter,
			steps: []string{poor + "8000", "say Hm.", poor + "4000", "finish"}, caps: "16384 6000 6000 3000"},
		"is lowered once": {steps: []string{poor + "8000", poor + "4000"}, caps: "0 6000",
			cure: cureAfford},
		"is not lowered to nothing": {steps: []string{poor + "200"}, caps: "0", cure: cureAfford},
		"the user's is not lowered": {extra: `{"max_tokens":9999}`, steps: []string{poor + "8000"}, caps: "9999",
			cure: cureAfford},
	} {
		simulated(t, name, func(t *testing.T) {
			run := scripted(c.steps...)
			run.url = c.url
			run.extra = objectFields(c.extra)
			if c.cure == "" {
				run.answers(t)
			} else {
				run.fails(t, exitRemote, c.cure)
			}
			var caps []string
			for _, request := range run.requests {
				caps = append(caps, fmt.Sprint(gjson.Get(request, "max_tokens").Int()))
			}
			equal(t, "caps", strings.Join(caps, " "), c.caps)
		})
	}
}

func TestFailedRepliesAreCounted(t *testing.T) {
	ending := func(reason string) string {
		return `http 200 {"choices":[{"finish_reason":"` + reason + `"}],` +
			`"usage":{"prompt_tokens":100,"completion_tokens":20}}`
	}
	simulated(t, "once each", func(t *testing.T) {
		client := scripted(ending("error"), "finish", ending("error"), ending("length")).direct(t, func(*config) {})
		r, err := client.complete(t.Context(), smallRequest)
		must(t, err)
		equal(t, "in a reply", r.usage, usage{Input: 110, Output: 25})
		_, err = client.complete(t.Context(), smallRequest)
		equal(t, "in a failure", err.(*failure).usage, usage{Input: 200, Output: 40})
	})
}

func TestWholeURL(t *testing.T) {
	const given, completed = "h/m/invocations", "h/m/invocations/chat/completions"
	for name, c := range map[string]struct {
		steps []string
		paths []string // of two rounds' requests
		cause string
	}{
		"is tried, and kept": {[]string{"http 404 no route", "say Hm."}, []string{completed, given, given},
			""},
		"after a web page too": {[]string{"http 200 <html>", "say Hm."}, []string{completed, given, given},
			""},
		"does not hide the first cause": {[]string{"http 404 no such model", "http 405 no"},
			[]string{completed, given}, "no such model"},
		"may have a cause of its own": {[]string{"http 404 no route", "http 401 bad key"},
			[]string{completed, given}, "bad key"},
		"is not tried after a reply": {[]string{"say Hm.", "http 404 gone"}, []string{completed, completed}, "gone"},
	} {
		simulated(t, name, func(t *testing.T) {
			run := scripted(c.steps...)
			run.url = "http://" + given
			client := run.direct(t, func(cfg *config) { cfg.wholeURL = wholeURL(run.url) })
			f := completeRepairing(t, client)
			if f == nil {
				f = completeRepairing(t, client)
			}
			equal(t, "fails", f != nil, c.cause != "")
			contains(t, fmt.Sprint(f), c.cause)
			equal(t, "paths", fmt.Sprint(run.paths), fmt.Sprint(c.paths))
		})
	}
}
