// The loop, in simulated time.

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
)

func simulated(t *testing.T, name string, f func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

func scripted(steps ...string) *conversation { return &conversation{endpoint: endpoint{steps: steps}} }

func (c *conversation) answers(t *testing.T) *codemap {
	t.Helper()
	m, err := c.run(t)
	must(t, err)
	return m
}

func (c *conversation) fails(t *testing.T, code int, says ...string) {
	t.Helper()
	_, err := c.run(t)
	if e, ok := errors.AsType[exitError](err); !ok || e.code != code {
		t.Fatalf("got %v, want exit %d", err, code)
	}
	contains(t, err.Error(), says...)
}

func (c *conversation) last() string { return c.requests[len(c.requests)-1] }

func (c *conversation) waits() (seconds []int) {
	for i := range c.times[1:] {
		seconds = append(seconds, int(c.times[i+1].Sub(c.times[i]).Seconds()))
	}
	return seconds
}

func TestRetries(t *testing.T) {
	simulated(t, "for hours, from 1 s to 30 s", func(t *testing.T) {
		c := scripted(append(slices.Repeat([]string{"http 503 busy", "drop"}, 250), "finish")...)
		c.answers(t)
		waits := c.waits()
		equal(t, "waits", fmt.Sprint(waits[:7], slices.Max(waits), waits[499]), "[1 2 4 8 16 30 30] 30 30")
		equal(t, "lines", strings.Count(c.stderr.String(), "; retrying in "), 500)
		equal(t, "request", c.last(), c.requests[0])
	})
	simulated(t, "as long as asked, up to the ceiling, afresh each round", func(t *testing.T) {
		c := scripted("http 429 Retry-After:7 slow", "http 429 Retry-After:900 slow", "say Hm.", "http 500 x", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[7 30 0 1]")
	})
	simulated(t, "after 15 minutes of silence", func(t *testing.T) {
		c := scripted("hang", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[901]")
		contains(t, c.stderr.String(), "no reply in 15m")
	})
	simulated(t, "a slip without waiting", func(t *testing.T) {
		c := scripted("http 500 error parsing tool call", "message null", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[0 0]")
		equal(t, "request", c.last(), c.requests[0])
	})
}

func TestRefusalsAreMended(t *testing.T) {
	has := func(path string) func(string) bool { return func(r string) bool { return gjson.Get(r, path).Exists() } }
	synthetic := has("messages.1.tool_calls")
	for _, c := range []struct {
		who, url, refusal string
		refuses           func(string) bool
	}{
		{"Gemini", "", `400 [{"error":{"message":"Please ensure that function call turn comes immediately after a user turn"}}]`, synthetic},
		{"Mistral", "", `400 {"message":"Unexpected role 'user' after role 'tool'","code":"3230"}`, synthetic},
		{"Kimi", "", "400 thinking is enabled but reasoning_content is missing in assistant tool call message", synthetic},
		{"a validator", "", "422 invalid messages", synthetic},
		{"llama-server", "", "500 Conversation roles must alternate user/assistant/user/assistant/...", synthetic},
		{"o3", "", "400 Unsupported parameter: 'parallel_tool_calls' is not supported with this model.", has("parallel_tool_calls")},
		{"LiteLLM", "", "500 UnsupportedParamsError: does not support parameters: ['parallel_tool_calls']", has("parallel_tool_calls")},
		{"a cache key", "http://api.mistral.ai/v1", "422 property 'prompt_cache_key' is unsupported", has("prompt_cache_key")},
		{"gpt-5.6", "", "400 Function tools with reasoning_effort are not supported. Use /v1/responses or set reasoning_effort to 'none'.",
			func(r string) bool { return gjson.Get(r, "reasoning_effort").Str != "none" }},
	} {
		simulated(t, c.who, func(t *testing.T) {
			run := scripted("say Hm.", "finish")
			run.url, run.instructions = c.url, "house rules"
			run.refuse = func(r string) string { return map[bool]string{true: "http " + c.refusal}[c.refuses(r)] }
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
		{"each repair once", []string{wantsNone}, nil, 3, "choose another"},
		{"the user's own effort", []string{"say Hm.", wantsNone}, fields{reasoningEffort: []byte(`"high"`)}, 2, "take reasoning_effort out"},
		{"the user's own field", []string{"say Hm.", "http 400 parallel_tool_calls"}, fields{"parallel_tool_calls": []byte("false")}, 2, "LMG_EXTRA_JSON"},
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

func TestCachingIsAskedOfSomeHostsOnly(t *testing.T) {
	for host, want := range map[string]string{
		"api.openai.com": "prompt_cache_key", "api.mistral.ai": "prompt_cache_key", "openrouter.ai": "cache_control max_tokens x-session-id",
		"api.x.ai": "x-grok-conv-id", "mine.openai.azure.com": "api-key", "api.groq.com": "", "openrouter.ai.invalid": "",
	} {
		simulated(t, host, func(t *testing.T) {
			c := scripted("finish")
			c.url = "http://" + host // the connection is in memory
			c.answers(t)
			got := slices.DeleteFunc(strings.Fields("prompt_cache_key cache_control max_tokens x-session-id x-grok-conv-id api-key"), func(name string) bool {
				return !gjson.Get(c.last(), name).Exists() && c.headers[0].Get(name) == ""
			})
			equal(t, "asked", strings.Join(got, " "), want)
		})
	}
}

func TestOverflow(t *testing.T) {
	above := func(limit int) func(string) string {
		return func(r string) string { return map[bool]string{true: "http 400 maximum context length"}[len(r) > limit] }
	}
	read := func(name string) string { return "bash seq -f '" + name + " %g' 1000" }
	simulated(t, "the oldest output goes first", func(t *testing.T) {
		c := scripted(read("first"), read("second"), read("third"), "finish")
		c.hints, c.refuse = "some hints", above(32_000)
		c.answers(t)
		contains(t, c.last(), "Where is expiry handled?", "some hints", blanked, "third 1000", overflowNotice)
		lacks(t, c.last(), "first 1000")
	})
	simulated(t, "a 400 with no body is one, once a request has gone through", func(t *testing.T) {
		c := scripted(read("first"), "http 400 ", "finish")
		c.answers(t)
		contains(t, c.last(), blanked)
		c = scripted("http 400 ")
		c.hints = "some hints"
		c.fails(t, exitRemote, "Bad Request")
		equal(t, "requests", len(c.requests), 1)
	})
	simulated(t, "the survey shrinks", func(t *testing.T) {
		c := scripted("finish")
		c.hints, c.instructions, c.refuse = strings.Repeat("lead ", 3000), "house rules", above(10_000)
		c.answers(t)
		contains(t, c.last(), "lead lead", "house rules", "load_agents_md")
	})
	simulated(t, "it fails when nothing is left", func(t *testing.T) {
		c := scripted(read("only"), "http 400 maximum context length")
		c.hints, c.instructions = "some hints", strings.Repeat("rule\n", 2000)
		c.fails(t, exitRemote, "maximum context length", "larger context")
		contains(t, c.last(), "Where is expiry handled?", "[truncated")
		lacks(t, c.last(), "only 1000", "some hints")
	})
}

func TestSilentTruncationIsPointedOut(t *testing.T) {
	for counts, warnings := range map[[3]int]int{{3000, 4000, 5000}: 0, {3000, 2000, 1500}: 1, {4096, 4096, 4096}: 1, {120, 10, 10}: 0, {3000, 0, 0}: 0} {
		simulated(t, fmt.Sprint(counts), func(t *testing.T) {
			c := scripted(fmt.Sprint("tokens ", counts[0], " bash seq 999"), fmt.Sprint("tokens ", counts[1], " bash seq 998"), fmt.Sprint("tokens ", counts[2], " finish"))
			c.answers(t)
			equal(t, "warnings", strings.Count(c.stderr.String(), "OLLAMA_CONTEXT_LENGTH"), warnings)
		})
	}
}

func TestStuckModel(t *testing.T) {
	for step, says := range map[string]string{"say Hm.": "prose", "say ": "empty", "finish {}": "Invalid codemap",
		"http 400 tool_use_failed": "tool_use_failed", "message " + withCalls(callJSON("a", "read", "{}")): "no tool"} {
		simulated(t, says, func(t *testing.T) {
			c := scripted("say Hm.", "bash true", step)
			c.fails(t, exitRemote, "stuck", says)
			equal(t, "requests", len(c.requests), 2+maxIdle)
		})
	}
	simulated(t, "a last valid finish is kept", func(t *testing.T) {
		c := scripted(append(slices.Repeat([]string{"say Hm."}, maxIdle-1), "finish "+strings.Replace(goodMap, "session.c", "ghost.c", 1))...)
		equal(t, "unverified", len(c.answers(t).Unverified), 1)
	})
}

func TestLongRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted(append(slices.Repeat([]string{"bash ls"}, 40), "finish")...)
		equal(t, "usage", *c.answers(t).Usage, usage{Input: 410, Output: 205})
		equal(t, "connections", c.dials, 1)
		lacks(t, c.results(2)[0], "ran this before")
		contains(t, c.results(3)[0], "session.c", "ran this before")
		for i, request := range c.requests[1:] {
			if !strings.HasPrefix(request, strings.TrimSuffix(c.requests[i], "]}")) {
				t.Fatalf("request %d does not start with the one before", i+2)
			}
		}
	})
}

func TestLimitsOfATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scripted("bash echo small"+strings.Repeat(" ;; seq 9000", 10)+strings.Repeat(" ;; true", 55), "bash seq 99999",
			`http 200 {"choices":[{"message":{"content":"Long"},"finish_reason":"length"}]}`, "finish")
		c.answers(t)
		results := c.results(2)
		equal(t, "results", len(results), 66)
		equal(t, "the small one", results[0], "small\n")
		contains(t, results[1], "truncated")
		lacks(t, results[63], "limit")
		contains(t, results[64], "limit is 64 calls")
		if size := len(strings.Join(results, "")); size > maxTurnResults || size < maxTurnResults*9/10 {
			t.Errorf("the turn's results are %d bytes", size)
		}
		if size := len(c.results(3)[0]); size > maxResult || size < maxResult*9/10 {
			t.Errorf("one result is %d bytes", size)
		}
		contains(t, c.last(), askForLess)
	})
}

func TestDeadline(t *testing.T) {
	for name, c := range map[string]struct {
		round  string
		toldIn int
	}{"a quarter left": {"10s", 9}, "two rounds left": {"30s", 3}} {
		simulated(t, name, func(t *testing.T) {
			run := scripted("after " + c.round + " bash true")
			run.timeout = 100 * time.Second
			run.refuse = func(r string) string { return map[bool]string{true: "finish"}[strings.Contains(r, askToClose)] }
			equal(t, "status", run.answers(t).Status, statusPartial)
			equal(t, "requests", len(run.requests), c.toldIn)
		})
	}
	simulated(t, "no command runs after the notice", func(t *testing.T) {
		c := scripted("after 80s bash true", "bash echo ran-$((1+1))")
		c.timeout = 100 * time.Second
		c.fails(t, exitTimeout, "did not finish")
		contains(t, c.results(3)[0], "no time left")
		lacks(t, c.last(), "ran-2")
	})
}

// Whatever the endpoint does, each request is one that a strict endpoint takes, and the run
// ends in a valid codemap or an error with a cause and a cure.
func TestRandomConversations(t *testing.T) {
	steps := []string{"bash seq 300 ;; false", "say Hm.", "say ", "drop", "hang", "after 40s say Hm.", "http 200 ", "http 200 {}", "http 503 busy",
		"http 429 Retry-After:9 slow", "http 400 tool_use_failed", "http 400 maximum context length", "http 400 parallel_tool_calls",
		"http 400 reasoning_effort none", "http 500 Jinja Exception", "finish {}", "finish " + strings.Replace(goodMap, "8-15", "90-95", 1)}
	for _, c := range oddMessages {
		if len(c.message) < KiB {
			steps = append(steps, "message "+c.message)
		}
	}
	repo, outcomes := testRepo(t, map[string]string{"session.c": sessionC}), map[bool]int{}
	for seed := range uint64(120) {
		simulated(t, fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			c := &conversation{repo: repo, hints: "some hints", instructions: []string{"", "rules"}[rng.IntN(2)], timeout: time.Duration(rng.IntN(2)) * 90 * time.Second}
			for range rng.IntN(25) {
				c.steps = append(c.steps, steps[rng.IntN(len(steps))])
			}
			c.steps = append(c.steps, "finish")
			m, err := c.run(t)
			if outcomes[err == nil]++; err == nil {
				saved, err := parseSaved([]byte(m.encode()), func(key string) { t.Error(key) })
				must(t, err)
				equal(t, "false nodes", len(repo.verify(t.Context(), saved.Nodes)), 0)
			} else if e, _ := errors.AsType[exitError](err); e.error != context.DeadlineExceeded {
				contains(t, err.Error(), "\n  ")
			}
		})
	}
	if outcomes[true] < 10 || outcomes[false] < 10 {
		t.Errorf("the seeds do not reach both endings: %v", outcomes)
	}
}
