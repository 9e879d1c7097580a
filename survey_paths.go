// Matching a path from anywhere, such as a container, Windows or a link, to a file by its ending.

package main

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	maxPlaces     = 400
	maxFilePlaces = 100 // of those, in one file
	maxClueFiles  = 40
	maxNamesakes  = 3 // a path that may be more files than this points nowhere
)

// A pathIndex has a tree's paths by their last names.
type pathIndex map[string][]string

func newPathIndex(files []listed) pathIndex {
	index := pathIndex{}
	for _, f := range files {
		name := path.Base(spacesAsSlashes(f.path))
		index[name] = append(index[name], f.path)
	}
	return index
}

// spacesAsSlashes lets a path be found by its last word, since in a line of text no one can tell where it starts.
func spacesAsSlashes(file string) string { return strings.ReplaceAll(file, " ", "/") }

func (index pathIndex) namesakes(file string) []string {
	return index[path.Base(spacesAsSlashes(file))]
}

// locate returns the first places that lie in the tree, with the tree's own paths.
func (index pathIndex) locate(places []place) (located []place) {
	inFile := map[string]int{}
	found := map[[2]string][]string{}
	for _, p := range places {
		key := [2]string{p.path, p.context}
		if _, known := found[key]; !known {
			found[key] = index.find(p)
		}
		for _, file := range found[key] {
			p.path = file
			hasRoom := inFile[p.path] < maxFilePlaces && (inFile[p.path] > 0 || len(inFile) < maxClueFiles)
			if hasRoom && len(located) < maxPlaces {
				inFile[p.path]++
				located = append(located, p)
			}
		}
	}
	return located
}

// A sentence in a script with no spaces, or a bracket, may run into a path.
var pathLeadIn = regexp.MustCompile(`^.*[` + unspacedScripts + `\p{Hiragana}]|^\[`)

func (index pathIndex) normalise(written string) string {
	written = strings.ReplaceAll(written, `\`, "/")
	if unescaped, err := url.PathUnescape(written); err == nil {
		written = unescaped
	}
	if index.namesakes(written) == nil {
		return pathLeadIn.ReplaceAllString(written, "")
	}
	return written
}

var dependencyPath = regexp.MustCompile(`(?:site-packages|dist-packages|node_modules|/gems|/pkg/mod|/\.cargo|/rustc` +
	`|/vendor|^/usr/(?:local/)?(?:lib|include|go)|/lib/python[\d.]+)/`)

// find returns the files that a place may mean: those whose paths end most like its own.
func (index pathIndex) find(p place) (files []string) {
	written := index.normalise(p.path)
	namesakes := index.namesakes(written)
	if len(namesakes) == 0 {
		return nil
	}
	needed := 1
	if dependencyPath.MatchString(written) {
		needed = 2 // a library's models.py is not ours, but the project itself may be installed there
	}
	context := wordSet(strings.NewReplacer(".", " ", "/", " ", `\`, " ").Replace(p.context))
	var best pathLikeness
	for _, file := range namesakes {
		likeness := likenessOf(spacesAsSlashes(file), spacesAsSlashes(written), context)
		switch order := slices.Compare(likeness[:], best[:]); {
		case likeness[0] < needed:
		case order > 0:
			best = likeness
			files = []string{file}
		case order == 0:
			files = append(files, file)
		}
	}
	if len(files) > maxNamesakes {
		return nil
	}
	return files
}

// A pathLikeness is, in order of weight: how many names two paths end with; how many of the file's other
// folders stand in the context, as a Java frame's package does; and whether it has no other folders.
type pathLikeness [3]int

func likenessOf(file, written string, context map[string]bool) (likeness pathLikeness) {
	names := strings.Split(file, "/")
	shared := sharedEnding(file, written)
	likeness[0] = shared
	for _, name := range names[:len(names)-shared] {
		if context[name] {
			likeness[1]++
		}
	}
	if shared == len(names) {
		likeness[2] = 1
	}
	return likeness
}

// sharedEnding returns how many names two paths have in common at their ends.
func sharedEnding(a, b string) (shared int) {
	for a != "." && path.Base(a) == path.Base(b) {
		a, b = path.Dir(a), path.Dir(b)
		shared++
	}
	return shared
}

// shortest returns as little of a path as tells it from the others.
func (index pathIndex) shortest(file string) string {
	needed := 1
	for _, other := range index.namesakes(file) {
		if other != file {
			needed = max(needed, sharedEnding(file, other)+1)
		}
	}
	names := strings.Split(file, "/")
	return strings.Join(names[max(len(names)-needed, 0):], "/")
}
