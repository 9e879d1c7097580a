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
		held := t.subject && k.tree.holders[i] > 0
		defined := t.identifier && !t.owner && k.tree.definers[i] > 0
		if held || defined && wantsUses {
			isName[t.word] = true
			names = append(names, t.word)
		}
	}
	for _, l := range k.leads() {
		if isName[l.named] && (l.file.pathWeight == 1 || l.worth > nearBest) {
			delete(isName, l.named)
			l.markDefinition(l.named)
			k.addClue(l)
		}
	}
	return names
}

// markDefinition marks the statement in a table that defines a name, so that the rest can be left out.
func (l *lead) markDefinition(name string) {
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
	name    string
	uses    []leadLine // the worthiest first
	files   int        // that have a use
	partial bool       // some are not among uses
}

type leadLine struct {
	lead *lead
	line int
}

// listUses returns the names' uses, the shortest list first. They gain worth if they are few, or wanted.
func (k *ranker) listUses(ctx context.Context, names []string, wanted bool) (lists []useList) {
	const maxNames, fewUses = 12, 4
	names = firstDistinct(names, maxNames)
	mentions := k.findMentions(ctx, names, k.holders(names))
	for _, name := range names {
		list := k.newUseList(ctx, name, mentions[name])
		if list.files == 0 {
			continue
		}
		lists = append(lists, list)
		pull := surveyWeights.Use
		if !wanted {
			pull /= float64(max(len(list.uses)-fewUses, 1))
		}
		for _, use := range list.uses {
			use.lead.raise(pull * use.lead.file.pathWeight)
		}
	}
	slices.SortStableFunc(lists, func(a, b useList) int { return a.files - b.files })
	return lists
}

// newUseList leaves out comments, and an import that only serves the uses after it.
func (k *ranker) newUseList(ctx context.Context, name string, mentions []mention) useList {
	const maxFiles = 60 // that are outlined
	mentions = slices.DeleteFunc(mentions, func(m mention) bool { return !m.file.isProduction(k.asked) })
	files := filesOf(mentions)
	k.outline(ctx, files[:min(len(files), maxFiles)])
	list := useList{name: name, files: len(files)}
	for i, m := range mentions {
		leads := m.file.leadsIn(m.line, m.line)
		if len(leads) == 0 {
			list.partial = true
			continue
		}
		use := leadLine{leads[0], m.line}
		isFirst := i == 0 || mentions[i-1].file != m.file
		isLast := i+1 == len(mentions) || mentions[i+1].file != m.file
		if !use.isComment() && !(isFirst && !isLast && use.isImport()) {
			list.uses = append(list.uses, use)
		}
	}
	slices.SortStableFunc(list.uses, func(a, b leadLine) int { return cmp.Compare(b.lead.worth, a.lead.worth) })
	return list
}

var (
	importLine  = regexp.MustCompile(`^\s*(?:import|from|use|using|#include)\s[^(=]*\(?$|^\s*(?:type )?\w+,$`)
	commentLine = regexp.MustCompile(`^\s*(?://|/\*|\* |# |-- )`)
)

func (at leadLine) isImport() bool {
	return at.lead.name == "" && at.lead.owner == "" && importLine.MatchString(at.lead.file.source.lines[at.line])
}

// isComment is false inside a long string, which may be a template or a query.
func (at leadLine) isComment() bool {
	source := at.lead.file.source
	if !commentLine.MatchString(source.lines[at.line]) {
		return false
	}
	return source.scan(at.lead.first, at.line)[at.line-at.lead.first].prose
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

// usedThrough returns the other names by which code may use what a question is about: those of the
// best definitions, and of the members of a container that it names.
func (k *ranker) usedThrough(names []string) []string {
	const bestLeads, maxOthers = 2, 3
	leads := k.leads()
	if len(names) == 0 {
		return namesOf(leads[:min(len(leads), maxOthers)])
	}
	var others []*lead
	for i, l := range leads {
		if (i < bestLeads || slices.ContainsFunc(names, l.isMemberOf)) && isCompound(l.name) {
			others = append(others, l)
		}
	}
	return namesOf(others[:min(len(others), maxOthers)])
}

// namesOf returns the names of some definitions.
func namesOf(leads []*lead) (names []string) {
	for _, l := range leads {
		names = append(names, firstWord(l.name))
	}
	return firstDistinct(names, maxTerms)
}
