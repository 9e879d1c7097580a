// Endpoints for tests: a scripted one that is as strict about the conversation as all real ones together,
// and the recorded answers of real servers, replayed through it.

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const (
	testKey  = "sk-made-up-0123456789abcdef"
	goodNode = `{"id":"check","location":"session.c:8-15","symbol":"validate_session",` +
		`"description":"Rejects expired sessions."}`
	goodMap = `{"summary":"Expired sessions get a 401.","nodes":[` + goodNode + `],"edges":[]}`

	sessionC = `#include "session.h"

static int expired(const struct session *s, long now)
{
	return s->expires_at <= now;
}

int validate_session(struct session *s, long now)
{
	if (s == NULL)
		return -1;
	if (expired(s, now))
		return 401;
	return 0;
}

/* Forgets a session. */
void drop(struct session *s)
{
	wipe(s);
	unlink_from_list(s);
	free(s);
}
`
)

// An endpoint answers each request with the next step, and repeats the last. A step is one of
//
//	bash COMMAND [;; COMMAND]...    finish [CODEMAP]    say TEXT    message JSON
//	http STATUS [Name:value]... BODY    drop    hang    drip PAUSE LINES [;; STEP]
//
// after any of the prefixes "tokens N" and "after DURATION". If refuse returns a step, that is taken instead.
type endpoint struct {
	steps  []string
	refuse func(request string) string
	saveTo string // a folder for each request, as N.json and N.txt

	mu       sync.Mutex
	next     int
	requests []string
	headers  []http.Header
	paths    []string // with the host
	times    []time.Time
	faults   []string
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	play(w, r, e.record(r, string(body)), "10")
}

func play(w http.ResponseWriter, r *http.Request, step, tokens string) {
	verb, rest, _ := strings.Cut(step, " ")
	value, after, _ := strings.Cut(rest, " ")
	switch verb {
	case "tokens":
		play(w, r, after, value)
	case "after":
		pause(r, value)
		play(w, r, after, tokens)
	case "drop":
		panic(http.ErrAbortHandler)
	case "hang":
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case "http":
		status, _ := strconv.Atoi(value)
		respond(w, status, after)
	case "drip":
		lines, next, goesOn := strings.Cut(after, " ;; ")
		for line := range strings.Lines(lines) {
			io.WriteString(w, line)
			http.NewResponseController(w).Flush()
			pause(r, value)
		}
		if goesOn {
			play(w, r, next, tokens)
		}
	default:
		const format = `{"choices":[{"message":%s}],"usage":{"prompt_tokens":%s,"completion_tokens":5}}`
		fmt.Fprintf(w, format, messageOfStep(verb, rest), tokens)
	}
}

