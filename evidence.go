// Holding a codemap's nodes against the files.
//
// A citation is true if its file and lines exist, and its symbol is in those lines or names a
// declaration around them. Refusing a true one costs a paid round, so doubt favours the citation.
//
// The room also offers withShown; addExcerpts; and recheck for a saved codemap, with its staleError and refreshAdvice.

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

var errNoLocation = errors.New("a location is a file's path, a colon and its lines, such as src/auth.c:142-171")

// A checker holds citations against one repository.
type checker struct {
	repo    *repo
	con     *console
	shown   func(path string) bool // nil unless paths are to be completed
	listing *listing               // nil until one is needed
}

func newChecker(r *repo, con *console) *checker { return &checker{repo: r, con: con} }

// verify repairs the nodes' locations in place, and returns the false nodes, each with its Reason.
func (c *checker) verify(ctx context.Context, nodes []node) (unverified []node) {
	for i, n := range nodes {
		if strings.Trim(n.Location, " \t\n\f\r") == "" { // the schema's to report, which knows only these blanks
			continue
		}
		nodes[i].Reason = ""
		l, err := c.verifyNode(ctx, &nodes[i])
		if err == nil {
			continue
		}
		n.Reason = err.Error()
		if errors.Is(err, errMissing) && len(unverified) < maxFaults {
			n.Reason += suggestPath(l.path, c.listFiles(ctx).files)
		}
		unverified = append(unverified, n)
	}
	return unverified
}

func (c *checker) verifyNode(ctx context.Context, n *node) (location, error) {
	l, err := c.locate(n.Location)
	asWritten := pathTrial{location: l, fault: err}
	if err == nil {
		asWritten = c.try(ctx, l, n.Symbol)
	}
	settled := c.settle(ctx, n, asWritten)
	if settled.fault == nil {
		n.Location = settled.spelling(n.Location)
	}
	return settled.location, settled.fault
}

// locate returns the first reading of the text that names a file.
func (c *checker) locate(text string) (location, error) {
	all := locationReadings(text)
	if all == nil {
		return location{}, errNoLocation
	}
	for _, l := range all {
		clean, _, err := c.repo.resolve(l.path)
		if err != nil {
			continue
		}
		l.path = clean
		if !l.isRange() {
			return l, errors.New("lines count from 1, and the first comes before the last")
		}
		return l, nil
	}
	_, _, err := c.repo.resolve(all[0].path)
	if all[0].isWholeFile() {
		err = fmt.Errorf("%w (%w)", err, errNoLocation)
	}
	return all[0], err
}
