// What the forms for people share. Each form has a file of its own.

package main

import (
	"math"
	"strings"
)

// headline is the summary, after the status if the question was not answered.
func (m *codemap) headline() string {
	if m.Status == statusAnswered {
		return m.Summary
	}
	return "[" + strings.ReplaceAll(m.Status, "_", " ") + "] " + m.Summary
}

// A nodeLink is an edge as its source sees it.
type nodeLink struct {
	relation string
	to       node
}

// linksFrom returns the edges by the id of their source.
func (m *codemap) linksFrom() map[string][]nodeLink {
	byID := map[string]node{}
	for _, n := range m.Nodes {
		byID[n.ID] = n
	}
	links := map[string][]nodeLink{}
	for _, e := range m.Edges {
		links[e.From] = append(links[e.From], nodeLink{e.Relation, byID[e.To]})
	}
	return links
}

// caption is the description, unless that adds nothing to the node's place and symbol.
func (n node) caption() string {
	if n.Description == noDescription || n.Description == n.Symbol {
		return ""
	}
	return n.Description
}

// dedentExcerpt takes off the indentation that all lines share, and writes what is left with spaces,
// since a tab after a line number would not line up.
func dedentExcerpt(lines []string) []string {
	shared := math.MaxInt
	for i, line := range lines {
		code := strings.TrimLeft(line, " \t")
		indent := strings.ReplaceAll(strings.TrimSuffix(line, code), "\t", "    ")
		lines[i] = indent + code
		if code != "" {
			shared = min(shared, len(indent))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(shared, len(line)):]
	}
	return lines
}
