// A person at a terminal: the last screen, and what to type next.

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// onATerminal runs a shell command in which lmg asks the endpoint, and returns what the terminal got.
func onATerminal(t *testing.T, answer, command string) []string {
	need(t, "script")
	needSandbox(t)
	_, url := serve(t, answer)
	command = "stty cols 80; " + command
	args := []string{"-qc", command, os.DevNull}
	if runtime.GOOS == "darwin" {
		args = []string{"-q", os.DevNull, "sh", "-c", command}
	}
	cmd, _ := program(t, "script", url, testRepo(t, map[string]string{"session.c": sessionC}).root, args...)
	cmd.Env = append(cmd.Env, "TERM=dumb")
	stdin, err := cmd.StdinPipe() // script ends with its stdin
	must(t, err)
	defer stdin.Close()
	shown, err := cmd.Output()
	if _, failed := err.(*exec.ExitError); err != nil && !failed {
		t.Fatal(err)
	}
	return splitLines(strings.ReplaceAll(string(shown), "\r", ""))
}

func TestWhoGetsTheAnswerOnStderr(t *testing.T) {
	t.Parallel()
	for command, times := range map[string]int{
		"lmg Where?": 1, "lmg Where? >map": 1, "lmg --excerpts Where? >map": 1, "lmg --render text 'Where is it?'": 1,
		"lmg Where? | cat": 0, "lmg --excerpts Where?": 0, "lmg Where? 2>log": 0, "lmg Where? >/dev/null": 0,
		"lmg Where? >map 2>log; lmg --check map": 0,
	} {
		lines := onATerminal(t, "finish", command)
		equal(t, command, len(filter(lines, func(line string) bool { return line == "Expired sessions get a 401." })), times)
	}
}

func TestLastScreenHasTheAnswerAndTheWarnings(t *testing.T) {
	t.Parallel()
	const sentence = "It gets a 401, e.g. when idle."
	for name, c := range map[string]struct{ steps, nodes int }{
		"short": {1, 2}, "twenty nodes": {1, 20}, "nearly a screen": {20, 3}, "a long explanation": {60, 3},
	} {
		answer := fmt.Sprintf(`finish {"summary": %q, "nodes": [%s"ghost.c:1"]}`,
			sentence+" Then:"+strings.Repeat("\n1. It goes on.", c.steps), strings.Repeat(`"session.c:8-15: Rejects.",`, c.nodes))
		for _, command := range []string{"lmg Where?", "lmg Where? >map", "lmg --render text 'Where is it?'"} {
			lines := onATerminal(t, answer, command)
			last := strings.Join(lines[max(len(lines)-screenLines, 0):], "\n")
			contains(t, name+", "+command+":\n"+last, "[partial] "+sentence, "could not be verified")
		}
	}
}

func TestCureForAStaleMap(t *testing.T) {
	home := writeLayout(t, "r/.git/HEAD r/part/a b/.git/HEAD b/src/a m/p@v1.0.0/d/a")
	r := repoAt(t, home+"/r/part")
	for _, c := range []struct {
		options
		question, cited, want string
	}{
		{options{root: ".", operand: "map.json"}, "Why's it $0?", "a:9", `:` + "\n" + `  lmg --excerpts 'Why'\''s it $0?' - < map.json`},
		{options{root: "my repo", operand: "a b"}, "-v does what?", "a:9", `lmg --excerpts -C 'my repo' -- '-v does what?' - < 'a b'`},
		{options{operand: "-"}, "", "a:9", "as map.json, and type your question for QUESTION:\n  lmg --excerpts QUESTION - < map.json"},
		{options{addDirs: []string{"../b"}}, "Why?", "a:9", "--excerpts --add-dir ../b 'Why?'"},
		{options{addDirs: []string{".."}}, "Why?", "part/a:1", "add -C ..;"},
		{options{}, "Why?", "../other/a:1", "add --add-dir " + home + "/r"},
		{options{}, "Why?", "../../b/src/a:1", "add --add-dir " + home + "/b"},
		{options{}, "Why?", "../../m/p@v1.0.0/d/a:1", "add --add-dir " + shellQuote(home+"/m/p@v1.0.0")},
	} {
		err := newChecker(r, quietConsole()).recheck(t.Context(), &codemap{Question: c.question, Nodes: []node{{Location: c.cited}}})
		contains(t, (&invocation{options: &c.options}).cureFor(err.(*staleError), r), c.want)
	}
}
