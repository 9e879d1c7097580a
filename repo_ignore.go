// Which ignore files apply in a folder, and what they decide together.
//
// The order is rg's: by kind of file first, and then the nearest. Two things are lmg's own: a file
// that bars models is never overruled, and a file outside the root never brings a path back.

package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An ignoreKind is a rank: the lowest wins.
type ignoreKind uint8

const (
	notIgnored ignoreKind = iota
	byModelBar
	byRgignore
	byDotIgnore
	byGitignore // from here on they are git's, and end at a repository's top
	byGitExclude
	byGitConfig
	bySecondWorktree
)

var ignoreFileKinds = map[string]ignoreKind{
	".aiignore": byModelBar, ".aiexclude": byModelBar, ".cursorignore": byModelBar, ".geminiignore": byModelBar,
	".rgignore": byRgignore, ".ignore": byDotIgnore, ".gitignore": byGitignore,
}

type ignoreFile struct {
	*patternSet
	kind    ignoreKind
	base    string // the folder that its patterns start from: absolute, and ending in a slash
	outside bool   // of the root
}

// An ignoreScope is what holds in one folder. It is shared, so a change makes a copy.
type ignoreScope struct {
	files    []ignoreFile  // in the order that they win
	user     []*patternSet // the user's global files, which start afresh in each repository
	checkout string        // the top of the nearest git repository, if any
}

// decide returns the kind of file that ignores an absolute path.
func (s ignoreScope) decide(path string, isDir bool) ignoreKind {
	allowedOutside := false
	for _, f := range s.files {
		if allowedOutside && f.outside {
			continue
		}
		p := f.last(path[len(f.base):], isDir)
		switch {
		case p == nil:
		case !p.negated:
			return f.kind
		case f.kind == byModelBar: // it only undoes its own file's bar
		case f.outside:
			allowedOutside = true
		default:
			return notIgnored
		}
	}
	return notIgnored
}

// with puts a file ahead of those of its kind, since it is the nearest.
func (s ignoreScope) with(f ignoreFile) ignoreScope {
	if len(f.patterns) > 0 {
		at, _ := slices.BinarySearchFunc(s.files, f, func(a, b ignoreFile) int { return cmp.Compare(a.kind, b.kind) })
		s.files = slices.Insert(slices.Clone(s.files), at, f)
	}
	return s
}

// before keeps the files that outrank a kind.
func (s ignoreScope) before(kind ignoreKind) ignoreScope {
	s.files = slices.DeleteFunc(slices.Clone(s.files), func(f ignoreFile) bool { return f.kind >= kind })
	return s
}

// enterFolder adds the ignore files among the names in dir, which ends in a slash.
func (r *repo) enterFolder(s ignoreScope, dir string, names []string) ignoreScope {
	if slices.Contains(names, ".git") {
		s = r.enterCheckout(s, dir)
	}
	for _, name := range names {
		if kind := ignoreFileKinds[name]; kind != notIgnored {
			s = s.with(r.readIgnoreFile(dir+name, kind, dir))
		}
	}
	return s
}

// enterCheckout puts a git repository's rules in place of those around it, and learns its credentials.
func (r *repo) enterCheckout(s ignoreScope, dir string) ignoreScope {
	s = s.atTop(dir)
	s.checkout = dir
	settings := checkoutSettings(dir)
	r.secrets.add(gitCredentials(settings)...)
	for _, setting := range settings {
		if setting.key == gitExcludesKey {
			s = s.with(r.readIgnoreFile(setting.path(dir), byGitConfig, dir))
		}
	}
	if _, common := gitFolders(dir); common != "" {
		s = s.with(r.readIgnoreFile(common+"/info/exclude", byGitExclude, dir))
	}
	return s
}

// atTop is the scope at the top of a repository, where git's rules from above end.
func (s ignoreScope) atTop(dir string) ignoreScope { return s.before(byGitignore).withUserFiles(dir) }

func (s ignoreScope) withUserFiles(base string) ignoreScope {
	for _, patterns := range s.user {
		s = s.with(ignoreFile{patterns, byGitConfig, base, true})
	}
	return s
}

// readIgnoreFile follows a symlink, as rg does.
func (r *repo) readIgnoreFile(path string, kind ignoreKind, base string) ignoreFile {
	real := realPath(path)
	return ignoreFile{parsePatterns(readMetadata(real)), kind, base, !within(real, r.root)}
}

// userScope reads the user's own git settings, and learns their credentials.
func (r *repo) userScope() (s ignoreScope) {
	settings := userSettings()
	r.secrets.add(gitCredentials(settings)...)
	for _, setting := range settings {
		if setting.key == gitExcludesKey {
			s.user = append(s.user, r.readIgnoreFile(setting.path(r.root), byGitConfig, "").patternSet)
		}
	}
	return s
}

// rootScope goes down from / into the root. It also returns the top of the repository that the root is a part of.
func (r *repo) rootScope() (s ignoreScope, top string) {
	s = r.userScope()
	marked := enclosingTop(r.root)
	top = marked
	dir := "/"
	for name := range strings.SplitSeq(r.root[1:], "/") {
		s = r.enterOnTheWay(s, dir, marked)
		kind := s.decide(dir+name, true)
		switch {
		case kind == byModelBar:
			s = s.with(ignoreFile{parsePatterns("*"), byModelBar, dir, true})
		case kind != notIgnored:
			s = s.lessCatchAlls(r.root)
		}
		if kind >= byGitignore && within(dir, marked) { // the repository disowns it
			top = ""
		}
		dir += name + "/"
	}
	if marked == "" {
		s = s.withUserFiles(dir)
	}
	if top == "" || top == realPath(os.Getenv("HOME")) { // a repository of dotfiles is no project
		top = r.root
	}
	return r.enterOnTheWay(s, dir, marked), top
}

// enterOnTheWay asks for each name that matters, since a folder above the root may be huge or unlistable.
func (r *repo) enterOnTheWay(s ignoreScope, dir, top string) ignoreScope {
	if filepath.Clean(dir) == top {
		s = s.atTop(dir)
	}
	names := slices.AppendSeq([]string{".git"}, maps.Keys(ignoreFileKinds))
	return r.enterFolder(s, dir, slices.DeleteFunc(names, func(name string) bool { return !exists(dir + name) }))
}

// lessCatchAlls is for a root that is itself ignored. Whoever started lmg there means to search it,
// so the patterns that would ignore anything in it go, such as the * of a repository of dotfiles.
func (s ignoreScope) lessCatchAlls(root string) ignoreScope {
	s.files = slices.Clone(s.files)
	for i, f := range s.files {
		anyFile := (root + "/\x00")[len(f.base):]
		catchesAll := func(p pathPattern) bool { return f.kind != byModelBar && p.matches(anyFile, false) }
		s.files[i].patternSet = newPatternSet(slices.DeleteFunc(slices.Clone(f.patterns), catchesAll))
	}
	return s
}

// enclosingTop returns the nearest folder at or above dir that version control marks, or "".
func enclosingTop(dir string) string {
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if slices.ContainsFunc(vcsFolders, func(name string) bool { return exists(dir + "/" + name) }) {
			return dir
		}
	}
	return ""
}
