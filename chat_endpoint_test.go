// A scripted endpoint that is as strict about the conversation as all real ones together.

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	testKey  = "sk-made-up-0123456789abcdef"
	goodNode = `{"id":"check","location":"session.c:8-15","symbol":"validate_session","description":"Rejects expired sessions."}`
	goodMap  = `{"summary":"Expired sessions get a 401.","nodes":[` + goodNode + `],"edges":[]}`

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
//	http STATUS [Name:value]... BODY    drop    hang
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
	times    []time.Time
	faults   []string
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	step, tokens := e.record(r, string(body)), "10"
	for {
		verb, rest, _ := strings.Cut(step, " ")
		value, after, _ := strings.Cut(rest, " ")
		message := ""
		switch verb {
		case "tokens":
			step, tokens = after, value
			continue
		case "after":
			d, _ := time.ParseDuration(value)
			time.Sleep(d)
			step = after
			continue
		case "drop":
			panic(http.ErrAbortHandler)
		case "hang":
			<-r.Context().Done()
			panic(http.ErrAbortHandler)
		case "http":
			for {
				header, more, _ := strings.Cut(after, " ")
				name, v, ok := strings.Cut(header, ":")
				if !ok || !validToolName.MatchString(name) {
					break
				}
				w.Header().Set(name, v)
				after = more
			}
			status, _ := strconv.Atoi(value)
			w.WriteHeader(status)
			io.WriteString(w, after)
			return
		case "bash":
			var calls []string
			for command := range strings.SplitSeq(rest, " ;; ") {
				calls = append(calls, callJSON(fmt.Sprint("call", len(calls)), "bash", fmt.Sprintf(`{"command":%s}`, encodeJSON(command))))
			}
			message = withCalls(calls...)
		case "finish":
			if rest == "" {
				rest = goodMap
			}
			message = withCalls(callJSON("call0", "finish", `{"codemap":`+rest+`}`))
		case "say":
			message = fmt.Sprintf(`{"role":"assistant","content":%s}`, encodeJSON(rest))
		case "message":
			message = rest
		default:
			panic("unknown step: " + step)
		}
		fmt.Fprintf(w, `{"choices":[{"message":%s}],"usage":{"prompt_tokens":%s,"completion_tokens":5}}`, message, tokens)
		return
	}
}

func callJSON(id, name, arguments string) string {
	return fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}`, id, name, encodeJSON(arguments))
}

func withCalls(calls ...string) string {
	return `{"role":"assistant","content":null,"tool_calls":[` + strings.Join(calls, ",") + `]}`
}

func (e *endpoint) record(r *http.Request, body string) (step string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests, e.headers, e.times = append(e.requests, body), append(e.headers, r.Header), append(e.times, time.Now())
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
		if step = e.refuse(body); step != "" {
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
		role, calls := m.Get("role").Str, m.Get("tool_calls")
		switch {
		case (role == "system") != (i == 0), role == previous && role != "tool", role == "user" && previous == "tool" && users > 0:
			return fmt.Sprintf("message %d: %s after %s", i, role, previous)
		case (role == "tool") != (len(unanswered) > 0), role == "tool" && m.Get("tool_call_id").Str != unanswered[0]:
			return fmt.Sprintf("message %d: calls and results do not pair up", i)
		case calls.Exists() && !calls.Get("0").Exists(), !calls.Exists() && strings.TrimSpace(m.Get("content").String()) == "":
			return fmt.Sprintf("message %d: empty", i)
		case role == "tool":
			unanswered = unanswered[1:]
		case role == "user":
			users++
		}
		seen := map[string]bool{"": true}
		for _, c := range calls.Array() {
			id, arguments := c.Get("id").Str, c.Get("function.arguments").Str
			if seen[id] || c.Get("type").Str != "function" || c.Get("function.name").Str == "" || !json.Valid([]byte(arguments)) || !gjson.Parse(arguments).IsObject() {
				return fmt.Sprintf("message %d: a malformed call", i)
			}
			seen[id], unanswered = true, append(unanswered, id)
		}
		previous = role
	}
	if previous != "user" && previous != "tool" || len(unanswered) > 0 {
		return "it is not the model's turn"
	}
	return ""
}

// results returns the tool results that end request n, counting from 1.
func (e *endpoint) results(n int) (results []string) {
	for _, m := range gjson.Get(e.requests[n-1], "messages").Array() {
		if results = append(results, m.Get("content").Str); m.Get("role").Str != "tool" {
			results = nil
		}
	}
	return results
}

// dial serves the endpoint in memory, where simulated time can pass.
func (e *endpoint) dial(ctx context.Context) net.Conn {
	client, server := net.Pipe()
	context.AfterFunc(ctx, func() { server.Close() })
	go func() {
		defer server.Close()
		defer func() {
			if p := recover(); p != nil && p != http.ErrAbortHandler {
				panic(p)
			}
		}()
		for in := bufio.NewReader(server); ; {
			r, err := http.ReadRequest(in)
			if err != nil {
				return
			}
			w := httptest.NewRecorder()
			e.ServeHTTP(w, r.WithContext(ctx))
			resp := w.Result()
			resp.ContentLength = int64(w.Body.Len())
			resp.Write(server)
		}
	}()
	return client
}
