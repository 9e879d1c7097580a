// The sandbox: choose a back end that starts, say what works in it, and run each command there.
//
// A policy says what commands may see, and is the same for every back end.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	commandTimeout = 30 * time.Second
	probeTimeout   = 10 * time.Second
	statusTimeout  = 2 * time.Second // git status only adds a hint, and the first request waits for it
	maxParallel    = 16              // commands that a caller may run at once
)

// A backend is one way to hold commands to the policy.
type backend struct {
	name   string
	mounts bool // it can put one file in another's place; the others can only refuse it

	// launch confines cmd and starts it, with tmp to write in. ctx ends when the command is over.
	launch func(ctx context.Context, p *policy, cmd *exec.Cmd, tmp string) error

	// without returns the back end less an option that the failure blames, if it can do without one.
	without func(failure error) (backend, bool)
}

var unconfined = backend{name: "none", mounts: true,
	launch: func(_ context.Context, _ *policy, cmd *exec.Cmd, _ string) error { return cmd.Start() }}

type sandbox struct {
	policy  *policy
	backend backend
	proven  bool // the back end has passed the probe, so a failed start is worth repeating

	works map[string]bool // the words of probeScript

	status        string // git's, in its short form
	readingStatus sync.WaitGroup
}

// openSandbox takes a repository that was scanned forSandbox. It probes with the real arguments,
// so that nothing is paid for before a failure shows.
func openSandbox(ctx context.Context, r scannedRepo, yolo bool, con *console) (*sandbox, error) {
	candidates := backends
	if yolo {
		candidates = func(*policy) []backend { return []backend{unconfined} }
	}
	s, err := openSandboxWith(ctx, r, candidates)
	if err != nil {
		return nil, err
	}
	s.readingStatus.Go(func() { s.readStatus(ctx) }) // while the survey runs
	s.warnOfGaps(con)
	return s, nil
}

// warnOfGaps says what commands will lack.
func (s *sandbox) warnOfGaps(con *console) {
	r := s.policy.repo
	if r.tree.timedOut {
		con.warn("the tree is too large to search whole for private files, so its deepest folders are hidden\n" +
			"  give a smaller folder with -C")
	}
	for _, barred := range r.tree.barred {
		switch {
		case !s.isConfined():
		case barred.path == "":
			con.warn("the model gets no git history, since a sparse checkout, or a split or damaged index, "+
				"does not tell whether git tracks a file that %s bars\n"+
				"  check that out, and turn off core.splitIndex and index.sparse", r.nameOf(barred.by))
		default:
			con.warn("the model gets no git history, since git tracks %s, which %s bars; "+
				"to keep a file only out of searches, move its rule to .ignore",
				r.nameOf(barred.path), r.nameOf(barred.by))
		}
	}
	if s.works["noexec"] {
		con.warn("%s is mounted noexec, so git may have no history and rg may skip files\n  set TMPDIR to another folder",
			filepath.Dir(s.policy.scratch))
	}
}

func openSandboxWith(ctx context.Context, r scannedRepo, candidates func(*policy) []backend) (*sandbox, error) {
	if err := closeInheritedOnExec(); err != nil {
		return nil, err
	}
	p, err := newPolicy(r)
	if err != nil {
		return nil, err
	}
	s := &sandbox{policy: p}
	var causes []string
	for _, b := range candidates(p) {
		err := s.try(ctx, b)
		if err == nil {
			s.proven = true
			return s, nil
		}
		causes = append(causes, b.name+": "+err.Error())
	}
	removeScratch(p.scratch)
	return nil, fmt.Errorf("no sandbox can start (%s)\n  %s; or, only for a repository that you trust, pass --yolo",
		strings.Join(causes, "; "), sandboxCure)
}

// try makes b the sandbox's back end, less any option that it cannot start with.
func (s *sandbox) try(ctx context.Context, b backend) error {
	s.backend = b
	err := s.probe(ctx)
	if err == nil || b.without == nil {
		return err
	}
	if plainer, ok := b.without(err); ok {
		return s.try(ctx, plainer)
	}
	return err
}

