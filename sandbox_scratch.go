// lmg's scratch folder: the files that it makes for commands to read, and a place for them to write.

package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// support names the files that lmg makes for commands to read.
func (p *policy) support(name ...string) string {
	return filepath.Join(p.scratch, "support", filepath.Join(name...))
}

// writable holds each command's TMPDIR.
func (p *policy) writable() string { return p.scratch + "/tmp" }

// scratchParent returns a folder for temporary files that is outside the root.
func scratchParent(root string) (string, error) {
	for _, candidate := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
		dir := realPath(candidate)
		if dir != "" && !within(dir, root) {
			return dir, nil
		}
	}
	return "", errors.New("every candidate is inside the repository")
}

func (p *policy) makeScratch() error {
	parent, err := scratchParent(p.root)
	if err != nil {
		return err
	}
	p.scratch, err = os.MkdirTemp(parent, "lmg-")
	if err != nil {
		return err
	}
	errs := []error{
		os.Mkdir(p.writable(), 0o700),
		os.MkdirAll(p.support("bin"), 0o700),
		os.WriteFile(p.support("hidden"), []byte(hiddenNotice), 0o400),
		p.git.writeCopies(p.support()),
	}
	for name, program := range p.programs {
		errs = append(errs, os.Symlink(program, p.support("bin", name)))
	}
	return errors.Join(errs...)
}

// removeScratch also removes the folders that a command made unreadable.
func removeScratch(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// Another command may be putting symlinks in it, which must not lead out.
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return
	}
	defer parent.Close()
	fs.WalkDir(parent.FS(), filepath.Base(dir), func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			parent.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(dir)
}
