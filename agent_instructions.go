// The repository's own notes for agents: AGENTS.md, or else CLAUDE.md.

package main

import (
	"cmp"
	"strings"
)

const maxInstructions = 32 * KiB

// readInstructions returns the text for the model, or "" if there is none.
func readInstructions(r *repo, con *console) string {
	for _, name := range instructionFiles(r) {
		text, err := r.readText(name, 4*maxInstructions) // enough in any encoding
		if err != nil {
			con.warn("%s is skipped: %v", name, err)
			continue
		}
		text = printable(strings.ReplaceAll(r.secrets.redact(text), "\r", "\n"))
		return "# " + name + ", from the repository\n" + cutInstructions(text, maxInstructions)
	}
	return ""
}

// instructionFiles are in the order to try them, in any letter case but upper case first.
func instructionFiles(r *repo) (names []string) {
	all := r.rootNames()
	for _, want := range []string{"AGENTS.md", "CLAUDE.md"} {
		for _, name := range all {
			if strings.EqualFold(name, want) {
				names = append(names, name)
			}
		}
	}
	return names
}

func cutInstructions(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return cmp.Or(wholeLines(text, limit), prefix(text, limit)+"\n") + "[truncated: read the file for the rest]"
}
