// Reading a response: the model's message, whole or streamed, and what errors mean.

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

var testTools = []byte(`[{"function":{"name":"bash"}},{"function":{"name":"finish"}}]`)

func readResponse(status int, header http.Header, body string) (*reply, *failure) {
	return (&response{status: status, header: header, body: []byte(body)}).read(testTools, new(redactor))
}

func failureOf(status int, header http.Header, body string) *failure {
	_, f := readResponse(status, header, body)
	return f
}

func replyOf(t *testing.T, body string) *reply {
	t.Helper()
	r, f := readResponse(200, nil, body)
	if f != nil {
		t.Fatalf("%s: %v", body, f)
	}
	return r
}

func completion(message string) string { return `{"choices":[{"message":` + message + `}]}` }

func said(text string) string { return fmt.Sprintf(`{"content":%s}`, encodeJSON(text)) }

func describeCalls(r *reply) string {
	var calls []string
	for _, c := range r.calls {
		calls = append(calls, c.name+string(c.arguments))
	}
	return strings.Join(calls, " ")
}

func echoFault(r *reply) string {
	messages := `{"role":"system","content":"s"},{"role":"user","content":"q"},` + string(r.echo)
	for _, c := range r.calls {
		messages += fmt.Sprintf(`,{"role":"tool","content":"r","tool_call_id":%s}`, encodeJSON(c.id))
	}
	if r.calls == nil {
		messages += `,{"role":"user","content":"q"}`
	}
	return historyFault(`{"messages":[` + messages + `]}`)
}

const leakedLs = `{"name": "bash", "arguments": {"command": "ls"}}`

// In want, | parts the calls. Each is its command; or ! for broken arguments; or else its name and arguments.
var oddMessages = []struct{ name, message, want string }{
	{"arguments as an object", withCalls(`{"id":"a","function":{"name":"bash","arguments":{"command":"ls"}}}`), "ls"},
	{"raw newline", withCalls(callJSON("a", "bash", "{\n\"command\": \"a\\\\\nb\t\\\"\"}")), "a\\\nb\t\""},
	{"encoded twice", withCalls(callJSON("a", "bash", `"{\"command\":\"ls\"}"`)), "ls"},
	{"ids missing, null and repeated", withCalls(`{"function":{"name":"bash","arguments":"{\"command\":\"a\"}"}}`,
		callJSON("null", "bash", `{"command":"b"}`), callJSON("x", "bash", `{"command":"c"}`),
		callJSON("x", "bash", `{"command":"d"}`)), "a|b|c|d"},
	{"cut off", withCalls(callJSON("a", "bash", `{"command": "ls`)), "!"},
	{"bad escape", withCalls(callJSON("a", "bash", `{"command": "grep a\.b f"}`)), "!"},
	{"no arguments", withCalls(callJSON("a", "bash", "")), "bash{}"},
	{"unknown tool", withCalls(callJSON("a", "load_agents_md", "{}")), "load_agents_md{}"},
	{"a control token", withCalls(callJSON("a", "finish<|channel|>commentary", "{}")), "finish{}"},
	{"not a call", withCalls("7"), "unnamed{}"},
	{"finish beside bash", withCalls(callJSON("a", "finish", "{}"), callJSON("b", "bash", `{"command":"ls"}`)),
		"finish{}|ls"},
	{"null calls", `{"content":"Hm.","tool_calls":null}`, ""},
	{"no calls", `{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"Hm."}],"tool_calls":[]}`, ""},

	{"leaked JSON", said("Let me look.\n<tool_call>\n" + leakedLs + "\n</tool_call>\n<tool_call>" + leakedLs), "ls|ls"},
	{"leaked with its own tag inside",
		said(`<tool_call>{"name":"bash","arguments":{"command":"rg '</tool_call>'"}}</tool_call>`),
		"rg '</tool_call>'"},
	{"leaked, a brace short", said("<tool_call>" + strings.TrimSuffix(leakedLs, "}") + "\n</tool_call>\n"), "ls"},
	{"leaked, a brace over", said("<tool_call>" + leakedLs + "}</tool_call>"), "ls"},
	{"leaked and cut off", said("<tool_call>" + strings.TrimSuffix(leakedLs, "}")), ""},
	{"leaked with an open string", said(`<tool_call>{"name":"bash","arguments":{"command":"ls</tool_call>`), ""},
	{"leaked XML", said("<function=bash>\n<parameter=command>\n a \"b\"\n\n</parameter>\n</function>\n</tool_call>"),
		" a \"b\"\n"},
	{"leaked XML, wrapped",
		said("<tool_call>\n<function=bash><parameter=command>ls</parameter></function>\n</tool_call>"), "ls"},
	{"leaked by LM Studio", said("[TOOL_REQUEST]" + leakedLs + "[END_TOOL_REQUEST]"), "ls"},
	{"leaked after a closed fence", said("```\nx\n```\n<tool_call>" + leakedLs + "</tool_call>"), "ls"},
	{"leaked in parts", `{"content":[{"type":"text","text":` + string(encodeJSON("<tool_call>"+leakedLs)) + `}]}`,
		"ls"},
	{"leaked with no tags", said("\n" + strings.Replace(leakedLs, "arguments", "parameters", 1)), "ls"},
	{"JSON in a sentence", said("The fixture is " + leakedLs), ""},
	{"a codemap as text", said(goodMap), ""},
	{"quoted in a fence", said("```\n<tool_call>" + leakedLs + "</tool_call>\n```"), ""},
	{"quoted in an open fence", said("```md\n<tool_call>" + leakedLs + "</tool_call>"), ""},
	{"quoted in a sentence", said("<tool_call>" + leakedLs + "</tool_call> is the fixture."), ""},
	{"leaked other tool", said(`<tool_call>{"name":"rm","arguments":{}}</tool_call>`), ""},
	{"leaked XML, cut off", said("<function=bash>\n<parameter=command>\nrm -rf x/"), ""},
}

