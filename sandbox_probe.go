// The probe: which back end starts, which tools work in it, and which secret files git tracks.

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	probeTimeout       = 10 * time.Second
	maxProbedCheckouts = 64 // in any more, tracked files with a secret's name stay hidden
)

// choose settles on the first back end that works. One that has too much to hide goes to the end of the queue.
func (s *sandbox) choose(ctx context.Context, candidates []backend) error {
	var causes []string
	last := len(candidates) - 1
	for i := 0; i < len(candidates); i++ {
		err := s.try(ctx, candidates[i])
		if err == nil && s.isCrowded() && i < last {
			candidates = append(candidates, s.backend)
			continue
		}
		if err == nil {
			err = s.hideSecrets(ctx)
		}
		if err == nil {
			return nil
		}
		causes = append(causes, s.backend.name+": "+err.Error())
	}
	return fmt.Errorf("no sandbox can start (%s)\n  %s; or, only for a repository that you trust, pass --yolo",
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

// probe runs with no secret file hidden yet, since only git can say which to hide.
func (s *sandbox) probe(ctx context.Context) error {
	p := s.policy
	p.secret, p.folded = nil, nil
	if !s.backend.mounts {
		if err := p.shadowGit(); err != nil {
			return err
		}
	}
	s.prepare()
	var said []string
	_, err := s.exec(ctx, s.probeScript(), probeTimeout, func(out *bufio.Reader) bool {
		said = readProbeLines(out)
		s.tracked = readTracked(out, p.tree.suspects)
		return false
	})
	// Once it has said ok, only git can have hung. That costs the repository only git.
	if !slices.Contains(said, "ok") || ctx.Err() != nil {
		complaint := clip("bash cannot read the repository in it: "+strings.Join(said, " "), maxComplaint)
		return cmp.Or(err, errors.New(complaint))
	}
	s.found = said
	p.hideUntracked(s.tracked)
	return nil
}

// hideSecrets puts the whole policy in force, and proves that the back end still starts.
func (s *sandbox) hideSecrets(ctx context.Context) error {
	p := s.policy
	if s.isCrowded() {
		p.fold(s.backend.capacity)
	}
	if err := p.writeExclusions(); err != nil {
		return err
	}
	if len(p.secret)+len(p.folded) == 0 {
		return nil
	}
	s.prepare()
	_, err := s.exec(ctx, "", probeTimeout, func(*bufio.Reader) bool { return false })
	return err
}

func (s *sandbox) isCrowded() bool {
	return s.backend.capacity > 0 && len(s.policy.denied()) > s.backend.capacity
}

// probeScript prints a word on a line for each thing that works, and then what git tracks.
// It reads a file because Landlock lets cd succeed on file systems where its rules fail.
func (s *sandbox) probeScript() string {
	p := s.policy
	sample := p.tree.sample
	if slices.ContainsFunc(p.denied(), func(denied string) bool { return within(p.root+"/"+sample, denied) }) {
		sample = ""
	}
	lines := []string{
		"cd . && true <" + shellQuote("./"+sample) + " && echo ok || exit",
		"[ $BASH_VERSINFO -gt 3 ] || echo bash3",
		"rg --version >/dev/null && echo rg",
	}
	if s.backend.name == unconfined.name { // any more of git would run what the repository's config names
		return strings.Join(append(lines, "git rev-parse -q --verify HEAD >/dev/null && echo history"), "\n")
	}
	lines = append(lines, "[ -e .git ] && git rev-list -1 HEAD >/dev/null && echo history")
	lines = append(lines, "echo files", "exec 2>/dev/null")
	for _, dir := range checkoutsWithSuspects(p.tree) {
		lines = append(lines, fmt.Sprintf(`printf '/%%s\0' %[1]s; git -C %[1]s ls-files -z`, shellQuote("./"+dir)))
	}
	return strings.Join(lines, "\n")
}

func checkoutsWithSuspects(tree *inventory) []string {
	above := map[string]bool{".": len(tree.suspects) > 0}
	for _, s := range tree.suspects {
		for dir := path.Dir(s.path); !above[dir]; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	found := slices.DeleteFunc(slices.Clone(tree.checkouts), func(dir string) bool { return !above[dir] })
	return found[:min(len(found), maxProbedCheckouts)]
}

func readProbeLines(out *bufio.Reader) (said []string) {
	for {
		line, err := out.ReadString('\n')
		if err != nil || line == "files\n" {
			return said
		}
		said = append(said, strings.TrimSpace(line))
	}
}

// readTracked returns the suspects among git's names. A name with a slash in front is the next checkout.
func readTracked(out *bufio.Reader, suspects []suspect) map[string]bool {
	tracked := map[string]bool{}
	for _, s := range suspects {
		if !s.always {
			tracked[s.path] = false
		}
	}
	checkout := "."
	for {
		name, err := out.ReadString(0)
		if err != nil {
			return tracked
		}
		name = strings.TrimSuffix(name, "\x00")
		if strings.HasPrefix(name, "/") {
			checkout = name[1:]
			continue
		}
		file := path.Join(checkout, name)
		if _, isSuspect := tracked[file]; isSuspect {
			tracked[file] = true
		}
	}
}
