// The model's message: read leniently, and echoed with every field that the provider sent,
// repaired only where a strict endpoint would refuse it.

package main

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxEchoedCalls = 1024 // bounds memory: calls past it are neither echoed nor answered
	callIDLength   = 9    // of letters and digits: the one form that every provider takes
)

var validToolName = regexp.MustCompile(`^[\w.-]{1,64}$`)

// parseMessage changes message into its echo. A call in its text counts only if it names one of the tools.
func parseMessage(message fields, written []fields, tools []string) *reply {
	text := contentText(message)
	if len(written) == 0 {
		if strings.TrimSpace(text) == "" {
			return &reply{}
		}
		if before, leaked := leakedCalls(text, tools); leaked != nil {
			message["content"] = encodeJSON(before)
			written = leaked
		}
	}
	r := &reply{}
	usedIDs := map[string]bool{"": true, "null": true}
	for _, c := range written {
		r.calls = append(r.calls, repairCall(c, usedIDs))
	}
	r.echo = echoMessage(message, written)
	return r
}

func writtenCalls(message fields, most int) (written []fields) {
	list := gjson.ParseBytes(message["tool_calls"])
	if !list.IsArray() {
		return nil
	}
	for _, c := range list.ForEach {
		if len(written) == most {
			break
		}
		written = append(written, objectFields(c.Raw))
	}
	return written
}

func echoMessage(message fields, calls []fields) json.RawMessage {
	for _, outputOnly := range []string{"tool_calls", "annotations", "executed_tools"} {
		delete(message, outputOnly)
	}
	if len(calls) > 0 {
		message["tool_calls"] = encodeJSON(calls)
	}
	if content := gjson.ParseBytes(message["content"]); content.Type != gjson.String && !content.IsArray() {
		message["content"] = encodeJSON(nil)
	}
	message["role"] = encodeJSON("assistant")
	return encodeJSON(message)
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

// contentText returns the content, which is a string or a list of parts.
func contentText(message fields) string {
	parts := gjson.ParseBytes(message["content"])
	if !parts.IsArray() {
		return message.str("content")
	}
	var text strings.Builder
	for _, part := range parts.ForEach {
		text.WriteString(part.Get("text").Str)
	}
	return text.String()
}

// repairCall reads a call, and repairs it in place for the echo.
func repairCall(written fields, usedIDs map[string]bool) call {
	function := objectFields(written["function"])
	c := call{
		id:        written.str("id"),
		name:      function.str("name"),
		arguments: repairArguments(string(function["arguments"])),
	}
	if usedIDs[c.id] {
		c.id = rand.Text()[:callIDLength]
	}
	usedIDs[c.id] = true
	if !validToolName.MatchString(c.name) {
		c.name = "unnamed"
	}
	arguments := "{}" // broken ones in the history would fail every later request
	if c.arguments != nil {
		arguments = string(c.arguments)
	}
	function["name"] = encodeJSON(c.name)
	function["arguments"] = encodeJSON(arguments)
	written["id"] = encodeJSON(c.id)
	written["type"] = encodeJSON("function")
	written["function"] = encodeJSON(function)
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
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return []byte("{}")
	case trimmed[0] == '{' && json.Valid([]byte(text)):
		return []byte(text)
	}
	return nil
}
