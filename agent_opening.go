// What the model is told of the repository before its first turn.

package main

import (
	"context"
	"strings"
	"sync"
	"time"
)

const (
	commitsTime    = 2 * time.Second
	commitsHeading = "\n# Last commits to the best leads\n"
)

// describePart names no folder above the root, which the model is not to know of.
func describePart(r *repo) string {
	if r.top == r.root {
		return ""
	}
	return "You see only one folder of a larger repository. " +
		"If the answer is not here, or may go on elsewhere, say that only this part was searched.\n"
}

// surveyText returns a function that writes the survey within a budget. It waits for the survey to end.
func (a *agent) surveyText(ctx context.Context, surveyed func() *survey) func(budget int) string {
	commits := sync.OnceValue(func() string { return a.lastCommits(ctx, surveyed()) })
	return func(budget int) string {
		text := wholeLines(commits(), budget/4)
		return surveyed().describe(budget-len(text)) + text
	}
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
