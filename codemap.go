// The codemap format, and how a location is written. codemap.schema.json defines the shape; beyond that,
// ids are unique, edges resolve, and an answer cites something. The room does no I/O.

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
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

	// For --check.
	Hash            string `json:"hash,omitempty"`             // of the whole range
	Copies          int    `json:"copies,omitempty"`           // other places in its file with the same lines
	CopiedElsewhere bool   `json:"copied_elsewhere,omitempty"` // no longer written, but saved maps have it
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
	statusNotFound = "not_found"
	statusPartial  = "partial"

	stdinName = "<stdin>" // the attachment's, in a location

	maxSavedQuestion = 4 * KiB // a longer one loses its middle
	maxFaults        = 100     // listed in one message
)

func nodesByID(nodes []node) map[string]*node {
	byID := map[string]*node{}
	for _, n := range nodes {
		byID[n.ID] = &n
	}
	return byID
}

// setAside moves nodes to Unverified, and keeps only the whole edges between the others.
func (m *codemap) setAside(nodes []node) {
	aside := nodesByID(nodes)
	m.Nodes = slices.DeleteFunc(m.Nodes, func(n node) bool { return aside[n.ID] != nil })
	kept := nodesByID(m.Nodes)
	m.Edges = slices.DeleteFunc(append([]edge{}, m.Edges...), func(e edge) bool {
		return kept[e.From] == nil || kept[e.To] == nil || isBlank(e.Relation)
	})
	m.Unverified = nodes
	m.Status = statusPartial
}

// citesRevision reports whether it takes git to check the map.
func (m *codemap) citesRevision() bool { return slices.ContainsFunc(m.Nodes, node.atRevision) }

// atRevision reports whether the node's location is REV:path, and so may be in no file of the working tree.
func (n node) atRevision() bool { return strings.Contains(n.place().path, ":") && !n.inAttachment() }

// inAttachment reports whether the node cites what was piped in, of which its excerpt is the only record.
func (n node) inAttachment() bool { return strings.HasPrefix(trimLocation(n.Location), stdinName) }

// writtenPath returns the path of a location that may have no lines.
func (n node) writtenPath() string { return cmp.Or(n.place().path, trimLocation(n.Location)) }

// place returns the node's location. If that was never checked, it may be the zero location.
func (n node) place() location {
	l, _ := parseLocation(n.Location)
	return l
}

// describeFault writes the node's Reason as a line of a report.
func (n node) describeFault() string {
	return oneLine(fmt.Sprintf("node %q, %s: %s", clip(n.ID, 100), clip(n.Location, 300), n.Reason))
}

// excerptLines allows for an editor that gave the excerpt CRLF, or a final newline.
func (n node) excerptLines() []string {
	if n.Excerpt == "" {
		return nil
	}
	lines := strings.Split(n.Excerpt, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r")
	}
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
// It leaves the nodes' locations alone, since they have to name their files.
func (m *codemap) redact(secrets *redactor) {
	blank := func(texts ...*string) {
		for _, text := range texts {
			*text = secrets.redact(*text)
		}
	}
	blank(&m.Question, &m.Summary)
	for i := range m.Nodes {
		n := &m.Nodes[i]
		blank(&n.ID, &n.Symbol, &n.Description, &n.Excerpt, &n.Reason)
	}
	for i := range m.Unverified {
		n := &m.Unverified[i]
		blank(&n.ID, &n.Location, &n.Symbol, &n.Description, &n.Excerpt, &n.Reason)
	}
	for i := range m.Edges {
		e := &m.Edges[i]
		blank(&e.From, &e.To, &e.Relation)
	}
}

func (m *codemap) encode() string {
	var b bytes.Buffer
	json.Indent(&b, encodeJSON(m), "", "  ")
	return escapeControls(b.String(), isControl) + "\n"
}

type location struct {
	path        string // or REV:path at another revision; or <stdin>, or <stdin>:path in an attached diff
	first, last int
}

// endOfFile is the last line of a location that was written with no lines.
const endOfFile = math.MaxInt32

func (l location) isWholeFile() bool { return l.last == endOfFile }

func (l location) isRange() bool { return 1 <= l.first && l.first <= l.last }

func (l location) length() int { return l.last - l.first + 1 }

func (l location) contains(other location) bool {
	return l.first <= other.first && other.last <= l.last
}

func (l location) overlaps(other location) bool {
	return l.first <= other.last && other.first <= l.last
}

func (l location) String() string {
	if l.first == l.last {
		return fmt.Sprintf("%s:%d", l.path, l.first)
	}
	return fmt.Sprintf("%s:%d-%d", l.path, l.first, l.last)
}

// spelling returns the text as it was written if that is a proper form of l, and otherwise l's own.
func (l location) spelling(written string) string {
	if written == fmt.Sprintf("%s:%d-%d", l.path, l.first, l.last) {
		return written
	}
	return l.String()
}

// lineRange captures a first line and perhaps a last, as in 8-15, 8–L15 and 8..15.
const lineRange = `(\d{1,9})(?:\pZ*(?:\p{Pd}|−|\.\.)\pZ*L?(\d{1,9}))?`

var (
	locationLines = regexp.MustCompile(`(?s)^(.*?)` + anyOf(`
		:\pZ*L?            # a.c:8
		#L?                # a.c#L8
		\pZ+\(?lines?\pZ+  # a.c (line 8)
	`) + lineRange + `\)?$`)
	locationColumn = regexp.MustCompile(`(:\d+):\d+$`)
)

func parseLocation(text string) (location, bool) {
	m := locationLines.FindStringSubmatch(trimLocation(text))
	if m == nil || m[1] == "" {
		return location{}, false
	}
	l := location{path: m[1]}
	l.first, _ = strconv.Atoi(m[2])
	l.last = l.first
	if m[3] != "" {
		l.last, _ = strconv.Atoi(m[3])
	}
	return l, true
}

// locationReadings returns what the text may mean, the plainest first: a path may itself end in a colon
// and a number, or hold a backslash. A path alone means the whole file.
func locationReadings(text string) (all []location) {
	slashed := strings.ReplaceAll(text, `\`, "/")
	for _, t := range []string{text, withoutColumn(text), slashed, withoutColumn(slashed)} {
		if l, ok := parseLocation(t); ok && !slices.Contains(all, l) {
			all = append(all, l)
		}
	}
	if trimLocation(text) != "" {
		all = append(all, location{trimLocation(text), 1, endOfFile}, location{trimLocation(slashed), 1, endOfFile})
	}
	return slices.Compact(all)
}

func withoutColumn(text string) string { return locationColumn.ReplaceAllString(text, "$1") }

func trimLocation(text string) string { return trimBlanks(strings.Trim(trimBlanks(text), "`")) }

// trimBlanks also trims the characters that have no width.
func trimBlanks(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cf) })
}

// fileStem is a file's name without its extension. A name such as .gitignore has none.
func fileStem(file string) string {
	name := path.Base(file)
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name)
}
