// The short notation of a finish call, which spares the model a third of its writing:
//
//	node  path:first-last symbol: description    the symbol and the lines may be left out
//	edge  N relation M                           N and M count the nodes from 1
//
// It is expanded to the long form before the schema sees it, and the two may be mixed.

package main

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	nodeNotation = `"path:first-last symbol: what it does"`
	edgeNotation = `"1 calls 2", with the nodes' numbers`

	noDescription = "(none)" // the schema wants one, but its lack is not worth a round
	maxIDLength   = 40
)

var (
	shortPlace   = regexp.MustCompile(`(?s)^(.+?[:#]L?\d+(?: *(?:\p{Pd}|\.\.) *L?\d+)?(?::\d+)?)(?:\s+(.*))?$`)
	spacedRange  = regexp.MustCompile(`^([^:]+): (L?\d+\p{Pd}L?\d+)\b`)
	idParameters = regexp.MustCompile(`(\w)\(.*`)
	idSeparator  = regexp.MustCompile(`[^\pL\pN_]+`)
)

// parseShortNode returns the node with no id, or false if the text names no place.
func parseShortNode(text string) (n node, ok bool) {
	text = spacedRange.ReplaceAllString(strings.TrimSpace(text), "$1:$2")
	head, description, divided := cutDescription(text)
	if m := shortPlace.FindStringSubmatch(head); m != nil {
		n.Location, n.Symbol = m[1], m[2]
	} else if divided {
		n.Location, n.Symbol, _ = strings.Cut(head, " ")
	}
	if !divided && strings.Contains(n.Symbol, " ") { // words, and so no symbol
		description, n.Symbol = n.Symbol, ""
	}
	n.Location, n.Symbol = strings.TrimSpace(n.Location), strings.TrimSpace(n.Symbol)
	n.Description = cmp.Or(strings.TrimSpace(description), noDescription)
	return n, n.Location != ""
}

// cutDescription cuts at the first colon that ends a word, passing over those in a signature's brackets.
func cutDescription(text string) (head, description string, found bool) {
	depth := 0
	for at, r := range text {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth > 0:
		case r == '：' || r == ':' && (at+1 == len(text) || text[at+1] <= ' '):
			return text[:at], text[at+len(string(r)):], true
		}
	}
	return strings.Cut(text, ": ")
}

// expandNodes returns the nodes in the long form. One that cannot be read keeps its place, with no location.
func (d *draft) expandNodes(written []any) (nodes []any) {
	taken := map[string]bool{}
	for _, item := range written {
		taken[draftNodeID(item)] = true
	}
	for i, item := range written {
		text, isShort := item.(string)
		if !isShort {
			nodes = append(nodes, item)
			continue
		}
		n, ok := parseShortNode(text)
		n.ID = freshNodeID(n, taken)
		d.labels[n.ID] = fmt.Sprintf("node %d, %q", i+1, clip(oneLine(n.Location+" "+n.Symbol), 400))
		if !ok {
			d.reject("nodes", i, text, "write "+nodeNotation)
		}
		nodes = append(nodes, decodeAny(encodeJSON(n)))
	}
	return nodes
}

func draftNodeID(node any) string {
	object, _ := node.(map[string]any)
	id, _ := object["id"].(string)
	return id
}

// freshNodeID names a node after its symbol, or else its file.
func freshNodeID(n node, taken map[string]bool) string {
	file, _, _ := strings.Cut(path.Base(n.Location), ":")
	name := idParameters.ReplaceAllString(cmp.Or(n.Symbol, fileStem(file)), "$1")
	base := cmp.Or(strings.Trim(prefix(idSeparator.ReplaceAllString(name, "_"), maxIDLength), "_"), "node")
	id := base
	for count := 2; taken[id]; count++ {
		id = fmt.Sprintf("%s_%d", base, count)
	}
	taken[id] = true
	return id
}

// expandEdges returns the edges in the long form, with ids for the numbers of nodes.
func (d *draft) expandEdges(written, nodes []any) (edges []any) {
	ids := map[string]string{}
	for i, n := range nodes {
		ids[strconv.Itoa(i+1)] = draftNodeID(n)
	}
	for _, n := range nodes {
		ids[draftNodeID(n)] = draftNodeID(n)
	}
	for i, item := range written {
		switch e := item.(type) {
		case string:
			expanded, ok := parseShortEdge(e, ids)
			if !ok {
				cure := fmt.Sprintf("write %s, which go up to %d; or leave it out", edgeNotation, len(nodes))
				d.reject("edges", i, e, cure)
			}
			item = decodeAny(encodeJSON(expanded))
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

// parseShortEdge takes the first word for one end, and for the other the last word that names a node.
func parseShortEdge(text string, ids map[string]string) (edge, bool) {
	words := strings.Fields(text)
	id := func(at int) string { return ids[strings.Trim(words[at], "#.,:;")] }
	to := len(words) - 1
	for to > 0 && id(to) == "" {
		to--
	}
	if to < 1 || len(words) < 3 || id(0) == "" {
		return edge{}, false
	}
	relation := strings.Join(slices.Concat(words[1:to], words[to+1:]), " ")
	return edge{From: id(0), To: id(to), Relation: relation}, true
}
