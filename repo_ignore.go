// Ignore files: their patterns, which of them apply in a folder, and what they decide together.
//
// Patterns are .gitignore's, with the {a,b} that rg adds. The order is rg's: by kind of file, and then the nearest.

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
	byBar ignoreKind = iota + 1 // from models; nothing overrules it
	byRgignore
	byDotIgnore
	byGitignore // from here on they are git's, and end at a repository's top
	byGitExclude
	byGitConfig
)

var ignoreFileKinds = map[string]ignoreKind{
	".aiignore": byBar, ".aiexclude": byBar, ".cursorignore": byBar, ".geminiignore": byBar,
	".rgignore": byRgignore, ".ignore": byDotIgnore, ".gitignore": byGitignore,
}

type ignoreFile struct {
	path     string
	kind     ignoreKind
	base     string // the folder that its patterns start from: absolute, and ending in a slash
	patterns patternList
	foldCase bool
}

func (f *ignoreFile) last(path string, isDir bool) *pathPattern {
	path = path[len(f.base):]
	if f.foldCase {
		path = strings.ToLower(path)
	}
	return f.patterns.last(path, isDir)
}

// rules are what holds in one folder. They are shared, so a change makes a copy.
type rules struct {
	files    []ignoreFile // in the order that they win
	user     []string     // the user's global ignore files, which start afresh in each repository
	checkout string       // the top of the nearest git repository, if any
	index    func() gitIndex
	foldCase bool // as git does on a Mac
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
	text := readMetadata(realPath(path))
	if s.foldCase {
		text = strings.ToLower(text)
	}
	return s.with(ignoreFile{path, kind, base, parsePatterns(text), s.foldCase})
}

// upTo keeps the files of a kind, and those that outrank it.
func (s rules) upTo(kind ignoreKind) rules {
	s.files = slices.DeleteFunc(slices.Clone(s.files), func(f ignoreFile) bool { return f.kind > kind })
	return s
}

