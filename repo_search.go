// The rules by which rg, in the sandbox, searches just what the walk would.
//
// They are git's patterns, for the files that appear during a run, and then a verdict on each entry of which those
// say the wrong thing. With lib/ in .gitignore, and lib/a.rb tracked all the same:
//
//	folder   pattern  searched  rg gets
//	/r       **       yes       !/**        the top starts afresh
//	/r       **/lib/  no        /**/lib/    git's pattern
//	/r       lib      yes       !/lib       a verdict: it has a tracked file
//	/r/lib   *        no        /lib/*      what else is in it stays ignored
//	/r/lib   a.rb     yes       !/lib/a.rb  a verdict
//
// The walk sorts them by folder, outer ones first, and sandbox_rg.bash writes the last column.
// TestSearchesSeeWhatTheSurveySees holds rg to the walk in random trees.

package main

import "path"

// A searchRule is a line of an ignore file in dir. A later rule, or a deeper folder's, overrules the others.
// Together they give the walk's verdict on all that it saw, and git's on a file that appears later.
type searchRule struct {
	dir, pattern string // the pattern is anchored, and has no slash before it
	searched     bool
}

func (w *walker) addSearchRule(dir, pattern string, searched bool) {
	w.searchRules = append(w.searchRules, searchRule{dir, pattern, searched})
}

func (w *walker) recordSearchRules(dir *folder) {
	if !dir.unsearched {
		w.recordGitPatterns(dir)
	}
	for _, e := range dir.entries {
		if !dir.unsearched {
			w.recordVerdict(dir, e)
		}
		if e.isSkippedDependency() && !dir.isSkippedDependency() { // all of it is searched, once rg is given its path
			w.addSearchRule(e.path, "**", true)
		}
	}
}

// recordGitPatterns passes on those that begin to hold in a folder. Negations need not be: the verdicts have them.
func (w *walker) recordGitPatterns(dir *folder) {
	if w.isTop(dir) { // the rules from above end here
		w.addSearchRule(dir.path, "**", true)
	}
	if dir.gitIgnored { // it is searched only for its tracked files
		w.addSearchRule(dir.path, "*", false)
	}
	for _, f := range dir.rules.files {
		beginsHere := w.isTop(dir) || f.base == dir.path+"/"
		if f.kind < byGitignore || !beginsHere {
			continue
		}
		for _, p := range f.patternsFrom(dir.path) {
			if !p.negated {
				w.addSearchRule(dir.path, p.anchoredText(), false)
			}
		}
	}
}

// recordVerdict gives an entry a rule of its own wherever git's patterns may disagree with the walk.
func (w *walker) recordVerdict(dir *folder, e entry) {
	addRule := func(isSearched bool) { w.addSearchRule(dir.path, literalPattern(path.Base(e.path)), isSearched) }
	if e.isSearched() {
		if e.hasGitRule || e.gitIgnored {
			addRule(true)
		}
		return
	}
	w.unsearched = append(w.unsearched, e.path)
	if e.mode.IsDir() || !e.gitIgnored {
		addRule(false)
	}
}
