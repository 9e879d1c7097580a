// One walk of the tree, and the one rule for what a model can read. The first row that fits decides:
//
//	a file that is                                        searched  readable
//	barred from models                                    no        no
//	untracked, and secret by name                         no        no
//	ignored, but tracked or in a folder of dependencies   no        yes
//	ignored by git's rules                                no        no
//	ignored only by .ignore or .rgignore                  no        yes
//	anything else                                         yes       yes
//
// The walk runs on all cores, shallow folders first, in a fixed order, and never through a symlink.

package main

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxListed = 250_000
	scanTime  = 10 * time.Second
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
	hidden     map[string]error // why
	spared     []string         // ignored, but readable
	unsearched []string         // what searches must skip, unless a .gitignore that they can read says so
	timedOut   bool

	checkouts  []string
	gitFolders []string
	barred     map[string]barredFile // for a checkout, one of its files that the history would give away

	linksOut []string // to folders outside
	absent   []string // tracked, but not checked out
}

type barredFile struct{ path, by string }

// scanned returns the repository with the rule in force. The sandbox needs all of the tree; lmg's own reader
// tells a secret name when it sees one, and can do without the insides of what is not searched.
func (r *repo) scanned(ctx context.Context, all bool) *repo {
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	view := *r
	view.tree = r.walk(ctx, all)
	return &view
}

// learnEnvFiles tells the redactor of their secrets, as any walk does.
func (r *repo) learnEnvFiles(ctx context.Context) { r.scanned(ctx, false) }

func (r *repo) list(ctx context.Context) listing {
	if r.tree != nil {
		return r.tree.listing
	}
	return r.walk(ctx, false).listing
}

// An entry is a file or a folder, and what the rule says of it.
type entry struct {
	path, name string // absolute, and from the root
	mode       fs.FileMode
	hidden     error
	by         *ignoreFile // that keeps it out of searches, if one does
	byProduct  bool
	standing
}

// A standing passes from a folder to all that is in it.
type standing struct {
	unsearched bool
	gitIgnored bool
	dependency bool
	inPackage  bool
}

type folder struct {
	entry
	rules   rules
	only    string // if not empty, the one entry to walk
	entries []entry

	isGitFolder bool
	hasNewBars  bool // or a new index to hold them against
}

type walker struct {
	*tree
	repo   *repo
	all    bool
	queue  []folder
	linked []string // the names of what is hidden because of a link to it
}

func (r *repo) walk(ctx context.Context, all bool) *tree {
	const batchSize = 128
	w := walker{tree: &tree{hidden: map[string]error{}, barred: map[string]barredFile{}}, repo: r, all: all}
	w.start()
	for len(w.queue) > 0 {
		batch := w.queue[:min(len(w.queue), batchSize)]
		inParallel(ctx, len(batch), func(_, i int) { w.read(&batch[i]) })
		if ctx.Err() != nil {
			break
		}
		w.queue = w.queue[len(batch):]
		for i := range batch {
			w.record(&batch[i])
			batch[i] = folder{}
		}
	}
	for _, dir := range w.queue { // time ran out, and nobody knows what they hold
		w.hidden[path.Join(dir.path, dir.only)] = errHidden
	}
	w.timedOut = len(w.queue) > 0
	w.complete = !w.timedOut && len(w.files) < maxListed
	w.files = slices.DeleteFunc(w.files, func(name string) bool { return withinAny(name, w.linked) })
	return w.tree
}

// start queues the folders, and the packages that lie outside them. Only bars reach an added one from above.
func (w *walker) start() {
	r := w.repo
	for _, top := range r.readable() {
		dir := folder{entry: entry{path: top}, hasNewBars: true}
		isPackage := !slices.Contains(r.folders, top)
		if isPackage && withinAny(top, r.folders) {
			continue
		}
		if isPackage { // which may be one file
			dir.path, dir.only = path.Dir(top), path.Base(top)
			dir.standing = standing{unsearched: true, gitIgnored: true}
		}
		dir.rules, _ = r.rulesAbove(dir.path)
		if top != r.root {
			dir.rules = dir.rules.upTo(byBar)
		}
		if top != r.root || dir.rules.checkout == "" {
			dir.rules = dir.rules.withUserFiles(dir.path + "/")
		}
		w.queue = append(w.queue, dir)
	}
}

// gitSubfolders are git's own in a git folder, where a bare repository may also keep its worktrees.
var gitSubfolders = wordSet("objects refs reftable logs hooks info branches worktrees modules lfs rr-cache")

// read finds a folder's entries, and applies the rule to each.
func (w *walker) read(dir *folder) {
	found, _ := os.ReadDir(dir.path)
	var marks []string
	for _, f := range found {
		if name := f.Name(); name[0] == '.' || name == "HEAD" || name == "objects" {
			marks = append(marks, name)
			dir.hasNewBars = dir.hasNewBars || name == ".git" || ignoreFileKinds[name] == byBar
		}
	}
	dir.rules = w.repo.enter(dir.rules, dir.path+"/", marks)
	dir.isGitFolder = slices.Contains(marks, "HEAD") && slices.Contains(marks, "objects") &&
		!dir.rules.index().tracks(dir.path+"/HEAD") // a tracked one is a test's fixture

	above := strings.TrimPrefix(w.repo.nameOf(dir.path)+"/", "./")
	for _, f := range found {
		e := entry{path: dir.path + "/" + f.Name(), name: above + f.Name(), mode: f.Type(), standing: dir.standing}
		isWalkedApart := slices.Contains(w.repo.folders, e.path)
		switch {
		case isWalkedApart || dir.only != "" && dir.only != f.Name():
			continue
		case f.Name() == ".git" || dir.isGitFolder && (!f.IsDir() || gitSubfolders[f.Name()]):
			e.hidden = errGitData
		default:
			w.judge(dir, &e)
		}
		dir.entries = append(dir.entries, e)
	}
	judgeByProducts(dir)
}

