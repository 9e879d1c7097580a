// Calls that a server failed to parse, and left in the message as markup.
//
// The model may be quoting the repository, so a call counts only if it names one of lmg's tools,
// stands outside any code fence, and is followed by nothing but more calls.

package main

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	leakStart     = regexp.MustCompile(`<tool_call>|<function=|\[TOOL_REQUEST\]`)
	leakOpen      = regexp.MustCompile(`^(?:<tool_call>|\[TOOL_REQUEST\])\s*`)
	leakClose     = regexp.MustCompile(`^\s*(?:</tool_call>|\[END_TOOL_REQUEST\])?\s*`)
	leakFunction  = regexp.MustCompile(`(?s)^<function=(\w+)>(.*?)</function>`)
	leakParameter = regexp.MustCompile(`(?s)^\s*<parameter=(\w+)>\n?(.*?)\n?</parameter>\s*`)
)

// leakedCalls returns the calls that end the text, in the wire's form, and the text before them.
func leakedCalls(text string, tools []string) (before string, calls []fields) {
	if len(text) > 256*KiB {
		return text, nil
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") { // a message that is one call, with its tags forgotten
		return "", leakedRun("<tool_call>"+text, tools)
	}
	for _, start := range leakStart.FindAllStringIndex(text, 64) {
		if before = text[:start[0]]; !insideFence(before) {
			if calls = leakedRun(text[start[0]:], tools); calls != nil {
				return strings.TrimSpace(before), calls
			}
		}
	}
	return text, nil
}

// insideFence reports whether the text ends inside a Markdown code fence.
func insideFence(text string) bool {
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		fence := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case open != "" && line == fence && strings.HasPrefix(fence, open):
			open = ""
		case open == "" && len(fence) >= 3:
			open = fence
		case open == "" && strings.Count(line, "```")%2 == 1: // a fence opened after some words
			open = "```"
		}
	}
	return open != ""
}

// leakedRun returns nil unless the whole text is calls, all in XML or all in JSON.
func leakedRun(text string, tools []string) (calls []fields) {
	xml := strings.HasPrefix(text[len(leakOpen.FindString(text)):], "<function=")
	if !xml {
		text = escapeRawControls(text)
	}
	for text != "" {
		open := leakOpen.FindString(text)
		text = text[len(open):]
		var function fields
		if m := leakFunction.FindStringSubmatch(text); xml && m != nil {
			function, text = xmlFunction(m[1], m[2]), text[len(m[0]):]
		} else if dec := json.NewDecoder(strings.NewReader(text)); !xml && open != "" && dec.Decode(&function) == nil {
			text = text[dec.InputOffset():]
		} else {
			return nil
		}
		if name := function.str("name"); !slices.Contains(tools, name) || len(calls) == maxEchoed {
			return nil
		}
		if function["arguments"] == nil {
			function["arguments"] = function["parameters"] // as Llama models write it
		}
		calls = append(calls, fields{"function": encodeJSON(fields{"name": function["name"], "arguments": function["arguments"]})})
		text = text[len(leakClose.FindString(text)):]
	}
	return calls
}

func xmlFunction(name, body string) fields {
	arguments := fields{}
	for strings.TrimSpace(body) != "" {
		m := leakParameter.FindStringSubmatch(body)
		if m == nil {
			return nil
		}
		arguments[m[1]], body = encodeJSON(m[2]), body[len(m[0]):]
	}
	return fields{"name": encodeJSON(name), "arguments": encodeJSON(arguments)}
}
