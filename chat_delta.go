// A streamed message comes as deltas, which are merged by one rule that also carries fields lmg has
// never heard of: strings are joined, objects merge by key, an item of a list either continues an
// earlier item or starts the next, and of anything else the latest counts.

package main

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxDeltaValues = 20_000 // in one stream's messages; bounds memory
	maxDeltaDepth  = 8      // a deeper value is taken whole; bounds time
)

// deltaLabels are the strings that servers repeat instead of continuing.
var deltaLabels = wordSet("role id type format channel")

// A deltaValue is a JSON value of which more may come.
type deltaValue struct {
	latest  string // the latest piece, as JSON
	text    []byte // still escaped, since a piece may end inside a character
	members map[string]*deltaValue
	items   []*deltaValue
	byIndex map[string]*deltaValue // the newest item with each index; under "", the newest of all
}

// A deltaMerger counts the values that it makes.
type deltaMerger struct{ values int }

func (m *deltaMerger) isFull() bool { return m.values > maxDeltaValues }

func (m *deltaMerger) takeRoom() bool {
	m.values++
	return !m.isFull()
}

// merge adds a piece to v, the value of key.
func (m *deltaMerger) merge(v *deltaValue, key string, piece gjson.Result, depth int) {
	v.latest = piece.Raw
	switch {
	case piece.Type == gjson.String:
		v.addText(key, piece.Raw[1:len(piece.Raw)-1])
	case depth == maxDeltaDepth:
	case piece.IsObject():
		m.mergeMembers(v, piece, depth+1)
	case piece.IsArray():
		m.mergeItems(v, key, piece, depth+1)
	}
}

func (v *deltaValue) addText(key, text string) {
	repeated := deltaLabels[key] && len(v.text) > 0 || key == "name" && string(v.text) == text
	if !repeated {
		v.text = append(v.text, text...)
	}
}

func (m *deltaMerger) mergeMembers(v *deltaValue, object gjson.Result, depth int) {
	if v.members == nil {
		v.members = map[string]*deltaValue{}
	}
	for key, piece := range object.ForEach {
		if piece.Type == gjson.Null {
			continue
		}
		if v.members[key.Str] == nil {
			if !m.takeRoom() {
				return
			}
			v.members[key.Str] = new(deltaValue)
		}
		m.merge(v.members[key.Str], key.Str, piece, depth)
	}
}

func (m *deltaMerger) mergeItems(v *deltaValue, key string, list gjson.Result, depth int) {
	if v.byIndex == nil {
		v.byIndex = map[string]*deltaValue{}
	}
	continued := v.continuedBlock
	if key == "tool_calls" {
		continued = v.continuedCall
	}
	for _, piece := range list.ForEach {
		index := firstOf(piece, "index").Raw
		item := continued(index, piece)
		if item == nil {
			if !m.takeRoom() {
				return
			}
			item = new(deltaValue)
			v.items = append(v.items, item)
			v.byIndex[index] = item
			v.byIndex[""] = item
		}
		m.merge(item, "", piece, depth)
	}
}

// continuedCall returns the call that a piece belongs to, or nil if it starts one.
// The index alone cannot say: servers leave it out, give every call 0, or count pieces with it.
func (v *deltaValue) continuedCall(index string, piece gjson.Result) *deltaValue {
	earlier := v.byIndex[index]
	named := firstOf(piece, "function.name").Exists()
	whole := named && isWholeObject(piece.Get("function.arguments"))
	switch {
	case earlier == nil && !named && !firstOf(piece, "id").Exists():
		return v.byIndex[""]
	case earlier == nil:
		return nil
	case earlier.differs("id", piece) && (named || index == ""):
		return nil
	case whole && earlier.member("function").member("arguments").endsObject():
		return nil
	}
	return earlier
}

// continuedBlock is the same for reasoning and content, whose signatures cover a whole block.
func (v *deltaValue) continuedBlock(index string, piece gjson.Result) *deltaValue {
	earlier := v.byIndex[index]
	isProse := firstOf(piece, "text", "thinking", "signature").Exists()
	if earlier == nil || index == "" && !isProse || earlier.differs("type", piece) || earlier.differs("id", piece) {
		return nil
	}
	return earlier
}

// member returns an empty value for a key that has not come.
func (v *deltaValue) member(key string) *deltaValue {
	if value := v.members[key]; value != nil {
		return value
	}
	return new(deltaValue)
}

// differs reports that v and the piece both have the label, and not the same.
func (v *deltaValue) differs(label string, piece gjson.Result) bool {
	had := string(v.member(label).text)
	got := strings.Trim(firstOf(piece, label).Raw, `"`)
	return had != "" && got != "" && had != got
}

func (v *deltaValue) endsObject() bool {
	return v.members != nil || bytes.HasSuffix(v.text, []byte("}"))
}

func isWholeObject(arguments gjson.Result) bool {
	text := arguments.String()
	return strings.HasPrefix(text, "{") && json.Valid([]byte(text))
}

// dropCallIndexes removes from a message what only a stream needs.
func (v *deltaValue) dropCallIndexes() {
	for _, call := range v.member("tool_calls").items {
		delete(call.members, "index")
	}
}

func (v *deltaValue) encode() json.RawMessage {
	text := json.RawMessage(`"` + string(v.text) + `"`)
	switch {
	case len(v.members) > 0:
		object := fields{}
		for key, value := range v.members {
			object[key] = value.encode()
		}
		return encodeJSON(object)
	case len(v.items) > 0:
		var list []json.RawMessage
		for _, item := range v.items {
			list = append(list, item.encode())
		}
		if len(v.text) > 0 { // Mistral streams its thinking as parts, and then its answer as a string
			list = append(list, encodeJSON(fields{"type": encodeJSON("text"), "text": text}))
		}
		return encodeJSON(list)
	case len(v.text) > 0:
		return text
	case v.latest == "":
		return encodeJSON(nil)
	}
	return json.RawMessage(v.latest)
}
