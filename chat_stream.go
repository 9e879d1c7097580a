// Server-sent events, assembled into the completion that would have come without streaming.
//
// A stream is read whole, under the reply's limit, before any of it is used. It is complete if it
// has the end marker or every choice has a finish_reason, and no event in it is broken.

package main

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const streamEnd = "[DONE]"

var streamOpening = regexp.MustCompile(`^(?:(?:data|event|id|retry|):|error: ?\{)`)

// A stream is the events so far.
type stream struct {
	eventName string
	eventData strings.Builder // of an event that takes several lines

	deltaMerger
	latest  fields // what is beside the choices: usage, an error
	choices []*streamChoice
	byIndex map[int64]*streamChoice

	native  bool // it has events of a chat completion
	foreign bool // it has events of some other API
	broken  bool
	ended   bool
}

type streamChoice struct {
	message deltaValue
	latest  fields // what is beside the message: finish_reason
}

func readStream(text string) *stream {
	s := &stream{latest: fields{}, byIndex: map[int64]*streamChoice{}}
	for line := range strings.Lines(text) {
		s.addLine(strings.TrimRight(line, "\r\n"))
		if s.ended || s.failed() || s.isFull() {
			return s
		}
	}
	s.endEvent("")
	return s
}

// addLine is lenient: it needs no blank line after a line of JSON, and no "data:" before one.
func (s *stream) addLine(line string) {
	field, value, _ := strings.Cut(line, ":")
	value = strings.TrimPrefix(value, " ")
	switch {
	case line == "":
		s.endEvent("")
	case field == "data":
		s.addData(value)
	case field == "error":
		s.eventName = field
		s.addData(value)
	case field == "event":
		s.eventName = value
	case field == "", field == "id", field == "retry": // the first is a comment
	default:
		s.addData(line)
	}
}

func (s *stream) addData(line string) {
	if s.eventData.Len() == 0 && isWholeEvent(line) {
		s.endEvent(line)
	} else {
		s.eventData.WriteString(line + "\n")
	}
}

func isWholeEvent(data string) bool { return !strings.HasPrefix(data, "{") || json.Valid([]byte(data)) }

func (s *stream) endEvent(lastLine string) {
	data := strings.TrimSpace(s.eventData.String() + lastLine)
	isObject := strings.HasPrefix(data, "{")
	switch {
	case data == streamEnd:
		s.ended = true
	case s.eventName == "error" && !isObject && data != "":
		s.latest["error"] = encodeJSON(data)
	case !isObject: // a keep-alive
	case !json.Valid([]byte(data)):
		s.broken = true
	default:
		s.addChunk(s.eventName, gjson.Parse(data))
	}
	s.eventName = ""
	s.eventData.Reset()
}

func (s *stream) addChunk(name string, chunk gjson.Result) {
	keepLatest(s.latest, chunk, "usage", "system_fingerprint")
	choices := chunk.Get("choices")
	report := reportedError(chunk)
	switch {
	case report.Exists():
		s.latest["error"] = []byte(report.Raw)
	case name == "error":
		s.latest["error"] = []byte(chunk.Raw)
	case choices.IsArray():
		s.native = true
		for _, choice := range choices.ForEach {
			s.addChoice(choice)
		}
	case name != "ping" && chunk.Get("type").Str != "ping":
		s.foreign = true
	}
}

func (s *stream) addChoice(piece gjson.Result) {
	index := piece.Get("index").Int()
	if s.byIndex[index] == nil {
		if !s.takeRoom() {
			return
		}
		s.byIndex[index] = &streamChoice{latest: fields{}}
		s.choices = append(s.choices, s.byIndex[index])
	}
	choice := s.byIndex[index]
	keepLatest(choice.latest, piece, "finish_reason", "native_finish_reason")
	keepLatest(s.latest, piece, "usage") // where Moonshot puts it
	delta := piece.Get("delta")
	if !delta.Exists() { // a whole completion, sent as one event
		delta = piece.Get("message")
	}
	if delta.IsObject() {
		s.merge(&choice.message, "", delta, 0)
	}
}

func keepLatest(latest fields, object gjson.Result, keys ...string) {
	for _, key := range keys {
		if value := firstOf(object, key); value.Exists() {
			latest[key] = []byte(value.Raw)
		}
	}
}

func (s *stream) failed() bool { return s.latest["error"] != nil }

// isForeign reports that the events are not those of a chat completion.
func (s *stream) isForeign() bool { return s.foreign && !s.native }

func (s *stream) isComplete() bool {
	finished := len(s.choices) > 0
	for _, choice := range s.choices {
		finished = finished && choice.latest["finish_reason"] != nil
	}
	return !s.broken && (s.ended || finished)
}

// completion returns the stream as one JSON document.
func (s *stream) completion() string {
	choices := []fields{}
	for _, choice := range s.choices {
		if s.failed() || choice.latest.str("finish_reason") == "error" {
			delete(choice.message.members, "tool_calls") // more may have been meant to come
		}
		choice.message.dropCallIndexes()
		choice.latest["message"] = choice.message.encode()
		choices = append(choices, choice.latest)
	}
	s.latest["choices"] = encodeJSON(choices)
	return string(encodeJSON(s.latest))
}