func TestOddMessages(t *testing.T) {
	t.Parallel()
	for _, c := range oddMessages {
		r := replyOf(t, completion(c.message))
		var calls []string
		for _, c := range r.calls {
			if c.arguments == nil {
				calls = append(calls, "!")
			} else {
				calls = append(calls, cmp.Or(objectFields(c.arguments).str("command"), c.name+string(c.arguments)))
			}
		}
		equal(t, c.name, strings.Join(calls, "|"), c.want)
		equal(t, c.name+": fault in the echo", echoFault(r), "")
	}
}

func TestEchoIsFaithful(t *testing.T) {
	t.Parallel()
	kept := `"reasoning":"r","reasoning_content":"<c>","reasoning_details":[{"z":1,"a":null}],` +
		`"role":"assistant","tool_calls":[{"extra_content":{"google":{"thought_signature":"sig"}},` +
		`"function":{"arguments":"{ \"command\" : \"ls\" }","name":"bash"},` +
		`"id":"functions.bash:0__thought__x","type":"function"}]}`
	r := replyOf(t,
		completion(`{"annotations":[],"executed_tools":[1],"audio":null,"content":[{"type":"thinking"}],`+kept))
	equal(t, "echo", string(r.echo), `{"content":[{"type":"thinking"}],`+kept)
	for _, empty := range []string{
		`{"content":" \n"}`, `{"content":null,"reasoning":"r"}`, `{"content":[]}`, `null`, `7`,
	} {
		equal(t, "echo of "+empty, string(replyOf(t, completion(empty)).echo), "")
	}
}

func TestModelsOwnURLIsNotRedacted(t *testing.T) {
	t.Parallel()
	const text = "As in https://user:invented-password@host/."
	equal(t, "content", gjson.GetBytes(replyOf(t, completion(said(text))).echo, "content").Str, text)
}

