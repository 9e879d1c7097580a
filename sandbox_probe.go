// The probe: whether a back end starts, which tools work in it, and which secret files git tracks.

package main

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

const probeTimeout = 10 * time.Second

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

func (s *sandbox) probe(ctx context.Context) error {
	p := s.policy
	if err := p.fitGit(s.backend.mounts); err != nil {
		return err
	}
	p.hidden = nil
	var said []string
	_, err := s.exec(ctx, s.probeScript(), probeTimeout, func(out *bufio.Reader) bool {
		said, s.tracked = readProbe(out)
		return false
	})
	switch started := slices.Contains(said, "ok"); {
	case started && ctx.Err() == nil: // a repository can make git hang, which costs it only git
	case err != nil:
		return err
	default:
		return errors.New(clip("bash cannot work in it: "+strings.Join(said, " "), 300))
	}
	s.tools = slices.DeleteFunc([]string{"rg", "git"}, func(tool string) bool { return !slices.Contains(said, tool) })
	for _, file := range p.suspects {
		if !s.tracked[file] {
			p.hidden = append(p.hidden, p.root+"/"+file)
		}
	}
	if len(p.hidden) == 0 {
		return nil
	}
	_, err = s.exec(ctx, "", probeTimeout, func(*bufio.Reader) bool { return false })
	return err
}

func (s *sandbox) probeScript() string {
	if s.backend.name == unconfined.name { // git would run whatever the repository's config names
		return "echo ok; type rg >/dev/null && echo rg; [ -e .git ] && type git >/dev/null && echo git"
	}
	script := "cd . && echo ok; rg --version >/dev/null && echo rg; " +
		"[ -e .git ] && git rev-parse --git-dir >/dev/null && echo git"
	if len(s.policy.suspects) > 0 {
		script += " && echo files && git ls-files -z --recurse-submodules 2>/dev/null"
	}
	return script
}

// readProbe returns the lines before "files", and the secret files among the names after it.
func readProbe(out *bufio.Reader) (said []string, tracked map[string]bool) {
	for {
		line, err := out.ReadString('\n')
		if err != nil || line == "files\n" {
			break
		}
		said = append(said, strings.TrimSpace(line))
	}
	tracked = map[string]bool{}
	for {
		file, err := out.ReadString(0)
		if err != nil {
			return said, tracked
		}
		file = strings.TrimSuffix(file, "\x00")
		if isSecretName(file) {
			tracked[file] = true
		}
	}
}
