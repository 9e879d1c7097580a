// Holding a diff against the working tree: whether that has its changes, and where they lie.

package main

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	compareTime  = 3 * time.Second // past it, the working tree is taken to lack the remaining changes
	maxCompared  = 16 * MiB        // of one file
	alignedLines = 32              // at the start of a hunk, by which its place is found
)

// compareWithTree finds each of a diff's files in the working tree, and whether that lacks its changes.
// Of a file that several commits change, it has only to be as one of them left it.
func (a attachment) compareWithTree(ctx context.Context, r scannedRepo) {
	ctx, cancel := context.WithTimeout(ctx, compareTime)
	defer cancel()
	isCurrent := map[string]bool{"": true} // a deleted file has no new lines to lack
	for _, f := range a.diff {
		f.inTree = f.findIn(r)
		if f.inTree != "" && !isCurrent[f.path] && ctx.Err() == nil {
			isCurrent[f.path] = f.isAppliedTo(ctx, f.readIn(r.repo))
		}
	}
	for _, f := range a.diff {
		f.lacking = !isCurrent[f.path] && f.hunks != nil
	}
}

// findIn allows for a diff that was made in a folder above; but not of a new file, which could be any namesake.
func (f *fileDiff) findIn(r scannedRepo) string {
	endings := pathEndings(f.name())
	if isNew := path.Base(f.oldPath) != path.Base(f.name()); isNew {
		endings = endings[:1]
	}
	for _, ending := range endings {
		for _, folder := range append([]string{r.top}, r.folders...) {
			if name, _, err := r.resolve(folder + "/" + ending); err == nil {
				return name
			}
		}
	}
	return ""
}

// readIn returns the working tree's lines, redacted as the diff's are.
func (f *fileDiff) readIn(r *repo) []string {
	text, _ := r.readText(f.inTree, maxCompared)
	return splitLines(r.secrets.redact(text))
}

func (f *fileDiff) isAppliedTo(ctx context.Context, file []string) bool {
	loosely, exactly := joinLines(file, oneLine), joinLines(file, trimEnd)
	for _, h := range f.hunks {
		// A terminal may have changed the diff's spaces, so they count only where nothing else changes.
		text, before, after := loosely, joinLines(h.side('-'), oneLine), joinLines(h.side('+'), oneLine)
		if before == after {
			text, before, after = exactly, joinLines(h.side('-'), trimEnd), joinLines(h.side('+'), trimEnd)
		}
		// Where a hunk only takes lines from its end, what is left is in the old file too.
		isStillOld := len(before) > len(after) && strings.Contains(before, after) && strings.Contains(text, before)
		if !strings.Contains(text, after) || isStillOld || ctx.Err() != nil {
			return false
		}
	}
	return true
}

func trimEnd(line string) string { return strings.TrimRight(line, " \t\r") }

// joinLines puts a line break on both sides of each line, so that a search finds only whole ones.
func joinLines(lines []string, tidy func(string) string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("\n" + tidy(line))
	}
	return text.String() + "\n"
}

// align returns where a hunk's changes lie in a file: at the place that it fits best, and among equals nearest
// to its own. A change is a line, or the two lines that are on both sides of those that the file lacks.
func (h hunk) align(file []string) (changes []location) {
	start := hunk{lines: h.lines[:min(len(h.lines), alignedLines)]}
	best, bestFit := -1, 0
	for at := range file {
		found := start.walk(file, at, func(location) {})
		if fit := found*len(file) - linesApart(at+1, h.first); found > 0 && (best < 0 || fit > bestFit) {
			best, bestFit = at, fit
		}
	}
	if best >= 0 {
		h.walk(file, best, func(change location) { changes = append(changes, change) })
	}
	return slices.Compact(changes)
}

// walk follows the hunk through a file from the index at, and returns how many of its lines it found.
// A changed line may be there or not, since the diff may not have been applied.
func (h hunk) walk(file []string, at int, changed func(location)) (found int) {
	for _, line := range h.lines {
		isThere := at < len(file) && strings.TrimSpace(file[at]) == strings.TrimSpace(line.text)
		if line.sign != ' ' && isThere {
			changed(location{first: at + 1, last: at + 1})
		} else if line.sign != ' ' {
			changed(location{first: at, last: at + 1})
		}
		if isThere {
			found++
		}
		if isThere || line.sign == ' ' {
			at++
		}
	}
	return found
}

// replaces reports whether the diff changes some of these lines of the working tree's file, or gives their numbers
// to other lines.
func (f *fileDiff) replaces(l location, file []string) bool {
	for _, h := range f.hunks {
		for i, line := range h.side('+') {
			number := h.first + i
			if l.first <= number && number <= l.last && (number > len(file) || trimEnd(file[number-1]) != trimEnd(line)) {
				return true
			}
		}
		if slices.ContainsFunc(h.align(file), l.contains) {
			return true
		}
	}
	return false
}

func (a attachment) filesLacking() []string {
	return a.diffNames(func(f *fileDiff) bool { return f.lacking })
}
