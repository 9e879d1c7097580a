// The sandbox: choose a back end that starts, then run each command under its limits.
//
// A policy says what commands may see, and is the same for every back end. The probe tries the back
// ends in turn, asks git inside one which secret files it tracks, and hides the others.
//
// The room also offers the result of a command, its note method, and maxResult; and confineIfAsked.

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

const (
	commandTimeout = 30 * time.Second
	maxParallel    = 16  // commands that a caller may run at once
	maxFoldedNames = 200 // bytes, in the description
)

// A backend is one way to hold commands to the policy.
type backend struct {
	name     string
	mounts   bool // it can put one file in another's place; the others can only refuse it
	capacity int  // how many paths it can deny and stay quick; 0 for any number

	// prepare returns the launcher for the policy as it stands, which serves until life ends.
	prepare func(life context.Context, p *policy) launcher

	// without returns the back end less an option that the failure blames, if it can do without one.
	without func(failure error) (backend, bool)
}

// A launcher confines cmd and starts it, with tmp to write in. ctx ends when the command is over.
type launcher func(ctx context.Context, cmd *exec.Cmd, tmp string) error

var unconfined = backend{name: "none", mounts: true, prepare: func(context.Context, *policy) launcher {
	return func(_ context.Context, cmd *exec.Cmd, _ string) error { return cmd.Start() }
}}

type sandbox struct {
	repo    *repo
	policy  *policy
	backend backend
	launch  launcher
	release func() // ends the launcher's life
	proven  bool   // the back end has passed the probe, so a failed start is worth repeating

	found   []string        // the probe's words for what is inside
	tracked map[string]bool // see repo.tracked
}

// openSandbox probes with the real arguments, so that nothing is paid for before a failure shows.
func openSandbox(ctx context.Context, r *repo, yolo bool, con *console) (*sandbox, error) {
	candidates := backends
	if yolo {
		candidates = func(*policy) []backend { return []backend{unconfined} }
	}
	return openSandboxWith(ctx, r, candidates, con)
}

func openSandboxWith(ctx context.Context, r *repo, candidates func(*policy) []backend, con *console) (*sandbox, error) {
	if err := closeInheritedOnExec(); err != nil {
		return nil, err
	}
	p, err := newPolicy(ctx, r, con)
	if err != nil {
		return nil, err
	}
	s := &sandbox{repo: r, policy: p, release: func() {}}
	if err := s.choose(ctx, candidates(p)); err != nil {
		s.close()
		return nil, err
	}
	s.proven = true
	return s, nil
}

// prepare follows each change of back end or policy.
func (s *sandbox) prepare() {
	s.release()
	life, release := context.WithCancel(context.Background())
	s.launch = s.backend.prepare(life, s.policy)
	s.release = release
}

func (s *sandbox) close() {
	s.release()
	removeScratch(s.policy.scratch)
}

// name is the back end's.
func (s *sandbox) name() string { return s.backend.name }

// view is the repository as commands see it.
func (s *sandbox) view() *repo {
	p := s.policy
	return s.repo.withInventory(p.tree, s.tracked, slices.Concat(p.git.configPaths(), p.git.hidden, p.foldedPaths()))
}

// describe says what works inside, in a line for whoever writes the commands.
func (s *sandbox) describe() string {
	text := "In bash, search with grep: rg is not installed."
	if slices.Contains(s.found, "rg") {
		text = "In bash, rg is installed."
	}
	text += toolsNote
	if slices.Contains(s.found, "bash3") {
		text += " bash is 3.2: no |&, **, mapfile or associative arrays."
	}
	if folded := s.policy.folded; len(folded) > 0 {
		names := printable(clip(shellQuote(folded...), maxFoldedNames))
		text += " Hidden whole, for their many secret files: " + names + "."
	}
	switch {
	case !slices.Contains(s.found, "history"):
		return text + " There is no git history.\n"
	case historyHasGaps(s.repo.top):
		return text + " git has the latest history; older commits or their files may be missing.\n"
	}
	return text + " The history is in git.\n"
}

// run runs one of the model's commands, or returns at once if ctx has ended.
// Its error is the sandbox's failure, never the command's.
func (s *sandbox) run(ctx context.Context, command string, limit time.Duration) (result, error) {
	var r result
	var endless bool
	read := func(out *bufio.Reader) bool {
		r, endless = captureOutput(out, s.repo.secrets)
		return endless
	}
	status, err := s.exec(ctx, command, limit, read)
	switch {
	case err == errTimedOut:
		limit = max(limit, 0).Round(100 * time.Millisecond)
		r.note("time ran out after %v, and the command was stopped; narrow it", limit)
	case errors.Is(err, errTreeChanging):
		r.note("the command did not run, because files were being deleted as it started; run it again")
	case err != nil:
		return r, fmt.Errorf("the %s sandbox stopped working: %w\n  run lmg again", s.backend.name, err)
	case endless:
		r.note("output truncated: the command was stopped after %d MiB", maxOutput/MiB)
	case status != 0:
		r.note("exit code %d", status)
	}
	return r, nil
}

// read runs one of lmg's own commands until ctx ends, and returns what it printed, up to maxOutput.
func (s *sandbox) read(ctx context.Context, command string) string {
	var output []byte
	s.exec(ctx, "exec 2>/dev/null\n"+command, commandTimeout, func(out *bufio.Reader) bool {
		var err error
		output, err = readUpTo(out, maxOutput)
		return err != nil
	})
	return string(decodeText(output))
}
