// Holding a codemap's nodes against the files: which file a citation means, and whether it holds there.
//
// A citation is true if its file and lines exist, and its symbol is in those lines or names a
// declaration around them. Refusing a true one costs a paid round, so doubt favours the citation.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const maxNamesakesTried = 500 // files that the conversation never showed

var (
	errNoLocation = errors.New("a location is a file's path, a colon and its lines, such as src/auth.c:142-171")
	errNoRange    = errors.New("lines count from 1, and the first comes before the last")
)

// A checker holds citations against one repository.
type checker struct {
	repo    *repo
	con     *console
	shown   func(path string) bool // nil unless paths are to be completed
	listing *listing               // nil until one is needed
	warned  map[string]bool        // the files that are not UTF-8

	attachment attachment

	git          func(ctx context.Context, command string) string
	whyNoHistory string
	blobs        map[string][]byte // the files at other revisions, by COMMIT:path
}

// newChecker is for a saved map, whose paths are whole.
func newChecker(r *repo, con *console) *checker {
	return &checker{
		repo: r, con: con, warned: map[string]bool{}, blobs: map[string][]byte{}, whyNoHistory: "git was not started",
	}
}

// newFinishChecker is for a model's nodes, which may cite the attachment, and give only the end of a path.
// shown says whether the model has seen a file's text.
func newFinishChecker(r scannedRepo, con *console, attached attachment, shown func(path string) bool) *checker {
	c := newChecker(r.repo, con)
	c.attachment, c.shown = attached, shown
	c.setListing(r.tree.listing)
	return c
}

// verify repairs the nodes' locations in place, and returns the false nodes, each with its Reason.
func (c *checker) verify(ctx context.Context, nodes []node) (unverified []node) {
	for i, n := range nodes {
		if strings.Trim(n.Location, " \t\n\f\r") == "" { // the schema reports a location of only these blanks
			continue
		}
		l, err := c.checkNode(ctx, n)
		if err == nil {
			nodes[i].Location = l.spelling(n.Location)
			continue
		}
		n.Reason = err.Error()
		if errors.Is(err, errMissing) && len(unverified) < maxFaults {
			n.Reason += c.suggestPath(ctx, l.path)
		}
		unverified = append(unverified, n)
	}
	return unverified
}

func (c *checker) checkNode(ctx context.Context, n node) (location, error) {
	if n.inAttachment() {
		return c.checkQuotation(n)
	}
	l, err := c.chooseFile(ctx, n)
	if err != nil {
		return l, err
	}
	l, err = c.checkLines(ctx, l, readSymbol(n.Symbol))
	err = cmp.Or(c.checkNotReplaced(ctx, n.Location, l), err)
	if err != nil && !strings.Contains(n.Location, l.path) { // the model may not know which file was taken
		err = fmt.Errorf("in %s, %w", l.path, err)
	}
	return l, err
}

// chooseFile never guesses. A path that exists is never replaced, and one that does not is the end of a longer one.
func (c *checker) chooseFile(ctx context.Context, n node) (location, error) {
	l, err := c.locate(ctx, n.Location)
	if c.shown == nil || err == nil && c.shown(l.path) {
		return l, err
	}
	short, namesakes := c.namesakes(ctx, n.Location)
	isOwnFile := err == nil && strings.HasPrefix(n.writtenPath(), "./")
	added := c.addedByDiff(n.writtenPath())
	switch {
	case added != nil && !isOwnFile && !slices.ContainsFunc(namesakes, c.shown):
		return l, fmt.Errorf("only the diff has %s; cite it as %s:%[1]s:first-last, or a namesake here as ./path",
			added[0].path, stdinName)
	case err == nil && slices.ContainsFunc(namesakes, c.shown):
		return l, fmt.Errorf("you were shown %s, and not this file; give that path, or ./%s for this one",
			listFew(filter(namesakes, c.shown), few), l.path)
	case errors.Is(err, errMissing) && namesakes != nil:
		return c.completePath(ctx, short, readSymbol(n.Symbol), namesakes)
	}
	return l, err
}