// probeScript prints a word for each thing that it finds. It reads a file because Landlock lets cd succeed on file
// systems where its rules fail, and it makes rg search because a launcher in its place would answer --version.
const probeScript = `cd . && true <%s && echo ok || exit
exec 2>/dev/null
[ $BASH_VERSINFO -gt 3 ] || echo bash3
for wrapper in "${PATH%%%%:*}"/*; do [ ! -e "$wrapper" ] || [ -x "$wrapper" ] || echo noexec; done
echo rg | rg -w rg
git --version >/dev/null && echo git
(cd "$TMPDIR" && echo 1 >digit && git grep --no-index -qP '\d') && echo pcre
`

// confinedProbeScript may run git in the repository. Of root's capabilities, only the two for reading may be left.
const confinedProbeScript = `
while read -r key value; do [ $key = CapEff: ] && ((0x$value & ~6)) && echo privileged; done </proc/self/status
git rev-list -1 HEAD >/dev/null && echo history
git rev-parse -q --verify refs/stash >/dev/null && echo stash
`

func (s *sandbox) probe(ctx context.Context) error {
	if !s.backend.mounts {
		if err := s.policy.useShadows(); err != nil {
			return err
		}
	}
	script := fmt.Sprintf(probeScript, shellQuote("./"+s.policy.sampleFile()))
	if s.isConfined() {
		script += confinedProbeScript
	}
	out, err := s.exec(ctx, script, probeTimeout)
	s.works = wordSet(string(out.stdout))
	switch {
	case !s.works["ok"] || ctx.Err() != nil: // once it has said ok, only git can have hung
		return cmp.Or(err, fmt.Errorf("bash cannot read the repository in it: %.300s", oneLine(string(out.stderr))))
	case s.works["privileged"]:
		return errors.New("commands would keep root's capabilities")
	case !s.isConfined():
		s.works["history"] = s.works["git"] && readIndex(s.policy.repo.top).entries != nil
	}
	return nil
}

// readStatus leaves the status empty unless git got to its end.
func (s *sandbox) readStatus(ctx context.Context) {
	if s.works["history"] && s.isConfined() {
		out, err := s.exec(ctx, "git status --short --branch --no-ahead-behind", statusTimeout)
		if err == nil && out.status == 0 {
			s.status = string(decodeText(out.stdout))
		}
	}
}

func (s *sandbox) close() {
	s.readingStatus.Wait()
	removeScratch(s.policy.scratch)
}

// name is the back end's.
func (s *sandbox) name() string { return s.backend.name }

func (s *sandbox) isConfined() bool { return s.backend.name != unconfined.name }

// whyNoHistory is empty if read can show the root's commits.
func (s *sandbox) whyNoHistory() string {
	r := s.policy.repo
	switch {
	case !s.isConfined():
		return "lmg runs git only inside the sandbox, which --yolo removes"
	case s.works["history"]:
		return ""
	case r.tree.barred[r.top].by != "":
		return "it may hold files that are barred from models"
	case !r.isWhole():
		return "the root is only a part of its repository, whose top --add-dir can add"
	}
	return "git finds no commit here"
}

// run runs one of the model's commands, or returns at once if ctx has ended.
// Its error is the sandbox's failure, never the command's.
func (s *sandbox) run(ctx context.Context, command string, limit time.Duration) (result, error) {
	out, err := s.exec(ctx, command, limit)
	r := s.policy.resultOf(out)
	switch {
	case err == errTimedOut:
		limit = max(limit, 0).Round(100 * time.Millisecond)
		r.note("time ran out after %v, and the command was stopped; narrow it", limit)
	case errors.Is(err, errTreeChanging):
		r.note("the command did not run, because files were being deleted as it started; run it again")
	case err != nil:
		return r, fmt.Errorf("the %s sandbox stopped working: %w\n  run lmg again", s.backend.name, err)
	case max(len(out.stdout), len(out.stderr)) >= maxOutput:
		r.note("output truncated: the command was stopped after %d MiB", maxOutput/MiB)
	case out.status != 0:
		r.note("exit code %d", out.status)
	}
	return r, nil
}

// read runs one of lmg's own git commands until ctx ends, and returns what it printed, up to maxOutput.
// With no sandbox it runs nothing, since git runs whatever a repository's config names.
func (s *sandbox) read(ctx context.Context, command string) string {
	if !s.isConfined() {
		return ""
	}
	out, _ := s.exec(ctx, "exec 2>/dev/null\n"+command, commandTimeout)
	return string(decodeText(out.stdout))
}
