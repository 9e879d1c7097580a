// What the model is told of the repository before its first turn.

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// newHistory takes the survey, unless its budget is 0.
func (a *agent) newHistory(ctx context.Context, budget int) *history {
	h := &history{
		inquiry:      a.inquiry,
		system:       systemPrompt,
		instructions: readInstructions(a.repo, a.con),
		setting:      a.box.describe() + describePart(a.repo),
		surveyBudget: budget,
		secrets:      a.con.secrets,
		trace:        a.trace,
	}
	if budget > 0 {
		a.con.doing("surveying the repository")
		s := takeSurvey(ctx, a.repo, a.inquiry)
		if !a.yolo { // git runs whatever the repository's config names
			s.readCommits(ctx, a.box.read)
		}
		h.system += s.dependencyNote()
		h.survey = s.describe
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
