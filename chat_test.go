// Retries, silence, headers and caching, through the real loop and in simulated time.

package main

import (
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
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestRetries(t *testing.T) {
	t.Parallel()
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
	simulated(t, "is not waited for after the end of a stream", func(t *testing.T) {
		began := time.Now()
		scripted("drip 0s " + finish + " ;; hang").answers(t)
		equal(t, "time", time.Since(began), afterStreamEnd)
	})
	simulated(t, "is not blamed for a broken stream that ended", func(t *testing.T) {
		c := scripted("drip 0s data: {\"cho\n\n"+endEvent+" ;; hang", "hang", "finish")
		c.answers(t)
		contains(t, c.stderr.String(), "stream was cut off")
		equal(t, "waits", fmt.Sprint(c.waits()), "[2 902]")
	})
}

// direct returns a client of the conversation's endpoint, with no agent around it.
func (c *conversation) direct(t *testing.T, change func(*config)) *client {
	task := c.task(t)
	change(task.cfg)
	task.con.secrets.add(task.cfg.secrets()...)
	client, err := newClient(task.cfg, task.con)
	must(t, err)
	client.transport.Proxy = nil
	client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return c.dial(t.Context()), nil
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
		if f == nil || client.repair(f) == "" {
			return f
		}
	}
}

func TestTimeoutKeepsTheLastFailure(t *testing.T) {
	for name, c := range map[string]struct {
		steps []string // none, for a host that never answers
		want  string
	}{
		"while waiting":        {steps: []string{"http 503 down"}, want: "down\n  " + cureLater},
		"during the next try":  {steps: []string{"http 504 cut", "hang"}, want: "cut\n  " + cureSlowReply},
		"with no connection":   {want: "was made\n  " + cureUnreachable},
		"but not a slow model": {steps: []string{"hang"}},
	} {
		simulated(t, name, func(t *testing.T) {
			client := scripted(c.steps...).direct(t, func(*config) {})
			if c.steps == nil {
				client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
					<-t.Context().Done()
					return nil, io.EOF
				}
			}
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

func TestUsersHeaders(t *testing.T) {
	simulated(t, "merge, and stay secret", func(t *testing.T) {
		configAtHome(t, `{"headers": {"X-Tenant": "file", "X-Old": "1", "X-Token": "Bearer token-0123456789abcdef"}}`)
		t.Setenv("LMG_HEADERS_JSON",
			`{"x-tenant": "variable", "X-OLD": null, "authorization": null, "User-Agent": null, "Host": "inner"}`)
		loaded, err := loadConfig("http://endpoint.invalid", "")
		must(t, err)
		c := scripted("http 401 bad token-0123456789abcdef")
		f := completeRepairing(t, c.direct(t, func(cfg *config) { cfg.headers = loaded.headers }))
		contains(t, f.Error(), "bad [redacted]")
		names := strings.Join(slices.Sorted(maps.Keys(c.headers[0])), " ")
		equal(t, "headers", names, "Accept-Encoding Content-Length Content-Type X-Tenant X-Token")
		equal(t, "tenant", c.headers[0].Get("X-Tenant"), "variable")
		equal(t, "host", c.paths[0], "inner/v1/chat/completions")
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

func TestCachingIsAskedOfSomeHostsOnly(t *testing.T) {
	for host, want := range map[string]string{
		"api.openai.com": "prompt_cache_key", "api.mistral.ai": "prompt_cache_key",
		"openrouter.ai": "cache_control max_tokens x-session-id",
		"api.x.ai":      "x-grok-conv-id", "mine.openai.azure.com": "api-key", "api.groq.com": "",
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
