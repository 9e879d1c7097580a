// The model's message: read leniently, and echoed with every field that the provider sent,
// repaired only where a strict endpoint would refuse it.

package main

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// maxEchoed bounds memory: calls past it are neither echoed nor answered.
const maxEchoed = 1024

type reply struct {
	echo   json.RawMessage // nil for an empty message
	calls  []call
	cutOff bool // by the output limit
	usage  usage
	ollama bool
	sent   int // bytes in the request
	took   time.Duration
}

type call struct {
	id, name  string
	arguments []byte // a JSON object, or nil if the model wrote something else
}

// parseReply reads a body that classify let through.
func parseReply(body string, tools []string) *reply {
	doc := gjson.Parse(strings.TrimPrefix(body, "\uFEFF"))
	choice := doc.Get("choices.0")
	r := &reply{usage: parseUsage(doc.Get("usage")), cutOff: strings.HasSuffix(choice.Get("finish_reason").Str, "length")}
	r.ollama = doc.Get("system_fingerprint").Str == "fp_ollama"
	message := objectFields(choice.Get("message").Raw)
	text := contentText(message)

	var written []fields
	if list := gjson.ParseBytes(message["tool_calls"]); list.IsArray() {
		list.ForEach(func(_, c gjson.Result) bool {
			written = append(written, objectFields(c.Raw))
			return len(written) < maxEchoed
		})
	}
	if len(written) == 0 {
		var before string
		if before, written = leakedCalls(text, tools); len(written) > 0 {
			message["content"] = encodeJSON(before)
		} else if strings.TrimSpace(text) == "" {
			return r
		}
	}
	used := map[string]bool{"": true, "null": true}
	for _, c := range written {
		r.calls = append(r.calls, repairCall(c, used))
	}

	for _, outputOnly := range []string{"tool_calls", "annotations", "executed_tools"} {
		delete(message, outputOnly)
	}
	if len(written) > 0 {
		message["tool_calls"] = encodeJSON(written)
	}
	if content := gjson.ParseBytes(message["content"]); content.Type != gjson.String && !content.IsArray() {
		message["content"] = []byte("null")
	}
	message["role"] = []byte(`"assistant"`)
	r.echo = encodeJSON(message)
	return r
}

// objectFields returns the members that are not null; anything but an object has none.
func objectFields[T ~string | ~[]byte](text T) fields {
	var f fields
	if json.Unmarshal([]byte(text), &f) != nil || f == nil {
		return fields{}
	}
	maps.DeleteFunc(f, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return f
}


func contentText(message fields) string {
	var b strings.Builder
	b.WriteString(message.str("content"))
	if parts := gjson.ParseBytes(message["content"]); parts.IsArray() {
		parts.ForEach(func(_, part gjson.Result) bool {
			b.WriteString(part.Get("text").Str)
			return true
		})
	}
	return b.String()
}

var toolName = regexp.MustCompile(`^[\w.-]+$`)

// repairCall reads a call, and mends it in place for the echo.
func repairCall(written fields, used map[string]bool) call {
	function := objectFields(written["function"])
	c := call{id: written.str("id"), name: function.str("name")}
	if used[c.id] {
		c.id = rand.Text()[:9] // the one form that every provider takes
	}
	used[c.id] = true
	if !toolName.MatchString(c.name) || len(c.name) > 64 {
		c.name = "unnamed"
	}
	c.arguments = repairArguments(string(function["arguments"]))
	echoed := "{}" // broken arguments in the history would fail every later request
	if c.arguments != nil {
		echoed = string(c.arguments)
	}
	function["name"], function["arguments"] = encodeJSON(c.name), encodeJSON(echoed)
	written["id"], written["type"], written["function"] = encodeJSON(c.id), []byte(`"function"`), encodeJSON(function)
	return c
}

// repairArguments finds the object in arguments that came bare, or in one string or two.
func repairArguments(text string) []byte {
	for range 2 {
		var inner string
		if json.Unmarshal([]byte(text), &inner) == nil {
			text = escapeRawControls(inner)
		}
	}
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return []byte("{}")
	case trimmed[0] == '{' && json.Valid([]byte(text)):
		return []byte(text)
	}
	return nil
}

// parseUsage takes the first of each count's names: they are aliases, never parts.
func parseUsage(u gjson.Result) usage {
	count := func(paths ...string) int64 { return min(max(firstOf(u, paths...).Int(), 0), 1<<40) }
	got := usage{
		Input:       count("prompt_tokens", "input_tokens"),
		Output:      count("completion_tokens", "output_tokens"),
		CacheRead:   count("prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens"),
		CacheCreate: count("prompt_tokens_details.cache_write_tokens", "cache_creation_input_tokens"),
	}
	if got.Input > 0 { // some providers count reasoning only in the total
		got.Output = max(got.Output, count("total_tokens")-got.Input)
	}
	return got
}