func TestChoicesAreOneMessage(t *testing.T) {
	t.Parallel()
	choice := func(id string) string { return `{"message":` + withCalls(callJSON(id, "bash", "{}")) + `}` }
	body := `{"choices":[{"message":{"content":"Look.","reasoning_text":"r"}},` + choice("a") + "," + choice("b") + `]}`
	r := replyOf(t, body)
	equal(t, "message", gjson.GetBytes(r.echo, "[content,reasoning_text,tool_calls.#.id]").Raw,
		`["Look.","r",["a","b"]]`)

	simulated(t, "unless the user asked for alternatives", func(t *testing.T) {
		e := &endpoint{steps: []string{`http 200 {"choices":[` + choice("a") + "," + choice("b") + `]}`}}
		r, err := clientOf(t, e, &config{extra: objectFields(`{"n":2}`)}).complete(t.Context(), smallRequest)
		must(t, err)
		equal(t, "calls", gjson.GetBytes(r.echo, "tool_calls.#.id").Raw, `["a"]`)
	})
}

func TestRepliesThatAreNoFailure(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		"\n\n" + `{"error":null,"choices":[{"message":{"content":"maximum context length, insufficient_quota"}}]}`,
		`{"choices":[{"message":{"tool_calls":[{}]},"finish_reason":"content_filter"}]}`,
		`{"choices":[]}`, `{}`,
	} {
		if f := failureOf(200, nil, body); f != nil {
			t.Errorf("%s: %v", body, f)
		}
	}
}

func TestUsageDialects(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]usage{
		`{"prompt_tokens":9,"completion_tokens":4,
			"prompt_tokens_details":{"cached_tokens":5,"cache_write_tokens":2}}`: {9, 4, 5, 2},
		`{"prompt_tokens":9,"prompt_tokens_details":{"cached_tokens":5},
			"cache_read_input_tokens":5,"cache_creation_input_tokens":3}`: {9, 0, 5, 3},
		`{"prompt_cache_hit_tokens":6}`:                                      {0, 0, 6, 0},
		`{"cached_tokens":7,"prompt_tokens_details":{"cached_tokens":null}}`: {0, 0, 7, 0},
		`{"prompt_tokens":279,"completion_tokens":6,"total_tokens":374}`:     {279, 95, 0, 0},
		`{"prompt_tokens":-1,"completion_tokens":"x","total_tokens":50}`:     {},
		`null`: {},
	} {
		equal(t, text, parseUsage(gjson.Parse(text)), want)
	}
}

// FuzzReply holds that any response is a failure with a cause and a cure, or a message that can be echoed.
func FuzzReply(f *testing.F) {
	for _, c := range oddMessages {
		if len(c.message) < KiB {
			f.Add(200, completion(c.message))
		}
	}
	f.Add(200, completion(withCalls(callJSON("a", "finish", `{"codemap":`+goodMap+`}`))))
	f.Add(429, `[{"error":{"message":"m","metadata":{"raw":"r"},"details":[{"retryDelay":"3s"}]}}]`)
	f.Add(200, eventsOf(messageOfStep("bash", "a ;; b"), 9))
	f.Add(200, event(`{"content":[{"type":"t","thinking":[{"text":"a"}]}],"x":{"y":[1,null]}}`)+
		event(`{"content":"b"}`)+endEvent)
	f.Add(200, ": wait\r\nevent: error\r\ndata: {\"message\":\"m\"}\r\n\r\n")
	f.Fuzz(func(t *testing.T, status int, body string) {
		r, f := readResponse(status, nil, body)
		if f != nil {
			equal(t, "has a cause and a cure", f.cause != "" && f.cure != "", true)
			return
		}
		if r.echo != nil {
			equal(t, "fault in the echo", echoFault(r), "")
		}
	})
}

// FuzzLeaked holds that only lmg's own tools are recovered, only from the end of the text, and never from a fence.
func FuzzLeaked(f *testing.F) {
	for _, c := range oddMessages {
		f.Add(gjson.Get(c.message, "content").Str)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		_, calls := leakedCalls(text, testTools)
		for _, c := range calls {
			if name := objectFields(c["function"]).str("name"); name != "bash" && name != "finish" {
				t.Errorf("recovered a call of %q", name)
			}
		}
		if _, calls := leakedCalls(text+" and so on", testTools); calls != nil {
			t.Error("recovered a call that words follow")
		}
		fenced := "```\n" + strings.NewReplacer("`", "", "~", "").Replace(text)
		if _, calls := leakedCalls(fenced, testTools); calls != nil {
			t.Error("recovered a call from a fence that was never closed")
		}
	})
}

