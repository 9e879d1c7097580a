// The codemap format. codemap.schema.json defines its shape; beyond that, ids are unique,
// edges resolve, and an answer cites something. The room does no I/O.
//
// The room also offers:
//   - reading: parseDraft, whose draft has describe and salvage; parseSaved; and firstFaults
//   - a location, with its String, spelling, length, isRange and isWholeFile; and endOfFile
//   - the text of one: parseLocation, locationReadings, trimBlanks and fileStem
//   - other forms: renderText, renderMarkdown and renderMermaid; and dedentExcerpt

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type codemap struct {
	Question   string `json:"question,omitempty"`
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
	Truncated   bool   `json:"truncated,omitempty"` // the excerpt is less than the range
	Reason      string `json:"reason,omitempty"`

	// What --check holds the whole range to. It must not take a copy for lines that have moved.
	Hash            string `json:"hash,omitempty"`
	Copies          int    `json:"copies,omitempty"` // other places in its file with the same lines
	CopiedElsewhere bool   `json:"copied_elsewhere,omitempty"`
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

// cites reports whether any node's path satisfies is.
func (m *codemap) cites(is func(path string) bool) bool {
	return slices.ContainsFunc(m.Nodes, func(n node) bool {
		return slices.ContainsFunc(locationReadings(n.Location), func(l location) bool { return is(l.path) })
	})
}

// place is for a node whose location has been checked. Otherwise it may be the zero location.
func (n node) place() location {
	l, _ := parseLocation(n.Location)
	return l
}

// describeFault is for a node with a Reason.
func (n node) describeFault() string {
	return oneLine(fmt.Sprintf("node %q, %s: %s", clip(n.ID, 100), clip(n.Location, 300), n.Reason))
}

// excerptLines allows for an editor that gave the excerpt CRLF, or a final newline.
func (n node) excerptLines() []string {
	if n.Excerpt == "" {
		return nil
	}
	lines := strings.Split(strings.ReplaceAll(n.Excerpt, "\r\n", "\n"), "\n")
	if len(lines) > n.place().length() && lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}

// isCut reports whether the range has more than its excerpt shows. The oldest maps do not say so themselves.
func (n node) isCut() bool {
	return n.Truncated || n.Excerpt != "" && len(n.excerptLines()) < n.place().length()
}

// redact must come before a renderer, whose escapes and cuts would hide a secret from the redactor.
func (m *codemap) redact(secrets *redactor) {
	texts := []*string{&m.Question, &m.Summary}
	for _, nodes := range [][]node{m.Nodes, m.Unverified} {
		for i := range nodes {
			n := &nodes[i]
			texts = append(texts, &n.ID, &n.Location, &n.Symbol, &n.Description, &n.Excerpt, &n.Reason)
		}
	}
	for i := range m.Edges {
		e := &m.Edges[i]
		texts = append(texts, &e.From, &e.To, &e.Relation)
	}
	for _, text := range texts {
		*text = secrets.redact(*text)
	}
}

func (m *codemap) encode() string {
	var b bytes.Buffer
	json.Indent(&b, encodeJSON(m), "", "  ")
	return escapeControls(b.String(), isControl) + "\n"
}
