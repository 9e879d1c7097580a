// What became of a stale node's excerpt: where in a file it fits best, and which of its lines differ there.

package main

import (
	"context"
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

const (
	maxCompared      = 2 * MiB // for a file
	maxComparedPairs = 2 << 20 // of a saved line and a line of the file
)

// What an alignment gains for each pair of lines.
const (
	gainSame      = 20 // for the same words; less for only some of them
	gainSameFrame = 4  // the same blank line or bracket
	gainAny       = 1  // so that a line which was replaced is paired with what replaced it
)

// A lineWeight says how well a line of the file suits the node.
type lineWeight struct {
	factor int32 // of what pairing it gains
	loss   int32 // for passing over it, between two pairs
}

var (
	weightInSymbol  = lineWeight{factor: 2, loss: 1}
	weightElsewhere = lineWeight{factor: 1, loss: 3}
	weightInCopy    = lineWeight{factor: 0, loss: 3}
)

// A comparison is an excerpt laid over the part of a file that is most like it.
type comparison struct {
	saved, now   []string     // the excerpt's lines, and the file's
	weights      []lineWeight // of the file's lines
	pairs        []int        // for each saved line, the index of its line in the file, or -1
	place        location     // from the first pair to the last
	declarations []location   // of the node's symbol
}

func (c *checker) compare(ctx context.Context, n *savedNode, file string) comparison {
	text := c.comparableText(file)
	k := comparison{saved: n.excerptLines(), now: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	k.saved = k.saved[:min(len(k.saved), maxComparedPairs/len(k.now))]
	k.declarations = declarationsOf(ctx, n.Symbol, file, k.now)
	k.weights = slices.Repeat([]lineWeight{weightElsewhere}, len(k.now))
	k.weigh(k.declarations, weightInSymbol)
	k.weigh(n.intact, weightInCopy)
	k.align(n.passage.saved.first)
	paired := slices.DeleteFunc(slices.Clone(k.pairs), func(at int) bool { return at < 0 })
	if len(paired) > 0 {
		k.place = location{file, paired[0] + 1, paired[len(paired)-1] + 1}
	}
	return k
}

// comparableText is empty for a file that cannot be read, or is too large.
func (c *checker) comparableText(file string) string {
	f, size, err := c.repo.open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	if size > maxCompared {
		return ""
	}
	data, _ := readUpTo(f, maxCompared)
	return string(decodeText(data))
}

func (k *comparison) weigh(places []location, weight lineWeight) {
	for _, place := range places {
		for number := place.first; number <= min(place.last, len(k.now)); number++ {
			k.weights[number-1] = weight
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

// A lineSketch is enough of a line to tell how like another it is.
type lineSketch struct {
	code  uint32 // a checksum, without the indentation
	words uint64 // a bit for each
}

func sketchLine(line string) lineSketch {
	s := lineSketch{code: crc32.ChecksumIEEE([]byte(strings.TrimSpace(line)))}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }) {
		s.words |= 1 << (crc32.ChecksumIEEE([]byte(word)) % 64)
	}
	return s
}

func (a lineSketch) gain(b lineSketch) int32 {
	shared, all := bits.OnesCount64(a.words&b.words), bits.OnesCount64(a.words|b.words)
	switch {
	case a == b && all == 0:
		return gainSameFrame
	case a == b:
		return gainSame
	case 3*shared >= all && all > 0: // a third of their words
		return int32(gainSame * shared / (all + 1))
	}
	return gainAny
}

// align finds the pairs, in order, that gain the most: a sequence alignment in which the lines of the file
// before the first pair and after the last cost nothing. Of two that tie, it takes the nearer to a line.
func (k *comparison) align(nearLine int) {
	best := k.alignmentScores()
	i, j := len(k.saved), 0
	distance := func(end int) int { return max(end-i-nearLine+1, nearLine-1+i-end) }
	for end, score := range best[i] {
		if score > best[i][j] || score == best[i][j] && distance(end) < distance(j) {
			j = end
		}
	}
	k.pairs = slices.Repeat([]int{-1}, i)
	for i > 0 && j > 0 {
		switch best[i][j] {
		case best[i-1][j]:
			i--
		case best[i][j-1] - k.weights[j-1].loss:
			j--
		default:
			i--
			j--
			k.pairs[i] = j
		}
	}
}

// alignmentScores returns, at [i][j], the most that i saved lines can gain against the file up to line j.
func (k *comparison) alignmentScores() [][]int32 {
	var sketches []lineSketch
	for _, line := range k.now {
		sketches = append(sketches, sketchLine(line))
	}
	best := [][]int32{make([]int32, len(k.now)+1)}
	for i, line := range k.saved {
		saved := sketchLine(line)
		above, row := best[i], make([]int32, len(k.now)+1)
		for j, now := range sketches {
			paired := above[j] + saved.gain(now)*k.weights[j].factor
			row[j+1] = max(paired, above[j+1], row[j]-k.weights[j].loss)
		}
		best = append(best, row)
	}
	return best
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
