// The repository as a model may see it, and the one way that lmg itself reads it: regular files only,
// never blocking, bounded in size, and blind to whatever is hidden.
//
// A file's name is its path from the root, which starts with ../ in a folder outside it.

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
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	maxFile     = 256 * MiB
	maxLine     = 1 * MiB // the rest of a longer line is passed over
	maxMetadata = 1 * MiB
	maxUTF16    = 4 * MiB // such a file is decoded whole
)

var (
	errMissing    = errors.New("there is no such file")
	errOutside    = errors.New("it is outside the repository, and in no folder given with --add-dir")
	errNotRegular = errors.New("it is not a regular file")

	errHidden  = errors.New("it may hold secrets, so it is hidden")
	errBarred  = errors.New("it is barred from models, so it is hidden")
	errIgnored = errors.New("git ignores it, so it is hidden")
	errGitData = errors.New("it is version control's own data")
)

// A repo is the folders that the user gave. By itself it is only for what is never sent.
type repo struct {
	root     string   // absolute, with no symlink in it, as all of these paths are
	top      string   // of the repository that the root is a part of; otherwise the root
	folders  []string // the root, and then those that the user added
	packages []string // dependencies, which are readable but not searched
	secrets  *redactor

	hidden       map[string]error // why, beside secret names and version control; only a scannedRepo's has any
	readsIgnored bool
}

func openRepo(dir string, secrets *redactor) (*repo, error) {
	root, err := resolveFolder(cmp.Or(dir, "."))
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as the repository: %w\n  give the project's folder with -C DIR", dir, err)
	}
	return &repo{root: root, top: projectTop(root), folders: []string{root}, secrets: secrets}, nil
}

func (r *repo) addFolder(dir string) error {
	folder, err := resolveFolder(dir)
	if err != nil {
		return fmt.Errorf("cannot add %s: %w\n  give --add-dir a folder, from the working directory", dir, err)
	}
	if !slices.Contains(r.folders, folder) {
		r.folders = append(r.folders, folder)
	}
	return nil
}

func resolveFolder(dir string) (string, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return "", withoutPath(err)
	}
	f.Close()
	folder := realPath(dir)
	switch folder {
	case "/":
		return "", errors.New("it is the whole machine")
	case "":
		return "", errors.New("its path cannot be resolved")
	}
	return folder, nil
}

// isWhole reports whether the repository's top is the root, or was added.
func (r *repo) isWhole() bool { return withinAny(r.top, r.folders) }

// nameFromTop is a file's path as git prints it, unless the file lies outside the repository.
func (r *repo) nameFromTop(name string) string {
	if r.top == r.root {
		return name
	}
	fromTop, _ := filepath.Rel(r.top, r.absolute(name))
	return fromTop
}

// readable returns the folders and packages, in which everything that is not hidden may be read.
func (r *repo) readable() []string { return slices.Concat(r.folders, r.packages) }

// absolute takes a path from the root, or one that is absolute already.
func (r *repo) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.root, path)
}

func (r *repo) nameOf(path string) string {
	name, _ := filepath.Rel(r.root, path)
	return name
}

func (r *repo) namesOf(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, r.nameOf(path))
	}
	return names
}

// withIgnored returns the same repository with its ignored files readable. Barred and secret ones stay hidden.
func (r *repo) withIgnored() *repo {
	view := *r
	view.readsIgnored = true
	return &view
}

// whyHidden returns nil for an absolute path that may be read.
func (r *repo) whyHidden(path string) error {
	name := r.nameOf(path)
	if slices.ContainsFunc(strings.Split(name, "/"), isVCSFolder) {
		return errGitData
	}
	if isSecretName(name) && !readIndex(enclosingTop(path)).tracks(path) {
		return errHidden
	}
	for dir := path; r.hidden != nil && dir != "/"; dir = filepath.Dir(dir) {
		why := r.hidden[dir]
		if why != nil && !(why == errIgnored && r.readsIgnored && !r.bars(name)) {
			return why
		}
	}
	return nil
}

// bars reports whether a file is barred from models, whether or not it exists.
func (r *repo) bars(name string) bool {
	path := r.absolute(name)
	return rulesAbove(path).barring(path, false) != nil
}

