// What commands may see, worked out once and the same for every back end.
// Nothing here takes the repository's word for what to run or to make readable.

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

const inventoryTime = 10 * time.Second

type policy struct {
	root    string
	scratch string // lmg's own
	foreign bool   // lmg is root and the repository is someone else's

	programs map[string]string // where bash, git and rg really are
	path     []string          // the commands' PATH
	system   []string          // programs, and what they need to run
	private  []string          // folders under those that are not programs

	tree   *inventory
	secret []suspect // those that git does not track
	folded []string  // ignored folders that are hidden whole, relative to the root
	git    gitData
}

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
	p.git = findGitData(p.root, p.tree.checkouts)

	if err := p.makeScratch(); err != nil {
		removeScratch(p.scratch)
		return nil, fmt.Errorf("cannot make a scratch folder: %w\n  set TMPDIR to a folder that you can write to", err)
	}
	return p, nil
}
