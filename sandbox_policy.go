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

const inventoryTime = 10 * time.Second

type policy struct {
	root    string
	scratch string // lmg's own
	foreign bool   // lmg is root and the repository is someone else's

	programs map[string]string // where bash, git and rg really are
	path     []string
	system   []string // programs, and what they need to run
	private  []string // folders under those that are not programs

	tree   *inventory
	secret []suspect // those that git does not track
	folded []string  // ignored folders that are hidden whole, relative to the root
	git    gitData
}

// support names the files that lmg makes for commands to read.
func (p *policy) support(name ...string) string {
	return filepath.Join(p.scratch, "support", filepath.Join(name...))
}

// writable holds each command's TMPDIR.
func (p *policy) writable() string { return p.scratch + "/tmp" }

// readable is what commands may read beside programs, but for what is denied.
func (p *policy) readable() []string {
	return slices.Concat(p.git.outside, []string{p.root, p.support()})
}

func (p *policy) mayRead(path string) bool {
	return slices.ContainsFunc(p.readable(), func(top string) bool { return within(path, top) })
}

func newPolicy(ctx context.Context, r *repo, con *console) (*policy, error) {
	p := &policy{root: r.root}
	if info, err := os.Stat(p.root); err == nil && os.Geteuid() == 0 {
		p.foreign = info.Sys().(*syscall.Stat_t).Uid != 0
	}
	p.findPrograms()
	if p.programs["bash"] == "" {
		return nil, errors.New("bash is not on PATH outside the repository\n  install it, or add its folder to PATH")
	}

	scan, cancel := context.WithTimeout(ctx, inventoryTime)
	defer cancel()
	p.tree = r.takeInventory(scan)
	if !p.tree.complete && ctx.Err() == nil {
		con.warn("the tree is too large to search whole for secret files, so deep ones may not be hidden\n" +
			"  give a smaller folder with -C")
	}
	p.git.locate(p.root)
	for _, checkout := range p.tree.checkouts {
		p.git.inspect(filepath.Join(p.root, checkout, ".git"))
	}

	if err := p.makeScratch(); err != nil {
		removeAll(p.scratch)
		return nil, fmt.Errorf("cannot make a scratch folder: %w\n  set TMPDIR to a folder that you can write to", err)
	}
	return p, nil
}

func (p *policy) makeScratch() error {
	err := errors.New("every candidate is inside the repository")
	for _, candidate := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
		base := realPath(candidate)
		if p.scratch == "" && base != "" && !within(base, p.root) {
			p.scratch, err = os.MkdirTemp(base, "lmg-")
		}
	}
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

// removeAll also removes the folders that a command made unreadable.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// Another command may be putting symlinks in it, which must lead nowhere.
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

// environment puts the user's own bash, git and rg first on PATH.
func (p *policy) environment(tmp string) []string {
	return []string{
		"PATH=" + p.support("bin") + ":" + strings.Join(p.path, ":"),
		"HOME=" + tmp, "TMPDIR=" + tmp, "XDG_CONFIG_HOME=" + p.support(),
		"LC_ALL=" + utf8Locale, "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.fsmonitor", "GIT_CONFIG_VALUE_0=false",
	}
}
