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

// A partial is a JSON value of which more may come.
type partial struct {
	latest  string // the latest piece, as JSON
	text    []byte // still escaped, since a piece may end inside a character
	members map[string]*partial
	items   []*partial
	byIndex map[string]*partial // the newest item with each index; under "", the newest of all
}

type assembler struct{ values int }

func (a *assembler) isFull() bool { return a.values > maxDeltaValues }

func (a *assembler) takeRoom() bool {
	a.values++
	return !a.isFull()
}

// merge adds a piece to p, the value of key.
func (a *assembler) merge(p *partial, key string, piece gjson.Result, depth int) {
	p.latest = piece.Raw
	switch {
	case piece.Type == gjson.String:
		p.addText(key, piece.Raw[1:len(piece.Raw)-1])
	case depth == maxDeltaDepth:
	case piece.IsObject():
		a.mergeMembers(p, piece, depth+1)
	case piece.IsArray():
		a.mergeItems(p, key, piece, depth+1)
	}
}

func (p *partial) addText(key, text string) {
	repeated := deltaLabels[key] && len(p.text) > 0 || key == "name" && string(p.text) == text
	if !repeated {
		p.text = append(p.text, text...)
	}
}

func (a *assembler) mergeMembers(p *partial, object gjson.Result, depth int) {
	if p.members == nil {
		p.members = map[string]*partial{}
	}
	for key, piece := range object.ForEach {
		if piece.Type == gjson.Null {
			continue
		}
		if p.members[key.Str] == nil {
			if !a.takeRoom() {
				return
			}
			p.members[key.Str] = new(partial)
		}
		a.merge(p.members[key.Str], key.Str, piece, depth)
	}
}

func (a *assembler) mergeItems(p *partial, key string, list gjson.Result, depth int) {
	if p.byIndex == nil {
		p.byIndex = map[string]*partial{}
	}
	continued := p.continuedBlock
	if key == "tool_calls" {
		continued = p.continuedCall
	}
	for _, piece := range list.ForEach {
		index := firstOf(piece, "index").Raw
		item := continued(index, piece)
		if item == nil {
			if !a.takeRoom() {
				return
			}
			item = new(partial)
			p.items = append(p.items, item)
			p.byIndex[index] = item
			p.byIndex[""] = item
		}
		a.merge(item, "", piece, depth)
	}
}

// continuedCall returns the call that a piece belongs to, or nil if it starts one.
// The index alone cannot say: servers leave it out, give every call 0, or count pieces with it.
func (p *partial) continuedCall(index string, piece gjson.Result) *partial {
	earlier := p.byIndex[index]
	named := firstOf(piece, "function.name").Exists()
	whole := named && isWholeObject(piece.Get("function.arguments"))
	switch {
	case earlier == nil && !named && !firstOf(piece, "id").Exists():
		return p.byIndex[""]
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
func (p *partial) continuedBlock(index string, piece gjson.Result) *partial {
	earlier := p.byIndex[index]
	isProse := firstOf(piece, "text", "thinking", "signature").Exists()
	if earlier == nil || index == "" && !isProse || earlier.differs("type", piece) || earlier.differs("id", piece) {
		return nil
	}
	return earlier
}

// member returns an empty value for a key that has not come.
func (p *partial) member(key string) *partial {
	if value := p.members[key]; value != nil {
		return value
	}
	return new(partial)
}

// differs reports that p and the piece both have the label, and not the same.
func (p *partial) differs(label string, piece gjson.Result) bool {
	had := string(p.member(label).text)
	got := strings.Trim(firstOf(piece, label).Raw, `"`)
	return had != "" && got != "" && had != got
}

func (p *partial) endsObject() bool { return p.members != nil || bytes.HasSuffix(p.text, []byte("}")) }

func isWholeObject(arguments gjson.Result) bool {
	text := arguments.String()
	return strings.HasPrefix(text, "{") && json.Valid([]byte(text))
}

// dropCallIndexes removes from a message what only a stream needs.
func (p *partial) dropCallIndexes() {
	for _, call := range p.member("tool_calls").items {
		delete(call.members, "index")
	}
}

func (p *partial) encode() json.RawMessage {
	text := json.RawMessage(`"` + string(p.text) + `"`)
	switch {
	case len(p.members) > 0:
		object := fields{}
		for key, value := range p.members {
			object[key] = value.encode()
		}
		return encodeJSON(object)
	case len(p.items) > 0:
		var list []json.RawMessage
		for _, item := range p.items {
			list = append(list, item.encode())
		}
		if len(p.text) > 0 { // Mistral streams its thinking as parts, and then its answer as a string
			list = append(list, encodeJSON(fields{"type": encodeJSON("text"), "text": text}))
		}
		return encodeJSON(list)
	case len(p.text) > 0:
		return text
	case p.latest == "":
		return encodeJSON(nil)
	}
	return json.RawMessage(p.latest)
}