// locate returns the first reading of the text that names a file. With an error, it returns the plainest.
func (c *checker) locate(ctx context.Context, text string) (location, error) {
	readings := locationReadings(text)
	if readings == nil {
		return location{}, errNoLocation
	}
	var fault error
	for _, l := range readings {
		file, err := c.findFile(ctx, l.path)
		if err != nil {
			fault = cmp.Or(fault, err)
			continue
		}
		l.path = file
		if !l.isRange() {
			return l, errNoRange
		}
		return l, nil
	}
	if readings[0].isWholeFile() {
		fault = fmt.Errorf("%w (%w)", fault, errNoLocation)
	}
	return readings[0], fault
}

// findFile returns a path from the root, in the Unicode spelling that the disk has; or else COMMIT:path.
func (c *checker) findFile(ctx context.Context, written string) (string, error) {
	file, _, err := c.repo.resolve(written)
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		if errors.Is(err, errMissing) {
			file, _, err = c.repo.resolve(form.String(written))
		}
	}
	// Cleaning would turn HEAD:../../a into the root's own a.
	if m := revisionPath.FindStringSubmatch(written); m != nil && (err != nil || strings.HasPrefix(m[2], "../")) {
		return c.findAtRevision(ctx, m[1], m[2])
	}
	return file, err
}

// completePath chooses among the files that end in a short path: by what was shown, and then by the symbol.
func (c *checker) completePath(ctx context.Context, l location, symbol citedSymbol, files []string) (location, error) {
	candidates := filter(files, c.shown)
	if candidates == nil && c.scan(ctx).complete && len(files) <= maxNamesakesTried {
		candidates = files
	}
	if len(candidates) > 1 && symbol.names != nil {
		candidates = filter(candidates, func(file string) bool {
			_, err := c.checkLines(ctx, location{file, l.first, l.last}, symbol)
			return err == nil
		})
	}
	switch len(candidates) {
	case 0:
		return l, fmt.Errorf("the path does not tell which file; these end so: %s", listFew(files, few))
	case 1:
		return location{candidates[0], l.first, l.last}, nil
	}
	return l, fmt.Errorf("it may mean more than one file; give the whole path: %s", listFew(candidates, few))
}

// namesakes returns the files whose paths end as a location's does, and the reading of it by which they do.
func (c *checker) namesakes(ctx context.Context, text string) (location, []string) {
	for _, l := range locationReadings(text) {
		files := c.filesEndingIn(ctx, l.path)
		if files != nil && l.isRange() && !strings.HasPrefix(l.path, "./") { // that path says where it starts
			return l, files
		}
	}
	return location{}, nil
}

// filesEndingIn matches whole names, however Unicode spells them.
func (c *checker) filesEndingIn(ctx context.Context, ending string) (found []string) {
	ending = "/" + decompose(path.Clean(ending))
	for _, file := range c.scan(ctx).files {
		if strings.HasSuffix("/"+decompose(c.repo.nameFromTop(file)), ending) {
			found = append(found, file)
		}
	}
	return found
}

// suggestPath ends the fault of a missing file with those that have its name, but for its case or extension.
func (c *checker) suggestPath(ctx context.Context, missing string) string {
	var similar []string
	for _, file := range c.scan(ctx).files {
		if strings.EqualFold(decompose(fileStem(file)), decompose(fileStem(missing))) {
			similar = append(similar, file)
		}
	}
	if similar == nil {
		return "; give a path from the repository's root"
	}
	return "; did you mean " + listFew(similar, few) + "?"
}

// scan walks the tree, once, for a saved map. That lists the files, and teaches the redactor the env files' secrets.
func (c *checker) scan(ctx context.Context) *listing {
	if c.listing == nil {
		c.setListing(c.repo.scan(ctx, forSurvey).tree.listing)
	}
	return c.listing
}

func (c *checker) setListing(l listing) {
	l.files = slices.Concat(l.files, l.packageFiles)
	c.listing = &l
}

// scanRange gives visit the lines of a range, until it returns false. It returns the number of the last line
// that it read. An empty file has one empty line, as editors show it.
func (c *checker) scanRange(ctx context.Context, l location, visit func(number int, line []byte) bool) (int, error) {
	inRange := func(number int, line []byte) bool { return number < l.first || visit(number, line) && number < l.last }
	count, err := c.scanLines(ctx, l.path, inRange)
	if count == 0 && err == nil {
		inRange(1, nil)
	}
	return max(count, 1), err
}
