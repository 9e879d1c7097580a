// Spending the budget: which leads are shown whole, which by a few lines, and which by name alone.

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	minLeadFiles = 10
	maxPointers  = 24
	smallBudget  = 5000 // bytes; it is for a model that much code would only mislead

	useScope = "outside tests, docs and generated code"
	weakNote = "Weak match: the code probably uses other words than the question.\n"
)

// A leadPage is what has been chosen so far.
type leadPage struct {
	*survey
	lines map[*lead][]int // that are shown; none, for a pointer
	size  map[*lead]int
	used  int
	notes string
}

// choose fills the budget, in the order of what a model can least do without.
func (s *survey) choose(budget int) *leadPage {
	p := &leadPage{survey: s, lines: map[*lead][]int{}, size: map[*lead]int{}}
	if len(s.leads) == 0 {
		return p
	}
	share := func(part float64) int { return min(p.used+int(part*float64(budget)), budget) }
	if s.isWeak() {
		p.addNote(weakNote, share(pointersShare))
	}
	if s.wantsUses {
		p.addUses(share(askedUsesShare))
	}
	p.addHeadliners(budget)
	if s.wantsUses {
		p.addUseContexts(share(cluesShare))
	}
	p.addClues(share(cluesShare))
	if !s.wantsUses {
		p.addUses(share(usesShare))
	}
	if len(s.absent) > 0 && s.cutShort == "" {
		p.addNote("In no file "+useScope+": "+s.clean(strings.Join(s.absent, " "), maxShownLine)+"\n", budget)
	}
	p.addPointers(share(pointersShare))
	switch {
	case s.isWeak():
		p.addMatches(int(float64(budget)*s.confidence), minShownWorthIfTight)
	case budget < smallBudget:
		p.addMatches(budget/2, minShownWorthIfTight)
	default:
		p.addMatches(int(float64(budget)*s.confidence), minShownWorth)
	}
	return p
}

func (s *survey) isWeak() bool { return s.confidence <= weakConfidence }

func (p *leadPage) addNote(note string, limit int) {
	if p.used+len(note) <= limit {
		p.notes += note
		p.used += len(note)
	}
}

// show adds lines to a lead, if the page then stays within limit.
func (p *leadPage) show(l *lead, lines []int, limit int) bool {
	lines = slices.Concat(p.lines[l], lines)
	slices.Sort(lines)
	lines = slices.Compact(lines)
	size := len(p.writeLead(l, l.file.path, lines))
	if p.used+size-p.size[l] > limit {
		return false
	}
	p.used += size - p.size[l]
	p.lines[l] = lines
	p.size[l] = size
	return true
}

// addHeadliners shows the first clue and the best match, and the constants and one-liners that they need.
func (p *leadPage) addHeadliners(limit int) {
	headliners := slices.DeleteFunc([]*lead{p.leads[0], p.best}, func(l *lead) bool { return l == nil })
	for _, l := range headliners {
		p.showOrCut(l, limit)
	}
	for _, l := range headliners {
		for _, need := range l.needs {
			p.show(need.lead, need.lines, limit)
			for _, further := range need.lead.needs {
				p.show(further.lead, further.lines, limit)
			}
		}
	}
}

// showOrCut leaves a third of the room free if it has to cut.
func (p *leadPage) showOrCut(l *lead, limit int) {
	if p.show(l, l.due(), limit) {
		return
	}
	limit -= (limit - p.used) / 3
	for reach := l.last - l.first; reach > 0 && !p.show(l, l.around(reach), limit); {
		reach = reach * 3 / 4
	}
}

// addClues shows the marked lines of all clues before the whole of any.
func (p *leadPage) addClues(limit int) {
	const reach = 2
	for _, l := range p.clues {
		p.show(l, l.around(reach), limit)
	}
	for _, l := range p.clues {
		p.show(l, l.due(), limit)
	}
}

func (p *leadPage) addUses(limit int) {
	const noteSize, fewUses = 120, 12
	for _, list := range p.uses {
		isShort := len(list.uses) <= fewUses && !list.partial
		if p.used+noteSize > limit || !p.wantsUses && !isShort {
			continue
		}
		shown := 0
		for _, use := range list.uses {
			if p.show(use.lead, []int{use.line}, limit-noteSize-len(list.name)) {
				shown++
			}
		}
		p.addNote(p.describeUses(list, shown), limit)
	}
}

// addUseContexts shows the lines around each use, which say what it is for.
func (p *leadPage) addUseContexts(limit int) {
	const reach = 3
	for _, list := range p.uses {
		for _, use := range list.uses {
			if !use.lead.isTable() && slices.Contains(p.lines[use.lead], use.line) {
				p.show(use.lead, use.lead.near([]int{use.line}, reach), limit)
			}
		}
	}
}

func (p *leadPage) describeUses(list useList, shown int) string {
	name := p.clean(list.name, maxShownTitle)
	if shown < len(list.uses) || list.partial || p.cutShort != "" {
		return fmt.Sprintf("Incomplete: %s is in %d files %s.\n", name, list.files, useScope)
	}
	return fmt.Sprintf("Complete: all lines that use %s %s are shown (%d).\n", name, useScope, shown)
}

// addPointers names the best definition of each of the best files, and then the next best of any.
func (p *leadPage) addPointers(limit int) {
	const leastForFile, leastForMore = 0.05, 0.3 // of worth
	files := map[*rankedFile]bool{}
	for _, l := range p.leads {
		if !files[l.file] && len(files) < minLeadFiles && l.worth > leastForFile {
			files[l.file] = true
			p.show(l, nil, limit)
		}
	}
	for _, l := range p.leads[:min(len(p.leads), maxPointers)] {
		if l.worth > leastForMore {
			p.show(l, nil, limit)
		}
	}
}

// addMatches shows the leads that are worth the most for their length.
func (p *leadPage) addMatches(limit int, least float64) {
	const maxTried, usualLines, titleLines = 200, 25, 5
	type offer struct {
		*lead
		lines []int
		value float64
	}
	var offers []offer
	for _, l := range p.leads[:min(len(p.leads), maxTried)] {
		for _, lines := range [][]int{l.due(), l.gist()} {
			cost := math.Pow(float64(len(lines)+titleLines)/usualLines, surveyWeights.Brevity)
			if l.worth/cost > least {
				offers = append(offers, offer{l, lines, min(l.worth, 1) / cost})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.value, a.value) })
	for _, o := range offers {
		p.show(o.lead, o.lines, limit)
	}
}
