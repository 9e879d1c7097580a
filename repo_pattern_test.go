// The patterns of ignore files, held against a plain matcher.

package main

import (
	"slices"
	"strings"
	"testing"
)

const ignoreRules = "# c\n*.o\n!keep.o\n/top\nbuild/\ndoc/*.txt\n**/gen/x\na/**/z\nall/**\n!all/kept\n\\#hash\n" +
	"space\\ \ntrail  \n[!a-c]?.tmp\n[[:digit:]].n\nv[_-]x\n[bad\n" +
	"[]x].b\n[!]x].c\n[!-x].d\n[a-b-9].e\n[[]id[]].f\n\\{g,h\\}\n"

// plainMatch tries every way to divide a path.
func plainMatch(globs, names []string) bool {
	switch {
	case len(globs) == 0 || len(names) == 0:
		return len(globs)+len(names) == 0
	case globs[0] == "**":
		return plainMatch(globs[1:], names) || plainMatch(globs, names[1:])
	}
	return matchGlob(globs[0], names[0]) && plainMatch(globs[1:], names[1:])
}

func FuzzIgnore(f *testing.F) {
	f.Add(ignoreRules, "a/b/c/z")
	f.Add(ignoreRules, "all/kept")
	f.Add("**/a/**/a/**/b", "a/a/a/a/b")
	f.Add("ab[cde]fgh\n!x\\*yz*\n*.{js,map}", "d/abcfgh")
	f.Fuzz(func(t *testing.T, rules, file string) {
		names := strings.Split(file, "/")
		if slices.Contains(names, "") || len(names) > 8 || strings.Count(rules, "/") > 20 {
			return
		}
		set := parsePatterns(rules)
		var want *pathPattern
		for i, p := range set.patterns {
			if p.anchored && plainMatch(p.globs, names) || !p.anchored && matchGlob(p.globs[0], names[len(names)-1]) {
				want = &set.patterns[i]
			}
		}
		equal(t, "the last match", set.last(file, true), want)
	})
}
