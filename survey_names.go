// Names as clues: the definition of each, and every use outside tests.

package main

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
)

// followNames makes a clue of the best definition of each name in the question, and returns the names.
// A word that is merely capitalised is a name only if its uses are asked for and the tree defines it.
func (k *ranker) followNames(wantsUses bool) (names []string) {
	const nearBest = 0.8 // a definition in a test or the like is otherwise a namesake
	isName := map[string]bool{}
	for i, t := range k.terms {
		defined := k.tree.definers[i] > 0
		if t.subject && k.tree.holders[i] > 0 || t.identifier && !t.owner && defined && wantsUses {
			isName[t.word] = true
			names = append(names, t.word)
		}
	}
	for _, l := range k.leads() {
		if isName[l.named] && (l.file.pathWeight == 1 || l.worth > nearBest) {
			delete(isName, l.named)
			k.markDefinition(l, l.named)
			k.addClue(l)
		}
	}
	return names
}

// markDefinition marks the statement in a table that defines a name, so that the rest can be left out.
func (k *ranker) markDefinition(l *lead, name string) {
	lines := l.file.source.lines
	for i := l.first; i <= l.last && l.name != name; i++ {
		if strings.Contains(lines[i], name) && entryDefines(lines[i], name) {
			l.markStatement(i)
			return
		}
	}
}

// A useList is where production code mentions a name.
type useList struct {
	name  string
	uses  []leadLine // the worthiest first; none if they are too many to list
	files int        // that have a use
}

type leadLine struct {
	lead *lead
	line int
}

// listUses returns the names' uses, the shortest list first.
func (k *ranker) listUses(ctx context.Context, names []string, wanted bool) (lists []useList) {
	const maxNames, maxUseFiles = 12, 60
	const fewUses = 4 // each of so few may decide the question
	names = firstDistinct(names, maxNames)
	mentions := k.findMentions(ctx, names, k.holders(names))
	for _, name := range names {
		uses := slices.DeleteFunc(mentions[name], func(m mention) bool { return !k.isProduction(m.file) })
		files := filesOf(uses)
		list := useList{name: name, files: len(files)}
		if len(files) <= maxUseFiles {
			k.outline(ctx, files)
			list.uses = usesInCode(uses)
			slices.SortStableFunc(list.uses, func(a, b leadLine) int { return cmp.Compare(b.lead.worth, a.lead.worth) })
		}
		pull := surveyWeights.Use
		if !wanted {
			pull /= float64(max(len(list.uses)-fewUses, 1))
		}
		for _, use := range list.uses {
			use.lead.raise(pull * use.lead.file.pathWeight)
		}
		if len(files) > 0 {
			lists = append(lists, list)
		}
	}
	slices.SortStableFunc(lists, func(a, b useList) int { return a.files - b.files })
	return lists
}

func firstDistinct(names []string, n int) (kept []string) {
	for _, name := range names {
		if name != "" && len(kept) < n && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// absentNames returns the names in the question that no file holds, such as a caller's wrong guesses.
func (k *ranker) absentNames() (names []string) {
	for i, t := range k.terms {
		if t.subject && isCompound(t.word) && k.tree.holders[i] == 0 {
			names = append(names, t.word)
		}
	}
	return names
}

// holders returns the files that may hold one of the names. Of a term, the first reading tells which.
func (k *ranker) holders(names []string) []*rankedFile {
	var terms []int
	for _, name := range names {
		terms = append(terms, slices.IndexFunc(k.terms, func(t term) bool { return t.identifier && t.word == name }))
	}
	return slices.DeleteFunc(slices.Clone(k.files), func(f *rankedFile) bool {
		return !slices.ContainsFunc(terms, func(i int) bool { return i < 0 || f.counts != nil && f.counts[i] > 0 })
	})
}

var (
	importLine  = regexp.MustCompile(`^\s*(?:import|from|use|using|#include)\s[^(=]*\(?$|^\s*(?:type )?\w+,$`)
	commentLine = regexp.MustCompile(`^\s*(?://|/\*|\* |# |-- )`)
)

// usesInCode drops comments, and a file's first mention if that only imports the name for the others.
func usesInCode(mentions []mention) (uses []leadLine) {
	for i, m := range mentions {
		leads := m.file.leadsIn(m.line, m.line)
		if len(leads) == 0 {
			continue
		}
		line := m.file.source.lines[m.line]
		opens := (i == 0 || mentions[i-1].file != m.file) && i+1 < len(mentions) && mentions[i+1].file == m.file
		imports := opens && leads[0].name == "" && leads[0].owner == "" && importLine.MatchString(line)
		if !imports && !commentLine.MatchString(line) {
			uses = append(uses, leadLine{leads[0], m.line})
		}
	}
	return uses
}

// usedThrough returns the other names by which code uses what a question is about: the members of a
// container that it names, and the best definitions, unless it names them outright.
func (k *ranker) usedThrough(names []string) []string {
	leads := k.leads()
	if len(names) == 0 {
		return namesOf(leads[:min(len(leads), 2)])
	}
	var through []*lead
	for i, l := range leads {
		member := slices.ContainsFunc(k.clues, func(clue *lead) bool { return clue.file == l.file && clue.named != "" && l.isMemberOf(clue.named) })
		if isCompound(l.name) && (member || i < 2) && len(through) < 3 {
			through = append(through, l)
		}
	}
	return namesOf(through)
}

// namesOf returns the names of some definitions.
func namesOf(leads []*lead) (names []string) {
	for _, l := range leads {
		names = append(names, firstWord(l.name))
	}
	return firstDistinct(names, maxTerms)
}
