// Server-sent events, assembled into the completion that would have come without streaming.
//
// A stream is read whole, under the reply's limit, before any of it is used. It is complete if it
// has the end marker or every choice has a finish_reason, and no event in it is broken.

package main

import (
	"encoding/json"
	"iter"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const streamEnd = "[DONE]"

var (
	streamOpening = regexp.MustCompile(`^(?:(?:data|event|id|retry|):|error: ?\{)`)
	streamFields  = wordSet("data event id retry error")
)

type streamEvent struct {
	name string
	data string
}

// streamEvents is lenient: it needs no blank line after a line of JSON, and no "data:" before one.
func streamEvents(text string) iter.Seq[streamEvent] {
	return func(yield func(streamEvent) bool) {
		var name string
		var data []string
		for line := range strings.Lines(text) {
			line = strings.TrimRight(line, "\r\n")
			field, value := cutStreamField(line)
			switch field {
			case "event":
				name = value
			case "error":
				name = field
				data = append(data, value)
			case "data":
				data = append(data, value)
			}
			if line == "" || len(data) == 1 && isWholeEvent(data[0]) {
				if !yield(streamEvent{name, strings.TrimSpace(strings.Join(data, "\n"))}) {
					return
				}
				name, data = "", nil
			}
		}
		yield(streamEvent{name, strings.TrimSpace(strings.Join(data, "\n"))})
	}
}

// cutStreamField returns no field for a comment.
func cutStreamField(line string) (field, value string) {
	field, value, found := strings.Cut(line, ":")
	if found && (field == "" || streamFields[field]) {
		return field, strings.TrimPrefix(value, " ")
	}
	return "data", line
}

func isWholeEvent(data string) bool { return !strings.HasPrefix(data, "{") || json.Valid([]byte(data)) }

// A stream is the chunks so far.
type stream struct {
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
	for event := range streamEvents(text) {
		s.addEvent(event)
		if s.ended || s.failed() || s.isFull() {
			break
		}
	}
	return s
}

func (s *stream) addEvent(event streamEvent) {
	isObject := strings.HasPrefix(event.data, "{")
	switch {
	case event.data == streamEnd:
		s.ended = true
	case event.name == "error" && !isObject && event.data != "":
		s.latest["error"] = encodeJSON(event.data)
	case !isObject: // a keep-alive
	case !json.Valid([]byte(event.data)):
		s.broken = true
	default:
		s.addChunk(event.name, gjson.Parse(event.data))
	}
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
