// The codemap format. codemap.schema.json defines its shape; this file adds what a schema cannot
// say well: ids are unique, edges resolve, and an answer cites something. It does no I/O.
//
// The room also offers:
//   - reading: parseFinish, parseSaved, firstFaults and portableSchema
//   - a location: parseLocation, readings, String and spelling; and which files a map cites
//   - other forms: renderText and renderMermaid

package main

import (
	"bytes"
	"encoding/json"
	"slices"
)

type codemap struct {
	Summary    string `json:"summary"`
	Status     string `json:"status"`
	Nodes      []node `json:"nodes"`
	Edges      []edge `json:"edges"`
	Unverified []node `json:"unverified,omitempty"`
	Usage      *usage `json:"usage,omitempty"`
}

type node struct {
	ID          string `json:"id"`
	Location    string `json:"location"`
	Symbol      string `json:"symbol,omitempty"`
	Description string `json:"description"`
	Excerpt     string `json:"excerpt,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

type edge struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Relation string `json:"relation"`
}

type usage struct {
	Input       int64 `json:"input"`
	Output      int64 `json:"output"`
	CacheRead   int64 `json:"cache_read"`
	CacheCreate int64 `json:"cache_create"`
}

func (u *usage) add(v usage) {
	u.Input += v.Input
	u.Output += v.Output
	u.CacheRead += v.CacheRead
	u.CacheCreate += v.CacheCreate
}

const (
	statusAnswered = "answered"
	statusPartial  = "partial"

	maxFaults = 100 // listed in one message
)

// setAside moves nodes to Unverified, and drops their edges.
func (m *codemap) setAside(nodes []node) {
	unverified := map[string]bool{}
	for _, n := range nodes {
		unverified[n.ID] = true
	}
	m.Nodes = slices.DeleteFunc(m.Nodes, func(n node) bool { return unverified[n.ID] })
	m.Edges = slices.DeleteFunc(m.Edges, func(e edge) bool { return unverified[e.From] || unverified[e.To] })
	m.Unverified = nodes
	m.Status = statusPartial
}

func (m *codemap) encode() string {
	var b bytes.Buffer
	json.Indent(&b, encodeJSON(m), "", "  ")
	return escapeControls(b.String(), isControl) + "\n"
}
