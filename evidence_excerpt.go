// Excerpts: the cited lines, copied from disk, with their secrets blanked.
//
// An excerpt is whole lines from the start of its range, joined by newlines. A first line that
// is too long by itself, as in minified code, is cut, and ends in an ellipsis.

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

	fullExcerptBudget = 512 * KiB // for a person, who reads every step
	maxFullExcerpt    = 16 * KiB  // some 400 lines

	maxOrdinaryLine = 400 // bytes; it is shown whole, whatever the budget
	secretReach     = 200 // lines: a range may begin inside a private key
)

// A reader is whom a map's excerpts are for.
type reader int

const (
	noReader reader = iota // only the attachment's lines are copied, since nothing else keeps them
	callingAgent
	person
)

// addExcerpts gives a verified map the excerpts that its reader wants, and its hashes.
func (c *checker) addExcerpts(ctx context.Context, m *codemap, wanted reader) {
	c.addHashes(ctx, m)
	var nodes []*node
	for i, n := range m.Nodes {
		if n.inAttachment() && n.Excerpt == "" || !n.inAttachment() && wanted != noReader {
			nodes = append(nodes, &m.Nodes[i])
		}
	}
	if wanted == person {
		c.prepareExcerpts(ctx, nodes, maxFullExcerpt)(fullExcerptBudget)
		return
	}
	share := c.prepareExcerpts(ctx, nodes, excerptBudget)
	for budget := excerptBudget; budget > 0; budget -= excerptStep {
		share(budget)
		if len(m.encode()) <= mapBudget {
			return
		}
	}
	share(oversizeExcerptBudget)
}

// prepareExcerpts reads up to limit bytes of each range. The function that it returns gives each node its text,
// and cuts the longest until all fit a budget.
func (c *checker) prepareExcerpts(ctx context.Context, nodes []*node, limit int) func(budget int) {
	var texts []string
	var sizes []int
	for _, n := range nodes {
		var text string
		if n.inAttachment() {
			q, _ := c.quote(n.place())
			text = strings.Join(q.lines, "\n") + "\n"
		} else {
			text = c.copyRange(ctx, n.place(), limit)
		}
		texts, sizes = append(texts, text), append(sizes, len(text))
	}
	return func(budget int) {
		share := min(fairShare(sizes, budget), limit)
		for i, text := range texts {
			n := nodes[i]
			first, _, _ := strings.Cut(text, "\n")
			first = clip(first, max(share, maxOrdinaryLine))
			n.Excerpt = strings.TrimSuffix(cmp.Or(wholeLines(text, share), first), "\n")
			n.Truncated = n.Excerpt+"\n" != text || strings.Count(text, "\n") < n.place().length()
		}
	}
}

// copyRange returns the start of a range, until it is past limit bytes, each line with its newline.
func (c *checker) copyRange(ctx context.Context, l location, limit int) string {
	c.scan(ctx) // for the secrets
	var text strings.Builder
	from, size := max(l.first-secretReach, 1), 0
	c.scanRange(ctx, location{l.path, from, l.last}, func(number int, raw []byte) bool {
		line := string(decodeLine(raw))
		if len(line) > 2*limit { // it may be a megabyte
			line = clip(c.repo.secrets.redact(line), 2*limit)
		}
		text.WriteString(line + "\n")
		if number < l.first {
			return true
		}
		if !utf8.Valid(raw) && !c.warned[l.path] {
			c.warned[l.path] = true
			c.con.warn("%s is not UTF-8, so it is shown as Windows-1252\n  if that garbles it, save it as UTF-8", l.path)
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
