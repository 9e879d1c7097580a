// Holding a codemap's nodes against the files.
//
// A citation is true if its file and lines exist, and its symbol is in those lines or names a
// declaration around them. Refusing a true one costs a paid round, so doubt favours the citation.
//
// The room also offers addExcerpts; and recheck for a saved codemap, with its staleError and refreshAdvice.

package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"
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
		l, err := c.verifyNode(ctx, &nodes[i])
		if err == nil {
			continue
		}
		n.Reason = err.Error()
		if errors.Is(err, errMissing) && len(unverified) < maxFaults {
			n.Reason += suggestPath(l.path, files())
		}
		unverified = append(unverified, n)
	}
	return unverified
}

func describeFaults(unverified []node) (faults []string) {
	for _, n := range unverified {
		fault := fmt.Sprintf("node %q, %s: %s", clip(n.ID, 100), clip(n.Location, 300), n.Reason)
		faults = append(faults, oneLine(fault))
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
		clean, _, err := c.repo.resolve(l.path)
		if err != nil {
			continue
		}
		l.path = clean
		if l.first < 1 || l.last < l.first {
			return l, errors.New("lines count from 1, and the first comes before the last")
		}
		return l, nil
	}
	_, _, err := c.repo.resolve(all[0].path)
	return all[0], err
}

// suggestPath names the files that were probably meant: those with the same name, or else
// those with the same name but for its case or extension.
func suggestPath(missing string, files []listed) string {
	const maxSuggestions = 5
	var same, similar []string
	for _, f := range files {
		if path.Base(f.path) == path.Base(missing) {
			same = append(same, f.path)
		} else if strings.EqualFold(fileStem(f.path), fileStem(missing)) {
			similar = append(similar, f.path)
		}
	}
	if same == nil {
		same = similar
	}
	if same == nil {
		return "; give a path from the repository's root"
	}
	return "; did you mean " + strings.Join(same[:min(len(same), maxSuggestions)], " or ") + "?"
}

func fileStem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
