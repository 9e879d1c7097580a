// What became of a stale node's excerpt: which file has it, where it fits best there, and which lines differ.

package main

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

const (
	maxCompared      = 2 * MiB // of a file
	maxComparedPairs = 2 << 20 // of a saved line and a line of the file
)

// likelyFiles returns the file in which each node's code now is: its own, unless that has little of it left.
// Then it is the one other that has the node's most telling line, or else the one that has a missing file's name.
func (c *checker) likelyFiles(ctx context.Context, stale []*savedNode) []string {
	ctx, cancel := context.WithTimeout(ctx, followSearchTime)
	defer cancel()
	files := make([]string, len(stale))
	var sought []int
	var passages []passage
	for i, n := range stale {
		files[i] = n.passage.saved.path
		if errors.Is(n.fault, errMissing) {
			if namesakes := filesEndingIn(path.Base(files[i]), c.listFiles(ctx).files); len(namesakes) == 1 {
				files[i] = namesakes[0]
			}
		}
		if !n.isLost() || n.Excerpt == "" {
			continue
		}
		change := c.compare(ctx, n, files[i])
		if change.declarations == nil && !change.mostlyKept() {
			sought = append(sought, i)
			passages = append(passages, excerptPassage(n.passage.saved, []string{tellingLine(n.node)}))
		}
	}
	found, _ := c.searchTree(ctx, passages)
	for i, places := range found {
		if len(places) == 1 {
			files[sought[i]] = places[0].path
		}
	}
	return files
}

// tellingLine returns the line of the excerpt that declares the symbol, or else the longest.
func tellingLine(n *node) string {
	lines := n.excerptLines()
	for _, line := range lines {
		if name, _ := declaredName(strings.TrimSpace(line), true); name != "" && name == readSymbol(n.Symbol).name {
			return line
		}
	}
	return slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })
}

// A comparison is an excerpt laid over the part of a file that is most like it.
type comparison struct {
	saved, now   []string   // the excerpt's lines, and the file's
	pairs        []int      // for each saved line, the index of its line in the file, or -1
	place        location   // from the first pair to the last
	declarations []location // of the node's symbol
}

func (c *checker) compare(ctx context.Context, n *savedNode, file string) comparison {
	text, _ := c.repo.readText(file, maxCompared) // what cannot be read is like nothing
	k := comparison{saved: n.excerptLines(), now: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	k.saved = k.saved[:min(len(k.saved), maxComparedPairs/len(k.now))]
	k.declarations = declarationsOf(ctx, n.Symbol, file, k.now)
	weights := slices.Repeat([]lineWeight{weightElsewhere}, len(k.now))
	weighPlaces(weights, k.declarations, weightInSymbol)
	weighPlaces(weights, n.intact, weightInCopy)
	k.pairs = alignLines(k.saved, k.now, weights, n.passage.saved.first)
	paired := slices.DeleteFunc(slices.Clone(k.pairs), func(at int) bool { return at < 0 })
	if len(paired) > 0 {
		k.place = location{file, paired[0] + 1, paired[len(paired)-1] + 1}
	}
	return k
}

func weighPlaces(weights []lineWeight, places []location, weight lineWeight) {
	for _, place := range places {
		for number := place.first; number <= min(place.last, len(weights)); number++ {
			weights[number-1] = weight
		}
	}
}

// declarationsOf returns the lines of each definition that has the symbol's name.
func declarationsOf(ctx context.Context, symbol, file string, lines []string) (found []location) {
	name := readSymbol(symbol).name
	if name == "" {
		return nil
	}
	inside := false
	for _, d := range newSource(file, lines).outline(ctx) {
		switch {
		case d.head && d.name == name:
			found = append(found, location{file, d.header + 1, d.last + 1})
			inside = true
		case inside && (d.name == name || hasWord([]byte(d.owner), name)): // a part or a member
			found[len(found)-1].last = d.last + 1
		default:
			inside = false
		}
	}
	return found
}

// likelyDeclarations returns the one declaration that the place lies in, or else all of them.
func (k *comparison) likelyDeclarations() (declarations []location, holdsPlace bool) {
	for _, d := range k.declarations {
		if d.first <= k.place.last && k.place.first <= d.last {
			return []location{d}, true
		}
	}
	return k.declarations, false
}

func (k *comparison) isKept(saved int) bool {
	at := k.pairs[saved]
	return at >= 0 && sameLine(k.saved[saved], k.now[at])
}

func (k *comparison) isAlike(saved int) bool {
	at := k.pairs[saved]
	return at >= 0 && sketchLine(k.saved[saved]).gain(sketchLine(k.now[at])) > gainAny
}

// count returns how many of the saved lines have words, and how many of those pass a test.
func (k *comparison) count(test func(saved int) bool) (passed, all int) {
	for i, line := range k.saved {
		if sketchLine(line).words == 0 {
			continue
		}
		all++
		if test(i) {
			passed++
		}
	}
	return passed, all
}

// mostlyKept reports whether the place has most of the saved lines as they were. One alone may be chance.
func (k *comparison) mostlyKept() bool {
	kept, all := k.count(k.isKept)
	return kept > max(all/2, 1)
}

// mostlyAlike reports whether the place is the saved code after an edit, and not just the least bad fit.
func (k *comparison) mostlyAlike() bool {
	alike, all := k.count(k.isAlike)
	return alike > all/2
}

// A changedLine is one that only the excerpt has, or only the file.
type changedLine struct {
	mark   rune // - or +
	number int  // in the file as it was, or as it is if the line is new
	text   string
}

// changes returns the lines that differ, given the number that the first saved line had.
func (k *comparison) changes(savedFirst int) (lines []changedLine) {
	next := k.place.first // the first line of the file that is not yet accounted for
	addUpTo := func(end int) {
		for ; next < end; next++ {
			lines = append(lines, changedLine{'+', next, k.now[next-1]})
		}
	}
	for i, at := range k.pairs {
		if k.isKept(i) {
			addUpTo(at + 1)
			next++
		} else {
			lines = append(lines, changedLine{'-', savedFirst + i, k.saved[i]})
		}
	}
	addUpTo(k.place.last + 1)
	return lines
}
