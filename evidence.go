// Holding a codemap's nodes against the files.
//
// A citation is true if its file and lines exist, and its symbol is in those lines or names a
// declaration around them. Refusing a true one costs a paid round, so doubt favours the citation.

package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxSlip = 3 // lines by which a range may miss its symbol and be repaired

	// A declaration is sought this far from the range, in lines cut this short, to bound memory.
	reachAbove, reachBelow, reachWidth = 15_000, 1000, 800
)

// verify repairs the nodes' locations in place, and returns the false nodes, each with its Reason.
func (r *repo) verify(ctx context.Context, nodes []node) (unverified []node) {
	files := sync.OnceValue(func() []listed {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		found, _ := r.walk(ctx, true, isSource)
		return found
	})
	for i, n := range nodes {
		if strings.TrimSpace(n.Location) == "" { // the schema's to report
			continue
		}
		nodes[i].Reason = ""
		if l, err := r.verifyNode(ctx, &nodes[i]); err != nil {
			if n.Reason = err.Error(); errors.Is(err, errMissing) && len(unverified) < maxFaults {
				n.Reason += suggestPath(l.path, files())
			}
			unverified = append(unverified, n)
		}
	}
	return unverified
}

func describeFaults(unverified []node) (faults []string) {
	for _, n := range unverified {
		faults = append(faults, oneLine(fmt.Sprintf("node %q, %s: %s", clip(n.ID, 100), clip(n.Location, 300), n.Reason)))
	}
	return faults
}

// cites reports whether any node's path satisfies is.
func (m *codemap) cites(is func(path string) bool) bool {
	return slices.ContainsFunc(m.Nodes, func(n node) bool {
		l, _ := parseLocation(n.Location)
		return is(l.path)
	})
}

func (r *repo) verifyNode(ctx context.Context, n *node) (location, error) {
	l, err := r.locate(n.Location)
	if err != nil {
		return l, err
	}
	if n.Excerpt != "" {
		l, err = r.followExcerpt(ctx, n, l)
	} else {
		l, err = r.checkLines(ctx, l, n.Symbol)
	}
	if err == nil {
		n.Location = l.spelling(n.Location)
	}
	return l, err
}

// locate returns the first reading of the text that names a file.
func (r *repo) locate(text string) (location, error) {
	all := readings(text)
	if all == nil {
		return location{}, errors.New("a location is a file's path, a colon and its lines, such as src/auth.c:142-171")
	}
	for _, l := range all {
		var err error
		if l.path, _, err = r.resolve(l.path); err == nil && (l.first < 1 || l.last < l.first) {
			return l, errors.New("lines count from 1, and the first comes before the last")
		} else if err == nil {
			return l, nil
		}
	}
	_, _, err := r.resolve(all[0].path)
	return all[0], err
}

// checkLines returns the location with any small slip repaired.
func (r *repo) checkLines(ctx context.Context, l location, symbol string) (location, error) {
	names := lastNames(symbol)
	held := names == nil
	near := source{syntax: syntaxOf(l.path)}
	offset := max(l.first-reachAbove, 1) // the number of near's first line
	var nearHits, elsewhere []int
	count, err := r.scanLines(ctx, l.path, func(number int, line []byte) bool {
		if held {
			return number < l.last
		}
		hit := slices.ContainsFunc(names, func(name string) bool { return hasWord(line, name) })
		held = hit && l.first <= number && number <= l.last
		if number >= offset && number <= l.first+reachBelow {
			near.lines = append(near.lines, string(line[:min(len(line), reachWidth)]))
		}
		if hit && number >= offset && (number <= l.first+reachBelow || number <= l.last+maxSlip) {
			nearHits = append(nearHits, number)
		}
		if hit && len(elsewhere) <= 8 {
			elsewhere = append(elsewhere, number)
		}
		return true
	})
	if err != nil {
		return l, err
	}
	if l.first > count {
		return l, fmt.Errorf("the file has only %d lines%s", count, whereIs(names, elsewhere))
	}
	if l.last = min(l.last, count); held || near.encloses(nearHits, offset, l) {
		return l, nil
	}
	for slip := 1; slip <= maxSlip; slip++ {
		if slices.Contains(nearHits, l.last+slip) {
			return location{l.path, l.first, l.last + slip}, nil
		}
		if slices.Contains(nearHits, l.first-slip) {
			return location{l.path, l.first - slip, l.last}, nil
		}
	}
	if elsewhere == nil {
		return l, fmt.Errorf("%q is not in this file; give a name from these lines or the declaration around them, or no symbol", clip(names[0], 100))
	}
	return l, fmt.Errorf("the symbol is neither in these lines nor declared around them%s", whereIs(names, elsewhere))
}

// encloses reports whether one of the hits names a declaration that reaches the range.
func (s *source) encloses(hits []int, offset int, l location) bool {
	target, effort := l.first-offset, 2_000_000 // lines to read: enough for any code that people write
	for _, hit := range slices.Backward(hits) {
		switch at := hit - offset; {
		case at < target && effort > 0:
			if code := strings.TrimSpace(s.lines[at]); strings.HasPrefix(code, "* ") && !strings.Contains(code, "(") {
				continue // inside a block comment, where the lexer cannot know it is
			}
			last := s.extent(at, min(target+100, len(s.lines))) // a little further, as the range may start on a blank line
			if effort -= last - at + 30; last >= target {
				return true
			}
		case at > target && at < len(s.lines) && strings.HasPrefix(strings.TrimSpace(s.lines[at]), "}"):
			// typedef struct { … } name;
			if !slices.ContainsFunc(s.lines[target+1:at], func(line string) bool {
				return strings.HasPrefix(strings.TrimSpace(line), "}") && indentOf(line) <= indentOf(s.lines[at])
			}) && (indentOf(s.lines[target]) > indentOf(s.lines[at]) || s.extent(target, at+1) == at) {
				return true
			}
		}
	}
	return false
}

func whereIs(names []string, lines []int) string {
	if lines == nil {
		return ""
	}
	var list []string
	for _, n := range lines {
		list = append(list, strconv.Itoa(n))
	}
	if len(list) > 8 {
		list[8] = ellipsis
	}
	return fmt.Sprintf("; %q is on line %s", clip(names[0], 100), strings.Join(list, ", "))
}

// suggestPath names the files that were probably meant: those with the same name that share
// the longest ending, or else those with the same name but for its case or extension.
func suggestPath(missing string, files []listed) string {
	stem := func(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }
	var best []string
	most := 0
	for _, f := range files {
		if !strings.EqualFold(stem(f.path), stem(missing)) {
			continue
		}
		shared := 0
		for shared < min(len(f.path), len(missing)) && f.path[len(f.path)-1-shared] == missing[len(missing)-1-shared] {
			shared++
		}
		if shared > most {
			best, most = nil, shared
		}
		if shared == most {
			best = append(best, f.path)
		}
	}
	if best == nil {
		return "; give a path from the repository's root"
	}
	return "; did you mean " + strings.Join(best[:min(len(best), 3)], " or ") + "?"
}
