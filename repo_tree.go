// What a walk learns, and how it is put together from the folders as they are read.

package main

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// A listing has the names of regular files, with no symlink on their way.
type listing struct {
	files        []string // those that are searched
	packageFiles []string // those of the packages that a trace opened
	dependencies []string // the ignored folders of other people's code, shallow ones first
	complete     bool     // neither time nor maxListed cut it short
}

// A tree is all that the walk learns. Its paths are absolute, and its names are from the root.
type tree struct {
	listing
	hidden      map[string]error // why
	onlyRead    []string         // the files that are readable but not searched, dependencies apart
	unsearched  []string         // the outermost of what searches skip
	searchRules []searchRule
	timedOut    bool

	checkouts  []string
	gitFolders []string
	bars       map[string]*ignoreFile // by path
	barred     map[string]barredFile  // for a checkout, one of its files that the history would give away

	localFrames map[string]string // for a frame from another machine, the name of that file here
	linksOut    []string          // to folders outside
	absent      []string          // tracked, but not checked out
}

// A barredFile has no path if the checkout does not tell whether there is one.
type barredFile struct{ path, by string }

// record adds what was read of a folder to the tree, and queues the folders in it.
func (w *walker) record(dir *folder) {
	if dir.isGitFolder {
		w.gitFolders = append(w.gitFolders, dir.path)
	}
	if dir.rules.checkout == dir.path {
		w.checkouts = append(w.checkouts, dir.path)
	}
	if w.all {
		w.recordForSandbox(dir)
	}
	for _, e := range dir.entries {
		w.recordEntry(dir, e)
	}
}

// recordForSandbox notes what commands need: where a history is barred, what is not checked out, and what rg skips.
func (w *walker) recordForSandbox(dir *folder) {
	if dir.hasNewBars && !dir.dependency {
		w.recordBars(dir)
	}
	if w.isTop(dir) && !dir.unsearched {
		w.findAbsent(dir)
	}
	w.recordSearchRules(dir)
}

// isTop reports whether a folder is a checkout's top, or one that the user gave.
func (w *walker) isTop(dir *folder) bool {
	return dir.rules.checkout == dir.path || slices.Contains(w.repo.folders, dir.path)
}

func (w *walker) recordEntry(dir *folder, e entry) {
	if e.dependency && !dir.dependency && e.hidden == nil && !e.inPackage {
		w.dependencies = append(w.dependencies, e.name)
	}
	if !e.dependency && !e.mode.IsDir() && isEnvName(e.name) {
		w.repo.secrets.addEnvFile(readMetadata(realPath(e.path)))
	}
	switch {
	case e.mode&fs.ModeSymlink != 0:
		w.recordLink(dir, e)
	case e.hidden != nil:
		w.hidden[e.path] = e.hidden
	case e.byProduct: // readable, and of no further interest
	case e.mode.IsDir() && w.mustEnter(e):
		w.queue = append(w.queue, folder{entry: e, rules: dir.rules})
	case e.mode.IsRegular() && isShowable(e.name):
		w.listFile(e)
	}
}

// mustEnter is false only for dependencies of which the survey will read nothing.
func (w *walker) mustEnter(e entry) bool {
	return w.all || e.isSearched() || !e.dependency || e.inPackage || hasAnyUnder(e.path, w.repo.packages)
}

func (w *walker) listFile(e entry) {
	switch {
	case e.inPackage:
		w.packageFiles = append(w.packageFiles, e.name)
	case e.isSearched() && len(w.files) < maxListed:
		w.files = append(w.files, e.name)
	case !e.dependency:
		w.onlyRead = append(w.onlyRead, e.path)
	}
}

// recordLink notes a link to a folder outside. Of a link with a secret or barred name it hides the target,
// since a link itself cannot be hidden.
func (w *walker) recordLink(dir *folder, e entry) {
	why := e.hidden
	if isSecretName(e.name + "/file") { // a link named .ssh
		why = errBarred
	}
	isPrivate := why == errBarred || why == errHidden
	if !isPrivate && e.unsearched {
		return
	}
	target := realPath(e.path)
	if !withinAny(target, w.repo.readable()) {
		if why == nil && isFolder(target) {
			w.linksOut = append(w.linksOut, e.path)
		}
		return
	}
	isPublic := hasAnyUnder(target, w.repo.folders) || dir.rules.index().tracks(target)
	mayBeVirtualenv := why == errHidden && isFolder(target) // which some people call .env
	if isPrivate && !isPublic && !mayBeVirtualenv {
		w.hidden[target] = why
		w.linked = append(w.linked, w.repo.nameOf(target))
	}
}

// recordBars looks for a barred file in the index rather than on disk, where it may be missing.
func (w *walker) recordBars(dir *folder) {
	bars := dir.rules.upTo(byBar)
	checkout := dir.rules.checkout
	if len(bars.files) == 0 || !withinAny(checkout, w.repo.folders) {
		return
	}
	for _, f := range bars.files {
		w.bars[f.path] = &f
	}
	if dir.rules.index().hasGaps {
		w.barred[checkout] = barredFile{by: bars.files[0].path}
	}
	for _, e := range dir.rules.index().under(dir.path) {
		for p := path.Clean(e.path); len(p) > len(dir.path); p = path.Dir(p) {
			isDir := p != e.path || e.isSubmodule
			if bar := bars.barring(p, isDir); bar != nil && (isDir || !isExampleName(p)) {
				w.barred[checkout] = barredFile{e.path, bar.path}
				return
			}
		}
	}
}

// findAbsent notes the outermost folders that git knows of, but that are missing or empty; and any such bar.
func (w *walker) findAbsent(dir *folder) {
	for _, e := range dir.rules.index().under(dir.path) {
		file := path.Clean(e.path)
		mayBeAbsent := e.isSubmodule || e.skipsWorktree
		if mayBeAbsent && ignoreFileKinds[path.Base(file)] == byBar && !exists(file) { // so nobody knows what it bars
			w.barred[dir.rules.checkout] = barredFile{by: file}
		}
		if !mayBeAbsent || withinAny(file, w.absent) || dir.rules.barring(file, true) != nil {
			continue
		}
		for !exists(path.Dir(file)) {
			file = path.Dir(file)
		}
		if entries, err := os.ReadDir(file); !exists(file) || err == nil && len(entries) == 0 {
			w.absent = append(w.absent, file)
		}
	}
}

func isShowable(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r == '\n' || r == utf8.RuneError || isControl(r) })
}
