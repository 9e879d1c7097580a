// Which paths are hidden from commands, and how to make do with fewer.

package main

import (
	"cmp"
	"maps"
	"slices"
)

const hiddenNotice = "[lmg hides this file: it may hold secrets]\n"

// hideUntracked puts the files in ignored folders last, since Landlock watches only the first folders for change.
func (p *policy) hideUntracked(tracked map[string]bool) {
	var inIgnored []suspect
	for _, s := range p.tree.suspects {
		switch {
		case tracked[s.path]:
		case s.under == "":
			p.secret = append(p.secret, s)
		default:
			inIgnored = append(inIgnored, s)
		}
	}
	p.secret = append(p.secret, inIgnored...)
}

// fold hides whole the ignored folders with the most secret files, until few enough paths are denied.
func (p *policy) fold(capacity int) {
	counts := map[string]int{}
	for _, s := range p.secret {
		counts[s.under]++
	}
	delete(counts, "")
	folders := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(folders, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	excess := len(p.denied()) - capacity
	for _, folder := range folders {
		if excess <= 0 || counts[folder] < 2 {
			break
		}
		excess -= counts[folder] - 1
		p.folded = append(p.folded, folder)
		p.secret = slices.DeleteFunc(p.secret, func(s suspect) bool { return s.under == folder })
	}
}

// hidden is the files and folders that commands must not see. A folder comes after what it holds.
func (p *policy) hidden() []string {
	paths := slices.Clone(p.git.hidden)
	for _, s := range p.secret {
		paths = append(paths, p.root+"/"+s.path)
	}
	return append(paths, p.foldedPaths()...)
}

func (p *policy) foldedPaths() (paths []string) {
	for _, folder := range p.folded {
		paths = append(paths, p.root+"/"+folder)
	}
	return paths
}

// denied is every path that commands must not read as it is.
func (p *policy) denied() []string { return append(p.git.configPaths(), p.hidden()...) }
