// Which leads are shown whole within the budget, and how they are written.

package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	minFiles = 10
	maxLeads = 24

	weakLead  = 0.5  // of the best score: below it, a lead gets one line
	weakMatch = 0.35 // a best score below this earns a third of the budget

	maxShownLine    = 240 // bytes
	maxShownComment = 12  // lines above a definition
)

// listLeads writes the leads best first: whole as far as they are strong and fit, then a line each.
func (s *survey) listLeads(budget int) string {
	if len(s.leads) == 0 {
		return ""
	}
	if s.leads[0].score < weakMatch && !slices.ContainsFunc(s.leads, func(l *lead) bool { return l.named }) {
		budget = min(budget, surveyBudget/3)
	}
	texts, files := map[*lead]string{}, map[*candidate]bool{}
	place := func(l *lead, text string, room int) bool {
		cost := len(text) - len(texts[l])
		if cost <= room {
			texts[l], budget = text, budget-cost
		}
		return cost <= room
	}
	for i, l := range s.leads {
		if (i < maxLeads/2 || !files[l.file] && len(files) < minFiles) && place(l, s.pointer(l), budget) {
			files[l.file] = true
		}
	}
	must, rest := s.choose()
	for i, l := range must {
		if room := budget / max(len(must)-i-1, 1); !place(l, s.whole(l), room) && room > 500 {
			place(l, wholeLines(s.whole(l), room-10)+" "+ellipsis+"\n", room)
		}
	}
	for _, l := range rest {
		if !slices.Contains(must, l) {
			place(l, s.whole(l), budget*3/4) // one long definition must not crowd out several
		}
	}

	var b strings.Builder
	for _, l := range slices.Concat(s.leads, rest) {
		b.WriteString(texts[l])
		delete(texts, l)
	}
	return b.String()
}

// choose returns the leads that are worth their code, in order. The first list, the best lead and
// the best definition of each name in the question, is shown even if it has to be cut.
func (s *survey) choose() (must, rest []*lead) {
	best := s.leads[0]
	var strong, nearby []*lead
	for i, l := range s.leads {
		if l.named && !slices.ContainsFunc(must, func(m *lead) bool { return m.name == l.name }) {
			must = append(must, l)
		}
		if l.score >= weakLead*best.score && i < maxLeads {
			strong = append(strong, l)
		} else if l.file == best.file && l.score >= weakLead/2*best.score {
			nearby = append(nearby, l)
		}
	}
	if !slices.Contains(must, best) {
		must = append(must, best)
	}
	top := strong[:min(len(strong), 3)]
	var related []*lead
	for _, l := range slices.Concat(must[:min(len(must), 3)], top) {
		related = append(related, s.neighbours(l)...)
	}
	first := min(len(related), 4)
	middle := min(len(strong), 6)
	return must, slices.Concat(top, related[:first], strong[len(top):middle], related[first:], strong[middle:], nearby)
}

// neighbours returns the other parts of a definition, then a few of its callees and callers.
// Outside its own file, only a name that has one definition is followed.
func (s *survey) neighbours(l *lead) []*lead {
	var parts, callees, callers []*lead
	body, elsewhere := l.calls(), map[string][]*lead{}
	for _, c := range s.outlined {
		for _, other := range c.leads {
			callee := other.head && other.name != l.name && body[other.name]
			switch {
			case other == l:
			case c != l.file:
				if callee && c.prior >= l.file.prior && len(other.name) > 5 {
					elsewhere[other.name] = append(elsewhere[other.name], other)
				}
			case other.header == l.header && other.name != "":
				parts = append(parts, other)
			case callee:
				callees = append(callees, other)
			case len(callers) < 2 && l.name != "" && other.name != l.name && other.mentions(l.name) && other.calls()[l.name]:
				callers = append(callers, other)
			}
		}
	}
	for _, c := range s.outlined {
		for _, other := range c.leads {
			if only := elsewhere[other.name]; len(only) == 1 && only[0] == other {
				callees = append(callees, other)
			}
		}
	}
	return slices.Concat(parts, callees[:min(len(callees), 3)], callers)
}

func (l *lead) code() []string {
	return l.file.source.lines[min(max(l.header, l.first), l.last) : l.last+1]
}

func (l *lead) mentions(name string) bool {
	return slices.ContainsFunc(l.code(), func(line string) bool { return strings.Contains(line, name) })
}

// calls returns the names that a parenthesis follows.
func (l *lead) calls() map[string]bool {
	names := map[string]bool{}
	for _, line := range l.code() {
		for at := 0; at < len(line); at++ {
			word := firstWord(line[at:])
			if at += len(word); word != "" && strings.HasPrefix(line[at:], "(") {
				names[word] = true
			}
		}
	}
	return names
}

func (l *lead) place() string { return fmt.Sprintf("%s:%d-%d", l.file.path, l.first+1, l.last+1) }

func (s *survey) clean(text string, limit int) string {
	return printable(clip(s.secrets.redact(toUTF8(text)), limit))
}

func (s *survey) pointer(l *lead) string {
	return l.place() + " " + s.clean(oneLine(prefix(l.file.source.lines[l.header], KiB)), 100) + "\n"
}

// whole leaves out blank lines, which the numbers show, and the end of a long comment above.
func (s *survey) whole(l *lead) string {
	var b strings.Builder
	title := oneLine(l.owner + " " + l.name)
	if title != "" && !l.head {
		title = "part of " + title
	}
	b.WriteString(strings.TrimRight(l.place()+" "+s.clean(title, 100), " ") + "\n")
	for i := l.first; i <= l.last; i++ {
		if i == l.first+maxShownComment && i < l.header-6 {
			b.WriteString(" " + ellipsis + "\n")
			i = l.header - 3
		}
		if line := s.clean(l.file.source.lines[i], maxShownLine); strings.TrimSpace(line) != "" {
			fmt.Fprintf(&b, " %d\t%s\n", i+1, line)
		}
	}
	return b.String()
}
