// Holding a codemap's nodes against the files.
//
// A citation is true if its file and lines exist, and its symbol is in those lines or names a
// declaration around them. Refusing a true one costs a paid round, so doubt favours the citation.
//
// The room also offers addExcerpts, and recheck for a saved codemap.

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

// A checker holds citations against one repository.
type checker struct {
	repo *repo
	con  *console
}

func newChecker(r *repo, con *console) *checker { return &checker{repo: r, con: con} }

// verify repairs the nodes' locations in place, and returns the false nodes, each with its Reason.
func (c *checker) verify(ctx context.Context, nodes []node) (unverified []node) {
	files := sync.OnceValue(func() []listed {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		return c.repo.list(ctx).files
	})
	for i, n := range nodes {
		if strings.TrimSpace(n.Location) == "" { // the schema's to report
			continue
		}
		nodes[i].Reason = ""
		if l, err := c.verifyNode(ctx, &nodes[i]); err != nil {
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

func (c *checker) verifyNode(ctx context.Context, n *node) (location, error) {
	l, err := c.locate(n.Location)
	if err != nil {
		return l, err
	}
	l, err = c.checkLines(ctx, l, n.Symbol)
	if err == nil {
		n.Location = l.spelling(n.Location)
	}
	return l, err
}

// locate returns the first reading of the text that names a file.
func (c *checker) locate(text string) (location, error) {
	all := readings(text)
	if all == nil {
		return location{}, errors.New("a location is a file's path, a colon and its lines, such as src/auth.c:142-171")
	}
	for _, l := range all {
		var err error
		if l.path, _, err = c.repo.resolve(l.path); err == nil && (l.first < 1 || l.last < l.first) {
			return l, errors.New("lines count from 1, and the first comes before the last")
		} else if err == nil {
			return l, nil
		}
	}
	_, _, err := c.repo.resolve(all[0].path)
	return all[0], err
}

// checkLines returns the location with any small slip repaired.
func (c *checker) checkLines(ctx context.Context, l location, symbol string) (location, error) {
	names := lastNames(symbol)
	held := names == nil
	near := newSource(l.path, nil)
	offset := max(l.first-reachAbove, 1) // the number of near's first line
	var nearHits, elsewhere []int
	count, err := c.repo.scanLines(ctx, l.path, func(number int, line []byte) bool {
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
	if l.last = min(l.last, count); held || near.encloses(nearHits, offset, l.first) {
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
