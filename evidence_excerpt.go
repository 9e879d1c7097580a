// Excerpts: the cited lines, copied from disk, with their secrets blanked.
//
// An excerpt is whole lines from the start of its range, joined by newlines. A first line that
// is too long by itself is cut, and ends in an ellipsis.

package main

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Callers cut long output, some at 10 KB and in the middle, so a wordy map gets shorter excerpts.
const (
	mapBudget             = 9500 // bytes
	excerptBudget         = 6000 // for all excerpts together
	excerptStep           = 500
	oversizeExcerptBudget = 1500 // for a map that is too long whatever its excerpts
	minExcerpt            = 20

	maxSavedQuestion = 4 * KiB
	secretReach      = 200 // lines: a range may begin inside a private key
)

// addExcerpts gives a verified map its hashes, and excerpts that fit a calling agent's window.
func (c *checker) addExcerpts(ctx context.Context, m *codemap) {
	m.Question = clip(c.repo.secrets.redact(m.Question), maxSavedQuestion)
	c.addHashes(ctx, m)
	var texts []string
	for _, n := range m.Nodes {
		texts = append(texts, c.copyRange(ctx, n.place()))
	}
	for budget := excerptBudget; budget > 0; budget -= excerptStep {
		shareExcerpts(m.Nodes, texts, budget)
		if len(m.encode()) <= mapBudget {
			return
		}
	}
	shareExcerpts(m.Nodes, texts, oversizeExcerptBudget)
}

// shareExcerpts gives each node its text, and cuts the longest until all fit the budget.
func shareExcerpts(nodes []node, texts []string, budget int) {
	var sizes []int
	for _, text := range texts {
		sizes = append(sizes, len(text))
	}
	share := max(fairShare(sizes, budget), minExcerpt)
	for i, text := range texts {
		n := &nodes[i]
		n.Excerpt = strings.TrimSuffix(cmp.Or(wholeLines(text, share), clip(text, share)), "\n")
		n.Truncated = n.Excerpt+"\n" != text || strings.Count(text, "\n") < n.place().length()
	}
}

// copyRange returns a little more of a range than an excerpt can show, each line with its newline.
func (c *checker) copyRange(ctx context.Context, l location) string {
	const limit = excerptBudget
	var text strings.Builder
	from, size := max(l.first-secretReach, 1), 0
	c.scanRange(ctx, location{l.path, from, l.last}, func(number int, raw []byte) bool {
		text.WriteString(prefix(string(decodeLine(raw)), 2*limit) + "\n") // a line may be a megabyte
		if number < l.first {
			return true
		}
		if !utf8.Valid(raw) && !c.warned[l.path] {
			c.warned[l.path] = true
			c.con.warn("%s is not UTF-8, so it is shown as Latin-1\n  if that garbles it, save it as UTF-8", l.path)
		}
		size += len(raw) + 1
		return size <= limit
	})
	parts := strings.SplitN(c.repo.secrets.redact(text.String()), "\n", l.first-from+1)
	return strings.Clone(parts[len(parts)-1])
}

// decodeLine also drops the CR that is left of a line that ends in two.
func decodeLine(line []byte) []byte { return bytes.TrimRight(decodeText(line), "\r") }

// sameLine reports whether a line of an excerpt is a copy of a line of the file. It may have been cut, have had
// secrets blanked that this run does not know, or have been saved in Unicode's other spelling.
func sameLine(saved, now string) bool {
	if saved == now {
		return true
	}
	gaps := strings.NewReplacer(regexp.QuoteMeta(redactedMark), ".*", ellipsis, ".*")
	same, _ := regexp.MatchString("^"+gaps.Replace(regexp.QuoteMeta(decompose(saved)))+"$", decompose(now))
	return same
}
