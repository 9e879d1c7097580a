// A response is parsed once, here, and is either a reply or a failure.

package main

import (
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

func (e *exchange) interpret(doc gjson.Result, text string) (*reply, *failure) {
	if report, found := e.errorReport(doc, text); found {
		return nil, e.classify(report)
	}
	if !doc.Get("choices").Exists() && text != "{}" {
		return nil, notACompletion(text)
	}
	return e.readCompletion(doc)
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
		return doc, !doc.Get("choices").Exists() && isBareError(doc)
	case doc.IsObject():
		return doc, true
	}
	return gjson.Result{Type: gjson.String, Str: text, Raw: text}, true
}

// isBareError recognises an error that is not wrapped in an "error" field.
func isBareError(doc gjson.Result) bool {
	return doc.Get("message").Str != "" || firstOf(doc, "detail", "message.detail").Exists()
}

func notACompletion(text string) *failure {
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return newFailure(failureTransient, "the endpoint answered HTTP 200 with an empty or cut-off body", cureLater)
	}
	cause := "the endpoint's reply is not a chat completion, or is nested too deeply: " + quoteEndpoint(text)
	return newFailure(failureNoRoute, cause, cureURL)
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
