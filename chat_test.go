// Retries, repairs and caching, through the real loop and in simulated time.

package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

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
	simulated(t, "a bad call without waiting", func(t *testing.T) {
		c := scripted("http 500 error parsing tool call", "message null", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[0 0]")
		equal(t, "request", c.last(), c.requests[0])
	})
}

func TestStaleConnection(t *testing.T) {
	simulated(t, "costs no warning and no wait", func(t *testing.T) {
		c := scripted("say Hm.", "drop", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[0 0]")
		equal(t, "stderr", c.stderr.String(), "")
		equal(t, "the marker is sent", c.headers[0]["Idempotency-Key"] != nil, false)
	})
	simulated(t, "is not a request that was dropped later", func(t *testing.T) {
		c := scripted("say Hm.", "after 60s drop", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[0 61]")
		contains(t, c.stderr.String(), "closed the connection")
	})
}

func TestTruncationWarning(t *testing.T) {
	for tokens, warnings := range map[[3]string]int{
		{"3000", "4000", "5000"}: 0,
		{"3000", "2000", "1500"}: 1,
		{"4096", "4096", "4096"}: 1,
		{"120", "10", "10"}:      0,
		{"3000", "0", "0"}:       0,
	} {
		simulated(t, fmt.Sprint(tokens), func(t *testing.T) {
			long := " say " + strings.Repeat("Hm. ", 500)
			c := scripted("tokens "+tokens[0]+long, "tokens "+tokens[1]+long, "tokens "+tokens[2]+" finish")
			c.answers(t)
			equal(t, "warnings", strings.Count(c.stderr.String(), "OLLAMA_CONTEXT_LENGTH"), warnings)
		})
	}
}

func TestRefusalsAreRepaired(t *testing.T) {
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
		{"the user's own effort", []string{"say Hm.", wantsNone}, fields{fieldEffort: []byte(`"high"`)}, 2, "take reasoning_effort out"},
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

// TestTLSAndProxy reaches a provider's name only through a proxy of its own, which leads to its own server.
func TestTLSAndProxy(t *testing.T) {
	e := &endpoint{steps: []string{"bash true", "finish"}}
	server := httptest.NewUnstartedServer(e)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); r.URL.String() == "http://example.com/v1/chat/completions" && password == "password" {
			e.ServeHTTP(w, r)
			return
		}
		if r.Host != "example.com:443" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		upstream, _ := net.Dial("tcp", server.Listener.Addr().String())
		defer upstream.Close()
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(conn, upstream)
		io.Copy(upstream, conn)
	}))
	defer proxy.Close()
	_, plain := serve(t, "finish")
	root := testRepo(t, map[string]string{"session.c": sessionC}).root
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))

	for _, c := range []struct {
		url, authority string
		code           int
		want           string
	}{
		{server.URL, authority, 0, "validate_session"},
		{"https://example.com", authority, 0, "validate_session"},
		{"http://user:password@example.com", "", 0, "validate_session"},
		{server.URL, "", exitRemote, "set SSL_CERT_FILE"},
		{server.URL, root + "/session.c", exitLocal, "holds no certificate"},
		{"https://refused.invalid", authority, exitRemote, "the proxy refused with HTTP 403"},
		{strings.Replace(plain, "http", "https", 1), "", exitRemote, "write http://"},
	} {
		cmd, _ := program(t, "lmg", c.url, root, "--yolo", "Where?")
		cmd.Env = append(cmd.Env, "HTTPS_PROXY="+proxy.URL, "HTTP_PROXY="+proxy.URL, "SSL_CERT_FILE="+c.authority)
		out, _ := cmd.CombinedOutput()
		equal(t, c.url, cmd.ProcessState.ExitCode(), c.code)
		contains(t, string(out), c.want)
	}
}

func TestOversizedReplyIsRefused(t *testing.T) {
	for _, announced := range []string{"", "1000000000"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if announced != "" {
				w.Header().Set("Content-Length", announced)
			}
			for chunk, i := []byte(strings.Repeat(" ", MiB)), 0; i < 64; i++ {
				w.Write(chunk)
			}
		}))
		cmd, _ := program(t, "lmg", server.URL, t.TempDir(), "--yolo", "Where?")
		out, _ := cmd.CombinedOutput()
		server.Close()
		equal(t, "exit", cmd.ProcessState.ExitCode(), exitRemote)
		contains(t, string(out), "larger than the limit of 16 MiB")
	}
}
