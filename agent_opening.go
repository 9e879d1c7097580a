// What the model is told of the repository before its first turn.

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

const (
	commitsTime    = 2 * time.Second
	commitsHeading = "\n# Last commits to the best leads\n"
)

// newHistory waits for the survey, unless its budget is 0.
func (a *agent) newHistory(ctx context.Context, surveyed func() *survey, budget int) *history {
	h := &history{
		inquiry:      a.inquiry,
		system:       systemPrompt,
		instructions: readInstructions(a.box.view(), a.con),
		setting:      a.box.describe() + describePart(a.repo),
		surveyBudget: budget,
		secrets:      a.con.secrets,
		trace:        a.trace,
	}
	if budget > 0 {
		s := surveyed()
		commits := a.lastCommits(ctx, s)
		h.system += s.dependencyNote()
		h.survey = func(budget int) string {
			last := wholeLines(commits, budget/4)
			return s.describe(budget-len(last)) + last
		}
	}
	return h
}

// cacheKey is the same for all runs that start with the same messages.
func cacheKey(instructions string) string {
	sum := sha256.Sum256([]byte(systemPrompt + instructions))
	return fmt.Sprintf("lmg-%x", sum[:12])
}

// describePart names no folder above the root, which the model is not to know of.
func describePart(r *repo) string {
	if r.top == r.root {
		return ""
	}
	return "You see only one folder of a larger repository. " +
		"If the answer is not here, or may go on elsewhere, say that only this part was searched.\n"
}

// lastCommits is for a question about why or when. With no sandbox lmg does not run git, which
// would run whatever the repository's config names.
func (a *agent) lastCommits(ctx context.Context, s *survey) string {
	command := s.historyCommand()
	if command == "" || a.yolo {
		return ""
	}
	r, err := a.box.run(ctx, "git rev-parse HEAD >/dev/null 2>&1 || exit\n"+command, commitsTime)
	if err != nil || strings.TrimSpace(r.output) == "" {
		return ""
	}
	return commitsHeading + printable(r.output)
}
