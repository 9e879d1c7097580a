// Holding one citation's lines and symbol against its file.

package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	maxLineDrift = 3 // by which a range may miss its symbol and be repaired
	maxMentions  = 8 // listed in a fault

	// A declaration is sought this far from the range, in lines cut this short, to bound memory.
	reachAbove, reachBelow, reachWidth = 15_000, 1000, 800
)

// checkLines returns the location with its end inside the file, and widened if it just missed the symbol.
func (c *checker) checkLines(ctx context.Context, l location, symbol string) (location, error) {
	s := symbolSearch{cited: l, symbol: readSymbol(symbol), offset: max(l.first-reachAbove, 1)}
	count, err := c.scanCited(ctx, l.path, s.read)
	if err != nil {
		return l, err
	}
	if count == 0 && (l.last == 1 || l.isWholeFile()) {
		count = 1
	}
	if l.first > count {
		return l, fmt.Errorf("the file has only %d lines%s", count, s.whereItIs())
	}
	l.last = min(l.last, count)
	if s.inRange || s.encloses() || s.namesFile() || s.spansLines() {
		return l, nil
	}
	if widened, ok := s.widen(l); ok {
		return widened, nil
	}
	if s.mentions == nil {
		const cure = "give a name from these lines or the declaration around them, or no symbol"
		return l, fmt.Errorf("%q is not in this file; %s", clip(s.symbol.name, 100), cure)
	}
	return l, fmt.Errorf("the symbol is neither in these lines nor declared around them%s", s.whereItIs())
}

// A symbolSearch is what one pass over a file learns of a citation.
type symbolSearch struct {
	cited  location
	symbol citedSymbol

	inRange  bool
	declared bool     // somewhere in the file
	mentions []int    // the numbers of the first few lines with the symbol
	offset   int      // the number of near's first line
	near     []string // the lines within reach
	hits     []int    // the lines with the symbol that are within reach or drift, counted from offset
}

// read takes the file's next line, and reports whether it needs more.
func (s *symbolSearch) read(number int, line []byte) bool {
	if s.inRange || s.symbol.name == "" {
		s.inRange = true
		return number < s.cited.last
	}
	inReach := s.offset <= number && number <= s.cited.first+reachBelow
	if inReach {
		s.near = append(s.near, string(line[:min(len(line), reachWidth)]))
	}
	if !s.symbol.isIn(line) {
		return true
	}
	s.declared = s.declared || s.isDeclaredBy(line)
	s.inRange = s.cited.first <= number && number <= s.cited.last
	if inReach || s.cited.last < number && number <= s.cited.last+maxLineDrift {
		s.hits = append(s.hits, number-s.offset)
	}
	if len(s.mentions) <= maxMentions {
		s.mentions = append(s.mentions, number)
	}
	return true
}

func (s *symbolSearch) encloses() bool {
	return newSource(s.cited.path, s.near).encloses(s.hits, s.cited.first-s.offset)
}

func (s *symbolSearch) isDeclaredBy(line []byte) bool {
	name, _ := declaredName(string(bytes.TrimSpace(decodeText(line[:min(len(line), reachWidth)]))), true)
	return name == s.symbol.name
}

// namesFile holds for a component or module that has no name but its file's.
func (s *symbolSearch) namesFile() bool { return !s.declared && s.symbol.namesFile(s.cited.path) }

// spansLines reports whether a title's words come in order, a run to a line, in the first lines of blocks
// around the range or in it. So a test's title may start with its group's, and a method's name with its class.
func (s *symbolSearch) spansLines() bool {
	words := s.symbol.title
	near := newSource(s.cited.path, s.near)
	first, last := s.cited.first-s.offset, s.cited.last-s.offset
	for i := 0; i <= last && i < len(s.near) && len(words) > 0; i++ {
		n := wordsInLine(words, []byte(s.near[i]))
		if n == 0 {
			continue
		}
		name, _ := declaredName(strings.TrimSpace(s.near[i]), false) // of a block on one line
		if near.encloses([]int{i}, max(first, i+1)) || i >= first && name != "" {
			words = words[n:]
		}
	}
	return len(s.symbol.title) > 0 && len(words) == 0
}

// widen takes in the nearest line with the symbol, if that is within drift.
func (s *symbolSearch) widen(l location) (widened location, ok bool) {
	for drift := 1; drift <= maxLineDrift; drift++ {
		if slices.Contains(s.hits, l.last+drift-s.offset) {
			return location{l.path, l.first, l.last + drift}, true
		}
		if slices.Contains(s.hits, l.first-drift-s.offset) {
			return location{l.path, l.first - drift, l.last}, true
		}
	}
	return l, false
}

// whereItIs is the end of a fault's message.
func (s *symbolSearch) whereItIs() string {
	if s.mentions == nil {
		return ""
	}
	return fmt.Sprintf("; %q is on line %s", clip(s.symbol.name, 100), listFew(s.mentions, maxMentions))
}

// listFew ends with an ellipsis if there are more items than it may list.
func listFew[T any](items []T, most int) string {
	var list []string
	for _, item := range items[:min(len(items), most)] {
		list = append(list, fmt.Sprint(item))
	}
	if len(items) > most {
		list = append(list, ellipsis)
	}
	return strings.Join(list, ", ")
}
