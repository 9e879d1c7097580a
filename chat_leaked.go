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
	leakClose     = regexp.MustCompile(`^[\s}]*(?:</tool_call>|\[END_TOOL_REQUEST\])?\s*`)
	leakFunction  = regexp.MustCompile(`(?s)^<function=(\w+)>(.*?)</function>`)
	leakParameter = regexp.MustCompile(`(?s)^\s*<parameter=(\w+)>\n?(.*?)\n?</parameter>\s*`)
)

const (
	maxLeakedText = 256 * KiB
	maxLeakStarts = 64 // that are tried
)

// leakedCalls returns the calls that end the text, in the wire's form, and the text before them.
func leakedCalls(text string, tools []string) (before string, calls []fields) {
	if len(text) > maxLeakedText {
		return text, nil
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") { // a message that is one call, with its tags forgotten
		return "", leakedRun("<tool_call>"+text, tools)
	}
	for _, start := range leakStart.FindAllStringIndex(text, maxLeakStarts) {
		before, markup := text[:start[0]], text[start[0]:]
		if insideFence(before) {
			continue
		}
		if calls := leakedRun(markup, tools); calls != nil {
			return strings.TrimSpace(before), calls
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
	cutCall := cutXMLCall
	if !strings.HasPrefix(trimLeakTag(leakOpen, text), "<function=") {
		cutCall = cutJSONCall
		text = spareLeakBraces(escapeRawControls(text))
	}
	for text != "" {
		function, rest := cutCall(text)
		if !slices.Contains(tools, function.str("name")) || len(calls) == maxEchoedCalls {
			return nil
		}
		calls = append(calls, fields{"function": encodeJSON(function)})
		text = trimLeakTag(leakClose, rest)
	}
	return calls
}

// spareLeakBraces mends a last call whose closing braces were miscounted, as small models do: leakClose drops those
// left over. Only the closing tag shows that the call was not cut off.
func spareLeakBraces(text string) string {
	if call, closed := strings.CutSuffix(strings.TrimSpace(text), "</tool_call>"); closed {
		return call + "}}"
	}
	return text
}

func trimLeakTag(tag *regexp.Regexp, text string) string { return text[len(tag.FindString(text)):] }

// cutJSONCall returns the function that the text starts with, or nil.
func cutJSONCall(text string) (function fields, rest string) {
	if !leakOpen.MatchString(text) {
		return nil, text
	}
	text = trimLeakTag(leakOpen, text)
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
	text = trimLeakTag(leakOpen, text)
	match := leakFunction.FindStringSubmatch(text)
	if match == nil {
		return nil, text
	}
	name, body := match[1], match[2]
	arguments := fields{}
	for strings.TrimSpace(body) != "" {
		parameter := leakParameter.FindStringSubmatch(body)
		if parameter == nil {
			return nil, text
		}
		arguments[parameter[1]] = encodeJSON(parameter[2])
		body = body[len(parameter[0]):]
	}
	return fields{"name": encodeJSON(name), "arguments": encodeJSON(arguments)}, text[len(match[0]):]
}
