// Ignore files: which of them apply in a folder, and what they decide together.
//
// The order is rg's: by kind of file, and then the nearest.

package main

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An ignoreKind is a rank: the lowest wins.
type ignoreKind uint8

const (
	byBar        ignoreKind = iota + 1 // from models; nothing overrules it
	byEncryption                       // a .gitattributes, for what it has git-crypt or transcrypt encrypt
	byRgignore
	byDotIgnore
	byGitignore // from here on they are git's, and end at a repository's top
	byGitExclude
	byGitConfig
)

var ignoreFileKinds = map[string]ignoreKind{
	".aiignore": byBar, ".aiexclude": byBar, ".cursorignore": byBar, ".geminiignore": byBar,
	".gitattributes": byEncryption,
	".rgignore":      byRgignore, ".ignore": byDotIgnore, ".gitignore": byGitignore,
}

type ignoreFile struct {
	path     string
	kind     ignoreKind
	base     string // the folder that its patterns start from: absolute, and ending in a slash
	patterns patternList
	foldCase bool
}

func (f *ignoreFile) last(path string, isDir bool) *pathPattern {
	return f.patterns.last(f.spell(path[len(f.base):]), isDir)
}

// spell writes patterns and paths alike: Finder decomposes an é that an editor does not.
func (f *ignoreFile) spell(text string) string {
	if f.foldCase {
		text = strings.ToLower(text)
	}
	return compose(text)
}

// patternsFrom returns the file's patterns as they would be written in another folder, above or below its own.
// It leaves out an anchored one that does not plainly lead there.
func (f *ignoreFile) patternsFrom(dir string) (moved []pathPattern) {
	base := path.Clean(f.base)
	for _, p := range f.patterns {
		switch {
		case base == dir:
		case within(base, dir) && p.anchored:
			p.text = literalPattern(base[len(dir):]) + p.text
		case within(base, dir):
			p.text, p.anchored = literalPattern(base[len(dir):])+"/**/"+p.text, true
		case p.anchored && !strings.HasPrefix(p.text, "/**/"):
			rest, leadsThere := strings.CutPrefix(p.text, "/"+f.spell(dir[len(f.base):])+"/")
			if !leadsThere {
				continue
			}
			p.text = "/" + rest
		}
		moved = append(moved, p)
	}
	return moved
}

// rules are what holds in one folder. They are shared, so a change makes a copy.
type rules struct {
	files    []ignoreFile // in the order that they win
	user     []string     // the user's global ignore files, which start afresh in each repository
	checkout string       // the top of the nearest git repository, if any
	index    func() gitIndex
	foldCase bool // as git does on a Mac

	inIgnored bool // git's rules ignore the folder, or one above it
}

// barring returns the file that bars an absolute path from models, or nil.
func (s rules) barring(path string, isDir bool) *ignoreFile {
	for i := 0; i < len(s.files) && s.files[i].kind == byBar; i++ {
		if p := s.files[i].last(path, isDir); p != nil && !p.negated {
			return &s.files[i]
		}
	}
	return nil
}

// deciding returns the file that decides on a path among some kinds, or nil; and whether it ignores the path.
func (s rules) deciding(first, last ignoreKind, path string, isDir bool) (by *ignoreFile, ignored bool) {
	for i := range s.files {
		if f := &s.files[i]; first <= f.kind && f.kind <= last {
			if p := f.last(path, isDir); p != nil {
				return f, !p.negated
			}
		}
	}
	return nil, false
}

// with puts a file ahead of those of its kind, since it is the nearest.
func (s rules) with(f ignoreFile) rules {
	if len(f.patterns) > 0 {
		at, _ := slices.BinarySearchFunc(s.files, f, func(a, b ignoreFile) int { return cmp.Compare(a.kind, b.kind) })
		s.files = slices.Insert(slices.Clone(s.files), at, f)
	}
	return s
}

// read adds an ignore file. It follows a symlink, as rg does.
func (s rules) read(path string, kind ignoreKind, base string) rules {
	f := ignoreFile{path: path, kind: kind, base: base, foldCase: s.foldCase}
	text := readMetadata(realPath(path))
	if kind == byEncryption {
		text = encryptedPatterns(text)
	}
	f.patterns = parsePatterns(f.spell(text))
	return s.with(f)
}

// filterAttribute captures the pattern of a line of attributes that says anything of a filter, and that filter.
var filterAttribute = regexp.MustCompile(`(?m)^[ \t]*(?:"(.*?)"|(\S+)).*[ \t][!-]?filter\b=?(\S*)`)

// encryptedPatterns writes as an ignore file what the attributes have encrypted, whatever the name of its key.
func encryptedPatterns(attributes string) (patterns string) {
	for _, m := range filterAttribute.FindAllStringSubmatch(attributes, -1) {
		pattern, filter := m[1]+m[2], m[3]
		if !strings.HasPrefix(filter, "git-crypt") && !strings.HasPrefix(filter, "crypt") {
			pattern = "!" + pattern
		}
		patterns += pattern + "\n"
	}
	return patterns
}

