// The survey: lmg's own first round. It gives the model an overview and the leads, within a budget.
//
// The typed question's words rank the files and their definitions. Clues, in the question or in what
// came with it, put definitions ahead of those. The best then pull in what is one hop away.
//
// The files, in the order of one survey:
//
//	survey_inquiry, survey_query                what is asked: its kind, its terms, and what was pasted
//	survey_places, survey_paths, survey_diff    the places that it gives
//	survey_source, survey_match, survey_rank    one pass that scores every file; survey_kinds says which count less
//	survey_definitions, survey_lead             the best files' definitions become leads
//	survey_clues                                from places, survey_messages, survey_names and survey_readme
//	survey_mentions, survey_uses, survey_hops   the lines that names lead to
//	survey_commits                              history, for why and when
//	survey_budget, survey_print                 what is shown, beside survey_overview
//	survey_weights                              what each kind of evidence is worth
//
// The room also offers a survey's readCommits, which takes a shell.

package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	surveyBudget = 15_000 // bytes, unless the user sets another
	surveyTime   = 5 * time.Second
)

// An inquiry is what the user asked, and what came with it.
type inquiry struct{ question, attachment string }

// typed returns the question, without any map, diff or trace that came in the same stream.
func (asked inquiry) typed() string {
	typed, _ := asked.separate()
	return strings.TrimSpace(typed)
}

type survey struct {
	reading
	tree    listing
	paths   pathIndex
	secrets *redactor
	ranker  *ranker // kept only for readCommits

	leads      []*lead // the worthiest first
	clues      []*lead
	best       *lead // by words alone
	uses       []useList
	absent     []string // the names and words in the question that no code has
	confidence float64  // in the leads, as the share of the budget that their code deserves
	commits    string   // as they are shown
	cutShort   string   // why, if it was
}

func takeSurvey(ctx context.Context, r *repo, asked inquiry) *survey {
	limit := surveyTime
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/4).Round(time.Millisecond)
	}
	scanning, cancelScanning := context.WithTimeout(ctx, limit)
	defer cancelScanning()
	listing, cancelListing := context.WithTimeout(scanning, limit/2)
	defer cancelListing()
	s := &survey{tree: r.list(listing), secrets: r.secrets}
	s.paths = newPathIndex(s.tree.files)
	s.reading = asked.read(s.paths, projectNames(r, s.tree.files))

	k := &ranker{query: s.query, repo: r}
	k.rankFiles(scanning, s.tree.files, s.messages.inspect)
	complete := s.tree.complete && scanning.Err() == nil

	following, cancelFollowing := context.WithTimeout(ctx, limit/2)
	defer cancelFollowing()
	s.findLeads(following, k)
	if s.wantsHistory {
		s.ranker = k
	}
	if !complete || following.Err() != nil {
		s.cutShort = fmt.Sprintf("the survey was cut short at its limit of %d files or %v, "+
			"so it missed part of the tree", maxListed, limit)
	}
	return s
}

func (s *survey) findLeads(ctx context.Context, k *ranker) {
	s.best = k.rankDefinitions(ctx)
	s.confidence = k.confidence()
	sources := s.messages.sources(k.asked)
	if s.hasPlaces() || len(sources) > 0 {
		k.scaleWorth((1 + s.confidence) / 2) // beside a place or a message, a weak match of words says less
	}
	if s.wantsTour {
		k.followReadme(ctx, readmeOf(s.tree.files))
	}
	k.followPlaces(ctx, s.places)
	changed := k.followPlaces(ctx, s.diff.places)
	k.followMessages(ctx, sources)
	names := k.followNames(s.wantsUses)
	if affected := slices.Concat(s.diff.gone, namesOf(changed)); len(affected) > 0 {
		names = append(names, affected...)
		s.wantsUses = true
	} else if s.wantsUses {
		names = append(names, k.usedThrough(names)...)
	}
	s.uses = k.listUses(ctx, exactTerms(firstDistinct(names, maxListedNames)), s.wantsUses)
	if len(s.uses) == 0 {
		s.uses = k.listUses(ctx, k.rareWords(s.best), false)
	}
	k.markRelevantLines()
	k.followHops(ctx)

	s.leads = k.leads()
	s.clues = k.clues
	s.absent = k.absentTerms()
	if len(s.clues) > 0 {
		s.confidence = 1
	}
}

// describe writes the survey for the model. The less the leads say, the more the overview does.
func (s *survey) describe(budget int) string {
	if budget == 0 {
		return ""
	}
	text := "# Overview\n" + overview(s.tree.files, int(float64(budget)*s.overviewShare()))
	if s.cutShort != "" {
		text += "Note: " + s.cutShort + ".\n"
	}
	const heading = "\n# Leads\n"
	commits := wholeLines(s.commits, int(float64(budget)*commitsShare))
	if commits != "" {
		commits = "\n# Commits that may explain it, the likeliest first\n" + commits
	}
	if leads := s.choose(budget - len(text) - len(heading) - len(commits)).byFile(); leads != "" {
		text += heading + leads
	}
	return wholeLines(printable(text+commits), budget)
}

func (s *survey) overviewShare() float64 {
	switch {
	case s.wantsTour || len(s.leads) == 0:
		return tourOverviewShare
	case s.isWeak():
		return weakOverviewShare
	}
	return overviewShare
}

// report is what --leads prints, and what to say about it on stderr, if anything.
func (s *survey) report(budget int) (leads, warning string) {
	if len(s.leads) == 0 {
		return "", cmp.Or(s.cutShort, "no file matches the question; try words that the code would use")
	}
	return s.choose(budget - int(float64(budget)*overviewShare)).ranked(), s.cutShort
}

var plainFolder = regexp.MustCompile(`^[A-Za-z0-9_./@-]{1,100}$`)

// dependencyNote names the ignored folders of other people's code in a line, or is "".
// It has only plain paths, so that it may stand in a system message.
func (s *survey) dependencyNote() string {
	const budget = 250
	folders := slices.DeleteFunc(slices.Clone(s.tree.dependencies), func(dir string) bool {
		return !plainFolder.MatchString(dir)
	})
	return pathsNote("Dependencies, which rg skips unless given the path:", folders, budget)
}
