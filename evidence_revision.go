// A file at another revision, written REV:path as git writes it. It is read through git, inside the sandbox.

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxRevisionFile = 8 * MiB // it is held in memory

var (
	// A revision cannot start with a dash. Its path is relative and has a letter, unlike in "C:\a.c" and "a.c:8".
	revisionPath = regexp.MustCompile(`^([\pL\pN_@][^:]*):((?:[^/\\].*)?\pL.*)$`)
	regularBlob  = regexp.MustCompile(`(?m)^100\d+ blob (\w+)\t(.*)$`) // a line of git ls-tree
)

// useHistory lets nodes cite revisions. git runs a bash command at the root and returns its stdout.
// Where that can show no history, whyNot says why.
func (c *checker) useHistory(git func(ctx context.Context, command string) string, whyNot string) {
	c.git, c.whyNoHistory = git, whyNot
}

// findAtRevision reads a file into c.blobs, and returns its name there: a short hash, a colon and its whole path.
func (c *checker) findAtRevision(ctx context.Context, revision, written string) (string, error) {
	if c.whyNoHistory != "" {
		return "", fmt.Errorf("there is no such file, and no revision can be read: %s", c.whyNoHistory)
	}
	git := func(format string, word string) string { return c.git(ctx, fmt.Sprintf(format, shellQuote(word))) }
	commit := strings.TrimSpace(git("git rev-parse --verify --short=10 %s", revision+"^{commit}"))
	if commit == "" {
		return "", fmt.Errorf("%q is not a commit here; if another clone has it, git fetch it", clip(revision, 100))
	}

	// As in the working tree, a model may write only the end of a path.
	// git's paths start at the top, unless they start with a dot and a slash.
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		written = c.repo.nameFromTop(written)
	}
	written = path.Clean(written)
	tree := git("git -c core.quotePath=false ls-tree --full-tree -r "+commit+" | grep -F -e %s", written)
	blobs := map[string]string{}
	for _, m := range regularBlob.FindAllStringSubmatch(tree, -1) {
		if strings.HasSuffix("/"+m[2], "/"+written) {
			blobs[m[2]] = m[1]
		}
	}
	files := slices.Sorted(maps.Keys(blobs))
	switch {
	case blobs[written] != "":
		files = []string{written}
	case len(files) == 0:
		return "", fmt.Errorf("%s has no such file", commit)
	case len(files) > 1:
		return "", fmt.Errorf("the path does not tell which file of %s; give all of it: %s", commit, listFew(files, few))
	}
	file, name := files[0], commit+":"+files[0]
	if isSecretName(file) {
		return "", errHidden
	}
	if c.repo.bars(enclosingTop(c.repo.root) + "/" + file) {
		return "", errBarred
	}
	size, err := strconv.Atoi(strings.TrimSpace(git("git cat-file -s %s", blobs[file])))
	if err != nil {
		return "", errors.New("this partial clone lacks its text; git show, outside lmg, will fetch it")
	}
	if size > maxRevisionFile {
		return "", fmt.Errorf("it is %w", limitError(maxRevisionFile))
	}
	c.blobs[name] = []byte(git("git cat-file blob %s", blobs[file]))
	return name, nil
}

// scanLines is the repository's, and also reads what findAtRevision found.
func (c *checker) scanLines(ctx context.Context, file string, visit func(number int, line []byte) bool) (int, error) {
	blob, atRevision := c.blobs[file]
	if !atRevision {
		return c.repo.scanLines(ctx, file, visit)
	}
	count := 0
	for line := range bytes.Lines(blob) {
		count++
		if !visit(count, bytes.TrimSuffix(line, []byte("\n"))) {
			break
		}
	}
	return count, nil
}
