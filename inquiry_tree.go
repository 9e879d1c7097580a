// Holding a diff against the working tree: whether that has its changes, and where they lie.

package main

import (
	"context"
	"math"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	compareTime  = 2 * time.Second // past it, the working tree is taken to lack the remaining changes
	maxCompared  = 16 * MiB        // of one file
	alignedLines = 32              // at the start of a hunk, by which its place is found
)

// A changeState is what the working tree shows of a change. Of several, the greatest counts.
type changeState int

const (
	applied changeState = iota
	unclear             // it has neither the old lines nor the new
	pending             // it has the old lines
)

// compareWithTree finds each of a diff's files in the working tree, and whether that lacks its changes.
func (a attachment) compareWithTree(ctx context.Context, r scannedRepo) {
	ctx, cancel := context.WithTimeout(ctx, compareTime)
	defer cancel()
	states := map[*fileDiff]changeState{}
	isCurrent := map[string]bool{}
	for _, f := range a.diff {
		f.inTree = f.findIn(r, f.path)
		f.isAbsent = f.inTree == ""
		if f.isAbsent {
			f.inTree = f.findIn(r, f.oldPath)
		}
		states[f] = f.stateIn(ctx, r.repo)
		isCurrent[f.name()] = isCurrent[f.name()] || states[f] == applied
	}
	for f, state := range states { // a later commit of the same diff may have written over an earlier one's lines
		f.lacking = state == pending || state == unclear && !isCurrent[f.name()]
	}
}

// findIn allows for a diff that was made in a folder above; but not of a new file, which could be any namesake.
func (f *fileDiff) findIn(r scannedRepo, written string) string {
	if written == "" {
		return ""
	}
	endings := pathEndings(written)
	isNew := path.Base(f.oldPath) != path.Base(written)
	if isNew || exists(r.top+"/"+written) {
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

func (f *fileDiff) stateIn(ctx context.Context, r *repo) (state changeState) {
	switch {
	case f.isAbsent && f.inTree != "": // it is yet to be deleted or renamed
		return pending
	case f.path == "":
		return applied
	case f.isAbsent || ctx.Err() != nil:
		return unclear
	}
	file := f.readIn(r)
	spaceless := mapEach(file, oneLine)
	for _, h := range f.hunks {
		if ctx.Err() != nil {
			return max(state, unclear)
		}
		state = max(state, h.stateIn(file, spaceless))
	}
	return state
}

// stateIn goes by the side of the hunk that the file has nearest to its own place, since a twin may have the other.
func (h hunk) stateIn(file, spaceless []string) changeState {
	// A terminal may have changed the diff's spaces, so they count only where nothing else changes.
	lines, before, after := spaceless, mapEach(h.side('-'), oneLine), mapEach(h.side('+'), oneLine)
	if slices.Equal(before, after) {
		lines, before, after = mapEach(file, trimEnd), mapEach(h.side('-'), trimEnd), mapEach(h.side('+'), trimEnd)
	}
	toOld, toNew := distanceTo(lines, before, h.oldFirst), distanceTo(lines, after, h.first)
	switch {
	case len(before) == 0: // a new file is in place wherever it is found, but a few added lines may be any others
		if toNew == 0 || h.oldFirst == 0 && toNew != nowhere {
			return applied
		}
		return unclear
	case toOld == nowhere && toNew == nowhere: // the lines around the change may have been edited since
		if changes := h.align(file); changes != nil && !slices.ContainsFunc(changes, change.isPending) {
			return applied
		}
		return unclear
	case toNew < toOld, toNew == toOld && len(after) > len(before): // of two at one place, one is a part of the other
		return applied
	}
	return pending
}

const nowhere = math.MaxInt

// distanceTo returns how many lines from a number the file has a run of lines. An empty run is everywhere.
// A search of joined text stays quick where all lines are alike.
func distanceTo(file, run []string, number int) int {
	if len(run) == 0 {
		return 0
	}
	join := func(lines []string) string { return "\n" + strings.Join(lines, "\n") + "\n" }
	own := min(max(number-1, 0), len(file))
	above, below, sought := join(file[:min(own+len(run), len(file))]), join(file[own:]), join(run)
	distance := nowhere
	if at := strings.LastIndex(above, sought); at >= 0 {
		distance = linesApart(number, 1+strings.Count(above[:at], "\n"))
	}
	if at := strings.Index(below, sought); at >= 0 {
		distance = min(distance, linesApart(number, own+1+strings.Count(below[:at], "\n")))
	}
	return distance
}

// A change is where a hunk's changed line is in a file: that line, or if it is not there, the two around its place.
type change struct {
	location
	sign    byte
	isThere bool
}

func (c change) isPending() bool { return c.isThere == (c.sign == '-') }

// align returns a hunk's changes at the place in a file that it fits best, and among equals nearest to its own.
func (h hunk) align(file []string) (changes []change) {
	start := hunk{lines: h.lines[:min(len(h.lines), alignedLines)]}
	best, bestFit := -1, 0
	for at := range file {
		found := start.walk(file, at, func(change) {})
		if fit := found*len(file) - linesApart(at+1, h.first); found > 0 && (best < 0 || fit > bestFit) {
			best, bestFit = at, fit
		}
	}
	if best >= 0 {
		h.walk(file, best, func(c change) { changes = append(changes, c) })
	}
	return slices.Compact(changes)
}

// walk follows the hunk through a file from the index at, and returns how many of its lines it found.
// A changed line may be there or not, since the diff may not have been applied.
func (h hunk) walk(file []string, at int, changed func(change)) (found int) {
	for _, line := range h.lines {
		isThere := at < len(file) && strings.TrimSpace(file[at]) == strings.TrimSpace(line.text)
		if line.sign != ' ' && isThere {
			changed(change{location{first: at + 1, last: at + 1}, line.sign, true})
		} else if line.sign != ' ' {
			changed(change{location{first: at, last: at + 1}, line.sign, false})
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
// to other lines; or whether there was no time to tell.
func (f *fileDiff) replaces(ctx context.Context, l location, file []string) bool {
	ctx, cancel := context.WithTimeout(ctx, compareTime)
	defer cancel()
	for _, h := range f.hunks {
		if ctx.Err() != nil {
			return true
		}
		for i, line := range h.side('+') {
			number := h.first + i
			if l.first <= number && number <= l.last && (number > len(file) || trimEnd(file[number-1]) != trimEnd(line)) {
				return true
			}
		}
		if slices.ContainsFunc(h.align(file), func(c change) bool { return c.isPending() && l.contains(c.location) }) {
			return true
		}
	}
	return false
}

func (a attachment) filesLacking() []string {
	return a.diffNames(func(f *fileDiff) bool { return f.lacking })
}
