// What a model writes in a finish call, read as a codemap.

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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
	bracketsOrColon = regexp.MustCompile(anyOf(`
		\(([^()]|\([^()]*\))*\)  # pay(bill: Bill, done: fn(int))
		\[[^\]]*\]               # List[a: b]
		：|:\s|:$                # pay: Pays.
	`))

	// shortEdge captures the parts of "2 calls 3 on a 404", in whose last words a number has three digits.
	shortEdge = regexp.MustCompile(`^#?(\w+)\W? (.+?) #?(\d+|\w+$)[.,;]?( \D*(?:\d{3}\D*)*)?$`)

	// shortPlace divides "a.c:8-15 pay" after the lines, or after a column.
	shortPlace = regexp.MustCompile(`(?s)^(.+?[:#]L?\d+(?: *(?:\p{Pd}|\.\.) *L?\d+)?(?::\d+)?)(?:\s+(.*))?$`)

	spacedRange = regexp.MustCompile(`^([^:]+): (L?\d+\p{Pd}L?\d+)\b`) // a.c: 8-15
	idSeparator = regexp.MustCompile(`[^\pL\pN_]+`)
)

// parseShortNode returns the node with no id. Text that names no place is all location, and so fails the check.
func parseShortNode(text string) node {
	head, description, hasDescription := cutDescription(spacedRange.ReplaceAllString(strings.TrimSpace(text), "$1:$2"))
	place, symbol := head, ""
	if m := shortPlace.FindStringSubmatch(head); m != nil {
		place, symbol = m[1], strings.TrimSpace(m[2])
	} else if hasDescription { // a path with no lines
		place, symbol, _ = strings.Cut(head, " ")
	}
	if !hasDescription && strings.Contains(symbol, " ") { // words, and so no symbol
		description, symbol = symbol, ""
	}
	return node{Location: place, Symbol: symbol, Description: cmp.Or(description, noDescription)}
}

// cutDescription cuts at the first colon that ends a word, outside a signature's brackets.
func cutDescription(text string) (head, description string, found bool) {
	for _, at := range bracketsOrColon.FindAllStringIndex(text, -1) {
		if isBrackets := text[at[0]] == '(' || text[at[0]] == '['; !isBrackets {
			return text[:at[0]], strings.TrimSpace(text[at[1]:]), true
		}
	}
	return text, "", false
}

// freshNodeID names a node after its symbol, or else its file.
func freshNodeID(n node, taken map[string]string) string {
	file, _, _ := strings.Cut(path.Base(n.Location), ":")
	name := cmp.Or(n.Symbol, fileStem(file))
	base := cmp.Or(strings.Trim(prefix(idSeparator.ReplaceAllString(name, "_"), maxIDLength), "_"), "node")
	if _, err := strconv.Atoi(base); err == nil { // an edge would take it for a node's number
		base = "node_" + base
	}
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
			short := parseShortEdge(e)
			if ids[short.From] == "" || ids[short.To] == "" || namesThirdNode(short.Relation, ids) {
				const format = `edge %d, %q: write "1 calls 2", an edge for each two nodes; or leave it out`
				d.faults = append(d.faults, fmt.Sprintf(format, i+1, clip(e, 200)))
				continue
			}
			item = map[string]any{"from": ids[short.From], "to": ids[short.To], "relation": short.Relation}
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

// parseShortEdge returns no ends for text that is not an edge.
func parseShortEdge(text string) edge {
	m := shortEdge.FindStringSubmatch(oneLine(text))
	if m == nil {
		return edge{}
	}
	from, verb, to, lastWords := m[1], m[2], m[3], m[4]
	return edge{from, to, verb + lastWords}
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