const (
	finishedEvent = `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}` + "\n\n"
	endEvent      = "data: [DONE]\n\n"
)

func event(delta string) string { return `data: {"choices":[{"index":0,"delta":` + delta + "}]}\n\n" }

func callEvent(piece string) string { return event(`{"tool_calls":[` + piece + `]}`) }

// eventsOf streams a message as OpenAI does, with its strings in pieces of size characters.
func eventsOf(message string, size int) string {
	pieces := func(text string) (list []json.RawMessage) {
		for piece := range slices.Chunk([]rune(text), size) {
			list = append(list, encodeJSON(string(piece)))
		}
		return list
	}
	var events strings.Builder
	events.WriteString(event(`{"role":"assistant"}`))
	for _, piece := range pieces(objectFields(message).str("content")) {
		events.WriteString(event(fmt.Sprintf(`{"content":%s}`, piece)))
	}
	for i, c := range gjson.Get(message, "tool_calls").Array() {
		const opening = `{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}`
		events.WriteString(callEvent(fmt.Sprintf(opening, i, c.Get("id").Raw, c.Get("function.name").Raw)))
		for _, piece := range pieces(objectFields(c.Get("function").Raw).str("arguments")) {
			events.WriteString(callEvent(fmt.Sprintf(`{"index":%d,"function":{"arguments":%s}}`, i, piece)))
		}
	}
	return events.String() + finishedEvent + endEvent
}

func TestStreamedCalls(t *testing.T) {
	t.Parallel()
	// A piece is written as INDEX|ID|NAME|ARGUMENTS.
	piece := func(text string) string {
		f := strings.Split(text, "|")
		index := cmp.Or(f[0], "null")
		return callEvent(fmt.Sprintf(`{"index":%s,"id":%q,"function":{"name":%q,"arguments":%q}}`, index, f[1], f[2],
			f[3]))
	}
	for name, pieces := range map[string][]string{
		"interleaved":         {`0|x|bash|{"a"`, `1|y|bash|{"b"`, `0|||:1}`, `1|||:2}`},
		"no index":            {`|x|bash|{"a"`, `|||:1}`, `|y|bash|{"b"`, `|||:2}`},
		"every index 0":       {`0|x|bash|{"a"`, `0|||:1}`, `0|y|bash|{"b":2}`},
		"no index and no id":  {`||bash|{"a":1}`, `||bash|{"b":2}`},
		"no index and one id": {`|x|bash|{"a":1}`, `|x|bash|{"b":2}`},
		"labels repeated":     {`0|x|bash|{"a"`, `0|x|bash|:1}`, `1|x|bash|{"b":2}`},
		"an id a piece":       {`0|x|bash|{"a"`, `0|z||:1}`, `1|y|bash|{"b":2}`},
		"names late":          {`0|x||`, `0||bash|{"a":1}`, `1|y||{"b":2}`, `1||bash|`},
	} {
		body := ""
		for _, p := range pieces {
			body += piece(p)
		}
		r := replyOf(t, body+endEvent)
		equal(t, name, describeCalls(r), `bash{"a":1} bash{"b":2}`)
		equal(t, "fault in the echo", echoFault(r), "")
	}
	object := callEvent(`{"function":{"name":"bash","arguments":{"command":"ls"}}}`)
	equal(t, "objects", describeCalls(replyOf(t, object+object+endEvent)), `bash{"command":"ls"} bash{"command":"ls"}`)
}

