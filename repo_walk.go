// Listing the tree: on all cores, shallow folders first, in a fixed order, never through a symlink.

package main

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

const maxListed = 250_000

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

type folder struct {
	path   string // empty, or ending in a slash
	ignore *ignoreFile
}

// walk returns what keep accepts of the entries that are not folders, and of those named .git,
// which it does not enter. With asGit, it skips what git ignores. keep must be safe for concurrent use.
func (r *repo) walk(ctx context.Context, asGit bool, keep func(listed) bool) (found []listed, complete bool) {
	queue := []folder{{}}
	if asGit {
		queue[0].ignore = r.readIgnore(".git/info/exclude", "", nil)
	}
	for len(queue) > 0 && len(found) <= maxListed && ctx.Err() == nil {
		batch := queue[:min(len(queue), 128)]
		files, folders := make([][]listed, len(batch)), make([][]folder, len(batch))
		inParallel(ctx, len(batch), func(_, i int) {
			files[i], folders[i] = r.readFolder(ctx, batch[i], asGit, keep)
		})
		queue = queue[len(batch):]
		for i := range batch {
			found, queue = append(found, files[i][:min(len(files[i]), maxListed+1-len(found))]...), append(queue, folders[i]...)
		}
	}
	return found, len(found) <= maxListed && ctx.Err() == nil
}

// readFolder reads one folder. One that cannot be read is empty.
func (r *repo) readFolder(ctx context.Context, dir folder, asGit bool, keep func(listed) bool) (files []listed, folders []folder) {
	f, err := os.OpenFile(r.root+"/"+dir.path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, nil
	}
	defer f.Close()
	if asGit {
		dir.ignore = r.readIgnore(dir.path+".gitignore", dir.path, dir.ignore)
	}
	for err == nil && len(files) <= maxListed && ctx.Err() == nil {
		var entries []os.DirEntry
		entries, err = f.ReadDir(1024)
		for _, e := range entries {
			switch file := (listed{dir.path + e.Name(), e.Type()}); {
			case dir.ignore.ignores(file.path, e.IsDir()):
			case e.IsDir() && e.Name() != ".git":
				folders = append(folders, folder{file.path + "/", dir.ignore})
			case keep(file):
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, func(a, b listed) int { return strings.Compare(a.path, b.path) })
	slices.SortFunc(folders, func(a, b folder) int { return strings.Compare(a.path, b.path) })
	return files, folders
}

// readIgnore returns the rules of a file on top of its parent's.
func (r *repo) readIgnore(path, base string, parent *ignoreFile) *ignoreFile {
	rules := parseIgnore(readMetadata(r.root + "/" + path))
	if rules == nil {
		return parent
	}
	return &ignoreFile{base: base, rules: rules, parent: parent}
}

// isSource is what the survey and the suggestions for a mistaken path consider.
func isSource(file listed) bool {
	return file.mode.IsRegular() && !isSecretName(file.path) && !strings.HasSuffix("/"+file.path, "/.git") &&
		!strings.ContainsFunc(file.path, func(r rune) bool { return r == '\n' || r == '\uFFFD' || isControl(r) })
}
