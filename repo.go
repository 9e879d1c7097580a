// The one way that lmg itself reads the repository: inside the root, regular files only,
// never blocking, bounded in size, and blind to whatever the sandbox hides.
//
// The room also offers:
//   - list, which returns a listing of listed files, at most maxListed; and lists, for one path
//   - isSecretName; inParallel and workers
//   - for the sandbox: takeInventory, and the inventory with its suspect and exclusion; withInventory;
//     resolvePointer and gitFolders
//   - for absolute paths: within, exists, isFolder, realPath and isReal

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

const (
	maxFile     = 256 * MiB
	maxLine     = 1 * MiB // the rest of a longer line is passed over
	maxMetadata = 1 * MiB
	maxUTF16    = 4 * MiB // such a file is decoded whole
)

var (
	errMissing    = errors.New("there is no such file")
	errOutside    = errors.New("it is outside the repository")
	errNotRegular = errors.New("it is not a regular file")
	errHidden     = errors.New("it may hold secrets, so it is hidden")
)

type repo struct {
	root    string          // absolute, with no symlink in it
	top     string          // of the repository that the root is a part of; otherwise the root
	tracked map[string]bool // the secret files that git tracks; nil where git was not asked
	hidden  pathSet         // whatever their names; nil where no sandbox was opened
	secrets *redactor
}

// openRepo also tells the redactor of the credentials in git's settings.
func openRepo(dir string, secrets *redactor) (*repo, error) {
	root, err := resolveRoot(cmp.Or(dir, "."))
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as the repository: %w\n  give the project's folder with -C DIR", dir, err)
	}
	r := &repo{root: root, secrets: secrets}
	_, r.top = r.rootScope()
	return r, nil
}

func resolveRoot(dir string) (string, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return "", withoutPath(err)
	}
	f.Close()
	root := realPath(dir)
	switch root {
	case "/":
		return "", errors.New("it is the whole machine")
	case "":
		return "", errors.New("its path cannot be resolved")
	}
	return root, nil
}

func (r *repo) hides(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if isVCSFolder(name) {
			return true
		}
	}
	return !r.tracked[path] && (isSecretName(path) || r.hidden.covers(path))
}

// resolve takes a path as anyone wrote it. It returns that path cleaned and relative to the root,
// and the real one behind its symlinks.
func (r *repo) resolve(path string) (clean, real string, err error) {
	if !filepath.IsAbs(path) {
		path = r.root + "/" + path
	}
	path = filepath.Clean(path)
	real = realPath(path)
	switch {
	case real == "" && within(path, r.root):
		return "", "", errMissing
	case !within(real, r.root):
		return "", "", errOutside
	case !within(path, r.root):
		path = real
	}
	clean, _ = filepath.Rel(r.root, path)
	real, _ = filepath.Rel(r.root, real)
	if r.hides(clean) || r.hides(real) {
		return "", "", errHidden
	}
	return clean, real, nil
}

// openRegular is the gate that every read passes. Its path has no symlink in it.
// O_NONBLOCK keeps a FIFO from blocking.
func openRegular(path string) (*os.File, int64, error) {
	const flags = syscall.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK | syscall.O_NOCTTY | syscall.O_CLOEXEC
	fd, err := syscall.Open(path, flags, 0)
	if err != nil {
		return nil, 0, err
	}
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		syscall.Close(fd)
		return nil, 0, errNotRegular
	}
	syscall.SetNonblock(fd, false) // or the runtime would try to poll it
	return os.NewFile(uintptr(fd), path), stat.Size, nil
}

func (r *repo) open(path string) (*os.File, int64, error) {
	_, real, err := r.resolve(path)
	if err != nil {
		return nil, 0, err
	}
	return openRegular(r.root + "/" + real)
}

// scanLines gives visit each line, without its ending, until it returns false. The bytes are
// valid only during the call. It returns the number of lines read.
func (r *repo) scanLines(ctx context.Context, path string, visit func(number int, line []byte) bool) (int, error) {
	f, size, err := r.open(path)
	if err != nil {
		return 0, err
	}
	return scanFile(ctx, f, size, visit)
}

// scanListed is scanLines for a file that a listing found.
func (r *repo) scanListed(ctx context.Context, file listed, visit func(number int, line []byte) bool) (int, error) {
	f, size, err := r.openListed(file)
	if err != nil {
		return 0, err
	}
	return scanFile(ctx, f, size, visit)
}

var lineReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxLine) }}

// scanFile also closes the file.
func scanFile(ctx context.Context, f *os.File, size int64, visit func(number int, line []byte) bool) (int, error) {
	const utf8BOM = "\uFEFF"
	const linesBetweenChecks = 1 << 16
	defer f.Close()
	if size > maxFile {
		return 0, fmt.Errorf("it is %w", limitError(maxFile))
	}
	in := lineReaders.Get().(*bufio.Reader)
	defer lineReaders.Put(in)
	in.Reset(io.LimitReader(f, maxFile))
	start, _ := in.Peek(len(utf8BOM))
	if utf16Order(start) != nil && size <= maxUTF16 {
		data, _ := readUpTo(in, maxUTF16)
		in.Reset(bytes.NewReader(decodeText(data)))
	} else if string(start) == utf8BOM {
		in.Discard(len(utf8BOM))
	}
	for n := 1; ; n++ {
		line, more, err := in.ReadLine()
		if err == io.EOF {
			return n - 1, nil
		}
		if err != nil || !visit(n, line) {
			return n, withoutPath(err)
		}
		for more {
			_, more, _ = in.ReadLine()
		}
		if n%linesBetweenChecks == 0 && ctx.Err() != nil {
			return n, ctx.Err()
		}
	}
}

// openListed opens a file that a listing found, which has no symlink on its way and no secret's name.
func (r *repo) openListed(file listed) (f *os.File, size int64, err error) {
	if r.hidden.covers(file.path) && !r.tracked[file.path] {
		return nil, 0, errHidden
	}
	return openRegular(r.root + "/" + file.path)
}

// readText returns the text in the first limit bytes of a file.
func (r *repo) readText(path string, limit int) (string, error) {
	f, _, err := r.open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return readPrefix(f, limit)
}

// readPrefix returns the text in the first limit bytes of an open file.
func readPrefix(f *os.File, limit int) (string, error) {
	data, err := readUpTo(f, limit)
	if err == limitError(limit) {
		err = nil
	}
	return string(decodeText(data)), err
}

// readMetadata returns an ignore file or one of git's own, or "" if there is no such regular file
// or a symlink leads to it. lmg acts on the text, and never sends it.
func readMetadata(path string) string {
	f, _, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	if !isReal(path) {
		return ""
	}
	text, _ := readPrefix(f, maxMetadata)
	return text
}

// rootNames returns the names in the root, sorted.
func (r *repo) rootNames() (names []string) {
	entries, _ := os.ReadDir(r.root)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// withIgnored returns the same repository with its ignored files readable. Barred and secret ones stay hidden.
func (r *repo) withIgnored() *repo { return r }