func TestStreamKeepsProvidersFields(t *testing.T) {
	t.Parallel()
	for want, deltas := range map[string][]string{
		`{"channel":"a","content":"aa😀","reasoning_content":"hm hm ","role":"assistant"}`: {
			`{"role":"assistant","channel":"a","content":null,"reasoning_content":"hm "}`,
			`{"role":"assistant","channel":"a","content":"a","reasoning_content":"hm "}`,
			`{"content":"a` + "\xf0\x9f" + `"}`, `{"content":"` + "\x98\x80" + `","reasoning_content":null}`,
		},
		`{"content":"\ud83d\ude00","role":"assistant"}`: {`{"content":"\ud83d"}`, `{"content":"\ude00"}`},

		`{"content":"c","reasoning_details":[{"index":0,"signature":"s","text":"ab","type":"t"},` +
			`{"data":"d","index":0,"type":"e"}],"role":"assistant"}`: {
			`{"reasoning_details":[{"type":"t","index":0,"text":"a"}]}`,
			`{"reasoning_details":[{"type":"t","index":0,"text":"b"}]}`,
			`{"reasoning_details":[{"type":"t","index":0,"signature":"s"},{"type":"e","index":0,"data":"d"}]}`,
			`{"content":"c","reasoning_details":[]}`,
		},
		`{"content":"c","reasoning_details":[{"data":"d","type":"e"},{"data":"f","type":"e"}],"role":"assistant"}`: {
			`{"reasoning_details":[{"type":"e","data":"d"}]}`,
			`{"content":"c","reasoning_details":[{"type":"e","data":"f"}]}`,
		},
		`{"content":[{"thinking":[{"text":"ab","type":"text"}],"type":"thinking"},` +
			`{"type":"text","text":"c"}],"role":"assistant"}`: {
			`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}]}`,
			`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"b"}]}]}`, `{"content":"c"}`,
		},
		`{"content":null,"role":"assistant","tool_calls":[{"extra_content":{"google":{"thought_signature":"s"}},` +
			`"function":{"arguments":"{}","name":"bash"},"id":"x","type":"function"}]}`: {
			`{"tool_calls":[{"index":0,"id":"x","function":{"name":"bash","arguments":"{}"}}]}`,
			`{"tool_calls":[{"index":0,"extra_content":{"google":{"thought_signature":"s"}}}]}`,
		},
	} {
		body := ""
		for _, delta := range deltas {
			body += event(delta)
		}
		equal(t, "echo", string(replyOf(t, body+endEvent).echo), want)
	}
}

func TestStreamFraming(t *testing.T) {
	t.Parallel()
	message := messageOfStep("bash", "ls")
	plain := eventsOf(message, 5)
	for name, body := range map[string]string{
		"CRLF":              strings.ReplaceAll(plain, "\n", "\r\n"),
		"no blank lines":    strings.ReplaceAll(plain, "\n\n", "\n"),
		"no spaces":         strings.ReplaceAll(plain, "data: ", "data:"),
		"keep-alives":       "\uFEFF: wait\n\nretry: 9\ndata: ping\n\nevent: ping\ndata: {}\n\nid: 1\n" + plain,
		"no end marker":     strings.TrimSuffix(plain, endEvent),
		"no finish_reason":  strings.Replace(plain, finishedEvent, "", 1),
		"more after it":     plain + eventsOf(message, 5),
		"one whole event":   "data: " + completion(message) + "\n\n" + endEvent,
		"a marker glued on": completion(message) + endEvent,
		"two choices": event(`{"content":"Look."}`) + strings.ReplaceAll(plain, `[{"index":0,"delta"`,
			`[{"index":1,"delta"`),
	} {
		equal(t, name, describeCalls(replyOf(t, body)), `bash{"command":"ls"}`)
	}
}

