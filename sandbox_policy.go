// What commands may see, worked out once and the same for every back end.
// Nothing here takes the repository's word for what to run or to make readable.

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type policy struct {
	root    string
	scratch string // lmg's own; commands read its support folder and write in a folder each
	bash    string
	path    []string
	system  []string // programs, and what they need to run
	private []string // folders under those that are not programs
	foreign bool     // lmg is root and the repository is someone else's

	suspects []string // files under the root that are hidden unless git tracks them
	hidden   []string
	git      gitData
}

const hiddenNotice = "[lmg hides this file: it may hold secrets]\n"

// support names the folder of files that lmg makes for commands to read.
func (p *policy) support(name ...string) string {
	return filepath.Join(p.scratch, "support", filepath.Join(name...))
}

func newPolicy(ctx context.Context, r *repo, con *console) (*policy, error) {
	p := &policy{root: r.root, system: slices.DeleteFunc(slices.Clone(systemPaths), func(path string) bool { return !exists(path) })}
	for _, dir := range []string{"/usr/src", "/usr/local/etc", "/usr/local/src", "/usr/local/var"} {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 && isReal(dir) && !within(dir, p.root) {
			p.private = append(p.private, dir)
		}
	}
	if info, err := os.Stat(p.root); err == nil && os.Geteuid() == 0 {
		p.foreign = info.Sys().(*syscall.Stat_t).Uid != 0
	}
	if p.bash = p.lookPath("bash"); p.bash == "" {
		return nil, errors.New("bash is not on PATH outside the repository\n  install it, or add its folder to PATH")
	}

	// Ignored folders are searched too: that is where secrets live.
	scan, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	found, complete := r.walk(scan, false, func(f listed) bool {
		special := f.mode&(fs.ModeNamedPipe|fs.ModeDevice) != 0 // a read-only mount does not stop writes to these
		return special || f.mode.IsRegular() && isSecretName(f.path) || f.mode.IsDir()
	})
	if !complete && ctx.Err() == nil {
		con.warn("the tree is too large to search whole for secret files, so deep ones may not be hidden\n  give a smaller folder with -C")
	}
	p.git.locate(p.root)
	for _, f := range found {
		if f.mode.IsDir() {
			p.git.inspect(p.root + "/" + f.path)
		} else {
			p.suspects = append(p.suspects, f.path)
		}
	}

	if err := p.makeScratch(); err != nil {
		removeAll(p.scratch)
		return nil, fmt.Errorf("cannot make a scratch folder: %w\n  set TMPDIR to a folder that you can write to", err)
	}
	return p, nil
}

// makeScratch makes the scratch folder, and puts the user's own bash, git and rg first on PATH.
func (p *policy) makeScratch() error {
	err := errors.New("every candidate is inside the repository")
	for _, base := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
		if base = realPath(base); base != "" && !within(base, p.root) && p.scratch == "" {
			p.scratch, err = os.MkdirTemp(base, "lmg-")
		}
	}
	if err != nil {
		return err
	}
	errs := []error{os.MkdirAll(p.support("bin"), 0o700), os.WriteFile(p.support("hidden"), []byte(hiddenNotice), 0o400)}
	for _, name := range []string{"bash", "git", "rg"} {
		if tool := p.lookPath(name); tool != "" {
			tool = p.admit(tool)
			errs = append(errs, os.Symlink(tool, p.support("bin", name)))
		}
	}
	p.path = []string{p.support("bin")}
	for _, dir := range p.searchPath() {
		if p.isSystem(dir) && !slices.Contains(p.path, dir) {
			p.path = append(p.path, dir)
		}
	}
	return errors.Join(append(errs, p.git.writeCopies(p.support()))...)
}

// searchPath is the user's PATH and then the system's, without the repository's folders and
// without version managers' shims, which need the home folder.
func (p *policy) searchPath() (dirs []string) {
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		if real := realPath(dir); filepath.IsAbs(dir) && real != "" && !within(real, p.root) && !p.passesThroughRoot(dir) && filepath.Base(real) != "shims" {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// passesThroughRoot reports whether a symlink in the repository could have chosen where dir leads.
func (p *policy) passesThroughRoot(dir string) bool {
	for dir = filepath.Clean(dir); dir != "/"; dir = filepath.Dir(dir) {
		if realPath(dir) == p.root {
			return true
		}
	}
	return false
}

// lookPath returns a program's real path, or "".
func (p *policy) lookPath(name string) string {
	for _, dir := range p.searchPath() {
		path := realPath(filepath.Join(dir, name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !within(path, p.root) {
			return path
		}
	}
	return ""
}

func (p *policy) isSystem(path string) bool {
	return slices.ContainsFunc(p.system, func(dir string) bool { return within(path, dir) })
}

// admit makes a tool readable: the one file, or the programs of the package manager that installed it.
func (p *policy) admit(tool string) string {
	tool, needs := unshim(tool)
	for dir := filepath.Dir(tool); dir != "/" && needs == nil; dir = filepath.Dir(dir) {
		if exists(dir+"/Cellar") || exists(dir+"/conda-meta") || dir == "/opt/local" {
			for _, part := range []string{"bin", "lib", "libexec", "opt", "share", "Cellar"} {
				needs = append(needs, dir+"/"+part)
			}
		}
	}
	for _, path := range append(needs, tool) {
		if !p.isSystem(path) && isReal(path) && !within(p.root, path) {
			p.system = append(p.system, path)
		}
	}
	return tool
}

func (p *policy) environment(tmp string) []string {
	return []string{"PATH=" + strings.Join(p.path, ":"), "HOME=" + tmp, "TMPDIR=" + tmp, "LC_ALL=" + utf8Locale,
		"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "XDG_CONFIG_HOME=" + p.support(),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.fsmonitor", "GIT_CONFIG_VALUE_0=false"}
}

// denied is every path that a back end with no mounts must keep commands from reading.
func (p *policy) denied() []string {
	paths := slices.Concat(p.hidden, p.git.hidden)
	for _, c := range p.git.configs {
		paths = append(paths, c.path)
	}
	return paths
}
