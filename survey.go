// The survey: lmg's own first round. It gives the model an overview and the leads, within a budget.

package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	surveyBudget   = 15_500
	overviewBudget = 2500
	surveyTime     = 5 * time.Second
	weakMatch      = 0.35 // of a score, which is about 1 for a good match
)

type survey struct {
	files    []listed
	leads    []*lead
	outlined []*rankedFile
	weak     bool   // even the best lead
	cutShort string // why, if it was
	secrets  *redactor
}

// An inquiry is what the user asked, and what came with it.
type inquiry struct{ question, attachment string }

func takeSurvey(ctx context.Context, r *repo, asked inquiry) *survey {
	s := &survey{secrets: r.secrets}
	limit := surveyTime
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/4).Round(time.Millisecond)
	}
	scan, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	listing, cancelListing := context.WithTimeout(scan, limit/2)
	defer cancelListing()
	tree := r.list(listing)
	s.files = tree.files
	k := &ranker{query: parseQuery(asked.attachment + "\n" + asked.question), repo: r}
	var files []*rankedFile
	if len(k.terms) > 0 {
		files = k.rankFiles(scan, s.files)
	}
	complete := tree.complete && scan.Err() == nil
	outlining, cancelOutlining := context.WithTimeout(ctx, limit/2)
	defer cancelOutlining()
	s.leads = k.rankDefinitions(outlining, files)
	if !complete || outlining.Err() != nil {
		s.cutShort = fmt.Sprintf("the survey was cut short at its limit of %d files or %v, so it missed part of the tree", maxListed, limit)
	}
	s.weak = len(s.leads) > 0 && s.leads[0].score*k.known*k.known < weakMatch
	s.outlined = slices.DeleteFunc(files, func(c *rankedFile) bool { return c.source == nil })
	return s
}

// describe writes the survey for the model.
func (s *survey) describe(budget int) string {
	if budget == 0 {
		return ""
	}
	text := "# Overview\n" + overview(s.files, min(overviewBudget, budget/5))
	if s.cutShort != "" {
		text += "Note: " + s.cutShort + ".\n"
	}
	const heading = "\n# Leads\nHints from matching the question's words, best file first. They may miss the answer. Blank lines are left out.\n"
	if leads := s.listLeads(budget-len(text)-len(heading), true); leads != "" {
		text += heading + leads
	}
	return printable(text)
}

// report is what --leads prints, and what to say about it on stderr, if anything.
func (s *survey) report(budget int) (leads, warning string) {
	warning = s.cutShort
	if warning == "" && len(s.leads) == 0 {
		warning = "no file matches the question; try words that the code would use"
	}
	return s.listLeads(budget, false), warning
}
