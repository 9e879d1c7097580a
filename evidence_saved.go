// Keeping a saved codemap true: addHashes records what each range holds, and recheck follows it.
//
// Lines have moved only if they are unchanged, still in their file, and their symbol and its owner went with them.
// In doubt the node is stale: lines that match may be a copy, and in another file nothing tells a copy from a move.

package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
)

const (
	maxCopiesTried  = 32  // of one passage; with more, it is too common to tell from its copies
	maxChangesShown = 12  // old lines of each node, and new ones
	maxChangeWidth  = 200 // bytes
)

var errLinesChanged = errors.New("its lines have changed")

// The hash is part of the saved format, so it never changes. It is a polynomial in the lengths and checksums
// of the lines, without their endings, and so it rolls (Rabin-Karp): one pass over a file finds runs of any
// length, with none of their text at hand.
const hashBase = 0x9E3779B97F4A7C15

var castagnoliTable = crc32.MakeTable(crc32.Castagnoli) // which processors compute themselves

func hashLine(hash uint64, line []byte) uint64 {
	return hash*hashBase + uint64(len(line)+1)<<32 + uint64(crc32.Checksum(line, castagnoliTable))
}

// A passage is a run of lines to find. It starts a range, and is all of it unless it came from a cut excerpt.
type passage struct {
	saved location
	lines int
	hash  uint64
	shift uint64 // hashBase to the power of lines
}

func newPassage(saved location, lines int, hash uint64) passage {
	p := passage{saved, lines, hash, 1}
	for power := uint64(hashBase); lines > 0; lines /= 2 { // by squaring: a map may claim a billion lines
		if lines%2 == 1 {
			p.shift *= power
		}
		power *= power
	}
	return p
}

// finder returns a visitor for a file's lines, which calls found with each range that the passage starts.
func (p passage) finder(found func(location)) func(number int, line []byte) {
	hashes := []uint64{0} // of the file up to each of its latest lines
	return func(number int, line []byte) {
		end := len(hashes)
		hash := hashLine(hashes[end-1], line)
		hashes = append(hashes, hash)
		if p.lines <= end && hash-hashes[end-p.lines]*p.shift == p.hash {
			first := number - p.lines + 1
			found(location{p.saved.path, first, first + p.saved.length() - 1})
		}
		if end > 2*p.lines {
			hashes = slices.Delete(hashes, 0, p.lines)
		}
	}
}

// addHashes gives each verified node its Hash and Copies, unless it has them. It reads only the cited files.
func (c *checker) addHashes(ctx context.Context, m *codemap) {
	for i, n := range m.Nodes {
		if !n.inAttachment() {
			c.addHash(ctx, &m.Nodes[i])
		}
	}
}

func (c *checker) addHash(ctx context.Context, n *node) {
	if n.Hash != "" {
		return
	}
	var hash uint64
	_, err := c.scanRange(ctx, n.place(), func(_ int, line []byte) bool {
		hash = hashLine(hash, line)
		return true
	})
	if err == nil {
		n.Hash = fmt.Sprintf("%016x", hash)
		found, _ := c.findInFile(ctx, n, n.place())
		n.Copies = max(found.total-1, 0)
	}
}

// savedPassage returns what to seek for a node, and how to write a file's line as that has it.
func savedPassage(n *node, saved location) (passage, func([]byte) []byte) {
	if n.Hash != "" {
		hash, _ := strconv.ParseUint(n.Hash, 16, 64) // a damaged one matches nothing
		return newPassage(saved, saved.length(), hash), func(line []byte) []byte { return line }
	}
	// The first format has only an excerpt, which may be the start of one long line.
	lines, width := n.excerptLines(), maxLine
	if start, cut := strings.CutSuffix(lines[0], ellipsis); cut && len(lines) == 1 {
		lines[0], width = start, len(start)
	}
	var hash uint64
	for _, line := range lines {
		hash = hashLine(hash, []byte(line))
	}
	return newPassage(saved, len(lines), hash), func(line []byte) []byte {
		line = decodeLine(line)
		return line[:min(len(line), width)]
	}
}

// matches are the places in a node's own file that have its lines and its symbol, whatever their owner.
type matches struct {
	nearest []location
	total   int // less one, it is saved as Copies, so its meaning never changes
}