func pause(r *http.Request, duration string) {
	d, _ := time.ParseDuration(duration)
	select {
	case <-time.After(d):
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

// respond takes the headers off the start of text.
func respond(w http.ResponseWriter, status int, text string) {
	for {
		header, rest, _ := strings.Cut(text, " ")
		name, value, _ := strings.Cut(header, ":")
		if value == "" || !validHeaderName.MatchString(name) {
			break
		}
		w.Header().Set(name, value)
		text = rest
	}
	w.WriteHeader(status)
	io.WriteString(w, text)
}

func messageOfStep(verb, text string) string {
	switch verb {
	case "bash":
		var calls []string
		for command := range strings.SplitSeq(text, " ;; ") {
			arguments := fmt.Sprintf(`{"command":%s}`, encodeJSON(command))
			calls = append(calls, callJSON(fmt.Sprint("call", len(calls)), "bash", arguments))
		}
		return withCalls(calls...)
	case "finish":
		return withCalls(callJSON("call0", "finish", `{"codemap":`+cmp.Or(text, goodMap)+`}`))
	case "say":
		return fmt.Sprintf(`{"role":"assistant","content":%s}`, encodeJSON(text))
	case "message":
		return text
	}
	panic("unknown step: " + verb)
}

func callJSON(id, name, arguments string) string {
	return fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}`, id, name,
		encodeJSON(arguments))
}

func withCalls(calls ...string) string {
	return `{"role":"assistant","content":null,"tool_calls":[` + strings.Join(calls, ",") + `]}`
}

// record returns the step that answers the request.
func (e *endpoint) record(r *http.Request, body string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests = append(e.requests, body)
	e.headers = append(e.headers, r.Header)
	e.times = append(e.times, time.Now())
	e.paths = append(e.paths, r.Host+r.URL.Path)
	if e.saveTo != "" {
		text := fmt.Sprintf("%s %s\nauthorization: %s\n", r.Method, r.URL, r.Header.Get("Authorization"))
		for _, m := range gjson.Get(body, "messages").Array() {
			text += fmt.Sprintf("== %s\n%s%s\n", m.Get("role"), m.Get("content"), m.Get("tool_calls"))
		}
		name := filepath.Join(e.saveTo, strconv.Itoa(len(e.requests)))
		os.WriteFile(name+".json", []byte(body), 0o644)
		os.WriteFile(name+".txt", []byte(text), 0o644)
	}
	if fault := historyFault(body); fault != "" {
		e.faults = append(e.faults, fault)
		return "http 401 " + fault
	}
	if e.refuse != nil {
		if step := e.refuse(body); step != "" {
			return step
		}
	}
	e.next++
	return e.steps[min(e.next, len(e.steps))-1]
}

// historyFault names the first thing in a request that some real endpoint refuses.
func historyFault(body string) string {
	if !json.Valid([]byte(body)) || strings.ToValidUTF8(body, "") != body {
		return "not UTF-8 JSON"
	}
	var unanswered []string
	previous, users := "", 0
	for i, m := range gjson.Get(body, "messages").Array() {
		role := m.Get("role").Str
		repeated := role == previous && role != "tool"
		interrupts := role == "user" && previous == "tool" && users > 0
		switch {
		case (role == "system") != (i == 0), repeated, interrupts:
			return fmt.Sprintf("message %d: %s after %s", i, role, previous)
		case (role == "tool") != (len(unanswered) > 0), role == "tool" && m.Get("tool_call_id").Str != unanswered[0]:
			return fmt.Sprintf("message %d: calls and results do not pair up", i)
		case messageFault(m) != "":
			return fmt.Sprintf("message %d: %s", i, messageFault(m))
		case role == "tool":
			unanswered = unanswered[1:]
		case role == "user":
			users++
		}
		for _, id := range m.Get("tool_calls.#.id").Array() {
			unanswered = append(unanswered, id.Str)
		}
		previous = role
	}
	if previous != "user" && previous != "tool" || len(unanswered) > 0 {
		return "it is not the model's turn"
	}
	return ""
}

func messageFault(m gjson.Result) string {
	calls := m.Get("tool_calls")
	blank := strings.TrimSpace(m.Get("content").String()) == ""
	if calls.Exists() && !calls.Get("0").Exists() || !calls.Exists() && blank {
		return "empty"
	}
	seen := map[string]bool{"": true}
	for _, c := range calls.Array() {
		id, arguments := c.Get("id").Str, c.Get("function.arguments").Str
		isObject := json.Valid([]byte(arguments)) && gjson.Parse(arguments).IsObject()
		if seen[id] || c.Get("type").Str != "function" || c.Get("function.name").Str == "" || !isObject {
			return "a malformed call"
		}
		seen[id] = true
	}
	return ""
}

// results returns the tool results that end request n, counting from 1.
func (e *endpoint) results(n int) (results []string) {
	for _, m := range gjson.Get(e.requests[n-1], "messages").Array() {
		results = append(results, m.Get("content").Str)
		if m.Get("role").Str != "tool" {
			results = nil
		}
	}
	return results
}

// dial serves the endpoint in memory, where simulated time can pass.
func (e *endpoint) dial(ctx context.Context) net.Conn {
	client, server := net.Pipe()
	context.AfterFunc(ctx, func() { server.Close() })
	(&http.Server{Handler: e}).Serve(&oneConnection{server})
	return client
}

type oneConnection struct{ conn net.Conn }

func (l *oneConnection) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func (l *oneConnection) Close() error   { return nil }
func (l *oneConnection) Addr() net.Addr { return &net.UnixAddr{} }

// recordingEnds is the error of a run that asks for more than was recorded.
const recordingEnds = "the recording ends here"

var recordings = map[string]struct {
	attached int // bytes of an attachment, so that there is something to shorten

	codemap []string // in the codemap, if the run ends in one
	err     []string // or else in its error
	stderr  string   // which is otherwise empty
	sent    string   // in the last request, if it matters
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
		attached: 128 * KiB, err: []string{recordingEnds}, stderr: "Loading model", sent: "context window",
	},
	"llama-server-overflow-fatal": {attached: 8 * KiB, err: []string{recordingEnds}, sent: "context window"},
	"llama-server-wrong-key":      {err: []string{"HTTP 401: Invalid API Key", cureKey}},
	"llama-server-wrong-path":     {err: []string{"HTTP 404: File Not Found", cureURL}},

	"ollama-answer": {codemap: []string{`"session.c:17"`, `"input": 2787`}},
	"ollama-bare-json": {
		codemap: []string{`"partial"`, `"session.c:15-21"`}, stderr: recordingEnds,
		sent: `"else" is not the id of a node`,
	},
	"ollama-empty":          {err: []string{"stuck"}},
	"ollama-instructions":   {err: []string{recordingEnds}, stderr: "unchecked", sent: `"tool_call_id":"call_h7lbokiy"`},
	"ollama-overflow":       {attached: 2 * KiB, err: []string{recordingEnds}, stderr: "only 1802 tokens"},
	"ollama-overflow-first": {attached: 8 * KiB, err: []string{recordingEnds}, stderr: "only 512 tokens"},
	"ollama-prose":          {err: []string{recordingEnds}, stderr: "unchecked", sent: "Call the finish tool"},
	"ollama-single-quotes":  {err: []string{recordingEnds}, stderr: "unchecked", sent: "Call the finish tool"},
	"ollama-wrong-model":    {err: []string{"HTTP 404: model 'nosuch' not found", cureModel}},
	"ollama-wrong-path":     {err: []string{"HTTP 404: 404 page not found", cureURL}},
}

// containsOrEmpty demands that text has want in it, or is empty if want is.
func containsOrEmpty(t *testing.T, what, text, want string) {
	t.Helper()
	if want == "" {
		equal(t, what, text, "")
	} else {
		contains(t, text, want)
	}
}

// Each file in testdata/real has one run's responses, in order, from llama-server b9222 or Ollama 0.24
// with SmolLM3-3B, about testdata/real/repo.
func TestRealServers(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/real/*.jsonl")
	equal(t, "recordings", len(files), len(recordings))
	for name, want := range recordings {
		simulated(t, name, func(t *testing.T) {
			c := &conversation{hints: "some hints", repo: repoAt(t, "testdata/real/repo")}
			c.attachment = strings.Repeat("-", want.attached)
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
			containsOrEmpty(t, "stderr", c.stderr.String(), want.stderr)
			if want.sent != "" {
				contains(t, strings.ReplaceAll(c.last(), `\"`, `"`), want.sent)
			}
		})
	}
}

// Each file in testdata/real/streams is the body of one streamed response from the same servers, unedited.
func TestRealStreams(t *testing.T) {
	const (
		grep      = `bash{"command": "grep -n IDLE session.c"}`
		grepTerse = `bash{"command":"grep -n IDLE session.c"}`
	)
	streams := map[string]struct {
		calls  string // a part of them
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
			containsOrEmpty(t, "calls", describeCalls(r), want.calls)
			if want.calls == "" || want.echo != "" {
				containsOrEmpty(t, "echo", string(r.echo), want.echo)
			}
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
