// A response becomes a reply: the model's message is read leniently, and echoed with every field that
// the provider sent, repaired only where a strict endpoint would refuse it.

package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A reply is the model's next message.
type reply struct {
	echo   json.RawMessage // as it goes into the history; nil for an empty message
	calls  []call
	prose  string // what it says beside them, less its thinking
	cutOff bool   // by the output limit
	usage  usage  // with that of any failed attempts before it
	took   time.Duration

	fromOllama bool
}

// A call is one use of a tool, which may not exist.
type call struct {
	id, name  string
	arguments []byte // a JSON object, or nil if the model wrote something else
}

// read parses the response to a request that offered these tools. Content-Type is too often wrong to ask.
func (resp *response) read(tools json.RawMessage, secrets *redactor) (*reply, *failure) {
	text := strings.TrimSpace(strings.TrimPrefix(string(resp.body), "\uFEFF"))
	if streamOpening.MatchString(text) {
		text = mergeStream(text)
	}
	text = strings.TrimSuffix(text, "data: [DONE]") // which one router adds to a whole reply

	// After a stream has joined a secret's pieces, and before a quote can cut it in two.
	// Only known secrets go: a pattern could change a command, or thinking that is signed.
	text = strings.ToValidUTF8(secrets.redactKnown(text), "\uFFFD")
	doc := parseJSON(text)
	if doc.IsArray() { // Gemini wraps its errors in one
		doc = doc.Get("0")
	}

	var f *failure
	spent := parseUsage(firstOf(doc, "usage", "choices.0.usage")) // Moonshot's streams have the second
	switch report := reportedError(doc); {
	case report.Exists() || resp.status/100 != 2:
		f = resp.failure(report, text)
	case doc.Get("choices").Exists() || text == "{}":
		choices := doc.Get("choices")
		if resp.alternatives {
			choices = choices.Get("[0]")
		}
		r, content := parseChoices(choices, tools)
		r.usage = spent
		r.prose = strings.TrimSpace(inlineThinking.ReplaceAllString(content, ""))
		r.fromOllama = doc.Get("system_fingerprint").Str == "fp_ollama"
		if f = stoppedEarly(doc, r, content); f == nil {
			return r, nil
		}
	case isCutJSON(text):
		cause := fmt.Sprintf("the endpoint answered HTTP %d with an empty or cut-off body", resp.status)
		f = newFailure(failureTransient, cause, cureLater)
	default:
		f = newFailure(failureNoRoute, "the endpoint's reply is not a chat completion: "+quoteBody(text), cureURL)
	}
	f.usage = spent
	return nil, f
}

// parseJSON returns nothing for a broken document, which gjson would read without complaint.
func parseJSON(text string) gjson.Result {
	if !json.Valid([]byte(text)) {
		return gjson.Result{}
	}
	return gjson.Parse(text)
}

func isCutJSON(text string) bool {
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return err == io.EOF || err == io.ErrUnexpectedEOF
}

// firstOf returns the first of the paths that has a value other than null, false or empty.
func firstOf(doc gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		switch value := doc.Get(path); value.Raw {
		case "", "null", "false", `""`, "{}", "[]":
		default:
			return value
		}
	}
	return gjson.Result{}
}

// parseUsage takes the first of each count's names: they are aliases, never parts.
func parseUsage(counts gjson.Result) usage {
	const maxCount = 1 << 40 // so that sums cannot overflow
	count := func(paths ...string) int64 { return min(max(firstOf(counts, paths...).Int(), 0), maxCount) }
	u := usage{
		Input:  count("prompt_tokens", "input_tokens"),
		Output: count("completion_tokens", "output_tokens"),
		CacheRead: count("prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens",
			"cache_read_input_tokens"),
		CacheCreate: count("prompt_tokens_details.cache_write_tokens", "cache_creation_input_tokens"),
	}
	if u.Input > 0 { // some providers count reasoning only in the total
		u.Output = max(u.Output, count("total_tokens")-u.Input)
	}
	return u
}

// inlineThinking matches what some servers leave at the start of the content, finished or not.
var inlineThinking = regexp.MustCompile(`(?s)^\s*(<think>.*?(</think>|$))?\s*`)

