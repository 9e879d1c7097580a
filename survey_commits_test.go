package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func shellIn(r *repo) shell {
	return func(ctx context.Context, command string) string {
		cmd := exec.CommandContext(ctx, "sh", "-c", command)
		cmd.Dir = r.root
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
		out, _ := cmd.Output()
		return string(out)
	}
}

func TestCommitsThatMayExplain(t *testing.T) {
	need(t, "git")
	const pay = "it's $(pay).py"
	r := testRepo(t, map[string]string{".aiignore": "merger.py\n", "merger.py": "refund = 1\n"})
	run := shellIn(r)
	commit := func(message, file, text string) {
		writeFiles(t, r.root, map[string]string{file: text})
		run(t.Context(), "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm "+shellQuote(message))
	}
	commit("Begin", pay, "def refund(bill):\n    return bill\n")
	commit("Stop refunding a bill twice\n\nThe bank charged us.", "ledger.py", "def enter(row):\n    seen.add(row)\n")
	commit("Paint the door", "door.py", "colour = 1\n")
	commit("Tidy\n\n\x1e$(touch${IFS}ran) refund a bill twice", "door.py", "colour = 2\n")
	told := func(question, attachment string) string {
		s := takeSurvey(t.Context(), r, inquiry{question, attachment})
		s.readCommits(t.Context(), run)
		return s.describe(surveyBudget)
	}

	text := told("Why is a bill never refunded twice?", "")
	contains(t, text, " Stop refunding a bill twice\n The bank charged us.\n A ledger.py\n")
	contains(t, text, " Begin\n")      // for the lead that it changed
	contains(t, text, "seen.add(row)") // which has none of the words
	lacks(t, text, "Paint", "A merger")
	equal(t, "the likeliest is first", strings.Index(text, "Stop refunding") < strings.Index(text, "Begin"), true)
	equal(t, "a message ran", exists(r.root+"/ran"), false)

	lacks(t, told("Where is a bill refunded, and when is it paid?", ""), "# Commits")
	lacks(t, told("Why does a refund fail?", "ERROR no such bill\n"), "# Commits")
	contains(t, told("Since when does a refund fail?", "ERROR no such bill\n"), "# Commits")
}
