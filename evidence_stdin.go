// Citations of the attachment: <stdin>:8-15 by its own lines, and <stdin>:path:8-15 by those of a diff's new file.

package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const logSymbolReach = 200 // lines above a range in which a log may name the test or the step

// A quotation is some lines of the attachment.
type quotation struct {
	location
	lines  []string
	around string // where the lines' symbol may stand
}

func (c *checker) checkQuotation(n node) (location, error) {
	q, err := c.quote(n.place())
	if err != nil {
		return q.location, err
	}
	symbol := readSymbol(n.Symbol)
	if symbol.isTitle {
		q.around = strings.Join(titleWords(q.around), " ")
	}
	for _, name := range symbol.names {
		if !hasName([]byte(q.around), name) {
			return q.location, fmt.Errorf("%q is neither in these lines nor around them; give no symbol", clip(name, 100))
		}
	}
	return q.location, nil
}

func (c *checker) quote(l location) (quotation, error) {
	file, isInDiff := strings.CutPrefix(l.path, stdinName+":")
	switch {
	case c.attachment.kind == nothingAttached:
		return quotation{}, errors.New("nothing is attached")
	case c.attachment.kind == attachedMap:
		return quotation{}, errors.New("an earlier answer is no evidence, and the input that it cites is gone; cite the code")
	case l.path == "":
		return quotation{}, errNoLocation
	case !l.isRange():
		return quotation{}, errNoRange
	case isInDiff:
		return c.quoteNewFile(file, l)
	}
	lines := splitLines(c.attachment.file)
	if l.first > len(lines) || l.last > len(lines)+maxOvershoot {
		return quotation{}, fmt.Errorf("the attachment has only %d lines", len(lines))
	}
	l.last = min(l.last, len(lines))
	if isBlank(strings.Join(lines[l.first-1:l.last], "")) {
		return quotation{}, errors.New("these lines are empty")
	}
	around := lines[max(l.first-1-logSymbolReach, 0):min(l.last+maxLineDrift, len(lines))]
	return quotation{l, lines[l.first-1 : l.last], strings.Join(around, "\n")}, nil
}

// quoteNewFile takes lines that lie within one hunk. A hunk seldom has its function's first line, so their symbol
// may be anywhere in the hunk or in the working tree's file.
func (c *checker) quoteNewFile(written string, l location) (quotation, error) {
	var found []quotation
	var hunks []string
	for _, f := range c.diffsOf(written) {
		for _, h := range f.hunks {
			whole := h.newRange()
			whole.path = stdinName + ":" + f.path
			hunks = append(hunks, whole.String())
			if whole.contains(l) {
				lines := h.side('+')
				around := strings.Join(slices.Concat([]string{h.header}, lines, f.readIn(c.repo)), "\n")
				cited := lines[l.first-h.first:][:l.length()]
				found = append(found, quotation{location{whole.path, l.first, l.last}, cited, around})
			}
		}
	}
	differs := func(q quotation) bool { return q.path != found[0].path || !slices.Equal(q.lines, found[0].lines) }
	switch {
	case hunks == nil:
		return quotation{}, errors.New("the attachment has no new lines of such a file")
	case found == nil:
		return quotation{}, fmt.Errorf("the lines must lie within one hunk: %s", listFew(hunks, few))
	case slices.ContainsFunc(found, differs):
		return quotation{}, errors.New("several files or commits of the diff have such lines; " +
			`give the whole path, or <stdin>:first-last with the numbers that grep -n finds in "$ATTACHMENT"`)
	}
	return found[0], nil
}

// diffsOf returns the diffs of the file with this path, or else of those whose paths end in it.
func (c *checker) diffsOf(written string) []*fileDiff {
	written = path.Clean(written)
	if exact := filter(c.attachment.diff, func(f *fileDiff) bool { return f.path == written }); exact != nil {
		return exact
	}
	return filter(c.attachment.diff, func(f *fileDiff) bool {
		return f.path != "" && (f.inTree == written || "b/"+f.path == written || strings.HasSuffix(f.path, "/"+written))
	})
}

// addedByDiff returns the files that a path may mean, and that only the diff has.
func (c *checker) addedByDiff(written string) []*fileDiff {
	return filter(c.diffsOf(written), func(f *fileDiff) bool { return f.isAbsent && f.inTree != written })
}

// checkNotReplaced refuses a plain citation that would print the old code under a claim about the new.
func (c *checker) checkNotReplaced(ctx context.Context, written string, l location) error {
	if c.whyNoHistory != "" && strings.HasPrefix(trimLocation(written), "./") {
		return nil
	}
	for _, f := range c.attachment.diff {
		if f.lacking && f.path != "" && f.inTree == l.path && f.replaces(ctx, l, f.readIn(c.repo)) {
			return fmt.Errorf("the working tree lacks the diff's changes to these lines; "+
				"cite the new code as %s:%s:first-last, or the old as %s:first-last", stdinName, f.path, c.oldCode(f))
		}
	}
	return nil
}

func (c *checker) oldCode(f *fileDiff) string {
	if c.whyNoHistory != "" {
		return "./" + f.inTree
	}
	return "HEAD:" + c.repo.nameFromTop(f.inTree)
}