// stoppedEarly returns the failure of a reply that the provider ended before the model had, or nil.
func stoppedEarly(doc gjson.Result, r *reply, content string) *failure {
	choice := doc.Get("choices.0")
	reason := choice.Get("finish_reason").Str
	reasons := quoteEndpoint(reason + " " + choice.Get("native_finish_reason").Str)
	refusal := choice.Get("message.refusal").Str
	failed := reason == "error" || reason == "insufficient_system_resource" // DeepSeek's
	switch {
	case len(r.calls) > 0 && !failed:
		return nil
	case strings.Contains(reasons, "MALFORMED_FUNCTION_CALL"): // Gemini's
		return newFailure(failureBadToolCall, "the endpoint ended the reply with: "+reasons, cureTools)
	case failed:
		return newFailure(failureTransient, "the endpoint failed while the model was writing", cureLater)
	case strings.HasPrefix(reason, "content_filter") || refusal != "":
		cause := "the provider withheld the reply: " + quoteEndpoint(cmp.Or(refusal, reason))
		return newFailure(failureFinal, cause, cureFilter)
	case r.cutOff && r.usage.Output == 0 && doc.Get("usage.completion_tokens").Exists():
		return newFailure(failureOverflow, "the model had no room left to reply", cureOverflow)
	case r.cutOff && inlineThinking.FindString(content) == content:
		return newFailure(failureFinal, "the model used up its output limit before it had replied", cureOutputLimit)
	}
	return nil
}

// parseChoices reads the first choice's message, with the calls of all: some gateways give each a choice of its own.
func parseChoices(choices gjson.Result, tools json.RawMessage) (r *reply, content string) {
	r = &reply{cutOff: strings.HasSuffix(choices.Get("0.finish_reason").Str, "length")} // Mistral also has model_length
	message := objectFields(firstOf(choices, "0.message", "0.delta").Raw)
	content = contentText(message)
	var written []fields
	for _, choice := range choices.Array() {
		for _, c := range firstOf(choice, "message.tool_calls", "delta.tool_calls").Array() {
			written = append(written, objectFields(c.Raw))
		}
	}
	if written == nil {
		if strings.TrimSpace(content) == "" {
			return r, content
		}
		var before string
		if before, written = leakedCalls(content, tools); written != nil {
			message["content"] = encodeJSON(before)
		}
	}

	usedIDs := wordSet("null") // Mistral's default
	for _, c := range written {
		r.calls = append(r.calls, repairCall(c, usedIDs))
	}
	for _, outputOnly := range []string{"tool_calls", "annotations", "executed_tools"} {
		delete(message, outputOnly)
	}
	if written != nil {
		message["tool_calls"] = encodeJSON(written)
	}
	if message["content"] == nil {
		message["content"] = encodeJSON(nil)
	}
	message["role"] = encodeJSON("assistant")
	r.echo = encodeJSON(message)
	return r, content
}

// withoutThinking keeps only the text and the calls of the model's message, since each gateway has
// its own place for thinking.
func withoutThinking(wire json.RawMessage) json.RawMessage {
	m := objectFields(wire)
	if m.str("role") != "assistant" {
		return wire
	}
	return encodeJSON(struct {
		Role    string          `json:"role"`
		Content string          `json:"content,omitempty"`
		Calls   json.RawMessage `json:"tool_calls,omitempty"`
	}{"assistant", contentText(m), m["tool_calls"]})
}

// objectFields returns the members that are not null; anything but an object has none.
func objectFields[T ~string | ~[]byte](text T) fields {
	var f fields
	if json.Unmarshal([]byte(text), &f) != nil || f == nil {
		return fields{}
	}
	maps.DeleteFunc(f, isNullField)
	return f
}

func isNullField(_ string, value json.RawMessage) bool { return string(value) == "null" }

// contentText returns the content, which is a string or a list of parts.
func contentText(message fields) string {
	var parts []struct{ Text string }
	json.Unmarshal(message["content"], &parts)
	text := message.str("content")
	for _, part := range parts {
		text += part.Text
	}
	return text
}

const callIDLength = 9 // of letters and digits: the one form that every provider takes

// toolName stops before a control token, which vLLM leaves on gpt-oss's calls: bash<|channel|>commentary.
var toolName = regexp.MustCompile(`^[\w.-]{1,64}`)

