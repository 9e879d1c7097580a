// --check: holding a saved codemap against files that may have changed since.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxCopiesTried = 32 // of one text, nearest first

// recheck brings the map's locations up to date. Its error names the nodes that no longer hold.
func (c *checker) recheck(ctx context.Context, m *codemap) error {
	var stale []node
	for i := range m.Nodes {
		n := &m.Nodes[i]
		n.Reason = ""
		l, err := c.locate(n.Location)
		if err != nil || n.Excerpt == "" {
			stale = append(stale, c.verify(ctx, m.Nodes[i:i+1])...)
		} else if err := c.followExcerpt(ctx, n, l); err != nil {
			n.Reason = err.Error()
			stale = append(stale, *n)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return fmt.Errorf("the codemap is stale: %d of %d nodes no longer hold\n  %s\n  %s", len(stale), len(m.Nodes),
		strings.Join(describeFaults(stale), "\n  "), "ask the question again, or mend those nodes")
}

// followExcerpt moves the node to where its text is now: the nearest place at which it
// passes the other checks with no repair, or else the nearest of all.
func (c *checker) followExcerpt(ctx context.Context, n *node, l location) error {
	want := excerptLines(n.Excerpt, l)
	places, err := c.findLines(ctx, l, want)
	if err != nil {
		return err
	}
	if places == nil {
		return errors.New("the excerpt's text is no longer in the file")
	}
	holds := func(place location) bool {
		repaired, err := c.checkLines(ctx, place, n.Symbol)
		return err == nil && repaired.first == place.first && repaired.last <= place.last
	}
	place := places[max(slices.IndexFunc(places, holds), 0)]
	repaired, err := c.checkLines(ctx, place, n.Symbol)
	if err != nil {
		return err
	}
	if repaired.first < place.first { // the repair took in lines above the excerpt
		n.Excerpt = c.copyLines(ctx, location{l.path, repaired.first, place.first + len(want) - 1}, maxFile)
	}
	n.Location = repaired.spelling(n.Location)
	return nil
}

// excerptLines allows for an editor that gave the excerpt CRLF, or a final newline.
func excerptLines(excerpt string, l location) []string {
	lines := strings.Split(strings.ReplaceAll(excerpt, "\r\n", "\n"), "\n")
	if len(lines) > l.last-l.first+1 && lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}

// findLines returns l as it would be at the few nearest places where want starts.
func (c *checker) findLines(ctx context.Context, l location, want []string) (places []location, err error) {
	stem, cut := strings.CutSuffix(want[0], ellipsis)
	var window []string
	_, err = c.repo.scanLines(ctx, l.path, func(number int, line []byte) bool {
		window = append(window, string(decodeText(line)))
		window = window[max(len(window)-len(want), 0):]
		if slices.Equal(window, want) || cut && len(want) == 1 && strings.HasPrefix(window[0], stem) {
			first := number - len(want) + 1
			places = keepNearest(places, location{l.path, first, first + l.last - l.first}, l.first)
		}
		return true
	})
	return places, err
}

// keepNearest adds a place to a short list, which is in order of distance from a line.
// Code is more often inserted than removed, so of two that tie the later comes first.
func keepNearest(places []location, place location, line int) []location {
	distance := func(l location) int { return max(l.first-line, line-l.first) }
	at, _ := slices.BinarySearchFunc(places, place, func(a, b location) int {
		return cmp.Compare(distance(a), distance(b))
	})
	places = slices.Insert(places, at, place)
	return places[:min(len(places), maxCopiesTried)]
}
