// The listing: the files that the user's own tools would search, less the secret ones.

package main

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxListed = 250_000

// A listed file is one that walk found, so its path has no symlink before its last name.
type listed struct {
	path string // relative to the root
	mode fs.FileMode
}

type listing struct {
	files        []listed
	dependencies []string // the ignored folders that hold other people's code, shallow ones first
	complete     bool     // neither ctx nor maxListed cut it short
}

func (r *repo) list(ctx context.Context) (l listing) {
	linked := pathSet{}
	for e := range r.walk(ctx, false) {
		linked.addSecretTarget(r.root, e)
		linked.addGitFolder(r.root, e)
		if folder := r.dependencyFolder(e); folder != "" {
			l.dependencies = append(l.dependencies, folder)
		}
		if e.isSource() {
			l.files = append(l.files, e.listed)
		}
		if len(l.files) > maxListed {
			break
		}
	}
	l.complete = len(l.files) <= maxListed && ctx.Err() == nil
	l.files = slices.DeleteFunc(l.files, func(f listed) bool { return linked.covers(f.path) })
	return l
}

// lists reports whether a listing would have a path as resolve returns it. It reads only the folders on its way.
func (r *repo) lists(path string) bool {
	scope, _ := r.rootScope()
	dir := treeFolder{scope: scope}
	for {
		entries := r.readFolder(context.Background(), &dir)
		i := slices.IndexFunc(entries, func(e treeEntry) bool { return within(path, e.path) })
		if i < 0 || entries[i].ignored != notIgnored {
			return false
		}
		e := entries[i]
		if !e.isEnterable() {
			return e.isSource() && e.path == path && !r.hides(path)
		}
		dir = dir.child(e)
	}
}

// isSource reports whether a listing has the entry.
func (e treeEntry) isSource() bool {
	return e.mode.IsRegular() && e.ignored == notIgnored && !e.secret && !isVCSFolder(e.name()) && isShowable(e.path)
}

func isShowable(path string) bool {
	return !strings.ContainsFunc(path, func(r rune) bool { return r == '\n' || r == utf8.RuneError || isControl(r) })
}

var dependencyNames = wordSet("node_modules bower_components jspm_packages vendor third_party deps _deps Pods " +
	".venv venv site-packages __pypackages__")

// dependencyFolder returns the ignored folder of dependencies that an entry is or gives away, or "".
func (r *repo) dependencyFolder(e treeEntry) string {
	const virtualenvMark = "/pyvenv.cfg"
	switch {
	case e.ignored == notIgnored || e.ignored == byModelBar || !isShowable(e.path):
		return ""
	case e.mode.IsDir() && (dependencyNames[e.name()] || exists(r.root+"/"+e.path+virtualenvMark)):
		return e.path
	case strings.HasSuffix(e.path, virtualenvMark): // a virtualenv that ignores itself from inside
		return path.Dir(e.path)
	}
	return ""
}
