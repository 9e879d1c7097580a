// One walk of the tree, and the one rule for what a model can read. The first row that fits decides:
//
//	a file that is                                        searched  readable
//	barred from models                                    no        no
//	encrypted in the history                              no        no
//	untracked, and secret by name                         no        no
//	untracked, and ignored by git's rules                 no        only in a folder of dependencies
//	ignored by .ignore or .rgignore                       no        yes
//	anything else                                         yes       yes
//
// A tracked example is readable even if barred, and a by-product of a build is as readable as its source.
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
)

const (
	maxListed = 250_000
	scanTime  = 10 * time.Second
)

// A scannedRepo has the rule in force. Whatever may reach a model is read through one.
type scannedRepo struct {
	*repo
	tree *tree
}

// How much of the tree a scan goes through. lmg's own reader tells a secret name when it sees one,
// so it can do without the insides of what is not searched; a sandbox cannot.
const (
	forSurvey  = false
	forSandbox = true
)

// scan also tells the redactor of the env files' secrets.
func (r *repo) scan(ctx context.Context, all bool) scannedRepo {
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	found := r.walk(ctx, all)
	restricted := *r
	restricted.hidden = found.hidden
	return scannedRepo{&restricted, found}
}

// An entry is a file or a folder, and what the rule says of it.
type entry struct {
	path, name string // absolute, and from the root
	mode       fs.FileMode
	hidden     error
	byProduct  bool
	hasGitRule bool // one of git's patterns matches it, to ignore it or not
	virtualenv bool
	inherited
}

func (e entry) isSearched() bool { return !e.unsearched && e.hidden == nil }

func (e entry) isSkippedDependency() bool { return e.dependency && e.unsearched }

// inherited is what passes from a folder to all that is in it.
type inherited struct {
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
	found := &tree{
		hidden: map[string]error{}, bars: map[string]*ignoreFile{}, barred: map[string]barredFile{},
		localFrames: map[string]string{},
	}
	w := walker{tree: found, repo: r, all: all}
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
	slices.SortStableFunc(w.searchRules, func(a, b searchRule) int { return len(a.dir) - len(b.dir) })
	return w.tree
}

// start queues the folders, and the packages that lie outside them.
func (w *walker) start() {
	for _, path := range w.repo.folders {
		dir := folder{entry: entry{path: path}, rules: rulesAbove(path), hasNewBars: true}
		if dir.rules.inIgnored && path != w.repo.root { // whoever adds an ignored folder wants what was ignored
			dir.rules = dir.rules.upTo(byEncryption).withUserFiles(path + "/")
		} else if dir.rules.checkout == "" {
			dir.rules = dir.rules.withUserFiles(path + "/")
		}
		w.queue = append(w.queue, dir)
	}
	for _, pkg := range w.repo.packages {
		if !withinAny(pkg, w.repo.folders) { // it is found from above, since it may be one file
			above := entry{path: path.Dir(pkg), inherited: inherited{unsearched: true, gitIgnored: true}}
			bars := rulesAbove(above.path).upTo(byBar)
			w.queue = append(w.queue, folder{entry: above, rules: bars, only: path.Base(pkg), hasNewBars: true})
		}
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
	dir.rules = dir.rules.enter(dir.path+"/", marks)
	dir.isGitFolder = slices.Contains(marks, "HEAD") && slices.Contains(marks, "objects") &&
		!dir.rules.index().tracks(dir.path+"/HEAD") // a tracked one is a test's fixture

	above := strings.TrimPrefix(w.repo.nameOf(dir.path)+"/", "./")
	for _, f := range found {
		e := entry{path: dir.path + "/" + f.Name(), name: above + f.Name(), mode: f.Type(), inherited: dir.inherited}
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
	if !dir.isSkippedDependency() {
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
	case e.mode&writable != 0, isVCSFolder(path.Base(e.path)):
		e.hidden = errHidden
	case !isDir && dir.rules.encrypts(e.path), !isDir && isSecretName(e.name) && !isTracked():
		e.hidden = errHidden
	case e.gitIgnored && !e.dependency && !e.virtualenv && !isTracked() && !hasAnyUnder(e.path, w.repo.readable()):
		e.hidden = errIgnored
	}
}

func applyIgnoreFiles(dir *folder, e *entry) {
	isDir := e.mode.IsDir()
	byDot, excluded := dir.rules.deciding(byRgignore, byDotIgnore, e.path, isDir)
	byGit, ignored := dir.rules.deciding(byGitignore, byGitConfig, e.path, isDir)
	isLetIn := byDot != nil && !excluded
	e.hasGitRule = byGit != nil
	e.gitIgnored = e.gitIgnored || ignored && !isLetIn
	e.unsearched = e.unsearched || excluded || e.gitIgnored && !dir.rules.index().tracks(e.path)
	if !isDir {
		return
	}
	e.unsearched = e.unsearched || isSecondWorktree(e.path, dir.rules.checkout)
	if e.unsearched || e.gitIgnored {
		e.virtualenv = isVirtualenv(e.path) // only its libraries are readable: bin/activate often holds keys
		isLibraries := libraryNames[path.Base(e.path)] && isVirtualenv(dir.path)
		e.dependency = e.dependency || isLibraries || isDependencyName(e.name)
	}
}

var virtualenvNames, libraryNames = wordSet(".venv venv"), wordSet("lib lib64 Lib")

func isVirtualenv(dir string) bool {
	return virtualenvNames[path.Base(dir)] || exists(dir+"/pyvenv.cfg")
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