func (c *checker) findInFile(ctx context.Context, n *node, saved location) (matches, error) {
	p, asSaved := savedPassage(n, saved)
	var nearest []location
	withLines := 0
	visit := p.finder(func(place location) {
		withLines++
		at, _ := slices.BinarySearchFunc(nearest, place, nearestTo(saved)) // a tie goes down: code is more often inserted
		nearest = slices.Insert(nearest, at, place)
		nearest = nearest[:min(withLines, maxCopiesTried)]
	})
	_, err := c.scanRange(ctx, location{saved.path, 1, endOfFile}, func(number int, line []byte) bool {
		visit(number, asSaved(line))
		return true
	})
	withSymbol := c.placesWithSymbol(ctx, nearest, readSymbol(n.Symbol).withoutOwner())
	if len(withSymbol) == maxCopiesTried { // all that were tried have the symbol, so the rest are taken to have it too
		return matches{withSymbol, withLines}, err
	}
	return matches{withSymbol, len(withSymbol)}, err
}

// nearestTo orders places by how far from l they start.
func nearestTo(l location) func(a, b location) int {
	return func(a, b location) int { return linesApart(a.first, l.first) - linesApart(b.first, l.first) }
}

// placesWithSymbol returns the places at which the symbol holds with no repair, but to an end past the last line.
func (c *checker) placesWithSymbol(ctx context.Context, places []location, symbol citedSymbol) (held []location) {
	for _, place := range places {
		checked, err := c.checkLines(ctx, place, symbol)
		if err == nil && checked.first == place.first && checked.last <= place.last {
			held = append(held, checked)
		}
	}
	return held
}

// A savedNode is a node on its way through recheck.
type savedNode struct {
	*node
	symbol     citedSymbol
	saved, now location
	fault      error // nil while it holds
}

// recheck brings the map's locations up to date. If some nodes no longer hold, its error is a *staleError.
func (c *checker) recheck(ctx context.Context, m *codemap) error {
	var stale []*savedNode
	for i := range m.Nodes {
		if m.Nodes[i].inAttachment() {
			continue
		}
		n := &savedNode{node: &m.Nodes[i], symbol: readSymbol(m.Nodes[i].Symbol)}
		if n.fault = c.follow(ctx, n); n.fault != nil {
			stale = append(stale, n)
		}
	}
	if stale != nil {
		return c.explainStale(ctx, m, stale)
	}
	return nil
}

// follow gives a node the place at which it now holds.
func (c *checker) follow(ctx context.Context, n *savedNode) (err error) {
	if n.saved, err = c.locate(ctx, n.Location); err != nil {
		return err
	}
	if n.now, err = c.followInFile(ctx, n); err != nil {
		return err
	}
	return c.moveNode(ctx, n)
}

// followInFile returns where the node's lines now are in their own file.
func (c *checker) followInFile(ctx context.Context, n *savedNode) (location, error) {
	if n.Hash == "" && n.Excerpt == "" {
		return c.checkLines(ctx, n.saved, n.symbol)
	}
	found, err := c.findInFile(ctx, n.node, n.saved)
	if err != nil {
		return n.saved, err
	}
	places := found.nearest
	if places != nil && places[0].first == n.saved.first && c.placesWithSymbol(ctx, places[:1], n.symbol) != nil {
		return places[0], nil
	}
	if _, atRevision := c.blobs[n.saved.path]; atRevision {
		return n.saved, errors.New("these are not the lines that were saved, and a commit's lines never move")
	}
	places = c.placesWithSymbol(ctx, places, n.symbol.moved())
	switch {
	case places == nil:
		return n.saved, errLinesChanged
	case c.mayBeCopy(ctx, n, found, places):
		return n.saved, fmt.Errorf("%w, or have moved; what is at %s may be a copy", errLinesChanged, listFew(places, few))
	}
	return places[0], nil
}

// mayBeCopy reports whether the nearest match with the node's owner could be other lines than the node's.
// The saved total counted matches with any owner, so each test takes the count that cannot raise a false alarm.
func (c *checker) mayBeCopy(ctx context.Context, n *savedNode, found matches, withOwner []location) bool {
	savedTotal := n.Copies + 1
	if found.total < savedTotal { // one of the copies has gone, and it may be the node's
		return true
	}
	knowsTotal := n.Hash != ""                     // the first format has no count
	if knowsTotal && len(withOwner) > savedTotal { // there is a new one
		return true
	}
	wasUnique := n.Copies == 0 // or else a declaration on the old line may be one of its copies, moved with it
	return wasUnique && c.declarationStayed(ctx, n, withOwner[0])
}

// declarationStayed reports whether the symbol is still declared on the line from which it would have moved.
func (c *checker) declarationStayed(ctx context.Context, n *savedNode, place location) bool {
	own := c.declarationsIn(ctx, place.path, n.symbol)
	around := slices.IndexFunc(own, place.overlaps)
	if around < 0 {
		return false
	}
	shift := place.first - n.saved.first
	return slices.ContainsFunc(own, func(d location) bool { return d.first == own[around].first-shift })
}

