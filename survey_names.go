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

const maxListedNames = 12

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
func (k *ranker) listUses(ctx context.Context, terms []term, wanted bool) (lists []useList) {
	const fewUses = 4
	mentions := k.findMentions(ctx, terms, k.holders(terms))
	for _, t := range terms {
		list := k.newUseList(ctx, t.word, mentions[t.word])
		if len(list.uses) == 0 {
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

// usedThrough returns the other names by which code may use what a question is about: those of the
// best definitions, and of the members of a container that it names. A namesake
// would bring its uses too.
func (k *ranker) usedThrough(names []string) []string {
	const bestLeads, maxOthers = 2, 3
	leads := k.leads()
	if len(names) == 0 {
		return namesOf(leads[:min(len(leads), maxOthers)])
	}
	var others []*lead
	for i, l := range leads {
		isNear := i < bestLeads || slices.ContainsFunc(names, l.isMemberOf)
		if isNear && isCompound(l.name) && !l.hasNamesake(leads) {
			others = append(others, l)
		}
	}
	return namesOf(others[:min(len(others), maxOthers)])
}

// hasNamesake is false for an overload, which has the same owner.
func (l *lead) hasNamesake(leads []*lead) bool {
	return slices.ContainsFunc(leads, func(other *lead) bool {
		return other.file == l.file && other.name == l.name && other.owner != l.owner
	})
}

// namesOf returns the names of some definitions.
func namesOf(leads []*lead) (names []string) {
	for _, l := range leads {
		names = append(names, firstWord(l.name))
	}
	return firstDistinct(names, maxTerms)
}

// holders returns the production files that may hold one of the terms. Of the question's own, it is known which.
func (k *ranker) holders(terms []term) []*rankedFile {
	var known termSet
	for _, t := range terms {
		i := slices.IndexFunc(k.terms, t.isSame)
		if i < 0 {
			return k.productionFiles()
		}
		known.add(i)
	}
	return slices.DeleteFunc(k.productionFiles(), func(f *rankedFile) bool { return f.holds&known == 0 })
}

// absentTerms returns what the question speaks of and no code does: a wrong guess, or a false premise.
func (k *ranker) absentTerms() (absent []string) {
	var held termSet
	for _, f := range k.productionFiles() {
		held |= f.holds
	}
	for i, t := range k.terms {
		if !held.has(i) && (t.isTopic() || t.subject && isCompound(t.word)) {
			absent = append(absent, t.word)
		}
	}
	return absent
}

// rareWords returns the question's words that the best definition has, and few files do. They serve as names.
func (k *ranker) rareWords(best *lead) (rare []term) {
	const maxFiles = 8
	if best == nil {
		return nil
	}
	counts, _ := k.measure(best)
	for i, t := range k.terms {
		if t.isTopic() && counts[i] >= 1 && len(k.holders([]term{t})) <= maxFiles {
			rare = append(rare, t)
		}
	}
	return rare
}
