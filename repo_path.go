// Questions about absolute paths.

package main

import (
	"os"
	"path/filepath"
	"strings"
)

// within reports whether path is dir or lies under it. Both are clean, and start from the same folder.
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
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return ""
	}
	real, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return ""
	}
	return storedSpelling(real)
}

func isReal(path string) bool { return realPath(path) == path }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