func (w *walker) judge(dir *folder, e *entry) {
	const writable = fs.ModeNamedPipe | fs.ModeDevice // even on a read-only mount
	isDir := e.mode.IsDir()
	isTracked := func() bool { return dir.rules.index().tracks(e.path) }
	if !e.dependency {
		applyIgnoreFiles(dir, e)
	}
	if e.unsearched && slices.Contains(w.repo.packages, e.path) {
		e.dependency, e.inPackage = true, true
	}
	isBarred := dir.rules.barring(e.path, isDir) != nil
	switch {
	case isBarred && !isDir && isExampleName(e.name) && isTracked(): // the history has it, and stays
		e.unsearched = true
	case isBarred:
		e.hidden = errBarred
	case e.mode&writable != 0, isVCSFolder(path.Base(e.path)), !isDir && isSecretName(e.name) && !isTracked():
		e.hidden = errHidden
	case e.gitIgnored && !e.dependency && !isTracked() && !holdsAny(e.path, w.repo.readable()):
		e.hidden = errIgnored
	}
}

func applyIgnoreFiles(dir *folder, e *entry) {
	isDir := e.mode.IsDir()
	by, ignored := dir.rules.deciding(byRgignore, byDotIgnore, e.path, isDir)
	if isLetIn := by != nil && !ignored; !isLetIn {
		if byGit, gitIgnored := dir.rules.deciding(byGitignore, byGitConfig, e.path, isDir); gitIgnored {
			by, ignored, e.gitIgnored = byGit, true, true
		}
	}
	if ignored {
		e.by, e.unsearched = by, true
	}
	if isDir && !e.unsearched {
		e.unsearched = isSecondWorktree(e.path, dir.rules.checkout)
	}
	if isDir && e.unsearched {
		isVirtualenv := exists(e.path+"/pyvenv.cfg") || path.Base(e.path) == "lib" && exists(dir.path+"/pyvenv.cfg")
		e.dependency = isVirtualenv || isDependencyName(e.name)
	}
}

// judgeByProducts lets each share the fate of its source: hidden if that is, and otherwise readable even if ignored.
func judgeByProducts(dir *folder) {
	if dir.dependency || !slices.ContainsFunc(dir.entries, func(e entry) bool { return e.hidden != nil }) {
		return
	}
	sources := map[string]error{} // why one is hidden, if any is
	for _, e := range dir.entries {
		if origin, _ := originOf(path.Base(e.path)); origin == "" {
			for _, origin := range originsIn(path.Base(e.path)) {
				sources[origin] = cmp.Or(sources[origin], e.hidden)
			}
		}
	}
	for i := range dir.entries {
		e := &dir.entries[i]
		name := path.Base(e.path)
		origin, needsSource := originOf(name)
		hidden, hasSource := sources[origin]
		isByProduct := origin != "" && (hasSource || !needsSource) && e.mode.IsDir() == (name == "__pycache__")
		switch {
		case isByProduct && hidden != nil && !dir.rules.index().tracks(e.path):
			e.hidden = hidden
		case e.hidden == errIgnored && (isByProduct || harmlessNames[name]):
			e.hidden, e.byProduct = nil, true
		}
	}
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
		w.holdIndexAgainstBars(dir)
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
	isPlainToSearches := e.by != nil && e.by.kind == byGitignore && within(e.by.path, w.repo.root)
	if !isSearched && !dir.unsearched && !isPlainToSearches {
		w.unsearched = append(w.unsearched, e.path)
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
		if w.all || !e.dependency || e.inPackage || holdsAny(e.path, w.repo.packages) {
			w.queue = append(w.queue, folder{entry: e, rules: dir.rules})
		}
	case !e.mode.IsRegular() || !isShowable(e.name):
	case e.inPackage:
		w.packages = append(w.packages, e.name)
	case isSearched && len(w.files) < maxListed:
		w.files = append(w.files, e.name)
	case !e.dependency:
		w.spared = append(w.spared, e.path)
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
	case !isInside || holdsAny(target, w.repo.folders) || dir.rules.index().tracks(target):
	case e.hidden == errBarred, e.hidden == errHidden && !isFolder(target): // .env as a folder is a virtualenv
		w.hidden[target] = e.hidden
		w.linked = append(w.linked, w.repo.nameOf(target))
	}
}

// holdIndexAgainstBars looks for a barred file in the index rather than on disk, where it may be missing.
func (w *walker) holdIndexAgainstBars(dir *folder) {
	bars := dir.rules.upTo(byBar)
	checkout := dir.rules.checkout
	if len(bars.files) == 0 || !withinAny(checkout, w.repo.folders) {
		return
	}
	index := dir.rules.index()
	if !index.known {
		w.barred[checkout] = barredFile{} // there is no telling
	}
	submodules := map[string]bool{}
	for _, file := range index.optional {
		submodules[file] = isFolder(file)
	}
	for _, file := range index.under(dir.path) {
		for p := path.Clean(file); len(p) > len(dir.path); p = path.Dir(p) {
			isDir := p != file || submodules[p]
			if bar := bars.barring(p, isDir); bar != nil && (isDir || !isExampleName(p)) {
				w.barred[checkout] = barredFile{file, bar.path}
				return
			}
		}
	}
}

// findAbsent notes the outermost folders that git knows of, but that are missing or empty.
func (w *walker) findAbsent(dir *folder) {
	for _, file := range dir.rules.index().optional {
		if !within(file, dir.path) || withinAny(file, w.absent) || dir.rules.barring(file, true) != nil {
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