// encrypts reports whether git's history has a file only as ciphertext.
func (s rules) encrypts(path string) bool {
	_, encrypted := s.deciding(byEncryption, byEncryption, path, false)
	return encrypted
}

// upTo keeps the files of a kind, and those that outrank it.
func (s rules) upTo(kind ignoreKind) rules {
	s.files = slices.DeleteFunc(slices.Clone(s.files), func(f ignoreFile) bool { return f.kind > kind })
	return s
}

// without drops some patterns of the ignore files, but none that bars or encrypts.
func (s rules) without(unwanted func(f ignoreFile, p pathPattern) bool) rules {
	s.files = slices.Clone(s.files)
	for i, f := range s.files {
		drop := func(p pathPattern) bool { return f.kind >= byRgignore && unwanted(f, p) }
		s.files[i].patterns = slices.DeleteFunc(slices.Clone(f.patterns), drop)
	}
	return s
}

// outsideGit is what is left at the top of a repository, where git's rules from above end.
func (s rules) outsideGit() rules {
	return rules{files: s.upTo(byDotIgnore).files, user: s.user, index: func() gitIndex { return gitIndex{} }}
}

func (s rules) withUserFiles(base string) rules {
	for _, file := range s.user {
		s = s.read(file, byGitConfig, base)
	}
	return s
}

// enter adds the rules among the names in dir, which ends in a slash.
func (s rules) enter(dir string, names []string) rules {
	if slices.Contains(names, ".git") {
		s = s.enterCheckout(dir)
	}
	for _, name := range names {
		if kind, ok := ignoreFileKinds[name]; ok {
			s = s.read(dir+name, kind, dir)
		}
	}
	return s
}

// enterCheckout puts a repository's own rules in place of those around it.
func (s rules) enterCheckout(dir string) rules {
	checkout := filepath.Clean(dir)
	settings := checkoutSettings(checkout)
	s = s.outsideGit()
	s.checkout = checkout
	s.index = sync.OnceValue(func() gitIndex { return readIndex(checkout) })
	s.foldCase = hasSetting(settings, "core.ignorecase", "true")
	s = s.withUserFiles(dir)
	for _, file := range excludesFiles(settings, dir) {
		s = s.read(file, byGitConfig, dir)
	}
	if _, common := gitFolders(checkout); common != "" {
		s = s.read(common+"/info/exclude", byGitExclude, dir)
		s = s.read(common+"/info/attributes", byEncryption, dir)
	}
	return s
}

// rulesAbove goes down from / to a path, and returns the rules for what lies in it, less its own.
func rulesAbove(target string) rules {
	s := rules{user: userIgnoreFiles()}.outsideGit()
	top := enclosingTop(target)
	dir := "/"
	for name := range strings.SplitSeq(target[1:], "/") {
		here := dir + name
		isDir := here != target || isFolder(here)
		s = s.enter(dir, marksIn(dir)) // the folder's own rules, which the next two hold against the step down from it
		s = s.inheritBar(here, isDir)
		s = s.allowStartIn(here, isDir, target)
		if here == top { // having said what they do of this repository, an outer one's rules end
			s = s.outsideGit()
		}
		if here == cmp.Or(top, target) {
			s = s.withoutNegations() // rules from outside a project may only take files away
		}
		dir = here + "/"
	}
	return s
}

func (s rules) withoutNegations() rules {
	return s.without(func(_ ignoreFile, p pathPattern) bool { return p.negated })
}

// marksIn asks for each name that brings rules, since a folder above the root may be huge or unlistable.
func marksIn(dir string) []string {
	names := append(slices.Sorted(maps.Keys(ignoreFileKinds)), ".git")
	return filter(names, func(name string) bool { return exists(dir + name) })
}

// inheritBar bars all that is in a barred folder, since the bar's own pattern matches only the folder.
func (s rules) inheritBar(here string, isDir bool) rules {
	bar := s.barring(here, isDir)
	if bar == nil {
		return s
	}
	above, _ := path.Split(here)
	return s.with(ignoreFile{path: bar.path, kind: byBar, base: above, patterns: parsePatterns("*")})
}

// allowStartIn drops the patterns that would empty a target in an ignored folder: whoever starts there means to
// search it.
func (s rules) allowStartIn(here string, isDir bool, target string) rules {
	by, ignored := s.deciding(byRgignore, byGitConfig, here, isDir)
	if !ignored {
		return s
	}
	s.inIgnored = s.inIgnored || by.kind >= byGitignore
	return s.without(func(f ignoreFile, p pathPattern) bool { return f.ignoresEverythingIn(target, p) })
}

func (f *ignoreFile) ignoresEverythingIn(dir string, p pathPattern) bool {
	const unheardOfName = "\x00"
	return p.matches(f.spell((dir + "/" + unheardOfName)[len(f.base):]), false)
}

// projectTop returns the top of the repository that a folder is a part of, or else the folder.
// A repository of dotfiles is no project, and an ignored folder is no part of one.
func projectTop(dir string) string {
	top := enclosingTop(dir)
	if top == "" || top == realPath(os.Getenv("HOME")) || rulesAbove(dir).inIgnored {
		return dir
	}
	return top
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