// repairCall reads a call, and repairs it in place for the echo.
func repairCall(written fields, usedIDs map[string]bool) call {
	function := objectFields(written["function"])
	c := call{
		id:        written.str("id"),
		name:      cmp.Or(toolName.FindString(function.str("name")), "unnamed"),
		arguments: repairArguments(string(function["arguments"])),
	}
	if c.id == "" || usedIDs[c.id] {
		c.id = rand.Text()[:callIDLength]
	}
	usedIDs[c.id] = true
	function["name"] = encodeJSON(c.name)
	function["arguments"] = encodeJSON(cmp.Or(string(c.arguments), "{}")) // broken ones would fail every later request
	written["id"] = encodeJSON(c.id)
	written["type"] = encodeJSON("function")
	written["function"] = encodeJSON(function)
	delete(written, "index") // a stream's
	return c
}

// repairArguments finds the object in arguments that came as one, or inside one string or two.
func repairArguments(text string) []byte {
	for range 2 {
		var inner string
		if json.Unmarshal([]byte(text), &inner) == nil {
			text = escapeRawControls(inner)
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
		return []byte("{}")
	case parseJSON(text).IsObject():
		return []byte(text)
	}
	return nil
}

// A leaked call is one that the server failed to parse, and left in the content as markup or as bare JSON.
var (
	leakStart     = regexp.MustCompile(`<tool_call>|<function=|\[TOOL_REQUEST\]|^\s*\{`)
	leakTags      = regexp.MustCompile(`^(\s|\}|</?tool_call>|\[(END_)?TOOL_REQUEST\])*`)
	leakFunction  = regexp.MustCompile(`(?s)^<function=(\w+)>(.*?</parameter>)?\s*</function>`)
	leakParameter = regexp.MustCompile(`(?s)<parameter=(\w+)>\n?(.*?)\n?</parameter>`)
)

const maxLeakStarts = 8 // each costs a pass over the rest of the text

// leakedCalls returns the calls that end the text, in the wire's form, and the text before them.
// The model may be quoting the repository, so calls inside a code fence do not count.
func leakedCalls(text string, tools json.RawMessage) (before string, calls []fields) {
	for _, start := range leakStart.FindAllStringIndex(text, maxLeakStarts) {
		before = text[:start[0]]
		if (strings.Count(before, "```")+strings.Count(before, "~~~"))%2 == 1 {
			continue
		}
		if calls = onlyCalls(text[start[0]:], tools); calls != nil {
			return strings.TrimSpace(before), calls
		}
	}
	return text, nil
}

// onlyCalls returns nil unless the whole text is calls of tools on offer.
func onlyCalls(text string, tools json.RawMessage) (calls []fields) {
	skipTags := func(text string) string { return text[len(leakTags.FindString(text)):] }
	text = skipTags(text)
	cutCall := cutXMLCall
	if strings.HasPrefix(text, "{") {
		cutCall = cutJSONCall
		text = escapeRawControls(strings.TrimSpace(text))
		// Small models miscount braces. The closing tag shows that the call was not cut off, and spare ones are skipped.
		if unclosed, closed := strings.CutSuffix(text, "</tool_call>"); closed {
			text = unclosed + "}}"
		}
	}
	offered := gjson.GetBytes(tools, "#.function.name").Array()
	for text != "" {
		function, rest := cutCall(text)
		if !slices.ContainsFunc(offered, func(name gjson.Result) bool { return name.Str == function.str("name") }) {
			return nil
		}
		calls = append(calls, fields{"function": encodeJSON(function)})
		text = skipTags(rest)
	}
	return calls
}

// cutJSONCall returns the function that the text starts with, or nil.
func cutJSONCall(text string) (function fields, rest string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var written fields
	if decoder.Decode(&written) != nil {
		return nil, text
	}
	arguments := written["arguments"]
	if arguments == nil {
		arguments = written["parameters"] // as Llama models write it
	}
	return fields{"name": written["name"], "arguments": arguments}, text[decoder.InputOffset():]
}

// cutXMLCall returns the function that the text starts with, or nil.
func cutXMLCall(text string) (function fields, rest string) {
	match := leakFunction.FindStringSubmatch(text)
	if match == nil {
		return nil, text
	}
	arguments := map[string]string{}
	for _, parameter := range leakParameter.FindAllStringSubmatch(match[2], -1) {
		arguments[parameter[1]] = parameter[2]
	}
	return fields{"name": encodeJSON(match[1]), "arguments": encodeJSON(arguments)}, text[len(match[0]):]
}
