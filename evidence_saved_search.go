// Finding a run of lines by its hash, in one file or in all of them.
//
// The hash is part of the saved format, so it never changes. It is a polynomial in the lengths and
// checksums of the lines, without their endings, and so it rolls (Rabin-Karp): one pass over a file
// finds runs of any length, with none of their text at hand.

package main

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"path"
	"slices"
	"strings"
	"sync"
)

const (
	hashBase         = 0x9E3779B97F4A7C15
	maxCopiesTried   = 32 // of one passage; with more, it is too common to tell from its copies
	binaryProbeLines = 8
	searchBatch      = 1024 // lines
)

var castagnoliTable = crc32.MakeTable(crc32.Castagnoli) // which processors compute themselves

func hashLine(hash uint64, line []byte) uint64 {
	return hash*hashBase + uint64(len(line)+1)<<32 + uint64(crc32.Checksum(line, castagnoliTable))
}

// hashShift is hashBase to the power of lines, by squaring: a map may claim a billion of them.
func hashShift(lines int) uint64 {
	shift := uint64(1)
	for power := uint64(hashBase); lines > 0; lines /= 2 {
		if lines%2 == 1 {
			shift *= power
		}
		power *= power
	}
	return shift
}

// A passage is a run of lines to find. It starts a range, and is all of it unless it came from a cut excerpt.
type passage struct {
	saved   location
	lines   int
	hash    uint64
	shift   uint64 // what the hash of the lines before it has been multiplied by, at its end
	decoded bool   // the hash is of an excerpt, and so of UTF-8
	stem    []byte // if not nil, the match is any line that starts with it
}

func newPassage(saved location, lines int, hash uint64) passage {
	return passage{saved: saved, lines: lines, hash: hash, shift: hashShift(lines)}
}

// excerptPassage is for a node that was saved with no hash.
func excerptPassage(saved location, lines []string) passage {
	var hash uint64
	for _, line := range lines {
		hash = hashLine(hash, []byte(line))
	}
	p := newPassage(saved, len(lines), hash)
	p.decoded = true
	if stem, cut := strings.CutSuffix(lines[0], ellipsis); cut && stem != "" && len(lines) == 1 {
		p.stem = []byte(stem)
	}
	return p
}

// A lineSearch is fed the lines of one file, and then flushed. It finds, for each passage, the few places
// that are nearest to its saved line.
type lineSearch struct {
	file     string
	passages []passage
	longest  int // of the passages, in lines
	decode   bool

	hashes  []uint64 // hashes[i] is of the file up to line dropped+i
	dropped int
	flushed int // the last line on which matches have been sought

	found   [][]location
	matches int // in all, near or not
}

func newLineSearch(file string, passages []passage) *lineSearch {
	s := &lineSearch{file: file, passages: passages, found: make([][]location, len(passages)), hashes: []uint64{0}}
	for _, p := range passages {
		s.longest = max(s.longest, p.lines)
		s.decode = s.decode || p.decoded
	}
	return s
}

func (s *lineSearch) feed(number int, line []byte) bool {
	if s.decode {
		line = decodeText(line)
		for i := range s.passages {
			if stem := s.passages[i].stem; stem != nil && bytes.HasPrefix(line, stem) {
				s.add(i, number)
			}
		}
	}
	s.hashes = append(s.hashes, hashLine(s.hashes[len(s.hashes)-1], line))
	if number >= s.flushed+max(searchBatch, s.longest) {
		s.flush()
	}
	return true
}

// flush seeks each passage on the lines that are new. It is the inner loop of --check, and faster in batches.
func (s *lineSearch) flush() {
	hashes := s.hashes
	for i, p := range s.passages {
		if p.stem != nil {
			continue
		}
		for end := max(s.flushed+1-s.dropped, p.lines); end < len(hashes); end++ {
			if hashes[end]-hashes[end-p.lines]*p.shift == p.hash {
				s.add(i, s.dropped+end)
			}
		}
	}
	s.flushed = s.dropped + len(hashes) - 1
	needless := max(len(hashes)-s.longest, 0)
	s.hashes = slices.Delete(hashes, 0, needless)
	s.dropped += needless
}

// add records that a passage ends on a line. Its range may go further.
func (s *lineSearch) add(index, line int) {
	p := &s.passages[index]
	first := line - p.lines + 1
	place := location{s.file, first, first + p.saved.length() - 1}
	s.found[index] = keepNearest(s.found[index], place, p.saved.first)
	s.matches++
}

// fileMatches are the places of a passage in its own file.
type fileMatches struct {
	nearest []location
	held    []location // those of the nearest at which the symbol holds
	count   int        // at how many places it holds, the untried ones too if it held at all that were tried
}

func (c *checker) searchFile(ctx context.Context, p passage, symbol string) (fileMatches, error) {
	search := newLineSearch(p.saved.path, []passage{p})
	_, err := c.scanCited(ctx, p.saved.path, search.feed)
	search.flush()
	m := fileMatches{nearest: search.found[0], held: c.holding(ctx, search.found[0], symbol)}
	m.count = len(m.held)
	if m.count == maxCopiesTried {
		m.count = search.matches
	}
	return m, err
}

// keepNearest adds a place to a short list, which is in order of distance from a line.
// Code is more often inserted than removed, so of two that tie the later comes first.
func keepNearest(places []location, place location, line int) []location {
	at, _ := slices.BinarySearchFunc(places, place, func(a, b location) int {
		return cmp.Compare(linesApart(a.first, line), linesApart(b.first, line))
	})
	places = slices.Insert(places, at, place)
	return places[:min(len(places), maxCopiesTried)]
}

// searchTree returns, for each passage, its places in other files than its own: all of them, unless there are
// maxCopiesTried. The search is complete unless ctx or the size of the tree cut it short.
func (c *checker) searchTree(ctx context.Context, passages []passage) (found [][]location, complete bool) {
	found = make([][]location, len(passages))
	if len(passages) == 0 {
		return found, true
	}
	var mu sync.Mutex
	tree := c.repo.list(ctx)
	inParallel(ctx, len(tree.files), func(_, index int) {
		file := tree.files[index]
		search := newLineSearch(file.path, passages)
		c.repo.scanListed(ctx, file, func(number int, line []byte) bool {
			isBinary := number <= binaryProbeLines && bytes.IndexByte(line, 0) >= 0
			return !isBinary && search.feed(number, line)
		})
		search.flush()
		mu.Lock()
		defer mu.Unlock()
		for i, places := range search.found {
			if len(found[i]) < maxCopiesTried && couldMove(passages[i].saved.path, file.path) {
				found[i] = append(found[i], places...)
			}
		}
	})
	for _, places := range found {
		slices.SortFunc(places, func(a, b location) int { return strings.Compare(a.String(), b.String()) })
	}
	return found, tree.complete && ctx.Err() == nil
}

// quotingExtensions mark pages and backups, which repeat code but are not where it lives. A rendered map is one.
var quotingExtensions = wordSet(".md .markdown .mdx .rst .adoc .orig .bak")

func couldMove(from, to string) bool {
	extension := path.Ext(to)
	return from != to && (extension == path.Ext(from) || !quotingExtensions[strings.ToLower(extension)])
}
