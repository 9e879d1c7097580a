// A turn's results on their way to the model: bounded, and honest about what is missing.

package main

import "strings"

const (
	maxTurnResults = 128 * KiB
	noticeRoom     = 512 // for what lmg adds to a result
)

// fitResults writes a turn's results within their limits. The longest give way first.
func fitResults(results []result) (texts []string) {
	budget, sizes := maxTurnResults-noticeRoom, []int{}
	for _, r := range results {
		if budget -= len(r.notes); r.output != "" {
			budget, sizes = budget-noticeRoom/2, append(sizes, len(r.output))
		}
	}
	share := min(fairShare(sizes, budget), maxResult-2*noticeRoom)
	for _, r := range results {
		text := wholeLines(r.output, share)
		if text == "" {
			text = prefix(r.output, share)
		}
		if missing := r.missing + len(r.output) - len(text); missing > 0 {
			r.note("truncated: %d more bytes; narrow the command with a path, a stricter pattern, -l or a range of lines", missing)
		} else if strings.TrimSpace(text) == "" && !strings.HasPrefix(r.notes, "Error") {
			text = "(no output)"
		}
		if text != "" && r.notes != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		texts = append(texts, text+r.notes)
	}
	return texts
}
