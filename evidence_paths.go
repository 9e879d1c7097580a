// Which file a citation means, when its path is not simply that of one.
//
// A model may write only the end of a path. The files that end so are told apart by whether the
// citation holds in them, and then by which the conversation has shown. What is still in doubt is a fault.

package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	maxNamesakesTried = 500 // of those that were never shown
	maxPathsListed    = 8   // in one fault
)

// withShown returns a checker that completes paths. shown says whether the conversation has shown a file.
func (c *checker) withShown(shown func(path string) bool) *checker {
	completing := *c
	completing.shown = shown
	return &completing
}

// A pathTrial is a citation held against one of the files that it may mean.
type pathTrial struct {
	location
	repaired bool
	fault    error
}

func (c *checker) try(ctx context.Context, l location, symbol string) pathTrial {
	checked, err := c.checkLines(ctx, l, symbol)
	return pathTrial{location: checked, repaired: checked != l && !l.isWholeFile(), fault: err}
}

func (c *checker) tryEach(ctx context.Context, l location, files []string, symbol string) (trials []pathTrial) {
	for _, file := range files {
		trials = append(trials, c.try(ctx, location{file, l.first, l.last}, symbol))
	}
	return trials
}

// completePath returns the citation in the one file that it can mean. asWritten is its trial at the path as written.
func (c *checker) completePath(ctx context.Context, n *node, asWritten pathTrial) pathTrial {
	if asWritten.fault == nil && c.shown(asWritten.path) {
		return asWritten
	}
	l, namesakes := c.namesakes(ctx, n.Location, asWritten.path)
	if namesakes == nil {
		return asWritten
	}
	shown, unshown := c.divideByShown(namesakes)
	tried := c.tryEach(ctx, l, shown, n.Symbol)
	held := trialsHeld(tried)
	allKnown := c.listing.complete && len(unshown) <= maxNamesakesTried
	if held == nil && asWritten.fault != nil && allKnown {
		others := c.tryEach(ctx, l, unshown, n.Symbol)
		held = trialsHeld(others)
		if tried == nil {
			tried = others
		}
	}
	switch {
	case len(held) == 1:
		return held[0]
	case asWritten.fault == nil:
		return asWritten
	case held != nil:
		return pathInDoubt(trialPaths(held))
	}
	return likeliestPathFault(asWritten, tried, namesakes)
}

func (c *checker) divideByShown(files []string) (shown, unshown []string) {
	for _, file := range files {
		if c.shown(file) {
			shown = append(shown, file)
		} else {
			unshown = append(unshown, file)
		}
	}
	return shown, unshown
}

// namesakes returns the files that a location may mean, other than one, and the reading of it by which they do.
func (c *checker) namesakes(ctx context.Context, text, except string) (location, []string) {
	for _, l := range locationReadings(text) {
		if !l.isRange() || strings.HasPrefix(l.path, "./") { // that path says where it starts
			continue
		}
		files := filesEndingIn(path.Clean(l.path), c.listFiles(ctx).files)
		files = slices.DeleteFunc(files, func(file string) bool { return file == except })
		if len(files) > 0 {
			return l, files
		}
	}
	return location{}, nil
}

// filesEndingIn matches whole names, however Unicode spells them.
func filesEndingIn(ending string, files []listed) (found []string) {
	ending = decompose(ending)
	plain := isOnlyASCII(ending)
	for _, f := range files {
		file := f.path
		if !plain {
			file = decompose(file)
		}
		if folder, ok := strings.CutSuffix(file, ending); ok && (folder == "" || strings.HasSuffix(folder, "/")) {
			found = append(found, f.path)
		}
	}
	return found
}

// trialsHeld returns those that hold as they were cited, or else those that hold once repaired.
func trialsHeld(trials []pathTrial) []pathTrial {
	var exact, repaired []pathTrial
	for _, t := range trials {
		switch {
		case t.fault != nil:
		case t.repaired:
			repaired = append(repaired, t)
		default:
			exact = append(exact, t)
		}
	}
	if exact == nil {
		return repaired
	}
	return exact
}

// likeliestPathFault is the fault of the file that was most likely meant, since none is known to hold.
func likeliestPathFault(asWritten pathTrial, tried []pathTrial, namesakes []string) pathTrial {
	switch {
	case !errors.Is(asWritten.fault, errMissing):
		return asWritten
	case len(tried) == 1:
		return pathTrial{fault: fmt.Errorf("in %s, %w", tried[0].path, tried[0].fault)}
	case len(tried) == 0:
		return pathInDoubt(namesakes)
	}
	return pathTrial{fault: fmt.Errorf("it holds in none of the files that end so; give the whole path: %s",
		listPaths(trialPaths(tried)))}
}

func pathInDoubt(files []string) pathTrial {
	return pathTrial{fault: fmt.Errorf("the path does not tell which file; give all of it: %s", listPaths(files))}
}

func trialPaths(trials []pathTrial) (files []string) {
	for _, t := range trials {
		files = append(files, t.path)
	}
	return files
}

func listPaths(files []string) string {
	if len(files) > maxPathsListed {
		return fmt.Sprintf("%s or one of %d more", listPaths(files[:maxPathsListed]), len(files)-maxPathsListed)
	}
	return strings.Join(files, " or ")
}

// suggestPath names the files that were probably meant: those with the same name, or else
// those with the same name but for its case or extension.
func suggestPath(missing string, files []listed) string {
	similar := filesEndingIn(path.Base(missing), files)
	if similar == nil {
		for _, f := range files {
			if strings.EqualFold(fileStem(f.path), fileStem(missing)) {
				similar = append(similar, f.path)
			}
		}
	}
	if similar == nil {
		return "; give a path from the repository's root"
	}
	return "; did you mean " + listPaths(similar) + "?"
}
