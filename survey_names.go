// Which names a question is about, where they are defined, and which of them no code has.

package main

import (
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

func firstDistinct(names []string, n int) (kept []string) {
	for _, name := range names {
		if name != "" && len(kept) < n && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// usedThrough returns the other names by which code may use what a question is about: those of the
// best definitions, and of the members of a container that it names, unless a namesake's uses would come too.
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