func TestErrorsInsideAStream(t *testing.T) {
	t.Parallel()
	call := strings.TrimSuffix(eventsOf(messageOfStep("bash", "ls"), 99), finishedEvent+endEvent)
	for rest, want := range map[string]failureKind{
		`data: {"error":{"message":"m","code":502}}`:                          failureTransient,
		`data: {"choices":[{"delta":{},"error":{"code":429}}]}`:               failureTransient,
		`data: {"choices":[{"delta":{},"finish_reason":"error"}]}`:            failureTransient,
		`data: {"error":{"message":"Insufficient balance"}}`:                  failureFinal,
		`{"error":{"message":"m","code":401}}`:                                failureFinal,
		`error: {"message":"the request exceeds the available context size"}`: failureOverflow,
		"event: error\ndata: " + `{"message":"tool_use_failed"}`:              failureBadToolCall,
		`data: {"choices":[{"del` + "\n\n" + finishedEvent:                    failureTransient,
	} {
		f := failureOf(200, nil, call+rest+"\n\n"+endEvent)
		if f == nil || f.kind != want {
			t.Errorf("%s: got %v, want kind %d", clip(rest, 80), f, want)
		}
	}
	contains(t, failureOf(429, nil, `data: {"error":{"message":"slow"}}`).cause, "HTTP 429: slow")
	contains(t, failureOf(200, nil, `data: {"type":"response.created"}`).cause, "not a chat completion")
}

func TestCutStreamIsRetried(t *testing.T) {
	t.Parallel()
	whole := eventsOf(messageOfStep("bash", "echo ran-$((1+1))"), 9)
	unfinished := strings.TrimSuffix(whole, finishedEvent+endEvent)
	for end := len("data:"); end < len(unfinished+finishedEvent)-len("\n\n"); end++ {
		if f := failureOf(200, nil, whole[:end]); f == nil || f.kind != failureTransient {
			t.Fatalf("cut after %q: %v", whole[:end], f)
		}
	}
	for body, ran := range map[string]bool{unfinished: false, unfinished + finishedEvent: true} {
		simulated(t, fmt.Sprint("a dropped connection, whole: ", ran), func(t *testing.T) {
			c := scripted("drip 0s "+body+" ;; drop", "finish")
			c.answers(t)
			equal(t, "ran", strings.Contains(c.last(), "ran-2"), ran)
			equal(t, "retried", strings.Contains(c.stderr.String(), "retrying"), !ran)
		})
	}
}

// FuzzStreamPieces holds that a message is the same however it is cut into pieces.
func FuzzStreamPieces(f *testing.F) {
	f.Add("Look \"é\"\n", `{"command":"echo {} '}' {}"}`, `{}`, uint8(1))
	f.Add("data: [DONE]\n\n", `{"cut`, ``, uint8(0))
	f.Fuzz(func(t *testing.T, text, first, second string, size uint8) {
		valid := func(s string) string { return strings.ToValidUTF8(s, "?") }
		calls := callJSON("a", "bash", valid(first)) + "," + callJSON("b", "finish", valid(second))
		message := fmt.Sprintf(`{"content":%s,"tool_calls":[%s]}`, encodeJSON("."+valid(text)), calls)
		streamed := replyOf(t, eventsOf(message, 1+int(size)))
		equal(t, "echo", string(streamed.echo), string(replyOf(t, completion(message)).echo))
	})
}

// BenchmarkLongStream assembles a stream that is just under the limit.
func BenchmarkLongStream(b *testing.B) {
	thought := event(`{"reasoning":"word ","reasoning_details":[{"type":"reasoning.text","index":0,"text":"word "}]}`)
	body := strings.Repeat(thought, 15*MiB/len(thought)) + eventsOf(messageOfStep("finish", ""), 4)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, f := readResponse(200, nil, body); f != nil {
			b.Fatal(f)
		}
	}
}

func openAIError(message string) string {
	return fmt.Sprintf(`{"error":{"message":%s,"type":"invalid_request_error"}}`, encodeJSON(message))
}

var failureKinds = map[string]failureKind{
	"refused": failureRefused, "template": failureTemplate, "transient": failureTransient,
	"bad tool call": failureBadToolCall, "overflow": failureOverflow, "no route": failureNoRoute,
	"needs stream": failureNeedsStream, "signature": failureSignature, "final": failureFinal,
}

