// --check: holding a saved codemap against files that may have changed since.

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// recheck brings the map's locations up to date. Its error names the nodes that no longer hold.
func (c *checker) recheck(ctx context.Context, m *codemap) error {
	var stale []node
	for i := range m.Nodes {
		stale = append(stale, c.recheckNode(ctx, m.Nodes[i:i+1])...)
	}
	if len(stale) == 0 {
		return nil
	}
	return fmt.Errorf("the codemap is stale: %d of %d nodes no longer hold\n  %s\n  ask the question again, or mend those nodes",
		len(stale), len(m.Nodes), strings.Join(describeFaults(stale), "\n  "))
}

// recheckNode is verify for one node, which follows its excerpt if it has one.
func (c *checker) recheckNode(ctx context.Context, one []node) (stale []node) {
	n := &one[0]
	l, err := c.locate(n.Location)
	if err != nil || n.Excerpt == "" {
		return c.verify(ctx, one)
	}
	n.Reason = ""
	l, err = c.followExcerpt(ctx, n, l)
	if err != nil {
		n.Reason = err.Error()
		return one
	}
	n.Location = l.spelling(n.Location)
	return nil
}

// followExcerpt returns where the node's text is now: the nearest place at which the node
// passes the other checks with no repair, or else the nearest of all.
func (c *checker) followExcerpt(ctx context.Context, n *node, l location) (location, error) {
	want := strings.Split(strings.ReplaceAll(n.Excerpt, "\r\n", "\n"), "\n")
	if len(want) > l.last-l.first+1 && want[len(want)-1] == "" {
		want = want[:len(want)-1]
	}
	starts, err := c.findLines(ctx, l, want)
	if err != nil {
		return l, err
	}
	if starts == nil {
		return l, errors.New("the excerpt's text is no longer in the file")
	}
	at := func(start int) location { return location{l.path, start, start + l.last - l.first} }
	for _, start := range starts {
		if moved, err := c.checkLines(ctx, at(start), n.Symbol); err == nil && moved.first == start && moved.last <= at(start).last {
			return moved, nil
		}
	}
	moved, err := c.checkLines(ctx, at(starts[0]), n.Symbol)
	if err == nil && moved.first < starts[0] { // the repair took in lines above the excerpt
		n.Excerpt = c.copyLines(ctx, location{l.path, moved.first, starts[0] + len(want) - 1}, maxFile)
	}
	return moved, err
}

// findLines returns a few of the lines on which want starts, the nearest to l first.
func (c *checker) findLines(ctx context.Context, l location, want []string) (starts []int, err error) {
	const few = 16
	stem, cut := strings.CutSuffix(want[0], ellipsis)
	var open []int // where the matches that are under way began
	_, err = c.repo.scanLines(ctx, l.path, func(number int, line []byte) bool {
		text := string(decodeText(line))
		open = slices.DeleteFunc(append(open, number), func(start int) bool {
			return text != want[number-start] && !(cut && len(want) == 1 && strings.HasPrefix(text, stem))
		})
		if len(open) > 0 && number-open[0]+1 == len(want) {
			if starts, open = append(starts, open[0]), open[1:]; len(starts) > few && starts[few] <= l.first {
				starts = starts[1:]
			}
		}
		return len(starts) < 2*few
	})
	// Code is more often inserted than removed, so a tie goes downwards.
	distance := func(start int) int { return max(2*(start-l.first), 2*(l.first-start)+1) }
	slices.SortFunc(starts, func(a, b int) int { return distance(a) - distance(b) })
	return starts, err
}
