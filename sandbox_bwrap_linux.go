// The bwrap back end: namespaces, read-only mounts and the seccomp filter. It needs bwrap 0.4.

package main

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

const (
	bwrapTmpSize = 256 * MiB

	// bwrap's time grows with the square of its mounts: 50 ms for 100, and half a second for 500.
	manyMasks, maxMasks = 100, 1000
)

// bwrapBackend bounds the size of TMPDIR if sized, which bwrap can do from 0.7.
// It gives up if it would have to hide more paths than masks.
func bwrapBackend(bwrap string, sized bool, masks int) backend {
	without := func(failure error) (backend, bool) {
		if sized && strings.Contains(failure.Error(), "--size") {
			return bwrapBackend(bwrap, false, masks), true
		}
		crowded := masks == manyMasks && strings.Contains(failure.Error(), "cannot hide more")
		return bwrapBackend(bwrap, sized, maxMasks), crowded && landlockABI() == 0
	}
	return backend{name: "bwrap", mounts: true, without: without, command: func(p *policy, tmp string, argv []string) (*exec.Cmd, error) {
		switch {
		case bwrap == "":
			return nil, errors.New("it is not installed")
		case len(p.denied()) > masks:
			return nil, errors.New("it cannot hide more than " + strconv.Itoa(masks) + " secret files, so give a smaller folder with -C")
		}
		rules := seccompBase()
		if os.Geteuid() == 0 { // root owns the host's device nodes, and their mounts are writable
			rules = append(rules, seccompMetadata()...)
		}
		filter, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer w.Close()
		cmd := exec.Command(bwrap, append(bwrapArgs(p, tmp, sized), argv...)...)
		cmd.ExtraFiles = []*os.File{filter}
		_, err = w.Write(seccompBytes(compileSeccomp(rules)))
		return cmd, err
	}}
}

// bwrapArgs has no --new-session: lmg makes the session itself, so that one signal reaches all of it.
func bwrapArgs(p *policy, tmp string, sized bool) []string {
	args := []string{"--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", "3"}
	add := func(more ...string) { args = append(args, more...) }
	if p.foreign { // in a user namespace, no capability would reach the owner's files
		add("--cap-add", "CAP_DAC_READ_SEARCH")
	} else {
		add("--unshare-user-try")
	}
	add("--proc", "/proc", "--dev", "/dev")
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
	for _, path := range slices.Concat(p.git.outside, []string{p.root, p.support()}) {
		add("--ro-bind", path, path)
	}
	// A mask whose target has gone, or has become a symlink, would abort every command.
	mask := func(with, path string) {
		if isReal(path) {
			add("--ro-bind", with, path)
		}
	}
	for _, path := range slices.Concat(p.hidden, p.git.hidden) {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			mask(tmp, path) // outside, tmp stays empty
		} else {
			mask(p.support("hidden"), path)
		}
	}
	for _, c := range p.git.configs {
		mask(c.copy, c.path)
	}
	if sized {
		add("--size", strconv.Itoa(bwrapTmpSize))
	}
	add("--tmpfs", tmp)
	for _, dir := range append([]string{"/proc", "/dev", "/"}, p.private...) {
		add("--remount-ro", dir)
	}
	return append(args, "--chdir", p.root, "--")
}
