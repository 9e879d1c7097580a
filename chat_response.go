// A response is parsed once, here, and is either a reply or a failure.

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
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

func (e *exchange) succeeded() bool { return e.status/100 == 2 }

func (e *exchange) offeredTools() (names []string) {
	for _, name := range gjson.GetBytes(e.sent, "tools.#.function.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

func (e *exchange) read(secrets *redactor) (*reply, *failure) {
	text, f := e.document()
	if f != nil {
		return nil, f
	}
	// After a stream has joined a secret's pieces, and before anything can cut it in two.
	// Only known secrets go: a pattern could change a command, or thinking that is signed.
	text = strings.ToValidUTF8(secrets.redactKnown(text), "\uFFFD")
	doc := parseResponse(text)
	r, f := e.interpret(doc, text)
	if f != nil {
		f.usage = parseUsage(doc.Get("usage"))
		return nil, f
	}
	r.usage = parseUsage(doc.Get("usage"))
	return r, nil
}

// document returns the body, or the completion that its events add up to. Content-Type is too often wrong to ask.
func (e *exchange) document() (string, *failure) {
	text := strings.TrimSpace(strings.TrimPrefix(string(e.body), "\uFEFF"))
	if !streamOpening.MatchString(text) {
		return strings.TrimSuffix(text, "data: "+streamEnd), nil // which one router adds to a whole reply
	}
	s := readStream(text)
	switch {
	case s.failed():
		return s.completion(), nil
	case !e.succeeded() || s.isForeign():
		return text, nil
	case s.isFull():
		cause := fmt.Sprintf("the endpoint's stream has more than the limit of %d values", maxDeltaValues)
		return "", newFailure(failureFinal, cause, cureURL)
	case !s.isComplete():
		return "", newFailure(failureTransient, "the endpoint's stream was cut off", cureLater)
	}
	return s.completion(), nil
}

// interpret is given no doc if the text is not JSON.
func (e *exchange) interpret(doc gjson.Result, text string) (*reply, *failure) {
	report := reportedError(doc)
	switch {
	case report.Exists():
		return nil, e.classify(report)
	case !e.succeeded() && doc.IsObject():
		return nil, e.classify(doc)
	case !e.succeeded():
		return nil, e.classify(gjson.Result{Type: gjson.String, Str: text, Raw: text})
	case doc.Get("choices").Exists() || text == "{}": // which is as empty as no choice at all
		return e.readCompletion(doc)
	case isCutJSON(text):
		cause := fmt.Sprintf("the endpoint answered HTTP %d with an empty or cut-off body", e.status)
		return nil, newFailure(failureTransient, cause, cureLater)
	}
	cause := "the endpoint's reply is not a chat completion, or is nested too deeply: " + quoteEndpoint(text)
	return nil, newFailure(failureNoRoute, cause, cureURL)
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

func isCutJSON(text string) bool {
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return err == io.EOF || err == io.ErrUnexpectedEOF
}

// reportedError returns the part of a document, or of a stream's chunk, that says it is an error.
func reportedError(doc gjson.Result) gjson.Result {
	wrapped := firstOf(doc, "error", "choices.0.error")
	hasMessage := doc.Get("message").Str != "" || firstOf(doc, "detail", "message.detail").Exists()
	if !wrapped.Exists() && hasMessage && !doc.Get("choices").Exists() {
		return doc
	}
	return wrapped
}

func (e *exchange) readCompletion(doc gjson.Result) (*reply, *failure) {
	message, calls, cutOff := e.joinChoices(doc.Get("choices"))
	r := parseMessage(message, calls, e.offeredTools())
	r.cutOff = cutOff
	r.fromOllama = doc.Get("system_fingerprint").Str == "fp_ollama"
	if len(r.calls) > 0 {
		return r, nil
	}
	if f := stoppedEarly(doc.Get("choices.0")); f != nil {
		return nil, f
	}
	written := parseUsage(doc.Get("usage")).Output
	switch {
	case cutOff && written == 0 && doc.Get("usage.completion_tokens").Raw == "0":
		return nil, newFailure(failureOverflow, "the model had no room left to reply", cureOverflow)
	case cutOff && isOnlyThought(contentText(message)):
		return nil, outputLimitFailure(written)
	}
	return r, nil
}

// joinChoices returns the one message that some gateways spread over several choices.
// If the user asked for alternatives, it is the first.
func (e *exchange) joinChoices(choices gjson.Result) (message fields, calls []fields, cutOff bool) {
	message = fields{}
	left := maxEchoedCalls // a choice for each
	if gjson.GetBytes(e.sent, "n").Int() > 1 {
		left = 1
	}
	for _, choice := range choices.ForEach {
		if left == 0 {
			break
		}
		left--
		part := objectFields(choice.Get("message").Raw)
		calls = append(calls, writtenCalls(part, maxEchoedCalls-len(calls))...)
		for key, value := range part {
			if message[key] == nil || string(message[key]) == `""` {
				message[key] = value
			}
		}
		cutOff = cutOff || strings.HasSuffix(choice.Get("finish_reason").Str, "length") // Mistral also has model_length
	}
	return message, calls, cutOff
}

// stoppedEarly explains a choice with no calls by the provider's reason for ending it, or returns nil.
func stoppedEarly(choice gjson.Result) *failure {
	reason := choice.Get("finish_reason").Str
	reasons := quoteEndpoint(reason + " " + choice.Get("native_finish_reason").Str)
	refusal := choice.Get("message.refusal").Str
	m, known := meaningOfPhrases(http.StatusOK, asWording(reasons))
	switch {
	case known:
		return newFailure(m.kind, "the endpoint ended the reply with: "+reasons, m.cure)
	case reason == "error":
		return newFailure(failureTransient, "the endpoint failed while the model was writing", cureLater)
	case reason == "content_filter" || refusal != "":
		cause := "the provider withheld the reply: " + quoteEndpoint(cmp.Or(refusal, reason))
		return newFailure(failureFinal, cause, cureFilter)
	}
	return nil
}

// isOnlyThought reports that text has no answer in it. Some servers leave the thinking in the content.
func isOnlyThought(text string) bool {
	text = strings.TrimSpace(text)
	_, answer, _ := strings.Cut(text, "</think>")
	return text == "" || strings.HasPrefix(text, "<think>") && answer == ""
}

func outputLimitFailure(tokens int64) *failure {
	limit := "its output limit"
	if tokens > 0 {
		limit += fmt.Sprintf(" of %d tokens", tokens)
	}
	f := newFailure(failureOutputLimit, "the model used up "+limit+" before it had written a reply", cureOutputLimit)
	f.outputTokens = int(tokens)
	return f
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
