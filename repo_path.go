// Questions about absolute paths.

package main

import (
	"os"
	"path/filepath"
	"strings"
)

// within reports whether path is dir or lies under it. Both are clean and absolute.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/')
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// realPath returns the absolute path with no symlink in it, or "" if there is none.
func realPath(path string) string {
	if path, err := filepath.Abs(path); err == nil {
		real, _ := filepath.EvalSymlinks(path)
		return real
	}
	return ""
}

func isReal(path string) bool { return realPath(path) == path }