// without drops some patterns, but no bar's.
func (s rules) without(unwanted func(f ignoreFile, p pathPattern) bool) rules {
	s.files = slices.Clone(s.files)
	for i, f := range s.files {
		drop := func(p pathPattern) bool { return f.kind != byBar && unwanted(f, p) }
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
func (r *repo) enter(s rules, dir string, names []string) rules {
	if slices.Contains(names, ".git") {
		s = r.enterCheckout(s, dir)
	}
	for _, name := range names {
		if kind, ok := ignoreFileKinds[name]; ok {
			s = s.read(dir+name, kind, dir)
		}
	}
	return s
}

// enterCheckout puts a repository's own rules in place of those around it.
func (r *repo) enterCheckout(s rules, dir string) rules {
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
	}
	return s
}

// rulesAbove goes down from / to a path, and returns the rules for what lies in it, less its own.
// It also returns the top of the repository that the path is a part of, or else the path.
func (r *repo) rulesAbove(target string) (s rules, top string) {
	settings := userSettings()
	s = rules{user: excludesFiles(settings, r.root)}.outsideGit()
	marked := enclosingTop(target)
	top = cmp.Or(marked, target)
	inProject := top != realPath(os.Getenv("HOME")) // a repository of dotfiles is no project
	dir := "/"
	for name := range strings.SplitSeq(target[1:], "/") {
		// Each name is asked for, since a folder up here may be huge or unlistable.
		names := slices.AppendSeq([]string{".git"}, maps.Keys(ignoreFileKinds))
		s = r.enter(s, dir, slices.DeleteFunc(names, func(name string) bool { return !exists(dir + name) }))
		here := dir + name
		isDir := here != target || isFolder(here)
		if bar := s.barring(here, isDir); bar != nil {
			s = s.with(ignoreFile{path: bar.path, kind: byBar, base: dir, patterns: parsePatterns("*")})
		}
		if by, ignored := s.deciding(byRgignore, byGitConfig, here, isDir); ignored {
			// Whoever starts lmg in an ignored folder means to search it, so what would ignore all in it goes.
			anyFile := target + "/\x00"
			s = s.without(func(f ignoreFile, p pathPattern) bool { return p.matches(anyFile[len(f.base):], false) })
			inProject = inProject && !(by.kind >= byGitignore && within(dir, top))
		}
		if here == marked {
			s = s.outsideGit()
		}
		if here == top { // rules from outside a repository only take files away
			s = s.without(func(_ ignoreFile, p pathPattern) bool { return p.negated })
		}
		dir = here + "/"
	}
	if !inProject {
		top = target
	}
	return s, top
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

type pathPattern struct {
	regexp            func() *regexp.Regexp // made when first needed, which for most is never; nil for a broken one
	plain             string                // its longest run with no wildcard, which any match has
	pairs             uint64                // the letterPairs of that
	anchored          bool                  // it matches from the start of the path, and not at any depth
	negated, onlyDirs bool
}

type patternList []pathPattern

// letterPairs is a Bloom filter of the adjacent bytes in a text. It rules out most patterns in one step.
func letterPairs(text string) (pairs uint64) {
	for i := 1; i < len(text); i++ {
		pairs |= 1 << ((text[i-1]*11 + text[i]) % 64)
	}
	return pairs
}

// last returns the last pattern that matches, or nil.
func (list patternList) last(file string, isDir bool) *pathPattern {
	inPath, inName := letterPairs(file), letterPairs(path.Base(file))
	for i := len(list) - 1; i >= 0; i-- {
		p := &list[i]
		mayMatch := p.pairs&^inName == 0 || p.anchored && p.pairs&^inPath == 0
		if mayMatch && p.matches(file, isDir) {
			return p
		}
	}
	return nil
}

func (p *pathPattern) matches(file string, isDir bool) bool {
	if !p.anchored {
		file = path.Base(file)
	}
	return (isDir || !p.onlyDirs) && strings.Contains(file, p.plain) && p.regexp() != nil && p.regexp().MatchString(file)
}

func parsePatterns(text string) (list patternList) {
	if !strings.Contains(text, "\n") { // elsewhere a CR may be part of a name, as in macOS's Icon
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	for line := range strings.SplitSeq(text, "\n") {
		trimmed := strings.TrimRight(line, " \t\r\u00A0") // git drops only spaces, but rg drops these too
		if trimmed != line && strings.HasSuffix(trimmed, `\`) {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		for _, alternative := range expandBraces(trimmed) {
			list = append(list, parsePattern(alternative))
		}
	}
	return list
}

var (
	globBraces   = regexp.MustCompile(`\{[^{}]*,([^{}]*[^{}\\])?\}`)
	globWildcard = regexp.MustCompile(`/(\*\*/)+|/\*\*$|\\.|\[[!^]?\]?(\[:\w+:\]|\\.|[^\]\\])*\]|\*+|[?[]`)
)

func parsePattern(line string) (p pathPattern) {
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.onlyDirs = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	line = "/" + strings.TrimPrefix(line, "/") // so that a ** at the start is like any other
	wildcards := globWildcard.FindAllString(line, -1)
	expression := ""
	for i, plain := range globWildcard.Split(line, -1) {
		expression += regexp.QuoteMeta(plain)
		if i < len(wildcards) {
			expression += wildcardExpression(wildcards[i])
		}
		if plain = strings.Trim(plain, "/"); len(plain) > len(p.plain) {
			p.plain = plain
		}
	}
	p.pairs = letterPairs(p.plain)
	p.regexp = sync.OnceValue(func() *regexp.Regexp {
		compiled, _ := regexp.Compile(`(?s)^` + expression[1:] + `$`)
		return compiled
	})
	return p
}

func wildcardExpression(wildcard string) string {
	switch wildcard[0] {
	case '*':
		return `[^/]*`
	case '?':
		return `[^/]`
	case '[':
		return strings.Replace(wildcard, "[!", "[^", 1)
	case '\\':
		return regexp.QuoteMeta(wildcard[1:])
	}
	if wildcard == "/**" { // what a folder holds, and not the folder
		return `/.+`
	}
	return `/(.*/)?`
}

func expandBraces(line string) []string {
	const maxAlternatives = 64
	lines := []string{line}
	for _, at := range slices.Backward(globBraces.FindAllStringIndex(line, -1)) {
		var expanded []string
		for _, l := range lines {
			for choice := range strings.SplitSeq(line[at[0]+1:at[1]-1], ",") {
				expanded = append(expanded, l[:at[0]]+choice+l[at[1]:])
			}
		}
		if len(expanded) > maxAlternatives {
			break
		}
		lines = expanded
	}
	return lines
}
