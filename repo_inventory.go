// The inventory: what a sandbox must know of the whole tree, ignored folders too, since secrets live there.

package main

import (
	"context"
	"io/fs"
	"maps"
	"path"
)

// An inventory's paths are relative to the root, shallow ones first.
type inventory struct {
	suspects   []suspect
	exclusions []exclusion
	checkouts  []string // the folders that have a .git; "." for the root
	sample     string   // a file that commands must be able to read, if there is any
	complete   bool     // neither ctx nor maxListed cut it short
	linked     pathSet  // what the symlinks with a secret's name lead to
}

// A suspect is hidden unless git tracks it.
type suspect struct {
	path   string
	under  string // the outermost ignored folder that it lies in, if any
	always bool   // it is no file, so git has no say
}

// An exclusion is a file or folder that the ignore rules leave out of a listing.
type exclusion struct {
	path         string
	isDir        bool
	barred       bool // from models
	fromSettings bool // by a file that git's settings name, which git in a sandbox cannot read
}

func (r *repo) takeInventory(ctx context.Context) *inventory {
	inv := &inventory{linked: pathSet{}}
	for e := range r.walk(ctx, true) {
		inv.add(r, e)
		if len(inv.suspects) > maxListed {
			break
		}
	}
	if len(inv.linked) > 0 { // a link may come after its target
		for e := range r.walk(ctx, true) {
			if e.mode.IsRegular() && !e.secret && inv.linked.covers(e.path) {
				inv.suspects = append(inv.suspects, suspect{path: e.path, under: e.under})
			}
		}
	}
	inv.complete = max(len(inv.suspects), len(inv.exclusions)) <= maxListed && ctx.Err() == nil
	return inv
}

func (inv *inventory) add(r *repo, e treeEntry) {
	const writable = fs.ModeNamedPipe | fs.ModeDevice // even on a read-only mount
	inv.linked.addSecretTarget(r.root, e)
	if e.ignored != notIgnored && len(inv.exclusions) <= maxListed {
		inv.exclusions = append(inv.exclusions, exclusion{
			path: e.path, isDir: e.mode.IsDir(),
			barred: e.ignored == byModelBar, fromSettings: e.ignored == byGitConfig,
		})
	}
	switch {
	case e.name() == ".git":
		inv.checkouts = append(inv.checkouts, path.Dir(e.path))
	case e.mode&writable != 0, e.mode.IsDir() && isVCSFolder(e.name()):
		inv.suspects = append(inv.suspects, suspect{path: e.path, under: e.under, always: true})
	case e.mode.IsRegular() && e.secret:
		inv.suspects = append(inv.suspects, suspect{path: e.path, under: e.under})
	case inv.sample == "" && e.isSource():
		if f, _, err := r.openListed(e.listed); err == nil {
			f.Close()
			inv.sample = e.path
		}
	}
}

// withInventory returns the same repository, blind to the suspects that git does not track and to some absolute paths.
func (r *repo) withInventory(inv *inventory, tracked map[string]bool, denied []string) *repo {
	view := *r
	view.hidden = maps.Clone(inv.linked)
	for _, path := range denied {
		view.hidden.add(r.root, path)
	}
	view.tracked = tracked
	return &view
}
