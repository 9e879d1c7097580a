// The uses of a name: every line outside tests that has it, and whether that is all of them.

package main

import (
	"cmp"
	"context"
	"regexp"
	"slices"
)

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
