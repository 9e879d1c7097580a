// Excerpts: the cited lines, copied from disk.
//
// An excerpt is whole lines from the start of its range, joined by newlines. A first line that
// is too long by itself is cut, and ends in an ellipsis.

package main

import (
	"context"
	"strings"
	"unicode/utf8"
)

// Callers cut long output, some at 10 KB and in the middle, so a wordy map gets shorter excerpts.
const (
	mapBudget     = 9500 // bytes
	excerptBudget = 6000 // for all excerpts together
	excerptStep   = 500
	minExcerpt    = 20

	maxSavedQuestion      = 4 * KiB
	oversizeExcerptBudget = 1500 // for a map that is too long whatever its excerpts
)

// A rangeCopy is as much of a range as an excerpt could show.
type rangeCopy struct {
	text   string
	whole  bool
	latin1 bool // it was not UTF-8
}

// addExcerpts takes a map that has been verified. It also adds what --check needs to keep the map true.
func (c *checker) addExcerpts(ctx context.Context, m *codemap) {
	m.Question = clip(c.repo.secrets.redact(m.Question), maxSavedQuestion)
	c.vouch(ctx, m.Nodes)
	var copies []rangeCopy
	warned := map[string]bool{}
	for _, n := range m.Nodes {
		l := n.place()
		copied := c.copyRange(ctx, l)
		copies = append(copies, copied)
		if copied.latin1 && !warned[l.path] {
			warned[l.path] = true
			c.con.warn("%s is not UTF-8, so it is shown as Latin-1\n  if that garbles it, save it as UTF-8", l.path)
		}
	}
	for budget := excerptBudget; budget > 0; budget -= excerptStep {
		shareExcerpts(m.Nodes, copies, budget)
		if len(m.encode()) <= mapBudget {
			return
		}
	}
	shareExcerpts(m.Nodes, copies, oversizeExcerptBudget)
}

// shareExcerpts gives each node its text, and cuts the longest until all fit the budget.
func shareExcerpts(nodes []node, copies []rangeCopy, budget int) {
	var sizes []int
	for _, copied := range copies {
		sizes = append(sizes, len(copied.text))
	}
	share := max(fairShare(sizes, budget), minExcerpt)
	for i, copied := range copies {
		nodes[i].Excerpt = cutExcerpt(copied.text, share)
		nodes[i].Truncated = !copied.whole || nodes[i].Excerpt != copied.text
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

// copyRange stops once it has more than any excerpt shows, and before a line that holds a secret.
func (c *checker) copyRange(ctx context.Context, l location) (copied rangeCopy) {
	var text strings.Builder
	c.scanRange(ctx, l, func(number int, raw []byte) bool {
		line := string(decodeText(raw))
		if c.repo.secrets.redact(line) != line {
			return false
		}
		text.WriteString(prefix(line, 2*excerptBudget) + "\n") // a line may be a megabyte
		copied.latin1 = copied.latin1 || !utf8.Valid(raw)
		copied.whole = number == l.last
		return text.Len() <= excerptBudget
	})
	copied.text = strings.TrimSuffix(text.String(), "\n")
	return copied
}

// sameLine reports whether a line of an excerpt is a copy of a line of the file, or a cut one.
func sameLine(saved, now string) bool {
	stem, cut := strings.CutSuffix(saved, ellipsis)
	return saved == now || cut && strings.HasPrefix(now, stem)
}
