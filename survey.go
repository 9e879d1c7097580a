// The survey: lmg's own first search, which gives the model an overview and leads within a budget.
//
// The typed question's words rank the files and their definitions. A clue, in the question or in what
// came with it, marks lines and puts their definitions ahead. A question about why or when also gets commits.

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	surveyBudget = 15_000 // bytes, unless the user sets another
	surveyTime   = 8 * time.Second

	wholeFrames = 5

	strongMatch   = 0.45 // a best definition that matches so well has the whole budget spent, as any clue does
	minConfidence = 0.3  // the least share that is spent; the leads are then called weak
)

type survey struct {
	repo  scannedRepo
	files []*surveyFile // the best first, once they are ranked

	topic
	bm25 // of the files

	leads      []*lead // the worthiest first
	clues      []*lead // in the order met
	touched    []*lead // by a diff, or by the first frames of a trace
	lists      []useList
	confidence float64 // the share of the budget that the leads' code deserves
	commits    string  // as they are shown
	cutShort   string  // why, if it was
	readAll    bool    // no text was skipped, so the survey may say what the tree lacks
}

func takeSurvey(ctx context.Context, r scannedRepo, asked inquiry) *survey {
	limit := surveyTime
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/3).Round(time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	ranking, cancelRanking := context.WithTimeout(ctx, limit*2/3) // leaves time to make something of what it found
	defer cancelRanking()

	s := &survey{repo: r, topic: topicOf(asked)}
	for _, file := range s.repo.tree.files {
		s.files = append(s.files, &surveyFile{path: file, key: pathKey("/" + file)})
	}
	s.findLeads(ctx, ranking, asked)
	if !s.repo.tree.complete || ranking.Err() != nil {
		s.cutShort = fmt.Sprintf("the survey was cut short at its limit of %d files or %v, "+
			"so it missed part of the tree", maxListed, limit)
	}
	s.readAll = s.cutShort == "" && !slices.ContainsFunc(s.files, func(f *surveyFile) bool { return !f.readAll })
	return s
}

// findLeads ranks by words, and then follows each kind of clue: places, changes, messages and names.
func (s *survey) findLeads(ctx, ranking context.Context, asked inquiry) {
	s.rankFiles(ranking)
	matching := filter(s.files, func(f *surveyFile) bool { return f.score > 0 && f.size < maxOutlined })
	s.outline(ctx, distinct(matching, outlinedFiles)...)

	if isTour(asked.question) {
		s.followPlaces(ctx, writtenPlaces(readmeOpenings, false))
	}
	s.followPlaces(ctx, writtenPlaces(asked.question, true))
	frames := s.followPlaces(ctx, asked.places)
	if asked.kind == attachedLog {
		s.touched = distinct(frames, wholeFrames)
	}
	affected := s.followDiff(ctx, asked.diff)
	s.followMessages(ctx, wordPairs(s.messages))
	if asksForUses.MatchString(asked.question) {
		affected = append(affected, s.namesOfBestLeads()...)
	}
	s.followNames(ctx, affected)
	s.settleWorth()
}

// namesOfBestLeads is for a question that only describes its subject, or names the class of the method that is called.
func (s *survey) namesOfBestLeads() (names []string) {
	for _, l := range distinct(s.allLeads(), 4) {
		if isCompound(l.name) {
			names = append(names, l.name)
		}
	}
	return names
}

// allLeads returns the definitions of the outlined files, the worthiest first.
func (s *survey) allLeads() (leads []*lead) {
	for _, f := range s.files {
		leads = append(leads, f.leads...)
	}
	bestFirst(leads, func(l *lead) float64 { return l.worth })
	return leads
}

func worthiest(leads []*lead) *lead {
	return slices.MaxFunc(leads, func(a, b *lead) int { return cmp.Compare(a.worth, b.worth) })
}

// settleWorth puts matches, uses and clues on one scale. showDeserved spends the budget by it: a lead worth 1 is
// shown whole, one worth about half only if it is short, and one worth less is only named.
func (s *survey) settleWorth() {
	const (
		maxClues      = 200
		withConstants = 5 // of the best leads
	)
	s.clues, s.touched = distinct(s.clues, maxClues), distinct(s.touched, maxClues)
	s.scaleMatches()
	s.raiseUses()
	s.raiseClues()
	for _, l := range distinct(s.allLeads(), withConstants) {
		s.pointAtConstants(l)
	}
	s.leads = filter(s.allLeads(), func(l *lead) bool { return l.worth > 0 || l.marks != nil })
}

