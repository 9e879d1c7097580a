// The survey: lmg's own first round. It gives the model an overview and the leads, within a budget.

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	surveyBudget   = 15_500
	overviewBudget = 2500
	surveyTime     = 5 * time.Second

	weakLead = 0.5 // of the best score: below it, a lead gets one line
	minFiles = 10
	maxLeads = 24
	maxShown = 240 // bytes of a line
)

type survey struct {
	files    []listed
	leads    []*lead
	callees  []*lead // of the best lead
	cutShort string  // why, if it was
	secrets  secrets
}

func takeSurvey(ctx context.Context, r *repo, question string) *survey {
	s := &survey{secrets: r.secrets}
	scan, cancel := context.WithTimeout(ctx, surveyTime)
	defer cancel()
	listing, cancelListing := context.WithTimeout(scan, surveyTime/2)
	defer cancelListing()
	var complete bool
	s.files, complete = r.walk(listing, true, isSource)
	k := &ranker{query: parseQuery(question), repo: r}
	var files []*candidate
	if len(k.terms) > 0 {
		files = k.rankFiles(scan, s.files)
	}
	if !complete || scan.Err() != nil {
		s.cutShort = fmt.Sprintf("the survey was cut short at its limit of %d files or %v, so the deepest folders are missing", maxListed, surveyTime)
	}
	outlining, cancelOutlining := context.WithTimeout(ctx, surveyTime)
	defer cancelOutlining()
	if s.leads = k.rankDefinitions(outlining, files); len(s.leads) > 0 {
		s.callees = calleesOf(s.leads[0], files)
	}
	return s
}

// calleesOf returns the definitions, among those outlined, that a lead calls without ambiguity.
func calleesOf(caller *lead, files []*candidate) (callees []*lead) {
	body := []byte(strings.Join(caller.file.source.lines[max(caller.header+1, caller.first):caller.last+1], "\n"))
	byName := map[string][]*lead{}
	var names []string
	for _, c := range files {
		for _, l := range c.leads {
			if l.head && len(l.name) > 3 && l.name != caller.name && c.prior >= caller.file.prior && hasWord(body, l.name+"(") {
				if byName[l.name] == nil {
					names = append(names, l.name)
				}
				byName[l.name] = append(byName[l.name], l)
			}
		}
	}
	for _, name := range names {
		if i := slices.IndexFunc(byName[name], func(l *lead) bool { return l.file == caller.file }); i >= 0 {
			callees = append(callees, byName[name][i])
		} else if len(byName[name]) == 1 {
			callees = append(callees, byName[name][0])
		}
	}
	return callees[:min(len(callees), 4)]
}

// describe writes the survey for the model.
func (s *survey) describe(tools []string, budget int) string {
	if budget == 0 {
		return ""
	}
	text := "# Overview\n" + describeTools(tools) + overview(s.files, min(overviewBudget, budget/5))
	if s.cutShort != "" {
		text += "Note: " + s.cutShort + ".\n"
	}
	const heading = "\n# Leads\nHints from matching the question's words, best first. They may miss the answer.\n"
	if leads := s.listLeads(budget - len(text) - len(heading)); leads != "" {
		text += heading + leads
	}
	return printable(text)
}

func describeTools(tools []string) string {
	text := "Search with grep: there is no rg."
	if slices.Contains(tools, "rg") {
		text = "You can use rg."
	}
	if slices.Contains(tools, "git") {
		return text + " You can use git.\n"
	}
	return text + " There is no git history.\n"
}

// listLeads writes the leads best first: whole as far as they are strong and fit, then a line each.
func (s *survey) listLeads(budget int) string {
	// One line each comes first, for enough files; code gets what is left.
	texts, files := map[*lead]string{}, map[*candidate]bool{}
	place := func(l *lead, text string, room int) bool {
		if cost := len(text) - len(texts[l]); cost <= min(budget, room) {
			texts[l], budget = text, budget-cost
			return true
		}
		return false
	}
	for i, l := range s.leads {
		if (i < maxLeads/2 || !files[l.file] && len(files) < minFiles+2) && place(l, s.pointer(l), budget) {
			files[l.file] = true
		}
	}

	// A name's best definition, the best lead and its callees come before the rest.
	var wanted []*lead
	names := map[string]int{}
	for _, l := range s.leads {
		if l.named && names[l.name] == 0 {
			wanted, names[l.name] = append(wanted, l), 1
		}
	}
	strong := slices.IndexFunc(s.leads, func(l *lead) bool { return l.score < weakLead*s.leads[0].score })
	if strong < 0 {
		strong = len(s.leads)
	}
	must := len(wanted) + 1
	wanted = slices.Concat(wanted, s.leads[:min(strong, 3)], s.callees, s.leads[min(strong, 3):min(strong, maxLeads)])
	for i, l := range wanted {
		room := budget * 2 / 3
		if i < must {
			room = budget / max(must-i-1, 1)
		}
		if !place(l, s.whole(l), room) && i < must {
			place(l, wholeLines(s.whole(l), room-100)+"    "+ellipsis+"\n", budget)
		}
	}

	var b strings.Builder
	for _, l := range slices.Concat(s.leads, s.callees) {
		b.WriteString(texts[l])
		delete(texts, l)
	}
	return b.String()
}

func (s *survey) title(l *lead) string {
	return fmt.Sprintf("%s:%d-%d", l.file.path, l.first+1, l.last+1)
}

func (s *survey) line(l *lead, i int) string {
	return printable(clip(s.secrets.redact(toUTF8(l.file.source.lines[i])), maxShown))
}

func (s *survey) pointer(l *lead) string {
	return s.title(l) + " " + clip(oneLine(s.line(l, l.header)), 100) + "\n"
}

func (s *survey) whole(l *lead) string {
	var b strings.Builder
	b.WriteString(s.title(l))
	if name := oneLine(l.owner + " " + l.name); name != "" {
		if !l.head {
			b.WriteString(" part of")
		}
		b.WriteString(" " + printable(clip(toUTF8(name), 100)))
	}
	b.WriteString("\n")
	for i := l.first; i <= l.last; i++ {
		if line := s.line(l, i); strings.TrimSpace(line) != "" {
			fmt.Fprintf(&b, " %d\t%s\n", i+1, line)
		}
	}
	return b.String()
}
