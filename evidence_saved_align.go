// Laying a few lines over the part of a file that is most like them.
//
// It is a sequence alignment, in which the file's lines before the first pair and after the last cost nothing.

package main

import (
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"
	"unicode"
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

// alignLines returns, for each saved line, the index of its line in the file or -1: the pairs, in order,
// that gain the most. Of two alignments that tie, it takes the one that starts nearer to a line.
func alignLines(saved, now []string, weights []lineWeight, nearLine int) (pairs []int) {
	best := alignmentScores(saved, now, weights)
	nearEnd := nearLine + len(saved) - 1
	i, j := len(saved), 0
	for end, score := range best[i] {
		if score > best[i][j] || score == best[i][j] && linesApart(end, nearEnd) < linesApart(j, nearEnd) {
			j = end
		}
	}
	pairs = slices.Repeat([]int{-1}, len(saved))
	for i > 0 && j > 0 {
		switch best[i][j] {
		case best[i-1][j]:
			i--
		case best[i][j-1] - weights[j-1].loss:
			j--
		default:
			i--
			j--
			pairs[i] = j
		}
	}
	return pairs
}

// alignmentScores returns, at [i][j], the most that i saved lines can gain against the file up to line j.
func alignmentScores(saved, now []string, weights []lineWeight) [][]int32 {
	var sketches []lineSketch
	for _, line := range now {
		sketches = append(sketches, sketchLine(line))
	}
	best := [][]int32{make([]int32, len(now)+1)}
	for i, line := range saved {
		own := sketchLine(line)
		above := best[i]
		row := make([]int32, len(now)+1)
		for j, other := range sketches {
			paired := above[j] + own.gain(other)*weights[j].factor
			row[j+1] = max(paired, above[j+1], row[j]-weights[j].loss)
		}
		best = append(best, row)
	}
	return best
}
