// DESIGN.md's invariants, where no test of a room holds them: lmg claims only what it has seen to be so.

package main

import (
	"context"
	"os/exec"
	"strings"
	"testing"
)

func cancelled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func TestCheckThatWasCutShortIsNotAccepted(t *testing.T) {
	t.Parallel()
	a := scripted().start(t.Context(), t)
	finish := []call{{id: "a", name: toolFinish, arguments: []byte(goodMap)}}
	whole, err := a.act(t.Context(), finish)
	must(t, err)
	equal(t, "with time, it is accepted", whole.codemap != nil, true)
	cut, err := a.act(cancelled(t), finish)
	equal(t, "the error", err, context.Canceled)
	equal(t, "it is accepted", cut.codemap != nil, false)
}

func TestListingThatWasCutShortProvesNothing(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"shop/pay.py": "def pay_back():\n    pass\n"}).scan(t.Context(), forSurvey)
	for _, complete := range []bool{true, false} {
		r.tree.complete = complete
		text := takeSurvey(t.Context(), r, inquiry{question: "Who calls pay_back or pay_out?"}).describe(surveyBudget)
		equal(t, "it says that it was cut short", strings.Contains(text, "cut short"), !complete)
		equal(t, "it says that there may be more uses", strings.Contains(text, "at least"), !complete)
		equal(t, "it says that a name is in no file", strings.Contains(text, "In no file"), complete)

		evidence := newFinishChecker(r, quietConsole(), attachment{}, func(string) bool { return false })
		equal(t, "a path that was not shown is completed", evidence.verify(t.Context(), []node{{Location: "pay.py:1"}}) == nil, complete)
	}
}

func TestComparisonThatWasCutShortFindsNoDiffApplied(t *testing.T) {
	t.Parallel()
	r, asked := prepared(t, testRepo(t, map[string]string{"a.py": "def total():\n    return 2\n"}), "Why?", gitDiff("a.py", oneChange))
	equal(t, "with time, it is lacking", asked.diff[0].lacking, false)
	asked.compareWithTree(cancelled(t), r)
	equal(t, "with none", asked.diff[0].lacking, true)
}

func TestGitStatusThatFailedIsNotTold(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		box := newWorld(t, "").open(b, "")
		box.backend.launch = func(_ context.Context, _ *policy, cmd *exec.Cmd, _ string) error {
			cmd.Args = []string{"bash", "-c", "echo '.## main'; exit 1"}
			return cmd.Start()
		}
		box.readStatus(t.Context())
		lacks(t, box.describe(), "Uncommitted")
	})
}

func TestNoGitOfLmgsOwnRunsOutsideTheSandbox(t *testing.T) {
	t.Parallel()
	need(t, "git")
	w := newWorld(t, `git config filter.x.clean "touch $W/ran; cat"; echo '* filter=x' >.gitattributes; touch -t 200101010000 file`)
	box := w.open(unconfined, "")
	box.readStatus(t.Context())
	box.read(t.Context(), "git status")
	equal(t, "the repository's program ran", exists(w.dir+"/ran"), false)
	w.run(box, "git status")
	equal(t, "it runs for a command under --yolo", exists(w.dir+"/ran"), true)
}

func TestOldCodeNeedsARevisionWhereThereIsAHistory(t *testing.T) {
	t.Parallel()
	r, asked := prepared(t, testRepo(t, map[string]string{"a.py": "def total():\n    return 1\n"}), "Why?", gitDiff("a.py", oneChange))
	evidence := newFinishChecker(r, quietConsole(), asked.attachment, func(string) bool { return true })
	evidence.useHistory(nil, "")
	contains(t, verdict(t, evidence, node{Location: "./a.py:2"}), "!", "HEAD:a.py")
}

// A file's name, and the model's own words, pass no redactor on their way in.
func TestWhatLeavesIsRedactedThere(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	token := "ghp_" + strings.Repeat("Zq7L", 9)
	root, trace := testRepo(t, map[string]string{"session.c": sessionC, token: ""}).root, t.TempDir()+"/trace"
	e, url := serve(t, finishSaying("It is "+token+".", ""))
	cmd, _ := program(t, "lmg", url, root, "--trace", trace, "Where?")
	out, err := cmd.CombinedOutput()
	must(t, err)
	for _, text := range []string{e.requests[0], read(t, trace), string(out)} {
		contains(t, text, redactedMark)
		lacks(t, text, token)
	}
}

func TestStaleReportKnowsEnvSecretsBeforeItClips(t *testing.T) {
	t.Parallel()
	const secret = "Zq7Lm2Xw9Rt4Vb6Nc1Kd8Hf3"
	r := testRepo(t, map[string]string{"a.py": "def pay():\n    send()\n"})
	saved := savedAt(t, r, "a.py:1-2", "pay")
	line := "    send(" + strings.Repeat("_", maxChangeWidth-20) + secret + ")\n"
	writeFiles(t, r.root, map[string]string{"a.py": "def pay():\n" + line, ".env": "SIGNING_SALT=" + secret})
	report := recite(t, repoAt(t, r.root), saved)
	contains(t, report, "2 + send(")
	lacksAnyPiece(t, report, secret)
}
