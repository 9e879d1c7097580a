// The rules of .gitignore, so that the survey needs neither git nor a .git folder.

package main

import (
	"path"
	"strings"
)

type ignoreFile struct {
	base   string // the folder that the rules apply in: empty, or ending in a slash
	rules  []ignoreRule
	parent *ignoreFile
}

type ignoreRule struct {
	globs             []string // one for each name of a path
	anchored          bool     // it matches from the base, and not at any depth
	negated, onlyDirs bool
}

var globClasses = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^",
	"[:digit:]", "0-9", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z", "[:space:]", " \t", "-]", `\-]`, "[-", `[\-`)

func parseIgnore(text string) (rules []ignoreRule) {
	for line := range strings.SplitSeq(text, "\n") {
		if trimmed := strings.TrimRight(line, " "); trimmed != line && strings.HasSuffix(trimmed, `\`) {
			line = trimmed + " "
		} else {
			line = trimmed
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var r ignoreRule
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.onlyDirs = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		if r.globs = strings.Split(globClasses.Replace(strings.TrimPrefix(line, "/")), "/"); r.anchored && r.globs[len(r.globs)-1] == "**" {
			r.globs = append(r.globs, "*") // a/** is what a holds, and not a itself
		}
		rules = append(rules, r)
	}
	return rules
}

// ignores applies the last rule that matches, the nearest file's first.
func (f *ignoreFile) ignores(file string, isDir bool) bool {
	for ; f != nil; f = f.parent {
		names := strings.Split(file[len(f.base):], "/")
		for i := len(f.rules) - 1; i >= 0; i-- {
			if r := &f.rules[i]; (isDir || !r.onlyDirs) && r.matches(names) {
				return !r.negated
			}
		}
	}
	return false
}

// matches backs up only to the latest **, which is enough and never exponential.
func (r *ignoreRule) matches(names []string) bool {
	if !r.anchored {
		return matchName(r.globs[0], names[len(names)-1])
	}
	g, afterStars, resume := 0, -1, 0
	for n := 0; n < len(names); {
		switch {
		case g < len(r.globs) && r.globs[g] == "**":
			g++
			afterStars, resume = g, n
		case g < len(r.globs) && matchName(r.globs[g], names[n]):
			g, n = g+1, n+1
		case afterStars >= 0:
			resume++
			g, n = afterStars, resume
		default:
			return false
		}
	}
	return g == len(r.globs)
}

func matchName(glob, name string) bool {
	// Most globs end in a plain letter, and most names in another.
	if glob == "" || isWordByte(glob[len(glob)-1]) && glob[len(glob)-1] != name[len(name)-1] {
		return false
	}
	ok, _ := path.Match(glob, name)
	return ok
}
