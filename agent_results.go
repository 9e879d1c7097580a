// A turn's results on their way to the model: bounded, and honest about what is missing.

package main

import (
	"cmp"
	"strings"
)

const (
	maxTurnResults = 128 * KiB
	noticeRoom     = 512 // for what lmg adds to a result
)

// fitResults writes a turn's results within their limits. The longest give way first.
func fitResults(jobs []*job) (texts []string) {
	budget := maxTurnResults - noticeRoom
	var sizes []int
	for _, j := range jobs {
		budget -= len(j.notes) + len(j.refusal) + len(notRun)
		if j.output != "" {
			budget -= noticeRoom / 2
			sizes = append(sizes, len(j.output))
		}
	}
	share := min(fairShare(sizes, budget), maxResult-2*noticeRoom)
	for _, j := range jobs {
		texts = append(texts, j.write(share))
	}
	return texts
}

const notRun = "Error: not run: "

// write gives at most limit bytes of the output, and all of lmg's notes.
func (j *job) write(limit int) string {
	if j.refusal != "" {
		return notRun + j.refusal
	}
	text := cmp.Or(wholeLines(j.output, limit), prefix(j.output, limit))
	if missing := j.missing + len(j.output) - len(text); missing > 0 {
		const cure = "narrow the command with a path, a stricter pattern, -l or a range of lines"
		j.note("truncated: %d more bytes; %s", missing, cure)
	} else if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}
	if j.notes == "" {
		return text
	}
	return strings.TrimSuffix(text, "\n") + "\n" + j.notes
}
