// One hop from the best leads: what they depend on, and who calls them. A second round most often
// goes to read a constant, a setting's default, a decorator or a callee.

package main

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	hopSeeds    = 5
	hopBytes    = 12 * MiB // searched for the other ends, the best files first
	maxHopFiles = 30       // outlined for them
	maxDefiners = 2        // a name that more files define says too little
	maxCallers  = 4
)

// A hop is a line that a seed leads to.
type hop struct {
	mention
	from *lead
	pull float64
}

// followHops also looks through an accessor, to the entry in its own file that it returns.
func (k *ranker) followHops(ctx context.Context) {
	leads := k.leads()
	seeds := leads[:min(len(leads), hopSeeds)]
	k.hop(ctx, seeds, k.nearFiles())
	for _, seed := range seeds {
		seed.pullParts()
		for _, need := range seed.needs {
			if !need.lead.isTable() {
				k.hop(ctx, []*lead{need.lead}, []*rankedFile{need.lead.file})
			}
		}
	}
}

// A leadNeed is a constant, an entry of a table or an accessor that a lead depends on.
type leadNeed struct {
	lead  *lead
	lines []int
}

// addNeed notes the definition on a line of another lead, if it is short.
func (l *lead) addNeed(other *lead, line int) {
	const maxLines, maxNeeds = 9, 12
	lines := other.around(other.length())
	if line != other.header || other.name == "" {
		lines = other.statementAt(line)
	}
	if other != l && len(lines) <= maxLines && len(l.needs) < maxNeeds {
		l.needs = append(l.needs, leadNeed{other, lines})
	}
}

func (k *ranker) hop(ctx context.Context, seeds []*lead, files []*rankedFile) {
	pulls := map[*lead]map[string]float64{}
	for _, seed := range seeds {
		pulls[seed] = k.dependencies(seed)
	}
	names := firstDistinct(slices.Concat(namesOf(seeds), distinctiveNames(pulls)), maxTerms)
	mentions := k.findMentions(ctx, exactTerms(names), files)

	var hops []hop
	for _, seed := range seeds {
		for _, name := range slices.Sorted(maps.Keys(pulls[seed])) {
			for _, m := range seed.definitionsOf(name, mentions[name]) {
				hops = append(hops, hop{m, seed, pulls[seed][name]})
			}
		}
		for _, m := range seed.callers(mentions[seed.name]) {
			hops = append(hops, hop{m, seed, surveyWeights.Caller * min(seed.worth, 1)})
		}
	}
	k.takeHops(ctx, hops)
}

// distinctiveNames returns the names that are worth a search in other files, the strongest pull first.
func distinctiveNames(pulls map[*lead]map[string]float64) []string {
	strongest := map[string]float64{}
	for _, byName := range pulls {
		for name, pull := range byName {
			if isCompound(name) {
				strongest[name] = max(strongest[name], pull)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(strongest), func(a, b string) int {
		return cmp.Or(cmp.Compare(strongest[b], strongest[a]), strings.Compare(a, b))
	})
}

func (k *ranker) nearFiles() (files []*rankedFile) {
	size := 0
	for _, f := range k.productionFiles() {
		if size < hopBytes && !f.isData() {
			files = append(files, f)
			size += f.size
		}
	}
	return files
}

// dependencies returns how much a definition's code depends on each name in it: more on a line that
// has the question's words, or that is marked.
func (k *ranker) dependencies(l *lead) map[string]float64 {
	pulls := map[string]float64{}
	for offset, scanned := range l.file.source.scan(l.first, l.last) {
		relevance, _ := k.overlap(scanned.code)
		relevance = min(relevance/max(k.strength, weakMatch), 1)
		if slices.Contains(l.marks, l.first+offset) {
			relevance = 1
		} else if l.isShownInPart() {
			continue
		}
		pull := min(l.worth, 1) * (surveyWeights.Dependency + surveyWeights.RelevantDependency*relevance)
		for rest := scanned.code; rest != ""; {
			name := firstWord(rest)
			if len(name) > 2 && name != l.name {
				pulls[name] = max(pulls[name], pull)
			}
			rest = rest[max(len(name), 1):]
		}
	}
	return pulls
}

// definitionsOf returns where a name in a lead is defined: in its own file, or else in very few others.
func (l *lead) definitionsOf(name string, mentions []mention) (found []mention) {
	for _, other := range l.file.leads {
		if other.name == name && other.head {
			found = append(found, mention{file: l.file, line: other.header, defines: true})
		}
	}
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool {
			return !m.defines || !l.mayReach(m.file)
		})
	}
	if i := slices.IndexFunc(found, func(m mention) bool { return m.file == l.file }); i >= 0 {
		return found[i : i+1]
	}
	if len(found) > maxDefiners {
		return nil
	}
	return found
}

// mayReach compares only the first letters of extensions, so that .ts may use .tsx.
func (l *lead) mayReach(f *rankedFile) bool {
	return prefix(path.Ext(f.path), 3) == prefix(path.Ext(l.file.path), 3) || path.Ext(f.path) == ".h"
}

func (l *lead) callers(mentions []mention) []mention {
	callers := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool {
		return m.defines || m.file != l.file && !isCompound(l.name)
	})
	if len(callers) > maxCallers {
		return nil
	}
	return callers
}

func (k *ranker) takeHops(ctx context.Context, hops []hop) {
	slices.SortStableFunc(hops, func(a, b hop) int { return cmp.Compare(b.pull, a.pull) })
	var files []*rankedFile
	for _, h := range hops {
		if h.file.source == nil && len(files) < maxHopFiles && !slices.Contains(files, h.file) {
			files = append(files, h.file)
		}
	}
	k.outline(ctx, files)
	taken := map[*lead]bool{}
	for _, h := range hops {
		for _, l := range h.file.leadsIn(h.line, h.line) {
			if l.clue || !h.reaches(l) {
				continue
			}
			if !taken[l] {
				l.raise(h.pull)
			}
			if h.line != l.header || l.name == "" {
				l.markStatement(h.line)
			}
			if h.defines {
				h.from.addNeed(l, h.line)
			}
			taken[l] = true
		}
	}
}

// reaches is false for a local variable, an import and a comment.
func (h hop) reaches(l *lead) bool {
	if h.defines {
		isConstant := startsUpper(strings.TrimLeft(l.file.source.lines[h.line], " \t\""))
		return l.isTable() || l.header == h.line || isConstant
	}
	at := leadLine{l, h.line}
	return !at.isImport() && !at.isComment()
}

// pullParts raises the other parts of a long definition, and the members of a container.
func (l *lead) pullParts() {
	for _, other := range l.file.leads {
		if other != l && l.name != "" && (other.header == l.header && !other.isTable() || other.isMemberOf(l.name)) {
			other.raise(surveyWeights.Part * min(l.worth, 1))
		}
	}
}
