// The client: retries, repairs, headers and the network, mostly through the real loop and in simulated time.

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// clientOf returns a client of the endpoint, with no agent around it. The connection is in memory.
func clientOf(t *testing.T, e *endpoint, cfg *config) *client {
	cfg.endpoint = cmp.Or(cfg.endpoint, "http://endpoint.invalid")
	cfg.url, _ = completionsURL(cfg.endpoint)
	con := quietConsole()
	con.secrets.add(cfg.secrets()...)
	client, err := newClient(cfg, con)
	must(t, err)
	client.transport.Proxy = nil
	client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return e.dial(t.Context()), nil
	}
	return client
}

var smallRequest = request{
	messages: []json.RawMessage{[]byte(`{"role":"system","content":"s"}`), []byte(`{"role":"user","content":"q"}`)},
	tools:    []byte("[]"),
}

// completeRepairing asks as the agent does, and returns the failure that stands, or nil.
func completeRepairing(t *testing.T, client *client) *failure {
	for {
		_, err := client.complete(t.Context(), smallRequest)
		f, _ := errors.AsType[*failure](err)
		if f == nil {
			return nil
		}
		if _, ok := client.repair(f); !ok {
			return f
		}
	}
}

func TestRetries(t *testing.T) {
	t.Parallel()
	simulated(t, "for hours, from 1 s to 30 s", func(t *testing.T) {
		c := scripted(append(slices.Repeat([]string{"http 503 busy", "drop"}, 250), "finish")...)
		c.answers(t)
		waits := c.waits()
		equal(t, "the first waits", fmt.Sprint(waits[:7]), "[1 2 4 8 16 30 30]")
		equal(t, "the longest", slices.Max(waits), 30)
		equal(t, "the last", waits[499], 30)
		equal(t, "lines", strings.Count(c.stderr.String(), "; retrying in "), 500)
		equal(t, "request", c.last(), c.requests[0])
	})
	simulated(t, "as long as asked, up to the ceiling, afresh each round", func(t *testing.T) {
		c := scripted("http 429 Retry-After:7 slow", "http 429 Retry-After:900 slow", "say Hm.", "http 500 x", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[7 30 0 1]")
	})
	simulated(t, "with the same request, though the fault names a stream", func(t *testing.T) {
		c := scripted("http 502 the stream was reset", "finish")
		c.answers(t)
		equal(t, "request", c.last(), c.requests[0])
	})
	simulated(t, "a bad call without waiting", func(t *testing.T) {
		c := scripted("message null", "http 500 error parsing tool call", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[0 0]")
		equal(t, "request", c.last(), c.requests[0])
	})
}

func TestSilence(t *testing.T) {
	t.Parallel()
	finish := eventsOf(messageOfStep("finish", ""), 40)
	for name, c := range map[string]struct {
		steps []string
		waits string
	}{
		"ends after 15 minutes":         {[]string{"hang", "finish"}, "[901]"},
		"is counted from the last byte": {[]string{"drip 10m \n\n\n ;; hang", "finish"}, "[2101]"},
		"is not a slow stream":          {[]string{"drip 14m " + finish}, "[]"},
		"is not a queue's blank lines":  {[]string{"drip 14m \n\n\n ;; finish"}, "[]"},
		"doubles until a slow model fits": {[]string{"after 50m say Hm.", "after 50m say Hm.", "after 50m say Hm.",
			"after 50m finish"}, "[901 1802 3000]"},
	} {
		simulated(t, name, func(t *testing.T) {
			run := scripted(c.steps...)
			run.answers(t)
			equal(t, "waits", fmt.Sprint(run.waits()), c.waits)
			equal(t, "warned", strings.Contains(run.stderr.String(), "15m0s of silence"), c.waits != "[]")
		})
	}
}

func TestTimeoutKeepsTheLastFailure(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"while waiting":        {steps: []string{"http 503 down"}, want: "down\n  " + cureLater},
		"during the next try":  {steps: []string{"http 504 cut", "hang"}, want: "cut\n  " + cureDropped},
		"but not a slow model": {steps: []string{"hang"}},
	} {
		simulated(t, name, func(t *testing.T) {
			client := clientOf(t, &endpoint{steps: c.steps}, new(config))
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			_, err := client.complete(ctx, smallRequest)
			equal(t, "is the context's", errors.Is(err, context.DeadlineExceeded), true)
			ended, blamed := errors.AsType[retriesEnded](err)
			equal(t, "a failure is to blame", blamed, c.want != "")
			if blamed {
				contains(t, ended.last.Error(), c.want)
			}
		})
	}
}

func TestStaleConnection(t *testing.T) {
	t.Parallel()
	simulated(t, "costs no warning and no wait", func(t *testing.T) {
		c := scripted("say Hm.", "drop", "finish")
		c.answers(t)
		equal(t, "waits", fmt.Sprint(c.waits()), "[0 0]")
		equal(t, "stderr", c.stderr.String(), "")
		equal(t, "the marker is sent", c.headers[0]["Idempotency-Key"] != nil, false)
	})
}

func TestFailedRepliesAreCounted(t *testing.T) {
	t.Parallel()
	ending := func(reason string) string {
		return `http 200 {"choices":[{"finish_reason":"` + reason + `"}],` +
			`"usage":{"prompt_tokens":100,"completion_tokens":20}}`
	}
	simulated(t, "once each", func(t *testing.T) {
		e := &endpoint{steps: []string{ending("error"), "finish", ending("error"), ending("length")}}
		client := clientOf(t, e, new(config))
		r, err := client.complete(t.Context(), smallRequest)
		must(t, err)
		equal(t, "in a reply", r.usage, usage{Input: 110, Output: 25})
		_, err = client.complete(t.Context(), smallRequest)
		equal(t, "in a failure", err.(*failure).usage, usage{Input: 200, Output: 40})
	})
}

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
	t.Parallel()
	const wantsNone = "http 400 set reasoning_effort to 'none'"
	for _, c := range []struct {
		name     string
		steps    []string
		extra    fields
		requests int
		says     string
	}{
		{"each repair once", []string{wantsNone}, nil, 3, "Responses API"},
		{"the user's own effort", []string{"say Hm.", wantsNone}, fields{"reasoning_effort": []byte(`"high"`)}, 2,
			`make it "none"`},
		{"the user's own field", []string{"say Hm.", "http 400 parallel_tool_calls"},
			fields{"parallel_tool_calls": []byte("false")}, 2, "LMG_EXTRA_JSON"},
		{"lmg's own effort", []string{"say Hm.", wantsNone, "http 400 'none' is not supported with this model"}, nil,
			3, "Responses API"},
		{"the user's own stream", []string{"say Hm.", "http 400 'stream' does not support true"},
			fields{"stream": []byte("true")}, 2, "true or false"},
		{"an output limit", []string{`http 200 {"choices":[{"finish_reason":"length"}]}`}, nil, 1, "max_tokens"},
		{"a reply that costs too much", []string{"http 402 You can only afford 9000"}, nil, 1, "max_tokens"},
		{"no credit", []string{"http 400 Your credit balance is too low"}, nil, 1, "add credit"},
		{"a template, later", []string{"say Hm.", "http 500 Jinja Exception"}, nil, 2, "--jinja"},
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

func TestWholeURL(t *testing.T) {
	t.Parallel()
	const given, completed = "h/m/invocations", "h/m/invocations/chat/completions"
	for name, c := range map[string]struct {
		steps []string
		paths []string // of two rounds' requests
		cause string   // if it fails
	}{
		"is tried, and kept":   {[]string{"http 404 no route", "say Hm."}, []string{completed, given, given}, ""},
		"after a web page too": {[]string{"http 200 <html>", "say Hm."}, []string{completed, given, given}, ""},
		"does not hide the first cause": {[]string{"http 404 no such model", "http 405 no"},
			[]string{completed, given}, "no such model"},
		"may have a cause of its own": {[]string{"http 404 no route", "http 401 bad key"},
			[]string{completed, given}, "bad key"},
		"is not tried after a reply": {[]string{"say Hm.", "http 404 gone"}, []string{completed, completed}, "gone"},
	} {
		simulated(t, name, func(t *testing.T) {
			e := &endpoint{steps: c.steps}
			client := clientOf(t, e, &config{endpoint: "http://" + given})
			cause := ""
			if f := completeRepairing(t, client); f != nil {
				cause = f.cause
			} else if f := completeRepairing(t, client); f != nil {
				cause = f.cause
			}
			_, said, _ := strings.Cut(cause, ": ")
			equal(t, "cause", said, c.cause)
			equal(t, "paths", fmt.Sprint(e.paths), fmt.Sprint(c.paths))
		})
	}
}

func TestUsersHeaders(t *testing.T) {
	simulated(t, "merge, and stay secret", func(t *testing.T) {
		configAtHome(t, `{"headers": {"X-Tenant": "file", "X-Old": "1", "X-Token": "Bearer token-0123456789abcdef"}}`)
		t.Setenv("LMG_API_KEY", testKey)
		t.Setenv("LMG_HEADERS_JSON",
			`{"x-tenant": "variable", "X-OLD": null, "authorization": null, "User-Agent": null, "Host": "inner"}`)
		loaded, err := loadConfig("http://endpoint.invalid", "")
		must(t, err)
		c := &endpoint{steps: []string{"http 401 bad token-0123456789abcdef"}}
		f := completeRepairing(t, clientOf(t, c, loaded))
		contains(t, f.Error(), "bad [redacted]")
		names := strings.Join(slices.Sorted(maps.Keys(c.headers[0])), " ")
		equal(t, "headers", names, "Accept-Encoding Content-Length Content-Type X-Tenant X-Token")
		equal(t, "tenant", c.headers[0].Get("X-Tenant"), "variable")
		equal(t, "host", c.paths[0], "inner/v1/chat/completions")
	})
}

func TestCachingIsAskedOfSomeHostsOnly(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]string{
		"api.openai.com": "prompt_cache_key", "api.mistral.ai": "prompt_cache_key",
		"openrouter.ai": "cache_control max_tokens x-session-id",
		"api.x.ai":      "x-grok-conv-id", "mine.openai.azure.com": "api-key", "api.groq.com": "",
		"api.cerebras.ai":       "max_tokens",
		"openrouter.ai.invalid": "",
	} {
		simulated(t, host, func(t *testing.T) {
			c := scripted("finish")
			c.url = "http://" + host // the connection is in memory
			c.answers(t)
			names := strings.Fields("prompt_cache_key cache_control max_tokens x-session-id x-grok-conv-id api-key")
			got := slices.DeleteFunc(names, func(name string) bool {
				return gjson.Get(c.last(), name).String() == "" && c.headers[0].Get(name) == ""
			})
			equal(t, "asked", strings.Join(got, " "), want)
		})
	}
}

func TestStreamIsAskedForOnlyByTheUser(t *testing.T) {
	t.Parallel()
	for extra, want := range map[string]string{
		`{}`: `[false]`, `{"stream":null}`: `[]`, `{"stream":true}`: `[true,{"include_usage":true}]`,
	} {
		simulated(t, extra, func(t *testing.T) {
			c := scripted("http 200 "+eventsOf(said("The key is "+testKey), 3), "finish")
			c.extra = fields{}
			must(t, json.Unmarshal([]byte(extra), &c.extra))
			c.answers(t)
			equal(t, "fields", gjson.Get(c.last(), "[stream,stream_options]").Raw, want)
			contains(t, c.last(), "The key is [redacted]")
		})
	}
}

// TestTLSAndProxy reaches a provider's name only through a proxy of its own, which leads to its own server.
func TestTLSAndProxy(t *testing.T) {
	t.Parallel()
	e := &endpoint{steps: []string{"bash true", "finish"}}
	server := httptest.NewUnstartedServer(e)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if r.URL.String() == "http://example.com/v1/chat/completions" && password == "password" {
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
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	writeFiles(t, root, map[string]string{"ca.pem": certificate, "bom.pem": "\uFEFF" + certificate})
	authority := filepath.Join(root, "ca.pem")

	for _, c := range []struct {
		url, authority string
		code           int
		want           string
	}{
		{server.URL, authority, 0, "validate_session"},
		{"https://example.com", root + "/bom.pem", 0, "validate_session"},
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
	t.Parallel()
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

func TestNetworkFailures(t *testing.T) {
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "")
	lookup := errors.New("dial tcp: lookup a.invalid: no such host")
	for _, c := range []struct {
		err  error
		kind failureKind
		cure string
	}{
		{&net.OpError{Op: "dial", Err: syscall.EPERM}, failureFinal, cureBlocked},
		{&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}, failureTransient, cureUnreachable},
		{lookup, failureTransient, cureUnreachable},
		{&net.OpError{Op: "proxyconnect", Err: syscall.ECONNREFUSED}, failureTransient, cureProxy},
		{proxyRefusal(t.Context(), nil, nil, &http.Response{Status: "503 Busy"}), failureTransient, cureProxy},
		{io.ErrUnexpectedEOF, failureTransient, cureDropped},
	} {
		f := networkFailure(c.err)
		equal(t, f.cause, f.kind, c.kind)
		equal(t, f.cause, f.cure, c.cure)
	}
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
	equal(t, "under Codex", networkFailure(lookup).kind, failureFinal)
}

func TestUsersCapReplacesTheHosts(t *testing.T) {
	t.Parallel()
	for extra, want := range map[string]string{
		`{}`: `{"max_tokens":8192}`, `{"max_tokens":9}`: `{"max_tokens":9}`,
		`{"max_completion_tokens":9}`: `{"max_completion_tokens":9}`,
	} {
		client := clientOf(t, nil, &config{endpoint: "http://api.cerebras.ai", extra: objectFields(extra)})
		equal(t, extra, gjson.GetBytes(client.encode(smallRequest), "{max_tokens,max_completion_tokens}").Raw, want)
	}
}

func TestSignedThinkingIsLeftOut(t *testing.T) {
	t.Parallel()
	const invalid = "http 400 messages.1.content.0: Invalid `signature` in `thinking` block."
	signed := `message {"content":[{"type":"reasoning","signature":"sig-1"},{"type":"text","text":"Look."}],` +
		`"thinking_blocks":[{"signature":"sig-2"}],"tool_calls":[` + callJSON("a", "bash", `{"command":"ls"}`) + `]}`
	simulated(t, "once it is refused, and from then on", func(t *testing.T) {
		c := scripted(signed, invalid, signed, "finish")
		c.answers(t)
		contains(t, c.requests[1], "sig-1", "sig-2")
		lacks(t, c.last(), "sig-1", "sig-2")
		equal(t, "what is kept", gjson.Get(c.last(), "messages.4.[content,tool_calls.0.id]").Raw, `["Look.","a"]`)
	})
	simulated(t, "and if that does not help, the run ends", func(t *testing.T) {
		c := scripted(signed, invalid)
		c.fails(t, exitRemote, "signature")
		equal(t, "requests", len(c.requests), 3)
	})
}

func TestTruncationByCounts(t *testing.T) {
	t.Parallel()
	type round struct {
		text  string
		usage usage
	}
	read := func(words int, tokens int64) round {
		return round{strings.Repeat("word ", words), usage{Input: tokens}}
	}
	long := strings.Repeat("word ", 18000)
	for name, c := range map[string]struct {
		ollama bool
		rounds []round
		cut    bool // the last round; none before it is
	}{
		"a small part":          {false, []round{read(18000, 4095)}, true},
		"a part of Chinese":     {false, []round{{strings.Repeat("会话过期", 9000), usage{Input: 4095}}}, true},
		"all of it":             {false, []round{read(4000, 4096)}, false},
		"cached tokens":         {false, []round{{long, usage{Input: 1200, CacheRead: 21000}}}, false},
		"tokens being cached":   {false, []round{{long, usage{Input: 1200, CacheCreate: 21000}}}, false},
		"a made-up count":       {false, []round{read(18000, 10)}, false},
		"rulers and padding":    {false, []round{{strings.Repeat("=====     ", 9000), usage{Input: 1500}}}, false},
		"a router's two counts": {false, []round{read(2000, 3000), read(2100, 2600)}, false},

		"Ollama's context":     {true, []round{read(3000, 4096)}, true},
		"less one":             {true, []round{read(3000, 4095)}, true},
		"half of it and two":   {true, []round{read(3000, 2050)}, true},
		"nothing but a cache":  {true, []round{read(3000, 4)}, false},
		"a count that stalls":  {true, []round{read(2000, 3000), read(3000, 3100)}, true},
		"a count that grows":   {true, []round{read(2000, 3000), read(3000, 4000)}, false},
		"lmg's own shortening": {true, []round{read(3000, 6000), read(2000, 3000)}, false},
	} {
		var counts tokenCounts
		for i, r := range c.rounds {
			f := counts.truncation(request{messages: []json.RawMessage{[]byte(said(r.text))}},
				&reply{usage: r.usage, fromOllama: c.ollama}, quietConsole())
			equal(t, name, f != nil, c.cut && i == len(c.rounds)-1)
		}
	}
}

func TestTruncationIsAnOverflow(t *testing.T) {
	t.Parallel()
	const contextSize, bytesPerToken = 4000, 3
	simulated(t, "until the server reads it all", func(t *testing.T) {
		c := &conversation{attachment: strings.Repeat("a line of the session log\n", 3000)}
		var paid int64
		c.refuse = func(request string) string {
			read := min(len(request)/bytesPerToken, contextSize)
			paid += int64(read)
			return fmt.Sprint("tokens ", read, " finish")
		}
		m := c.answers(t)
		equal(t, "the last request fits", len(c.last())/bytesPerToken < contextSize, true)
		equal(t, "warnings", strings.Count(c.stderr.String(), "only 4000 tokens"), 1)
		equal(t, "input", m.Usage.Input, paid)
	})
}
