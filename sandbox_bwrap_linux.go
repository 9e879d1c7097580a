// The bwrap back end: namespaces, read-only mounts and the seccomp filter. It needs bwrap 0.4.

package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// bwrap's time grows with the square of its mounts: 50 ms for 100, and half a second for 500.
const (
	bwrapCapacity = 100
	bwrapMaxMasks = 1000
)

// A bubblewrap is the program, and the options that it has turned out to lack.
type bubblewrap struct {
	path       string
	noSize     bool // before 0.7
	noLoopback bool // under gVisor; seccomp still denies every socket
}

func (b bubblewrap) backend() backend {
	prepare := func(_ context.Context, p *policy) launcher {
		return func(_ context.Context, cmd *exec.Cmd, tmp string) error { return b.launch(p, cmd, tmp) }
	}
	return backend{name: "bwrap", mounts: true, capacity: bwrapCapacity, prepare: prepare, without: b.without}
}

func (b bubblewrap) without(failure error) (backend, bool) {
	says := func(words string) bool { return strings.Contains(failure.Error(), words) }
	plainer := b
	plainer.noSize = b.noSize || says("--size")
	plainer.noLoopback = b.noLoopback || says("loopback") && !says("not permitted") // that is AppArmor, with no cure
	return plainer.backend(), plainer != b
}

func (b bubblewrap) launch(p *policy, cmd *exec.Cmd, tmp string) error {
	switch {
	case b.path == "":
		return errors.New("it is not installed")
	case len(p.denied()) > bwrapMaxMasks:
		return fmt.Errorf("it cannot hide more than %d secret files, so give a smaller folder with -C", bwrapMaxMasks)
	}
	filter, err := bwrapFilter()
	if err != nil {
		return err
	}
	defer filter.Close()
	cmd.Path = b.path
	cmd.Args = slices.Concat([]string{b.path}, b.isolation(p), b.mounts(p, tmp), []string{"--"}, cmd.Args)
	cmd.ExtraFiles = []*os.File{filter}
	return cmd.Start()
}

// bwrapFilter returns a pipe that holds the seccomp filter.
func bwrapFilter() (*os.File, error) {
	rules := seccompBase()
	if os.Geteuid() == 0 { // root owns the host's device nodes, and their mounts are writable
		rules = append(rules, seccompMetadata()...)
	}
	filter, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := binary.Write(w, binary.NativeEndian, compileSeccomp(rules)); err != nil {
		filter.Close()
		return nil, err
	}
	return filter, nil
}

// isolation has no --new-session: lmg makes the session itself, so that one signal reaches all of it.
func (b bubblewrap) isolation(p *policy) []string {
	args := []string{"--unshare-pid", "--unshare-ipc", "--unshare-uts", "--as-pid-1", "--die-with-parent",
		"--cap-drop", "ALL", "--seccomp", "3", "--chdir", p.root}
	if !b.noLoopback {
		args = append(args, "--unshare-net")
	}
	if p.foreign { // in a user namespace, no capability would reach the owner's files
		return append(args, "--cap-add", "CAP_DAC_READ_SEARCH")
	}
	return append(args, "--unshare-user-try")
}

func (b bubblewrap) mounts(p *policy, tmp string) []string {
	args := []string{"--proc", "/proc", "--dev", "/dev"}
	add := func(more ...string) { args = append(args, more...) }
	for _, path := range p.system {
		if link, err := os.Readlink(path); err == nil && p.isSystem(realPath(path)) {
			add("--symlink", link, path)
		} else {
			add("--ro-bind-try", path, path)
		}
	}
	for _, dir := range p.private {
		add("--tmpfs", dir)
	}
	for _, path := range p.readable() {
		add("--ro-bind", path, path)
	}
	add(bwrapMasks(p, tmp)...)
	if !b.noSize {
		add("--size", strconv.Itoa(maxScratch))
	}
	add("--tmpfs", tmp)
	for _, dir := range append([]string{"/proc", "/dev", "/"}, p.private...) {
		add("--remount-ro", dir)
	}
	return args
}

func bwrapMasks(p *policy, emptyFolder string) (args []string) {
	// A mask whose target has gone, or has become a symlink, would abort every command.
	mask := func(with, path string) {
		if isReal(path) {
			args = append(args, "--ro-bind", with, path)
		}
	}
	for _, c := range p.git.configs {
		mask(c.copy, c.path)
	}
	for _, path := range p.hidden() {
		if isFolder(path) {
			mask(emptyFolder, path)
		} else {
			mask(p.support("hidden"), path)
		}
	}
	return args
}
