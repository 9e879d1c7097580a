// Server-sent events, merged into the completion that would have come without streaming.
//
// A stream is read whole before any of it is used. One rule merges its chunks, and so carries the fields
// that a provider wants echoed although lmg has never heard of them: strings are joined, objects merge
// by key, a list's items merge by index, and of anything else the latest counts.

package main

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	streamOpening = regexp.MustCompile(`^((data|event|id|retry|):|error: ?\{)`)
	eventField    = regexp.MustCompile(`^(data|error):\s*`) // llama-server has sent the second

	// deltaLabels are the strings that servers repeat instead of continuing.
	deltaLabels = wordSet("role id type name format channel finish_reason native_finish_reason system_fingerprint")
)

// mergeStream returns the completion, or the chunk that reports an error, or "" if the stream was cut off.
func mergeStream(text string) string {
	var whole delta
	ended := false
	for line := range strings.Lines(text) {
		data := strings.TrimSpace(line[len(eventField.FindString(line)):])
		if data == "[DONE]" {
			ended = true
			break
		}
		chunk := parseJSON(data)
		switch {
		case !strings.HasPrefix(data, "{"): // a comment, an event's name or a keep-alive
		case !chunk.Exists():
			return ""
		case reportedError(chunk).Exists():
			return data
		default:
			whole.add("", chunk)
		}
	}
	completion := whole.encode()
	choices := gjson.GetBytes(completion, "choices")
	otherAPI := whole.members != nil && !choices.Exists()
	if !ended && !otherAPI && !firstOf(choices, "0.finish_reason").Exists() {
		return ""
	}
	return string(completion)
}

// A delta is a JSON value of which more may come.
type delta struct {
	latest  string // the latest piece, as JSON
	text    []byte // still escaped, since a piece may end inside a character
	members map[string]*delta
	items   []*delta
	byIndex map[int64]*delta // the newest item with each index
}

// add merges a piece into d, which is the value of key.
func (d *delta) add(key string, piece gjson.Result) {
	d.latest = piece.Raw
	switch {
	case piece.Type == gjson.String:
		if len(d.text) == 0 || !deltaLabels[key] {
			d.text = append(d.text, piece.Raw[1:len(piece.Raw)-1]...)
		}
	case piece.IsObject():
		for name, member := range piece.ForEach {
			if member.Type != gjson.Null {
				d.member(name.Str).add(name.Str, member)
			}
		}
	case piece.IsArray():
		for _, item := range piece.ForEach {
			d.itemFor(key, item).add("", item)
		}
	}
}

func (d *delta) member(key string) *delta {
	if d.members == nil {
		d.members = map[string]*delta{}
	}
	if d.members[key] == nil {
		d.members[key] = new(delta)
	}
	return d.members[key]
}

// itemFor returns the item of the list that a piece continues, or a new one.
func (d *delta) itemFor(list string, piece gjson.Result) *delta {
	if d.byIndex == nil {
		d.byIndex = map[int64]*delta{}
	}
	index := piece.Get("index").Int()
	if d.byIndex[index] == nil || d.byIndex[index].endsBefore(list, piece) {
		d.byIndex[index] = new(delta)
		d.items = append(d.items, d.byIndex[index])
	}
	return d.byIndex[index]
}

// endsBefore reports that a piece starts another item although it has d's index: some servers leave
// the index out, or give every item 0.
func (d *delta) endsBefore(list string, piece gjson.Result) bool {
	switch list {
	case "choices":
		return false
	case "tool_calls":
		return d.callEndsBefore(piece)
	}
	return d.blockEndsBefore(piece)
}

// callEndsBefore is true of a piece with a name, and either another id or a second whole set of arguments.
func (d *delta) callEndsBefore(piece gjson.Result) bool {
	hasWholeArguments := parseJSON(piece.Get("function.arguments").String()).IsObject()
	earlier := d.member("function").member("arguments")
	hadWholeArguments := earlier.members != nil || bytes.HasSuffix(earlier.text, []byte("}"))
	hasName := firstOf(piece, "function.name").Exists()
	return hasName && (d.differs("id", piece) || hasWholeArguments && hadWholeArguments)
}

// blockEndsBefore is for blocks of thinking or of content, of which only the prose comes in pieces.
func (d *delta) blockEndsBefore(piece gjson.Result) bool {
	has := func(key string) bool { return piece.Get(key).Exists() }
	isProse := has("text") || has("thinking") || has("summary") || has("signature")
	return !isProse || d.differs("id", piece) || d.differs("type", piece)
}

// differs reports that d and the piece both have the label, and not the same.
func (d *delta) differs(label string, piece gjson.Result) bool {
	had, got := d.members[label], strings.Trim(firstOf(piece, label).Raw, `"`)
	return had != nil && len(had.text) > 0 && got != "" && got != string(had.text)
}

func (d *delta) encode() json.RawMessage {
	text := json.RawMessage(`"` + string(d.text) + `"`)
	switch {
	case len(d.members) > 0:
		object := fields{}
		for key, member := range d.members {
			object[key] = member.encode()
		}
		return encodeJSON(object)
	case len(d.items) > 0:
		var list []json.RawMessage
		for _, item := range d.items {
			list = append(list, item.encode())
		}
		if len(d.text) > 0 { // Mistral streams its thinking as parts, and then its answer as a string
			list = append(list, []byte(`{"type":"text","text":`+string(text)+"}"))
		}
		return encodeJSON(list)
	case len(d.text) > 0 || d.latest == "":
		return text
	}
	return []byte(d.latest)
}
