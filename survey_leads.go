// Spending the budget: which leads are shown whole, which by a few lines, and which by name.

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
		p.addNote("Weak match: the code uses other words than the question. These may show which.\n", share(pointersShare))
	}
	if s.wantsUses {
		p.addUses(share(askedUsesShare))
	}
	p.addHeadliners(budget)
	p.addClues(share(cluesShare))
	if !s.wantsUses {
		p.addUses(share(usesShare))
	}
	if len(s.absent) > 0 && s.cutShort == "" {
		p.addNote("In no file: "+s.clean(strings.Join(s.absent, " "), maxShownLine)+"\n", budget)
	}
	p.addPointers(share(pointersShare))
	least := minShownWorth
	if budget < smallBudget {
		least = 2 * least
	}
	p.addMatches(int(float64(budget)*s.confidence), least)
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

// addHeadliners shows the first clue and the best match, cut if they must be.
func (p *leadPage) addHeadliners(limit int) {
	for _, l := range slices.Compact([]*lead{p.leads[0], p.best}) {
		if l == nil || p.show(l, l.due(), limit) {
			continue
		}
		half := p.used + (limit-p.used)*2/3
		for reach := l.last - l.first; reach >= 0 && !p.show(l, l.around(reach), half); {
			reach = reach*3/4 - 1
		}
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
	const noteSize, fewUses = 100, 12
	for _, list := range p.uses {
		if p.used+noteSize > limit || !p.wantsUses && (len(list.uses) > fewUses || len(list.uses) == 0) {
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

func (p *leadPage) describeUses(list useList, shown int) string {
	name := p.clean(list.name, maxShownTitle)
	if shown < len(list.uses) || len(list.uses) == 0 || p.cutShort != "" {
		return fmt.Sprintf("Incomplete: %s is in %d files outside tests and docs. Search for the rest.\n", name, list.files)
	}
	return fmt.Sprintf("Complete: all lines that use %s outside tests and docs are shown (%d).\n", name, shown)
}

// addPointers names the best definition of each of the best files, and then the next best of any.
func (p *leadPage) addPointers(limit int) {
	files := map[*rankedFile]bool{}
	for _, l := range p.leads {
		if !files[l.file] && len(files) < minLeadFiles && l.worth > 0.05 {
			files[l.file] = true
			p.show(l, nil, limit)
		}
	}
	for _, l := range p.leads[:min(len(p.leads), maxPointers)] {
		if l.worth > 0.3 {
			p.show(l, nil, limit)
		}
	}
}

// addMatches shows the leads that are worth the most for their length.
func (p *leadPage) addMatches(limit int, least float64) {
	const maxTried = 200
	type offer struct {
		*lead
		lines []int
		value float64
	}
	var offers []offer
	for _, l := range p.leads[:min(len(p.leads), maxTried)] {
		for _, lines := range [][]int{l.due(), l.marks} {
			const usualLines = 25
			cost := math.Pow(float64(len(lines)+5)/usualLines, surveyWeights.Brevity)
			if len(lines) > 0 && l.worth/cost > least {
				offers = append(offers, offer{l, lines, min(l.worth, 1) / cost})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.value, a.value) })
	for _, o := range offers {
		p.show(o.lead, o.lines, limit)
	}
}

// isShownInPart reports a table in which only the marked entries matter.
func (l *lead) isShownInPart() bool {
	return len(l.marks) > 0 && l.isTable() && !l.isNamed()
}

// due returns the lines that do a lead justice.
func (l *lead) due() []int {
	if l.isShownInPart() {
		return l.around(1)
	}
	return l.around(l.last - l.first)
}

// around returns the lines within reach of the marks, or else of the header.
func (l *lead) around(reach int) (lines []int) {
	marks := l.marks
	if len(marks) == 0 {
		marks = []int{max(l.header, l.first)}
	}
	for line := l.first; line <= l.last; line++ {
		if slices.ContainsFunc(marks, func(mark int) bool { return mark-reach <= line && line <= mark+reach }) {
			lines = append(lines, line)
		}
	}
	return lines
}

// byWorth returns the leads sorted, the worthiest first.
func byWorth(leads []*lead) []*lead {
	return slices.SortedStableFunc(slices.Values(leads), func(a, b *lead) int { return cmp.Compare(b.worth, a.worth) })
}
