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
	packages     []string // those of the packages that a trace opened
	dependencies []string // the ignored folders of other people's code, shallow ones first
	complete     bool     // neither time nor maxListed cut it short
}

// A tree is all that the walk learns. Its paths are absolute.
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

	standIns map[string]string // for a frame from another machine, the name of that file here
	linksOut []string          // to folders outside
	absent   []string          // tracked, but not checked out
}

// A barredFile has no path if the index does not tell whether there is one.
type barredFile struct{ path, by string }

// A searchRule is a line of an ignore file in dir. A later rule, or a deeper folder's, overrules the others.
// Together they give the walk's verdict on all that it saw, and git's on a file that appears later.
type searchRule struct {
	dir, pattern string // the pattern is anchored, and has no slash before it
	searched     bool
}

// record adds what was read of a folder to the tree, and queues the folders in it.
func (w *walker) record(dir *folder) {
	if dir.isGitFolder {
		w.gitFolders = append(w.gitFolders, dir.path)
	}
	if dir.rules.checkout == dir.path {
		w.checkouts = append(w.checkouts, dir.path)
	}
	if dir.hasNewBars && w.all && !dir.dependency {
		w.recordBars(dir)
	}
	if w.all && !dir.unsearched {
		w.recordGitRules(dir)
	}
	if w.all && !dir.unsearched && (dir.rules.checkout == dir.path || slices.Contains(w.repo.folders, dir.path)) {
		w.findAbsent(dir)
	}
	for _, e := range dir.entries {
		w.recordEntry(dir, e)
	}
}

func (w *walker) recordEntry(dir *folder, e entry) {
	isSearched := !e.unsearched && e.hidden == nil
	if w.all && !dir.unsearched {
		w.recordVerdict(dir, e, isSearched)
	}
	if e.dependency && e.unsearched && !(dir.dependency && dir.unsearched) { // for a search that is given its path
		w.searchRules = append(w.searchRules, searchRule{e.path, "**", true})
	}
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
	case e.byProduct:
	case e.mode.IsDir():
		if w.all || isSearched || !e.dependency || e.inPackage || hasAnyUnder(e.path, w.repo.packages) {
			w.queue = append(w.queue, folder{entry: e, rules: dir.rules})
		}
	case !e.mode.IsRegular() || !isShowable(e.name):
	case e.inPackage:
		w.packages = append(w.packages, e.name)
	case isSearched && len(w.files) < maxListed:
		w.files = append(w.files, e.name)
	case !e.dependency:
		w.onlyRead = append(w.onlyRead, e.path)
	}
}

// recordGitRules passes on the patterns that begin to hold in a folder. Negations need not be: the verdicts have them.
func (w *walker) recordGitRules(dir *folder) {
	startsAfresh := dir.rules.checkout == dir.path || slices.Contains(w.repo.folders, dir.path)
	if startsAfresh {
		w.searchRules = append(w.searchRules, searchRule{dir.path, "**", true})
	}
	if dir.gitIgnored { // it is searched only for its tracked files
		w.searchRules = append(w.searchRules, searchRule{dir.path, "*", false})
	}
	for _, f := range dir.rules.files {
		if f.kind < byGitignore || !startsAfresh && f.base != dir.path+"/" {
			continue
		}
		for _, p := range f.patternsFrom(dir.path) {
			if !p.negated {
				w.searchRules = append(w.searchRules, searchRule{dir.path, p.anchoredText(), false})
			}
		}
	}
}

// recordVerdict is for an entry of which git's patterns may say otherwise.
func (w *walker) recordVerdict(dir *folder, e entry, isSearched bool) {
	if !isSearched && (e.mode.IsDir() || !e.gitIgnored) || isSearched && (e.hasGitRule || e.gitIgnored) {
		w.searchRules = append(w.searchRules, searchRule{dir.path, literalPattern(path.Base(e.path)), isSearched})
	}
	if !isSearched {
		w.unsearched = append(w.unsearched, e.path)
	}
}

// recordLink hides what a link with a secret or barred name leads to, since a link itself cannot be hidden.
func (w *walker) recordLink(dir *folder, e entry) {
	if isSecretName(e.name + "/file") { // a link named .ssh
		e.hidden = errBarred
	}
	if e.unsearched && (e.hidden == nil || e.hidden == errIgnored) {
		return
	}
	target := realPath(e.path)
	isInside := withinAny(target, w.repo.readable())
	switch {
	case e.hidden == nil && !isInside && isFolder(target):
		w.linksOut = append(w.linksOut, e.path)
	case !isInside || hasAnyUnder(target, w.repo.folders) || dir.rules.index().tracks(target):
	case e.hidden == errBarred, e.hidden == errHidden && !isFolder(target): // .env as a folder is a virtualenv
		w.hidden[target] = e.hidden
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

// findAbsent notes the outermost folders that git knows of, but that are missing or empty.
func (w *walker) findAbsent(dir *folder) {
	for _, e := range dir.rules.index().under(dir.path) {
		file := path.Clean(e.path)
		mayBeAbsent := e.isSubmodule || e.skipsWorktree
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