func TestWhatErrorsMean(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/errors.txtar")
	must(t, err)
	equal(t, "sections", len(archive.Files), len(failureKinds))
	form := regexp.MustCompile(`^(\d{3})[^:]*:(.*?)(?: => (.+))?\n$`)
	for _, section := range archive.Files {
		kind, known := failureKinds[section.Name]
		equal(t, section.Name+" is a kind", known, true)
		for line := range strings.Lines(string(section.Data)) {
			parts := form.FindStringSubmatch(line)
			status, _ := strconv.Atoi(parts[1])
			body := strings.TrimSpace(parts[2])
			if body != "" && !strings.ContainsAny(body[:1], "{[<") {
				body = openAIError(body)
			}
			failsAs(t, status, body, kind, parts[3])
		}
	}
	failsAs(t, 200, "\n\n\n", failureTransient, "HTTP 200 with an empty")
	failsAs(t, 204, "", failureTransient, "HTTP 204 with an empty")
	failsAs(t, 524, "<html>\n timeout </html>", failureTransient, "HTTP 524: a web page")
	failsAs(t, 200, strings.Repeat("[", 1_000_000), failureNoRoute, "not a chat completion")
}

func failsAs(t *testing.T, status int, body string, kind failureKind, says string) {
	t.Helper()
	f := failureOf(status, nil, body)
	if f == nil || f.kind != kind || says != "" && !strings.Contains(f.Error(), says) {
		t.Errorf("%d %s: got %#v, want kind %d and %q", status, clip(body, 300), f, kind, says)
	}
}

func TestEchoedRequestIsNotTheError(t *testing.T) {
	t.Parallel()
	const question = "Where are the context window and requestsPerDay computed?"
	sent := `{"messages":[` + said(strings.Repeat("The system prompt. ", 40)) + "," + said(question) + `],"stream":false}`
	for _, body := range []string{
		`{"detail":[{"input":"the context window","loc":["body","seed"],"msg":"Not permitted","type":"extra"}]}`,
		`{"error":{"message":"bad seed","prompt":"the context window"}}`,
		`{"complaint":"bad seed","request":` + sent + `}`,
		openAIError("bad seed: " + sent),
		"bad seed\n" + sent,
	} {
		f := failureOf(422, nil, body)
		equal(t, body, f.kind, failureRefused)
		equal(t, "names the seed", f.mentions("seed"), true)
		equal(t, "names a field of the request", f.mentions("stream"), false)
	}
}

func TestHeadersDecideRetries(t *testing.T) {
	t.Parallel()
	equal(t, "told not to", failureOf(500, http.Header{"X-Should-Retry": {"false"}}, "x").kind, failureRefused)
	equal(t, "in spite of a phrase", failureOf(500, http.Header{"X-Should-Retry": {"false"}}, "rate limit").kind,
		failureRefused)
	equal(t, "told to", failureOf(400, http.Header{"X-Should-Retry": {"true"}}, "x").kind, failureTransient)
	for _, c := range []struct {
		header, value, body string
		want                time.Duration
	}{
		{"Retry-After", "2.5", "", 2500 * time.Millisecond},
		{"Retry-After-Ms", "1500", "", 1500 * time.Millisecond},
		{"Retry-After", "-1", "", 0}, {"Retry-After", "NaN", "", 0}, {"Retry-After", "Inf", "", 0},
		{"", "", `{"error":{"details":[{"links":[]},{"retryDelay": "3.5s"}]}}`, 3500 * time.Millisecond},
	} {
		equal(t, c.value+c.body, failureOf(429, http.Header{c.header: {c.value}}, c.body).retryAfter, c.want)
	}
	date := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	equal(t, date, failureOf(429, http.Header{"Retry-After": {date}}, "").retryAfter.Round(time.Hour), time.Hour)
	contains(t, failureOf(429, http.Header{"Retry-After": {"86400"}}, "").retrying(maxRetryDelay), "it asked for 24h")
	contains(t, failureOf(504, nil, "").retrying(maxRetryDelay), "a proxy may be cutting")
}

func TestRedirectNamesItsTarget(t *testing.T) {
	t.Parallel()
	header := http.Header{"Location": {"https://h/v1"}}
	contains(t, failureOf(301, header, "<html>Moved</html>").cause, "HTTP 301: a redirect to https://h/v1")
	contains(t, failureOf(401, header, "no key").cause, "HTTP 401: no key")
}
