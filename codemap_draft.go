// A draft: what the model wrote in a finish call, and what is wrong with it.

package main

import (
	"fmt"
	"slices"
	"strings"
)

// maxDraftItems bounds the work on a reply that is all nodes.
const maxDraftItems = 1000

type draft struct {
	*codemap          // as much as could be read
	faults   []string // against the schema or the notation

	labels   map[string]string // for the id of each short node, what the model knows it by
	rejected []string          // where the schema would report again what the notation has
}

func parseDraft(arguments []byte) *draft {
	doc := decodeAny(arguments)
	if wrapper, ok := doc.(map[string]any); ok && wrapper["codemap"] != nil {
		doc = wrapper["codemap"]
	}
	doc = new(codemapTidier).tidy(doc, codemapSchema())
	d := &draft{labels: map[string]string{}}
	if object, ok := doc.(map[string]any); ok {
		d.expand(object)
	}
	m, faults := validateCodemap(doc)
	d.codemap = m
	d.faults = append(d.faults, slices.DeleteFunc(faults, d.alreadyRejected)...)
	return d
}

func (d *draft) expand(object map[string]any) {
	nodes, _ := object["nodes"].([]any)
	edges, _ := object["edges"].([]any)
	if len(nodes)+len(edges) > maxDraftItems {
		d.faults = append(d.faults, fmt.Sprintf("the limit is %d nodes and edges; give fewer", maxDraftItems))
		object["nodes"], object["edges"] = []any{}, []any{}
		return
	}
	if len(nodes) > 0 {
		nodes = d.expandNodes(nodes)
		object["nodes"] = nodes
	}
	if len(edges) > 0 {
		object["edges"] = d.expandEdges(edges, nodes)
	}
}

// reject reports an item of the list "nodes" or "edges" in the form that the model wrote it.
func (d *draft) reject(list string, index int, written, cure string) {
	item := strings.TrimSuffix(list, "s")
	d.faults = append(d.faults, fmt.Sprintf("%s %d, %q: %s", item, index+1, clip(oneLine(written), 200), cure))
	d.rejected = append(d.rejected, fmt.Sprintf("codemap/%s/%d/", list, index))
}

func (d *draft) alreadyRejected(fault string) bool {
	return slices.ContainsFunc(d.rejected, func(place string) bool { return strings.HasPrefix(fault, place) })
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
	m := &codemap{Summary: d.Summary, Edges: []edge{}}
	kept := map[string]bool{}
	for _, n := range d.Nodes {
		if !incomplete(n) && !kept[n.ID] {
			kept[n.ID] = true
			m.Nodes = append(m.Nodes, n)
		}
	}
	for _, e := range d.Edges {
		if kept[e.From] && kept[e.To] && !isBlank(e.Relation) {
			m.Edges = append(m.Edges, e)
		}
	}
	m.setAside(slices.DeleteFunc(slices.Clone(unverified), incomplete))
	if len(m.Nodes) == 0 || isBlank(m.Summary) {
		return nil
	}
	return m
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
