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
	"path"
	"strings"
	"time"
)

const checkerListTime = time.Second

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

// verifyNode repairs the node's location, or else returns it as far as it was understood.
func (c *checker) verifyNode(ctx context.Context, n *node) (location, error) {
	l, err := c.locate(ctx, n.Location)
	trial := pathTrial{location: l, fault: err}
	if err == nil {
		trial = c.try(ctx, l, n.Symbol)
	}
	if c.shown != nil {
		trial = c.completePath(ctx, n, trial)
	}
	if trial.fault == nil {
		n.Location = trial.spelling(n.Location)
	}
	return trial.location, trial.fault
}

// locate returns the first reading of the text that names a file.
func (c *checker) locate(ctx context.Context, text string) (location, error) {
	readings := locationReadings(text)
	if readings == nil {
		return location{}, errNoLocation
	}
	for _, l := range readings {
		file, err := c.findFile(ctx, l.path)
		if err != nil {
			continue
		}
		l.path = file
		if !l.isRange() {
			return l, errors.New("lines count from 1, and the first comes before the last")
		}
		return l, nil
	}
	plainest := readings[0]
	_, err := c.findFile(ctx, plainest.path)
	if plainest.isWholeFile() {
		err = fmt.Errorf("%w (%w)", err, errNoLocation)
	}
	return plainest, err
}

// findFile returns a path from the root, in the Unicode spelling that the disk has.
func (c *checker) findFile(ctx context.Context, written string) (string, error) {
	file, _, err := c.repo.resolve(written)
	if !errors.Is(err, errMissing) || isOnlyASCII(written) {
		return file, err
	}
	wanted := decompose(path.Clean(written))
	for _, f := range c.listFiles(ctx).files {
		if decompose(f.path) == wanted {
			return f.path, nil
		}
	}
	return "", err
}

// listFiles lists the tree when a path first needs it.
func (c *checker) listFiles(ctx context.Context) *listing {
	if c.listing == nil {
		ctx, cancel := context.WithTimeout(ctx, checkerListTime)
		defer cancel()
		c.listing = new(c.repo.list(ctx))
	}
	return c.listing
}

// scanCited is the repository's scanLines, but visits an empty file as editors show it: as one empty line.
func (c *checker) scanCited(ctx context.Context, file string, visit func(number int, line []byte) bool) (int, error) {
	count, err := c.repo.scanLines(ctx, file, visit)
	if count == 0 && err == nil {
		visit(1, nil)
	}
	return count, err
}

// scanRange gives visit the lines of a range, until it returns false.
func (c *checker) scanRange(ctx context.Context, l location, visit func(number int, line []byte) bool) error {
	_, err := c.scanCited(ctx, l.path, func(number int, line []byte) bool {
		return number < l.first || visit(number, line) && number < l.last
	})
	return err
}