// checkNotBarred refuses a folder in which a model could read nothing.
func (r *repo) checkNotBarred() error {
	for _, dir := range r.folders {
		if bar := rulesAbove(dir).barring(dir, true); bar != nil {
			return fmt.Errorf("%s bars %s from models\n  ask about another folder, or take it out of that file",
				r.nameOf(bar.path), dir)
		}
	}
	return nil
}

// resolve takes a path as anyone wrote it. It returns the file's name, and its name behind any symlinks.
func (r *repo) resolve(path string) (name, realName string, err error) {
	path = r.absolute(path)
	real := realPath(path)
	switch {
	case real == "" && withinAny(path, r.readable()):
		return "", "", errMissing
	case !withinAny(real, r.readable()):
		return "", "", errOutside
	case !within(path, r.root) || !within(real, r.root) || sameButForSpelling(path, real):
		path = real
	}
	if err := cmp.Or(r.whyHidden(path), r.whyHidden(real)); err != nil {
		return "", "", err
	}
	return r.nameOf(path), r.nameOf(real), nil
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

// openListed opens a file by a name from a listing or from resolve: one that is not hidden, and behind no symlink.
func (r *repo) openListed(name string) (f *os.File, size int64, err error) {
	return openRegular(r.root + "/" + name)
}

// scanLines gives visit each line, without its ending, until it returns false. The bytes are
// valid only during the call. It returns the number of lines read.
func (r *repo) scanLines(ctx context.Context, path string, visit func(number int, line []byte) bool) (int, error) {
	_, name, err := r.resolve(path)
	if err != nil {
		return 0, err
	}
	return r.scanListed(ctx, name, visit)
}

var lineReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxLine) }}

// scanListed is scanLines for a name that openListed takes.
func (r *repo) scanListed(ctx context.Context, name string, visit func(number int, line []byte) bool) (int, error) {
	const utf8BOM = "\uFEFF"
	const linesBetweenChecks = 1 << 16
	f, size, err := r.openListed(name)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	if size > maxFile {
		return 0, fmt.Errorf("it is %w", limitError(maxFile))
	}
	in := lineReaders.Get().(*bufio.Reader)
	defer lineReaders.Put(in)
	in.Reset(io.LimitReader(f, maxFile))
	start, _ := in.Peek(len(utf8BOM))
	if isUTF16(start) && size <= maxUTF16 {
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

// readText returns the text in the first limit bytes of a file.
func (r *repo) readText(path string, limit int) (string, error) {
	_, name, err := r.resolve(path)
	if err != nil {
		return "", err
	}
	return readPrefix(r.root+"/"+name, limit)
}

func readPrefix(path string, limit int) (string, error) {
	f, _, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)))
	return string(decodeText(data)), err
}

// readMetadata returns a file that lmg acts on and never sends, such as an ignore file; or "" if there is
// no such regular file, or a symlink leads to it.
func readMetadata(path string) string {
	if text, err := readPrefix(path, maxMetadata); err == nil && isReal(path) {
		return text
	}
	return ""
}

// namesInFolder are sorted.
func namesInFolder(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// within reports whether path is dir or lies under it. Both are clean, and start from the same folder.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/')
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

// hasAnyUnder reports whether any of the paths is dir or lies under it.
func hasAnyUnder(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(path, dir) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isReal(path string) bool { return realPath(path) == path }

// realPath returns the absolute path with no symlink in it, spelt as it is on disk; or "" if there is none.
func realPath(path string) string {
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return ""
	}
	real, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return ""
	}
	if runtime.GOOS == "darwin" {
		return storedSpelling(real)
	}
	return real
}

// storedSpelling asks macOS how a path is spelt. APFS opens it in any letter case, and lmg compares paths as text.
func storedSpelling(path string) string {
	const eventsOnly, getPath = 0x8000, 50 // O_EVTONLY and F_GETPATH
	fd, err := unix.Open(path, eventsOnly|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return path
	}
	defer unix.Close(fd)
	buffer := new([unix.PathMax]byte)
	var pinner runtime.Pinner // the call takes its address as a number
	pinner.Pin(buffer)
	defer pinner.Unpin()
	unix.FcntlInt(uintptr(fd), getPath, int(uintptr(unsafe.Pointer(buffer))))
	if stored := unix.ByteSliceToString(buffer[:]); sameButForSpelling(stored, path) { // a hard link has other names
		return stored
	}
	return path
}

func sameButForSpelling(a, b string) bool { return strings.EqualFold(decompose(a), decompose(b)) }
