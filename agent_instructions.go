// The repository's own notes for agents: AGENTS.md, or else CLAUDE.md.

package main

import (
	"cmp"
	"os"
	"strings"
)

const maxInstructions = 32 * KiB

// readInstructions returns the text for the model, or "" if there is none.
func readInstructions(r *repo, con *console) string {
	entries, _ := os.ReadDir(r.root) // sorted, so upper case comes first
	for _, want := range []string{"AGENTS.md", "CLAUDE.md"} {
		for _, e := range entries {
			if !strings.EqualFold(e.Name(), want) {
				continue
			}
			text, err := r.readText(e.Name(), 4*maxInstructions) // enough in any encoding
			if err == nil {
				text := printable(strings.ReplaceAll(r.secrets.redact(text), "\r", "\n"))
				return "# " + e.Name() + ", from the repository\n" + cutInstructions(text, maxInstructions)
			}
			con.warn("%s is skipped: %v", e.Name(), err)
		}
	}
	return ""
}

func cutInstructions(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return cmp.Or(wholeLines(text, limit), prefix(text, limit)+"\n") + "[truncated: read the file for the rest]"
}
