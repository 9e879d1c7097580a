// Excerpts: the cited lines, copied from disk.
//
// An excerpt is whole lines from the start of its range, joined by newlines. A first line that
// is too long by itself is cut, and ends in an ellipsis.

package main

import (
	"context"
	"strings"
)

// Callers cut long output, some at 10 KB and in the middle, so a wordy map gets shorter excerpts.
const (
	mapBudget        = 9500 // bytes
	excerptBudget    = 6000 // for all excerpts together
	minExcerptBudget = 1500
	excerptStep      = 500
	minExcerpt       = 20
)

// addExcerpts takes a map that has been verified.
func (c *checker) addExcerpts(ctx context.Context, m *codemap) {
	texts := make([]string, len(m.Nodes))
	for i, n := range m.Nodes {
		l, _ := parseLocation(n.Location)
		text := c.copyLines(ctx, l, excerptBudget)
		texts[i] = strings.Clone(prefix(text, 2*excerptBudget)) // a line may be a megabyte
	}
	for budget := excerptBudget; budget >= minExcerptBudget; budget -= excerptStep {
		shareExcerpts(m.Nodes, texts, budget)
		if len(m.encode()) <= mapBudget {
			return
		}
	}
}

// shareExcerpts gives each node its text, and cuts the longest until all fit the budget.
func shareExcerpts(nodes []node, texts []string, budget int) {
	var sizes []int
	for _, text := range texts {
		sizes = append(sizes, len(text))
	}
	share := max(fairShare(sizes, budget), minExcerpt)
	for i, text := range texts {
		nodes[i].Excerpt = cutExcerpt(text, share)
	}
}

func cutExcerpt(text string, size int) string {
	if len(text) <= size {
		return text
	}
	if lines := wholeLines(text, size+len("\n")); lines != "" {
		return strings.TrimSuffix(lines, "\n")
	}
	return clip(text, size)
}

// copyLines stops once it has more than limit bytes, and before a line that holds a secret.
func (c *checker) copyLines(ctx context.Context, l location, limit int) string {
	var lines []string
	size := -len("\n")
	c.repo.scanLines(ctx, l.path, func(number int, line []byte) bool {
		if number < l.first {
			return true
		}
		text := string(decodeText(line))
		if c.repo.secrets.redact(text) != text {
			return false
		}
		lines = append(lines, text)
		size += len("\n") + len(text)
		return number < l.last && size <= limit
	})
	return strings.Join(lines, "\n")
}
