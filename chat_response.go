// A response is parsed once, here, and is either a reply or a failure.

package main

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// An exchange is one request and the response to it.
type exchange struct {
	sent   []byte
	status int
	header http.Header
	body   []byte
}

func (e *exchange) read(secrets *redactor) (*reply, *failure) {
	// The key goes before anything can cut it in two.
	text := strings.ToValidUTF8(secrets.redact(string(e.body)), "\uFFFD")
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	doc := parseResponse(text)
	if report, found := e.errorReport(doc, text); found {
		return nil, e.classify(report)
	}
	if !doc.Get("choices").Exists() && text != "{}" {
		return nil, notACompletion(text)
	}
	choice := doc.Get("choices.0")
	if f := unusableChoice(choice, doc.Get("usage")); f != nil {
		return nil, f
	}
	r := parseMessage(objectFields(choice.Get("message").Raw), e.toolNames())
	r.cutOff = hitOutputLimit(choice)
	r.usage = parseUsage(doc.Get("usage"))
	r.fromOllama = doc.Get("system_fingerprint").Str == "fp_ollama"
	return r, nil
}

// parseResponse returns nothing for a broken document, which gjson would read without complaint.
func parseResponse(text string) gjson.Result {
	if !json.Valid([]byte(text)) {
		return gjson.Result{}
	}
	doc := gjson.Parse(text)
	if doc.IsArray() { // Gemini wraps its errors in one
		return doc.Get("0")
	}
	return doc
}

func (e *exchange) succeeded() bool { return e.status/100 == 2 }

func (e *exchange) toolNames() (names []string) {
	for _, name := range gjson.GetBytes(e.sent, "tools.#.function.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

// errorReport finds the part of a response that describes an error: an object or a string.
func (e *exchange) errorReport(doc gjson.Result, text string) (report gjson.Result, found bool) {
	wrapped := firstOf(doc, "error", "choices.0.error")
	switch {
	case wrapped.Exists():
		return wrapped, true
	case e.succeeded():
		return doc, !doc.Get("choices").Exists() && firstOf(doc, "message", "detail").Exists()
	case doc.IsObject():
		return doc, true
	}
	return gjson.Result{Type: gjson.String, Str: text, Raw: text}, true
}

func notACompletion(text string) *failure {
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return newFailure(failureTransient, "the endpoint answered HTTP 200 with an empty or cut-off body", "")
	}
	cause := "the endpoint's reply is not a chat completion, or is nested too deeply: " + quoteEndpoint(text)
	return newFailure(failureFinal, cause, cureURL)
}

func hitOutputLimit(choice gjson.Result) bool {
	return strings.HasSuffix(choice.Get("finish_reason").Str, "length") // Mistral also has model_length
}

// unusableChoice explains a completion that brought no message, or returns nil.
func unusableChoice(choice, counts gjson.Result) *failure {
	reason := choice.Get("finish_reason").Str
	refusal := choice.Get("message.refusal").Str
	switch {
	case choice.Get("message.tool_calls.0").Exists():
		return nil
	case reason == "error":
		return newFailure(failureTransient, "the endpoint failed while the model was writing", "")
	case reason == "content_filter" || refusal != "":
		cause := "the provider withheld the reply: " + quoteEndpoint(cmp.Or(refusal, reason))
		return newFailure(failureFinal, cause, cureFilter)
	case hitOutputLimit(choice) && counts.Get("completion_tokens").Raw == "0":
		return newFailure(failureOverflow, "the model had no room left to reply", cureOverflow)
	}
	return nil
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

// firstOf returns the first of the paths that has a value other than null, false or empty.
func firstOf(doc gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		switch value := doc.Get(path); value.Raw {
		case "", "null", "false", `""`, "{}":
		default:
			return value
		}
	}
	return gjson.Result{}
}
