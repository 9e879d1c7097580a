// Reading a codemap that a model or a person wrote, and finding its faults.

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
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

// A draft is what the model wrote in a finish call. It may use a short notation, which spares it a third
// of its writing, and mix that with the long form:
//
//	node  path:first-last symbol: description    the symbol and the lines may be left out
//	edge  N relation M                           N and M count the nodes from 1
type draft struct {
	*codemap          // as much as could be read
	faults   []string // against the schema or the notation

	labels map[string]string // for the id of each short node, what the model knows it by
}

const (
	maxDraftItems = 1000     // nodes and edges; it bounds the work on a reply that is nothing else
	maxIDLength   = 40       // bytes
	noDescription = "(none)" // the schema wants one, but its lack is not worth a round
)

func parseDraft(arguments []byte) *draft {
	doc := decodeAny(arguments)
	if wrapper, ok := doc.(map[string]any); ok && wrapper["codemap"] != nil {
		doc = wrapper["codemap"]
	}
	doc = new(codemapTidier).tidy(doc, codemapSchema())
	object, _ := doc.(map[string]any)
	nodes, _ := object["nodes"].([]any)
	edges, _ := object["edges"].([]any)
	d := &draft{codemap: new(codemap), labels: map[string]string{}}
	if len(nodes)+len(edges) > maxDraftItems {
		d.faults = []string{fmt.Sprintf("the limit is %d nodes and edges; give fewer", maxDraftItems)}
		return d
	}
	ids := d.expandNodes(nodes)
	if edges != nil {
		object["edges"] = d.expandEdges(edges, ids)
	}
	m, faults := validateCodemap(doc)
	d.codemap, d.faults = m, append(d.faults, faults...)
	return d
}

// expandNodes gives the short nodes the long form. It returns each node's id, by its number and by itself.
func (d *draft) expandNodes(nodes []any) map[string]string {
	var long []node
	json.Unmarshal(encodeJSON(nodes), &long) // it leaves the short nodes empty
	ids := map[string]string{}
	for _, n := range long {
		ids[n.ID] = n.ID
	}
	for i, n := range long {
		if text, isShort := nodes[i].(string); isShort {
			n = parseShortNode(text)
			n.ID = freshNodeID(n, ids)
			ids[n.ID] = n.ID
			d.labels[n.ID] = fmt.Sprintf("node %d, %q", i+1, clip(oneLine(n.Location+" "+n.Symbol), 400))
			nodes[i] = decodeAny(encodeJSON(n))
		}
		number := strconv.Itoa(i + 1)
		ids[number] = cmp.Or(ids[number], n.ID)
	}
	return ids
}

var (
	// The description follows the first colon that ends a word, outside a signature's brackets.
	shortDescription = regexp.MustCompile(`(?s)^((?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|.)*?)(?:：|:\s|:$)(.*)`)

	// Words may follow an edge's second node, as in "2 calls 3 on a 404".
	shortEdge = regexp.MustCompile(`^#?(\w+)\W? (.+?) #?(\d+|\w+$)[.,;]?( \D*(?:\d{3}\D*)*)?$`)

	shortPlace  = regexp.MustCompile(`(?s)^(.+?[:#]L?\d+(?: *(?:\p{Pd}|\.\.) *L?\d+)?(?::\d+)?)(?:\s+(.*))?$`)
	spacedRange = regexp.MustCompile(`^([^:]+): (L?\d+\p{Pd}L?\d+)\b`)
	idSeparator = regexp.MustCompile(`[^\pL\pN_]+`)
)

// parseShortNode returns the node with no id. Text that names no place is all location, and so fails the check.
func parseShortNode(text string) (n node) {
	n.Location = spacedRange.ReplaceAllString(strings.TrimSpace(text), "$1:$2")
	divided := shortDescription.FindStringSubmatch(n.Location)
	if divided != nil {
		n.Location, n.Description = divided[1], strings.TrimSpace(divided[2])
	}
	if m := shortPlace.FindStringSubmatch(n.Location); m != nil {
		n.Location, n.Symbol = m[1], strings.TrimSpace(m[2])
	} else if divided != nil {
		n.Location, n.Symbol, _ = strings.Cut(n.Location, " ")
	}
	if divided == nil && strings.Contains(n.Symbol, " ") { // words, and so no symbol
		n.Description, n.Symbol = n.Symbol, ""
	}
	n.Description = cmp.Or(n.Description, noDescription)
	return n
}

// freshNodeID names a node after its symbol, or else its file.
func freshNodeID(n node, taken map[string]string) string {
	file, _, _ := strings.Cut(path.Base(n.Location), ":")
	name := cmp.Or(n.Symbol, fileStem(file))
	base := cmp.Or(strings.Trim(prefix(idSeparator.ReplaceAllString(name, "_"), maxIDLength), "_"), "node")
	id := base
	for count := 2; taken[id] != ""; count++ {
		id = fmt.Sprintf("%s_%d", base, count)
	}
	return id
}

// expandEdges returns the edges that can be read, in the long form, with ids for the numbers of nodes.
func (d *draft) expandEdges(written []any, ids map[string]string) []any {
	edges := []any{}
	for i, item := range written {
		switch e := item.(type) {
		case string:
			m := shortEdge.FindStringSubmatch(oneLine(e))
			if m == nil || ids[m[1]] == "" || ids[m[3]] == "" || namesThirdNode(m[2]+m[4], ids) {
				const format = `edge %d, %q: write "1 calls 2", an edge for each two nodes; or leave it out`
				d.faults = append(d.faults, fmt.Sprintf(format, i+1, clip(e, 200)))
				continue
			}
			item = map[string]any{"from": ids[m[1]], "to": ids[m[3]], "relation": m[2] + m[4]}
		case map[string]any:
			for _, end := range []string{"from", "to"} {
				if name, _ := e[end].(string); ids[name] != "" {
					e[end] = ids[name]
				}
			}
		}
		edges = append(edges, item)
	}
	return edges
}

var listedEnd = regexp.MustCompile(`\b\d+\b|(?:,|\band|\bor) \w+|\w+(?:,| and\b| or\b)`)

// namesThirdNode reports whether an edge's relation has a node's number, or its id in a list, as in "calls 2 and".
func namesThirdNode(relation string, ids map[string]string) bool {
	words := idSeparator.Split(strings.Join(listedEnd.FindAllString(relation, -1), " "), -1)
	return slices.ContainsFunc(words, func(word string) bool { return ids[word] != "" })
}

// describe writes the fault of a node that failed the evidence check.
func (d *draft) describe(n node) string {
	if label, isShort := d.labels[n.ID]; isShort {
		return oneLine(label + ": " + n.Reason)
	}
	return n.describeFault()
}

// salvage returns the true nodes as a valid partial codemap, or nil if there are none.
func (d *draft) salvage(unverified []node) *codemap {
	incomplete := func(n node) bool { return isBlank(n.ID) || isBlank(n.Location) || isBlank(n.Description) }
	m := &codemap{Summary: d.Summary, Edges: d.Edges}
	kept := map[string]bool{}
	for _, n := range d.Nodes {
		if !incomplete(n) && !kept[n.ID] {
			kept[n.ID] = true
			m.Nodes = append(m.Nodes, n)
		}
	}
	m.setAside(slices.DeleteFunc(slices.Clone(unverified), incomplete))
	if len(m.Nodes) == 0 || isBlank(m.Summary) {
		return nil
	}
	return m
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
