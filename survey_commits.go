// The commits that may explain a question about why or when: those whose messages have its words,
// and those that changed the best leads. What the best of them wrote becomes leads in turn.

package main

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxCommits     = 20_000 // the latest, which are ranked
	maxChanges     = 40     // of those that changed a lead
	changedLeads   = 2      // whose changes count
	wholeCommits   = 4      // are shown with their messages and files, and as many more by their subjects
	diffedCommits  = 2      // whose diffs are followed
	commitClues    = 4      // definitions that those give
	maxShownCommit = 2000   // bytes of the first message; the second gets half, the third a third

	commitsTime = 3 * time.Second
	commitStart = "\x1e"
	gitLog      = "git log --no-merges --no-color --no-show-signature --date=short --format='%x1e%h %ad %s%n%b' "
)

// A shell returns what a command prints, until ctx ends. It is safe for concurrent use.
type shell func(ctx context.Context, command string) string

type pastCommit struct {
	hash  string
	text  string // a line of hash, date and subject, and then whatever else git printed
	worth float64
}

// readCommits does nothing unless the question asks why or when.
func (s *survey) readCommits(ctx context.Context, run shell) {
	if s.ranker == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, commitsTime)
	defer cancel()
	commits := s.rankCommits(ctx, run)
	s.commits = s.writeCommits(ctx, run, commits)
	s.followCommits(ctx, run, commits[:min(len(commits), diffedCommits)])
}

// rankCommits returns those that are worth anything, the worthiest first.
func (s *survey) rankCommits(ctx context.Context, run shell) []*pastCommit {
	commands := []string{gitLog + fmt.Sprint("-", maxCommits)}
	for _, l := range s.leads[:min(len(s.leads), changedLeads)] {
		changes := gitLog + fmt.Sprintf("--no-patch -%d ", maxChanges)
		commands = append(commands,
			changes+shellQuote(fmt.Sprintf("-L%d,%d:%s", l.first+1, l.last+1, l.file.path)),
			changes+shellQuote("--", ":(literal)"+l.file.path))
	}
	ctx, cancel := context.WithTimeout(ctx, commitsTime/2) // following old lines is slow, and the latest come first
	defer cancel()
	logs := make([][]*pastCommit, len(commands))
	var wg sync.WaitGroup
	for i, command := range commands {
		wg.Go(func() { logs[i] = parseCommits(run(ctx, command)) })
	}
	wg.Wait()

	credit := map[string]float64{}
	for _, changes := range logs[1:] {
		for age, c := range changes {
			credit[c.hash] += changeWorth * (1 - float64(age)/maxChanges)
		}
	}
	commits := logs[0]
	scoreCommits(s.query, commits)
	for _, c := range commits {
		c.worth += credit[c.hash] * (c.worth + unwordedChange)
	}
	slices.SortStableFunc(commits, func(a, b *pastCommit) int { return cmp.Compare(b.worth, a.worth) })
	return slices.DeleteFunc(commits, func(c *pastCommit) bool { return c.worth == 0 })
}

// parseCommits takes only what looks like a hash, since a message may hold anything and hashes go into commands.
func parseCommits(log string) (commits []*pastCommit) {
	for text := range strings.SplitSeq(log, commitStart) {
		if hash, _, _ := strings.Cut(text, " "); hash != "" && strings.Trim(hash, "0123456789abcdef") == "" {
			commits = append(commits, &pastCommit{hash: hash, text: text})
		}
	}
	return commits
}

// scoreCommits ranks messages as if they were a tree's files. The best is worth 1.
func scoreCommits(q *query, commits []*pastCommit) {
	log := &ranker{query: q}
	for _, c := range commits {
		log.files = append(log.files, &rankedFile{counts: q.countIn(c.text), size: len(c.text)})
	}
	log.weighTerms()
	best := 0.0
	for i, f := range log.files {
		commits[i].worth = definitionBM25.score(log.weights, f.counts, log.relativeSize(f))
		best = max(best, commits[i].worth)
	}
	for _, c := range commits {
		c.worth /= cmp.Or(best, 1)
	}
}

func (s *survey) writeCommits(ctx context.Context, run shell, commits []*pastCommit) string {
	var b strings.Builder
	writeLine := func(margin, text string, limit int) {
		if text != "" {
			b.WriteString(margin + s.clean(text, limit) + "\n")
		}
	}
	for i, c := range commits[:min(len(commits), 2*wholeCommits)] {
		subject, message, _ := strings.Cut(c.text, "\n")
		writeLine("", subject, maxShownLine)
		if i < wholeCommits {
			writeLine(" ", oneLine(message), maxShownCommit/(i+1))
			writeLine(" ", s.changedFiles(ctx, run, c), maxShownLine)
		}
	}
	return b.String()
}

// changedFiles gives the main files by their last names, each after git's letter for what became of it.
// One that the tree has and the survey does not list may be barred from models.
func (s *survey) changedFiles(ctx context.Context, run shell, c *pastCommit) string {
	var files []string
	for line := range strings.Lines(run(ctx, gitLog+"-1 --format= --name-status --no-renames "+c.hash)) {
		status, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if isMainFile(file) && (status == "D" || slices.Contains(s.paths.namesakes(file), file)) {
			files = append(files, status+" "+path.Base(file))
		}
	}
	return strings.Join(files, ", ")
}

// followCommits makes clues of the definitions that still have the most of what the commits wrote.
func (s *survey) followCommits(ctx context.Context, run shell, commits []*pastCommit) {
	written := map[*lead]float64{}
	var leads []*lead
	for _, c := range commits {
		for _, at := range s.linesWritten(ctx, run, c) {
			if written[at.lead] == 0 {
				leads = append(leads, at.lead)
			}
			at.lead.mark(at.line, at.line)
			written[at.lead] += c.worth * c.worth // squared, so that a large lesser commit does not outweigh the best
		}
	}
	slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Compare(written[b], written[a]) })
	for _, l := range leads[:min(len(leads), commitClues)] {
		s.ranker.addClue(l)
	}
	s.leads = s.ranker.leads()
	s.clues = s.ranker.clues
}

// linesWritten returns where a commit's changes to the main files can still be found.
func (s *survey) linesWritten(ctx context.Context, run shell, c *pastCommit) (lines []leadLine) {
	diff := parseDiff(run(ctx, gitLog+"-1 -U1 --no-ext-diff --no-textconv "+c.hash))
	places := s.paths.locate(slices.DeleteFunc(diff.places, func(p place) bool { return !isMainFile(p.path) }))
	files := s.ranker.outlinePlaces(ctx, places)
	for _, p := range places {
		f := files[p.path]
		if f == nil {
			continue
		}
		line := p.findAnchor(f)
		for _, l := range f.leadsIn(line, line) {
			lines = append(lines, leadLine{l, line})
		}
	}
	return lines
}
