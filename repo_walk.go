// Walking the tree: on all cores, shallow folders first, in a fixed order, never through a symlink.

package main

import (
	"cmp"
	"context"
	"iter"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// inParallel calls work(worker, i) for each i below n, unless ctx ends first.
func inParallel(ctx context.Context, n int, work func(worker, i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for worker := range min(workers(), n) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(worker, i)
			}
		})
	}
	wg.Wait()
}

// workers is bounded because each holds a buffer.
func workers() int { return min(runtime.GOMAXPROCS(0), 16) }

// A treeEntry is a file or a folder, and what the rules say of it.
type treeEntry struct {
	listed
	ignored ignoreKind
	secret  bool   // by its name
	under   string // the outermost ignored folder that it lies in, if any
}

func (e treeEntry) name() string      { return e.path[strings.LastIndexByte(e.path, '/')+1:] }
func (e treeEntry) isEnterable() bool { return e.mode.IsDir() && !isVCSFolder(e.name()) }

type treeFolder struct {
	path  string // empty, or ending in a slash
	scope ignoreScope
	under string
}

// walk yields each entry of the tree until ctx ends. It never enters the folders of version control,
// and ignored ones only if asked. In those, it heeds only what is barred from models.
func (r *repo) walk(ctx context.Context, intoIgnored bool) iter.Seq[treeEntry] {
	const batchSize = 128
	return func(yield func(treeEntry) bool) {
		scope, _ := r.rootScope()
		queue := []treeFolder{{scope: scope}}
		for len(queue) > 0 && ctx.Err() == nil {
			batch := queue[:min(len(queue), batchSize)]
			queue = queue[len(batch):]
			entries := make([][]treeEntry, len(batch))
			inParallel(ctx, len(batch), func(_, i int) { entries[i] = r.readFolder(ctx, &batch[i]) })
			for i, parent := range batch {
				for _, e := range entries[i] {
					if !yield(e) {
						return
					}
					if e.isEnterable() && (intoIgnored || e.ignored == notIgnored) {
						queue = append(queue, parent.child(e))
					}
				}
			}
		}
	}
}

func (dir treeFolder) child(e treeEntry) treeFolder {
	dir.path = e.path + "/"
	if e.ignored != notIgnored {
		dir.under = cmp.Or(dir.under, e.path)
	}
	if e.ignored == byModelBar { // there is no more to say of what it holds
		dir.scope.files = nil
	}
	return dir
}

// readFolder returns a folder's entries, and adds its ignore files to its scope.
func (r *repo) readFolder(ctx context.Context, dir *treeFolder) []treeEntry {
	absolute := r.root + "/" + dir.path
	found := readEntries(ctx, absolute)
	var dotNames []string
	for _, e := range found {
		if e.Name()[0] == '.' {
			dotNames = append(dotNames, e.Name())
		}
	}
	if dir.path != "" {
		dir.scope = r.enterFolder(dir.scope, absolute, dotNames)
	}
	if dir.under != "" {
		dir.scope = dir.scope.before(byModelBar + 1)
	}
	entries := make([]treeEntry, 0, len(found))
	for _, f := range found {
		if ctx.Err() != nil {
			break
		}
		e := treeEntry{listed: listed{dir.path + f.Name(), f.Type()}, under: dir.under}
		e.secret = !f.IsDir() && isSecretName(e.path)
		e.ignored = dir.scope.decide(absolute+f.Name(), f.IsDir())
		if f.IsDir() && e.ignored == notIgnored && isSecondWorktree(absolute+f.Name(), dir.scope.checkout) {
			e.ignored = bySecondWorktree
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.path, b.path) })
	return entries
}

// readEntries returns none for a folder that cannot be read.
func readEntries(ctx context.Context, dir string) (entries []os.DirEntry) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	for err == nil && ctx.Err() == nil {
		var more []os.DirEntry
		more, err = f.ReadDir(1024)
		entries = append(entries, more...)
	}
	return entries
}
