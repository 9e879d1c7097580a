// Excerpts: the cited lines copied from disk, and how they keep a saved codemap true.
//
// An excerpt is whole lines from the start of its range, joined by newlines. A first line that
// is too long by itself is cut, and ends in an ellipsis.

package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// Callers cut long output, some at 10 KB and in the middle, so a wordy map gets shorter excerpts.
const excerptBudget, minExcerptBudget, mapBudget = 6000, 1500, 9500

// addExcerpts takes a map that has been verified.
func (r *repo) addExcerpts(ctx context.Context, m *codemap) {
	texts, sizes := make([]string, len(m.Nodes)), make([]int, len(m.Nodes))
	for i, n := range m.Nodes {
		l, _ := parseLocation(n.Location)
		texts[i] = strings.Clone(prefix(r.copyLines(ctx, l, excerptBudget), 2*excerptBudget)) // a line may be a megabyte
		sizes[i] = len(texts[i])
	}
	for budget := excerptBudget; budget >= minExcerptBudget; budget -= 500 {
		share := max(fairShare(sizes, budget), 20)
		for i, text := range texts {
			if m.Nodes[i].Excerpt = text; len(text) > share {
				m.Nodes[i].Excerpt = strings.TrimSuffix(cmp.Or(wholeLines(text, share+1), clip(text, share)), "\n")
			}
		}
		if len(m.encode()) <= mapBudget {
			return
		}
	}
}

// copyLines stops once it has more than limit bytes, and before a line with the API key.
func (r *repo) copyLines(ctx context.Context, l location, limit int) string {
	var lines []string
	r.scanLines(ctx, l.path, func(number int, line []byte) bool {
		if number < l.first {
			return true
		}
		text := toUTF8(string(line))
		if r.secrets.redact(text) != text {
			return false
		}
		lines, limit = append(lines, text), limit-len(text)-1
		return number < l.last && limit >= -1
	})
	return strings.Join(lines, "\n")
}

// followExcerpt returns where the node's text is now: the nearest place at which the node
// passes the other checks with no repair, or else the nearest of all.
func (r *repo) followExcerpt(ctx context.Context, n *node, l location) (location, error) {
	want := strings.Split(strings.ReplaceAll(n.Excerpt, "\r\n", "\n"), "\n")
	if len(want) > l.last-l.first+1 && want[len(want)-1] == "" {
		want = want[:len(want)-1]
	}
	starts, err := r.findLines(ctx, l, want)
	if err != nil {
		return l, err
	}
	if starts == nil {
		return l, errors.New("the excerpt's text is no longer in the file")
	}
	at := func(start int) location { return location{l.path, start, start + l.last - l.first} }
	for _, start := range starts {
		if moved, err := r.checkLines(ctx, at(start), n.Symbol); err == nil && moved.first == start && moved.last <= at(start).last {
			return moved, nil
		}
	}
	moved, err := r.checkLines(ctx, at(starts[0]), n.Symbol)
	if err == nil && moved.first < starts[0] { // the repair took in lines above the excerpt
		n.Excerpt = r.copyLines(ctx, location{l.path, moved.first, starts[0] + len(want) - 1}, maxSavedMap)
	}
	return moved, err
}

// findLines returns a few of the lines on which want starts, the nearest to l first.
func (r *repo) findLines(ctx context.Context, l location, want []string) (starts []int, err error) {
	const few = 16
	stem, cut := strings.CutSuffix(want[0], ellipsis)
	var open []int // where the matches that are under way began
	_, err = r.scanLines(ctx, l.path, func(number int, line []byte) bool {
		text := toUTF8(string(line))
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
