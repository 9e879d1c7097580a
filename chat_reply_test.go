// Reading and echoing the model's message.

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func completion(message string) string { return `{"choices":[{"message":` + message + `}]}` }

func replyOf(t *testing.T, body string) *reply {
	t.Helper()
	r, f := readResponse(200, nil, body)
	if f != nil {
		t.Fatalf("%s: %v", body, f)
	}
	return r
}

func said(text string) string { return fmt.Sprintf(`{"content":%s}`, encodeJSON(text)) }

const leakedLs = `{"name": "bash", "arguments": {"command": "ls"}}`

var oddMessages = []struct{ name, message, want string }{
	{"arguments as an object", withCalls(`{"id":"a","function":{"name":"bash","arguments":{"command":"ls"}}}`), "ls"},
	{"raw newline", withCalls(callJSON("a", "bash", "{\n\"command\": \"a\\\\\nb\t\\\"\"}")), "a\\\nb\t\""},
	{"encoded twice", withCalls(callJSON("a", "bash", `"{\"command\":\"ls\"}"`)), "ls"},
	{"ids missing, null and repeated", withCalls(`{"function":{"name":"bash","arguments":"{\"command\":\"a\"}"}}`,
		callJSON("null", "bash", `{"command":"b"}`), callJSON("x", "bash", `{"command":"c"}`),
		callJSON("x", "bash", `{"command":"d"}`)), "a|b|c|d"},
	{"cut off", withCalls(callJSON("a", "bash", `{"command": "ls`)), "!cut off"},
	{"bad escape", withCalls(callJSON("a", "bash", `{"command": "grep a\.b f"}`)), "!not a valid JSON"},
	{"half a character", withCalls(callJSON("a", "bash", `{"command": "echo \ud800"}`)), "!broken character"},
	{"NUL", withCalls(callJSON("a", "bash", `{"command": "a\u0000b"}`)), "!NUL"},
	{"too long", withCalls(callJSON("a", "bash", `{"command": "`+strings.Repeat("x", maxCommand+1)+`"}`)),
		"!limit of 100 KiB"},
	{"no arguments", withCalls(callJSON("a", "bash", "")), "!needs one string"},
	{"command as a list", withCalls(callJSON("a", "bash", `{"command":["ls"]}`)), "!needs one string"},
	{"unknown tool", withCalls(callJSON("a", "load_agents_md", "{}")), `!no tool "load_agents_md"`},
	{"not a call", withCalls("7"), "!no tool"},
	{"finish beside bash", withCalls(callJSON("a", "finish", "{}"), callJSON("b", "bash", `{"command":"ls"}`)),
		"!finish alone|ls"},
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
	{"quoted in an open fence", said("````md\n```\n<tool_call>" + leakedLs + "</tool_call>"), ""},
	{"quoted in a sentence", said("<tool_call>" + leakedLs + "</tool_call> is the fixture."), ""},
	{"leaked other tool", said(`<tool_call>{"name":"rm","arguments":{}}</tool_call>`), ""},
	{"leaked XML, cut off", said("<function=bash>\n<parameter=command>\nrm -rf x/"), ""},
}

// In want, | parts the calls, and ! marks words of a refusal in place of a command.
func TestOddMessages(t *testing.T) {
	for _, c := range oddMessages {
		t.Run(c.name, func(t *testing.T) {
			r := replyOf(t, completion(c.message))
			wants := strings.FieldsFunc(c.want, func(r rune) bool { return r == '|' })
			if len(r.calls) != len(wants) {
				t.Fatalf("got %d calls, want %d", len(r.calls), len(wants))
			}
			for i, want := range wants {
				command, refusal := new(agent).command(r.calls[i], i)
				if words, refused := strings.CutPrefix(want, "!"); refused {
					contains(t, refusal, words)
					want = ""
				}
				equal(t, "command", command, want)
			}
			equal(t, "fault in the echo", echoFault(r), "")
		})
	}
}

func echoFault(r *reply) string {
	messages := `{"role":"system","content":"s"},{"role":"user","content":"q"},` + string(r.echo)
	for _, c := range r.calls {
		messages += "," + string(encodeJSON(message{"tool", "r", c.id}))
	}
	if r.calls == nil {
		messages += `,{"role":"user","content":"q"}`
	}
	return historyFault(`{"messages":[` + messages + `]}`)
}

func TestEchoIsFaithful(t *testing.T) {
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
	const text = "As in https://user:invented-password@host/."
	equal(t, "content", gjson.GetBytes(replyOf(t, completion(said(text))).echo, "content").Str, text)
}

func TestCompletionInsideAnArray(t *testing.T) {
	r := replyOf(t, "["+completion(withCalls(callJSON("a", "bash", "{}")))+"]")
	equal(t, "calls", len(r.calls), 1)
}

func TestChoicesAreOneMessage(t *testing.T) {
	choice := func(id string) string { return `{"message":` + withCalls(callJSON(id, "bash", "{}")) + `}` }
	body := `{"choices":[{"message":{"content":"Look.","reasoning_text":"r"}},` + choice("a") + "," + choice("b") + `]}`
	r := replyOf(t, body)
	equal(t, "message", gjson.GetBytes(r.echo, "[content,reasoning_text,tool_calls.#.id]").Raw,
		`["Look.","r",["a","b"]]`)

	r, _ = (&exchange{sent: []byte(`{"n":3}`), status: 200, body: []byte(body)}).read(new(redactor))
	equal(t, "calls from alternatives", len(r.calls), 0)
}

func TestUsageDialects(t *testing.T) {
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
	f.Add(200, ": wait\r\nevent: error\r\ndata: {\"message\":\r\ndata: \"m\"}\r\n\r\n")
	f.Fuzz(func(t *testing.T, status int, body string) {
		r, f := readResponse(status, nil, body)
		if f != nil {
			equal(t, "has a cause and a cure", f.cause != "" && f.cure != "", true)
			return
		}
		if r.echo != nil {
			equal(t, "fault in the echo", echoFault(r), "")
		}
		for _, c := range r.calls {
			if m, faults := parseFinish(c.arguments); len(faults) == 0 {
				_, err := parseSaved([]byte(m.encode()), func(key string) { t.Errorf("stray key %q", key) })
				must(t, err)
			}
		}
	})
}

// FuzzLeaked holds that only lmg's own tools are recovered, and only from the end of the text.
func FuzzLeaked(f *testing.F) {
	for _, c := range oddMessages {
		f.Add(gjson.Get(c.message, "content").Str)
	}
	tools := []string{toolBash, toolFinish}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		before, calls := leakedCalls(text, tools)
		for _, c := range calls {
			name := objectFields(c["function"]).str("name")
			if !slices.Contains(tools, name) || insideFence(before) {
				t.Errorf("recovered %q after %q", name, before)
			}
		}
		if _, calls := leakedCalls(text+" and so on", tools); calls != nil {
			t.Error("recovered a call that words follow")
		}
	})
}