// scaleMatches makes the best match of words worth up to 1, and takes the survey's confidence from it.
func (s *survey) scaleMatches() {
	const strayWorth = 0.3 // of a weak match beside a diff or a trace
	leads := s.allLeads()
	if leads == nil || leads[0].worth == 0 {
		return
	}
	s.confidence = min(max(leads[0].match/strongMatch, minConfidence), 1)
	scale := 1 / leads[0].worth
	if s.clues != nil { // beside a clue, a weak match of words says less
		scale *= (1 + s.confidence) / 2
	}
	for _, l := range leads {
		l.worth *= scale
		if s.touched != nil && l.match < strongMatch {
			l.worth *= strayWorth
		}
	}
}

// raiseUses marks each use, and earns it the lines around it; more if it is one of few.
func (s *survey) raiseUses() {
	for _, list := range s.lists {
		for _, m := range filter(list.uses, mention.inCode) {
			if l := m.lead(); l != nil {
				l.worth = max(l.worth, 0.3+0.5/math.Sqrt(float64(len(list.uses))))
				l.marks = append(l.marks, m.line)
			}
		}
	}
}

// raiseClues makes the first few worth more than the best match, and the rest a little less.
func (s *survey) raiseClues() {
	for i, l := range s.clues {
		l.worth = max(l.worth, 0.8+0.7/float64(i+1))
		s.confidence = 1
	}
}

const gitLog = "git log --no-merges --no-color --no-show-signature --date=short --format='%x1e%h %ad %s | %b' "

// readCommits ranks the commits by their messages, if the question asks why or when. run returns what a command prints.
func (s *survey) readCommits(ctx context.Context, run func(ctx context.Context, command string) string) {
	const (
		commitsTime   = 3 * time.Second
		touchedWeight = 1.5 // of a commit that changed one of the best two files
		shownCommits  = 8
		maxMessage    = 1600 // bytes of the first; the second gets half, and the third a third
	)
	if !s.wantsHistory {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, commitsTime)
	defer cancel()
	commits := strings.Split(s.repo.secrets.redact(run(ctx, gitLog+"-20000")), "\x1e")
	var hashes string
	for _, l := range distinct(s.bestOfFiles(), 2) {
		hashes += run(ctx, gitLog+"-40 --format=%h -- "+shellQuote(":(literal)"+l.file.path))
	}
	touched := wordSet(hashes)
	texts := make([]termCounts, len(commits))
	for i, commit := range commits {
		texts[i] = s.query.count([]byte(commit))
	}
	messages := s.query.weigh(texts)
	worth := map[string]float64{}
	for i, commit := range commits {
		worth[commit] = messages.score(texts[i])
		if touched[firstWord(commit)] {
			worth[commit] = touchedWeight*worth[commit] + 0.01
		}
	}
	commits = filter(commits, func(commit string) bool { return worth[commit] > 0 })
	bestFirst(commits, func(commit string) float64 { return worth[commit] })
	for i, commit := range distinct(commits, shownCommits) {
		s.commits += printable(clip(oneLine(commit), maxMessage/(i+1))) + "\n"
	}
}

// bestOfFiles returns each file's best lead, the worthiest first.
func (s *survey) bestOfFiles() []*lead {
	return filter(s.leads, func(l *lead) bool { return l == worthiest(l.file.leads) })
}

// describe writes the survey for the model. The less the leads say, the more the overview does.
func (s *survey) describe(budget int) string {
	share := overviewShare + (1-s.confidence)/8
	if s.query.terms == nil && s.touched == nil {
		share = tourOverviewShare
	}
	text := "# Overview\n" + overview(s.repo.tree.files, int(share*float64(budget)))
	if s.cutShort != "" {
		text += "Note: " + s.cutShort + ".\n"
	}
	commits := wholeLines(s.commits, int(commitsShare*float64(budget)))
	if commits != "" {
		commits = "\n# Commits that may explain it, the likeliest first\n" + commits
	}
	text += "\n# Leads\n"
	text += s.writeLeads(budget - len(text) - len(commits))
	return wholeLines(text+commits, budget)
}

// found returns what the survey took from files, paths and commits, and none of its own notes.
func (s *survey) found() string {
	texts := []string{s.commits}
	for _, f := range s.files {
		texts = append(append(texts, f.path), f.lines...)
	}
	return strings.Join(texts, "\n")
}

// report is what --leads prints, and what to say about it on stderr, if anything.
func (s *survey) report(budget int) (leads, warning string) {
	if s.leads == nil {
		return "", cmp.Or(s.cutShort, "no file matches the question; try words that the code would use")
	}
	return s.writeLeads(int((1 - overviewShare) * float64(budget))), s.cutShort
}

var plainFolder = regexp.MustCompile(`^[A-Za-z0-9_./@-]{1,100}$`)

// dependencyNote names the ignored folders of other people's code in a line, or is "".
// It has only plain paths, so that it may stand in a system message.
func (s *survey) dependencyNote() string {
	folders := filter(s.repo.tree.dependencies, plainFolder.MatchString)
	if folders == nil {
		return ""
	}
	return "Dependencies, which rg skips unless given the path: " + listFew(folders, few) + "\n"
}
