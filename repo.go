// The one way that lmg itself reads the repository: inside the root, regular files only,
// never blocking, bounded in size, and blind to whatever the sandbox hides.
//
// The room also offers walk, maxListed, inParallel and workers; and within, exists, realPath and isReal.

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	tracked map[string]bool // the files with a secret's name that git tracks; nil where git was not asked
	secrets *redactor
}

func openRepo(dir string, s *redactor) (*repo, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err == nil {
		var f *os.File
		if f, err = os.OpenFile(root, os.O_RDONLY|syscall.O_DIRECTORY, 0); err == nil {
			f.Close()
		}
	}
	if root == "/" {
		err = errors.New("it is the whole machine")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as the repository: %w\n  give the project's folder with -C DIR", dir, withoutPath(err))
	}
	return &repo{root: root, secrets: s}, nil
}

// isSecretName is the one rule for the sandbox and the reader: such a file is hidden unless git tracks it.
func isSecretName(path string) bool {
	path = strings.ToLower(path)
	dir, name := filepath.Split(path)
	for part := range strings.SplitSeq(dir, "/") {
		if part == ".ssh" || part == ".aws" || part == ".gnupg" {
			return true
		}
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '_' || r == '-' }),
			func(word string) bool { return slices.Contains(words, word) })
	}
	switch ext := filepath.Ext(name); {
	case ext == ".env" || strings.HasPrefix(name, ".env") && strings.ContainsAny(name[4:5], "._-~"):
		return !has("example", "examples", "sample", "template", "tpl", "dist")
	case strings.Index(name, "_") > 0 && (ext == "" || ext == ".bak" || ext == ".old"): // id_rsa, deploy_key
		return has("rsa", "dsa", "ecdsa", "ed25519", "key")
	default:
		return slices.Contains([]string{".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore"}, ext) ||
			slices.Contains([]string{".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".envrc", ".git-credentials", ".lmg.json"}, name)
	}
}

func (r *repo) hides(path string) bool {
	return isSecretName(path) && !r.tracked[path] || strings.Contains("/"+strings.ToLower(path)+"/", "/.git/")
}

// resolve takes a path as anyone wrote it. It returns that path cleaned and relative to the root,
// and the real one behind its symlinks.
func (r *repo) resolve(path string) (clean, real string, err error) {
	if !filepath.IsAbs(path) {
		path = r.root + "/" + path
	}
	path = filepath.Clean(path)
	real, err = filepath.EvalSymlinks(path)
	switch {
	case err != nil && within(path, r.root):
		return "", "", errMissing
	case err != nil || !within(real, r.root):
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
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	var stat syscall.Stat_t
	if err = syscall.Fstat(fd, &stat); err != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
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
	defer f.Close()
	if size > maxFile {
		return 0, fmt.Errorf("it is %w", limitError(maxFile))
	}
	in := bufio.NewReaderSize(io.LimitReader(f, maxFile), int(min(size+16, maxLine)))
	if start, _ := in.Peek(4); utf16Order(start) != nil && size <= maxUTF16 {
		data, _ := readUpTo(in, maxUTF16)
		in.Reset(bytes.NewReader(decodeText(data)))
	} else if strings.HasPrefix(string(start), "\uFEFF") {
		in.Discard(3)
	}
	for n := 0; ; {
		line, more, err := in.ReadLine()
		if err == io.EOF {
			return n, nil
		}
		n++
		if err != nil || !visit(n, line) {
			return n, withoutPath(err)
		}
		for more {
			_, more, _ = in.ReadLine()
		}
		if n%(1<<16) == 0 && ctx.Err() != nil {
			return n, ctx.Err()
		}
	}
}

// A listed file is one that walk found, so its path has no symlink before its last name.
type listed struct {
	path string // relative to the root
	mode fs.FileMode
}

// openListed opens a file that a listing found, which spares it the search for symlinks.
func (r *repo) openListed(file listed) (f *os.File, size int64, err error) {
	if r.hides(file.path) {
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

// A listing is the files that the user's own tools would search.
type listing struct {
	files    []listed
	complete bool // neither ctx nor maxListed cut it short
}

func (r *repo) list(ctx context.Context) listing {
	files, complete := r.walk(ctx, true, isSource)
	return listing{files, complete}
}

// rootNames returns the names in the root, sorted.
func (r *repo) rootNames() (names []string) {
	entries, _ := os.ReadDir(r.root)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// withTracked returns the same repository, with the secret-named files that git tracks readable.
func (r *repo) withTracked(tracked map[string]bool) *repo {
	copied := *r
	copied.tracked = tracked
	return &copied
}
