// Streams: the same message as without one, or nothing.

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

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

func describeCalls(r *reply) string {
	var calls []string
	for _, c := range r.calls {
		calls = append(calls, c.name+string(c.arguments))
	}
	return strings.Join(calls, " ")
}

func TestStreamedCalls(t *testing.T) {
	// A piece is written as INDEX|ID|NAME|ARGUMENTS.
	piece := func(text string) string {
		f := strings.Split(text, "|")
		index := cmp.Or(f[0], "null")
		return callEvent(fmt.Sprintf(`{"index":%s,"id":%q,"function":{"name":%q,"arguments":%q}}`, index, f[1], f[2],
			f[3]))
	}
	for name, pieces := range map[string][]string{
		"interleaved":           {`0|x|bash|{"a"`, `1|y|bash|{"b"`, `0|||:1}`, `1|||:2}`},
		"no index":              {`|x|bash|{"a"`, `|||:1}`, `|y|bash|{"b"`, `|||:2}`},
		"every index 0":         {`0|x|bash|{"a"`, `0|||:1}`, `0|y|bash|{"b":2}`},
		"no index and no id":    {`||bash|{"a":1}`, `||bash|{"b":2}`},
		"an index a piece":      {`0|x|bash|{"a"`, `1|||:1}`, `2|y|bash|`, `3|||{"b":2}`},
		"labels repeated":       {`0|x|bash|{"a"`, `0|x|bash|:1}`, `1|x|bash|{"b":2}`},
		"an id a piece":         {`0|x|bash|{"a"`, `0|z||:1}`, `1|y|bash|{"b":2}`},
		"names late, or pieces": {`0|x||`, `0||ba|`, `0||sh|{"a":1}`, `1|y||{"b":2}`, `1||bash|`},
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
		`{"content":[{"thinking":[{"text":"ab","type":"text"}],"type":"thinking"},` +
			`{"text":"c","type":"text"}],"role":"assistant"}`: {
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
	message := messageOfStep("bash", "ls")
	plain := eventsOf(message, 5)
	for name, body := range map[string]string{
		"CRLF":              strings.ReplaceAll(plain, "\n", "\r\n"),
		"no blank lines":    strings.ReplaceAll(plain, "\n\n", "\n"),
		"no spaces":         strings.ReplaceAll(plain, "data: ", "data:"),
		"several lines":     strings.ReplaceAll(plain, `"choices":`, "\"choices\":\ndata: "),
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
	call := strings.TrimSuffix(eventsOf(messageOfStep("bash", "ls"), 99), finishedEvent+endEvent)
	for rest, want := range map[string]failureKind{
		`data: {"error":{"message":"m","code":502}}`:                          failureTransient,
		`data: {"choices":[{"delta":{},"error":{"code":429}}]}`:               failureTransient,
		`data: {"choices":[{"delta":{},"finish_reason":"error"}]}`:            failureTransient,
		`data: {"error":{"message":"Insufficient balance"}}`:                  failureFinal,
		`{"error":{"message":"m","code":401}}`:                                failureFinal,
		`error: {"message":"the request exceeds the available context size"}`: failureOverflow,
		"event: error\ndata: " + `{"type":"overloaded_error"}`:                failureTransient,
		"event: error\ndata: tool_use_failed":                                 failureBadToolCall,
		`data: {"choices":[{"del` + "\n\n" + finishedEvent:                    failureTransient,
		event(`{"a":[`+strings.Repeat("{},", maxDeltaValues)+`{}]}`) + "\n":   failureFinal,
	} {
		f := failureOf(200, nil, call+rest+"\n\n"+endEvent)
		if f == nil || f.kind != want {
			t.Errorf("%s: got %v, want kind %d", clip(rest, 80), f, want)
		}
	}
	contains(t, failureOf(429, nil, `data: {"error":{"message":"slow"}}`).cause, "HTTP 429: slow")
	contains(t, failureOf(200, nil, `data: {"type":"response.created"}`).cause, "not a chat completion")
}

// Reading the unfinished event again at each comment would take minutes.
func TestCommentsInsideAnEvent(t *testing.T) {
	text := strings.Repeat("x", 512*KiB)
	comments := strings.Repeat(":\n", 128*KiB)
	r := replyOf(t, `data: {"choices":[{"delta":{"content":"`+text+`"}}`+"\n"+comments+"data: ]}\n\n"+endEvent)
	equal(t, "content", len(gjson.GetBytes(r.echo, "content").Str), len(text))
}

func TestCutStreamIsRetried(t *testing.T) {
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

func TestStreamIsAskedForOnlyByTheUser(t *testing.T) {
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