// declarationsIn returns the symbol's own declarations in a file. One that cannot be read has none.
func (c *checker) declarationsIn(ctx context.Context, file string, symbol citedSymbol) []location {
	s, _ := c.searchSymbol(ctx, location{file, 1, endOfFile}, symbol)
	own, _ := s.declarations()
	return own
}

// moveNode gives the node the place at which its lines and its symbol hold.
func (c *checker) moveNode(ctx context.Context, n *savedNode) error {
	lines := n.excerptLines()
	c.scanRange(ctx, n.now, func(_ int, line []byte) bool {
		if len(lines) == 0 || !sameLine(lines[0], string(decodeLine(line))) {
			return false
		}
		lines = lines[1:]
		return true
	})
	if len(lines) > 0 {
		return errors.New("its excerpt is not a copy of its lines")
	}
	if n.now != n.saved {
		c.con.debug("node %q has moved from %s to %s", n.ID, n.Location, n.now)
	}
	n.Location, n.Reason = n.now.spelling(n.Location), ""
	if c.repo.secrets.redact(n.Excerpt) != n.Excerpt { // once blanked, only a hash can find it again
		c.addHash(ctx, n.node)
	}
	return nil
}

// A staleError says which nodes of a saved map no longer hold.
type staleError struct {
	report   string
	question string
	missing  int      // how many of those nodes' files are
	outside  []string // the absolute paths of those that lie in no folder that was given
	count    int
}

func (e *staleError) Error() string { return e.report }

func (c *checker) explainStale(ctx context.Context, m *codemap, stale []*savedNode) *staleError {
	c.scan(ctx)                          // for the secrets, before any line is clipped
	faults := make([]string, len(stale)) // those past the limit are only counted
	for i, n := range stale[:min(len(stale), maxFaults)] {
		n.Reason = n.fault.Error()
		if n.fault == errMissing {
			n.Reason += c.suggestPath(ctx, n.saved.path)
		}
		faults[i] = strings.Join(append([]string{n.describeFault()}, c.describeChange(ctx, n)...), "\n    ")
	}
	const format = "the codemap is stale: %d of %d nodes no longer hold\n  %s"
	e := &staleError{question: m.Question, count: len(stale)}
	e.report = fmt.Sprintf(format, len(stale), len(m.Nodes), strings.Join(firstFew(faults, maxFaults), "\n  "))
	for _, n := range stale {
		if errors.Is(n.fault, errMissing) {
			e.missing++
		} else if errors.Is(n.fault, errOutside) {
			e.outside = append(e.outside, c.repo.absolute(n.saved.path))
		}
	}
	return e
}

// describeChange says where the node's symbol is now declared, and which lines only it or only the excerpt has.
func (c *checker) describeChange(ctx context.Context, n *savedNode) []string {
	own := c.declarationsIn(ctx, n.saved.path, n.symbol)
	if own == nil {
		return nil
	}
	d := slices.MinFunc(own, nearestTo(n.saved))
	report := []string{oneLine(n.Symbol) + " is now at " + d.String()}
	if n.Excerpt == "" {
		return report
	}
	n.Excerpt = c.repo.secrets.redact(n.Excerpt)
	before, after := n.excerptLines(), strings.Split(c.copyRange(ctx, d, maxFullExcerpt), "\n")

	// The excerpt may be only a part of the declaration. Its lines that were kept tell which part.
	start, end := n.saved.first-d.first, 0
	for i, line := range slices.Backward(before) {
		if at := slices.Index(after, line); at >= 0 && symbolName.MatchString(line) {
			start, end = at-i, max(end, at+1)
		}
	}
	start = min(max(start, 0), len(after))
	end = min(max(end, start+len(before)), len(after))
	report = append(report, linesOnlyIn(before, after, '-', n.saved.first)...)
	return append(report, linesOnlyIn(after[start:end], before, '+', d.first+start)...)
}

// linesOnlyIn numbers and marks the first few lines that the others lack.
func linesOnlyIn(lines, others []string, mark rune, first int) (only []string) {
	for i, line := range lines {
		if !isBlank(line) && !slices.Contains(others, line) {
			only = append(only, fmt.Sprintf("%d %c %s", first+i, mark, clip(strings.TrimSpace(line), maxChangeWidth)))
		}
	}
	return firstFew(only, maxChangesShown)
}
