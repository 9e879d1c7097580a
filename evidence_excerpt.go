// Excerpts: the cited lines copied from disk, and how they keep a saved codemap true.
//
// An excerpt is whole lines from the start of its range, joined by newlines. A first line that
// is too long by itself is cut, and ends in an ellipsis.

package main

import (
	"cmp"
	"context"
	"strings"
)

// Callers cut long output, some at 10 KB and in the middle, so a wordy map gets shorter excerpts.
const excerptBudget, minExcerptBudget, mapBudget = 6000, 1500, 9500

// addExcerpts takes a map that has been verified.
func (c *checker) addExcerpts(ctx context.Context, m *codemap) {
	texts, sizes := make([]string, len(m.Nodes)), make([]int, len(m.Nodes))
	for i, n := range m.Nodes {
		l, _ := parseLocation(n.Location)
		texts[i] = strings.Clone(prefix(c.copyLines(ctx, l, excerptBudget), 2*excerptBudget)) // a line may be a megabyte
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
func (c *checker) copyLines(ctx context.Context, l location, limit int) string {
	var lines []string
	c.repo.scanLines(ctx, l.path, func(number int, line []byte) bool {
		if number < l.first {
			return true
		}
		text := string(decodeText(line))
		if c.repo.secrets.redact(text) != text {
			return false
		}
		lines, limit = append(lines, text), limit-len(text)-1
		return number < l.last && limit >= -1
	})
	return strings.Join(lines, "\n")
}
