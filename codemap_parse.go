// Reading a codemap that a model or a person wrote, and finding its faults.

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

var codemapSchema = sync.OnceValue(func() *jsonschema.Schema {
	const url = "lmg:///codemap.schema.json"
	c := jsonschema.NewCompiler()
	c.ExtractAnnotations = true
	if err := c.AddResource(url, strings.NewReader(schemaText)); err != nil {
		panic(err)
	}
	return c.MustCompile(url)
})

// parseSaved reads a codemap that lmg printed, and reports each key that is not part of the format.
func parseSaved(data []byte, stray func(key string)) (*codemap, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty")
	}
	text, err := savedJSON(data)
	if err != nil {
		return nil, err
	}
	tidier := codemapTidier{saved: true}
	m, faults := validateCodemap(tidier.tidy(decodeAny(text), codemapSchema()))
	if len(faults) > 0 {
		return nil, fmt.Errorf("not a valid codemap:\n  %s", strings.Join(firstFew(faults, maxFaults), "\n  "))
	}
	slices.Sort(tidier.strays)
	for _, key := range slices.Compact(tidier.strays) {
		stray(key)
	}
	return m, nil
}

// decodeAny returns the untyped form that the validator needs, or nil.
func decodeAny(text []byte) (doc any) {
	if json.Valid(text) {
		dec := json.NewDecoder(bytes.NewReader(text))
		dec.UseNumber()
		dec.Decode(&doc)
	}
	return doc
}

// A codemapTidier undoes the mistakes that leave the meaning plain, guided by the schema: values wrapped
// in strings, numbers for strings, nulls, stray keys, other letter case, a missing empty list.
type codemapTidier struct {
	saved  bool     // the properties that lmg fills in are kept
	strays []string // the keys that were left out
}

func (t *codemapTidier) tidy(doc any, s *jsonschema.Schema) any {
	s = cmp.Or(s.Ref, s)
	want := s.Types[0]
	if text, ok := doc.(string); ok && want != "string" {
		if inner := decodeAny([]byte(escapeRawControls(text))); inner != nil {
			doc = inner
		}
	}
	switch v := doc.(type) {
	case json.Number:
		if want == "string" {
			return v.String()
		}
		return json.Number(strings.TrimSuffix(v.String(), ".0"))
	case string:
		if s.Enum != nil {
			return strings.ReplaceAll(strings.ToLower(oneLine(v)), " ", "_")
		}
	case []any:
		if want == "array" {
			for i := range v {
				v[i] = t.tidy(v[i], s.Items2020)
			}
		}
	case map[string]any:
		if want == "object" {
			return t.tidyObject(v, s)
		}
	}
	return doc
}

func (t *codemapTidier) tidyObject(object map[string]any, s *jsonschema.Schema) map[string]any {
	kept := map[string]any{}
	for _, name := range s.Required {
		if s.Properties[name].Types[0] == "array" {
			kept[name] = []any{}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		name, value := strings.ToLower(key), object[key]
		property := s.Properties[name]
		switch {
		case property == nil || property.ReadOnly && !t.saved:
			t.strays = append(t.strays, key)
		case value != nil && (value != "" || slices.Contains(s.Required, name)):
			kept[name] = t.tidy(value, property)
		}
	}
	return kept
}

// validateCodemap returns every fault, in a stable order.
func validateCodemap(doc any) (*codemap, []string) {
	var faults []string
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](codemapSchema().Validate(doc)); ok {
		faults = schemaFaults(invalid)
		slices.Sort(faults)
	}
	m := &codemap{Status: statusAnswered}
	if err := json.Unmarshal(encodeJSON(doc), m); err != nil && faults == nil {
		faults = append(faults, "codemap/usage: a count is not a plain whole number")
	}
	return m, append(faults, m.graphFaults()...)
}

// graphFaults are what a schema cannot say well.
func (m *codemap) graphFaults() (faults []string) {
	if m.Nodes != nil && len(m.Nodes) == 0 && m.Status == statusAnswered {
		faults = append(faults,
			`codemap/nodes: an answer needs at least one node; if the repository has none, set status to "not_found"`)
	}
	ids := map[string]bool{"": true} // the schema has reported a missing id
	for i, n := range m.Nodes {
		if ids[n.ID] && n.ID != "" {
			faults = append(faults,
				fmt.Sprintf("codemap/nodes/%d: the id %q is used twice; give each node its own", i, clip(n.ID, 100)))
		}
		ids[n.ID] = true
	}
	for i, e := range m.Edges {
		for _, id := range slices.Compact([]string{e.From, e.To}) {
			if !ids[id] {
				const format = "codemap/edges/%d: %q is not the id of a node; use a node's id, or leave the edge out"
				faults = append(faults, fmt.Sprintf(format, i, clip(id, 100)))
			}
		}
	}
	return faults
}

func schemaFaults(e *jsonschema.ValidationError) (faults []string) {
	for _, cause := range e.Causes {
		faults = append(faults, schemaFaults(cause)...)
	}
	if len(faults) > 0 {
		return faults
	}
	if strings.HasSuffix(e.KeywordLocation, "/pattern") {
		e.Message = "must not be empty"
	}
	return []string{"codemap" + e.InstanceLocation + ": " + e.Message}
}
