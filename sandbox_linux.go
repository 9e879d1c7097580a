// Linux, and its first back end: bwrap, with namespaces, read-only mounts and the seccomp filter. It needs bwrap 0.4.

package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	utf8Locale  = "C.UTF-8"
	toolsNote   = "" // models expect GNU's
	sandboxCure = "install bubblewrap and allow it user namespaces (on Ubuntu 24.04, with an AppArmor profile for " +
		"/usr/bin/bwrap), or use Linux 5.13 or later with Landlock enabled"

	// bwrap's time grows with the square of its mounts: 50 ms for 100, and half a second for 500.
	bwrapQuickMasks = 100
	bwrapMaxMasks   = 2000 // it takes 9,000 arguments
)

var systemPaths = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache",
	"/nix/store", "/gnu/store"}

// backends are in the order to try them.
func backends(p *policy) []backend {
	list := []backend{bubblewrap{path: p.lookPath("bwrap", p.searchPath())}.backend(), landlockBackend(landlockABI())}
	if len(p.denied()) > bwrapQuickMasks {
		slices.Reverse(list)
	}
	return list
}

// ownSession gives a command a process group to be killed by, and no terminal.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// processLimit allows for every thread on the machine, since the kernel may count all of the user's.
func processLimit() string {
	const spareProcesses = 256
	var info unix.Sysinfo_t
	unix.Sysinfo(&info)
	return fmt.Sprintf("ulimit -u %d;", int(info.Procs)+spareProcesses+maxParallel*runtime.NumCPU())
}

func unshim(tool string) (real string, needs []string) { return tool, nil }

// A bubblewrap is the program, and the options that it has turned out to lack.
type bubblewrap struct {
	path       string
	noSize     bool // before 0.7
	noLoopback bool // under gVisor; seccomp still denies every socket
}

func (b bubblewrap) backend() backend {
	return backend{name: "bwrap", mounts: true, launch: b.launch, without: b.without}
}

func (b bubblewrap) without(failure error) (backend, bool) {
	says := func(words string) bool { return strings.Contains(failure.Error(), words) }
	plainer := b
	plainer.noSize = b.noSize || says("--size")
	plainer.noLoopback = b.noLoopback || says("loopback") && !says("not permitted") // that is AppArmor, with no cure
	return plainer.backend(), plainer != b
}

func (b bubblewrap) launch(_ context.Context, p *policy, cmd *exec.Cmd, tmp string) error {
	masks := bwrapMasks(p, tmp)
	switch {
	case b.path == "":
		return errors.New("it is not installed")
	case len(masks) > bwrapMaxMasks:
		return errors.New("it cannot hide so many files, so give a smaller folder with -C")
	}
	rules := seccompBase()
	if os.Geteuid() == 0 { // root owns the host's device nodes, and their mounts are writable
		rules = append(rules, seccompMetadata()...)
	}
	filter, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer filter.Close()
	if err := errors.Join(binary.Write(w, binary.NativeEndian, compileSeccomp(rules)), w.Close()); err != nil {
		return err
	}
	cmd.Path = b.path
	cmd.Args = slices.Concat([]string{b.path}, b.isolation(p), b.mounts(p, masks, tmp), []string{"--"}, cmd.Args)
	cmd.ExtraFiles = []*os.File{filter}
	return cmd.Start()
}

// isolation has no --new-session: lmg makes the session itself, so that one signal reaches all of it.
func (b bubblewrap) isolation(p *policy) []string {
	args := []string{"--unshare-pid", "--unshare-ipc", "--unshare-uts", "--as-pid-1", "--die-with-parent",
		"--cap-drop", "ALL", "--seccomp", "3", "--chdir", p.repo.root}
	if !b.noLoopback {
		args = append(args, "--unshare-net")
	}
	if p.foreign { // in a user namespace, no capability would reach the owner's files
		return append(args, "--cap-add", "CAP_DAC_READ_SEARCH")
	}
	return append(args, "--unshare-user-try")
}

func (b bubblewrap) mounts(p *policy, masks [][]string, tmp string) []string {
	args := []string{"--proc", "/proc", "--dev", "/dev"}
	add := func(more ...string) { args = append(args, more...) }
	for _, path := range p.system {
		if link, err := os.Readlink(path); err == nil && withinAny(realPath(path), p.system) {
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
	add(slices.Concat(masks...)...)
	if !b.noSize {
		add("--size", strconv.Itoa(maxScratch))
	}
	add("--tmpfs", tmp)
	for _, dir := range append([]string{"/proc", "/dev", "/"}, p.private...) {
		add("--remount-ro", dir)
	}
	return args
}

// bwrapMasks returns the arguments of each mount that hides something, outer folders first.
func bwrapMasks(p *policy, emptyFolder string) (masks [][]string) {
	// A mask whose target has gone, or has become a symlink, would abort every command.
	mask := func(with, path string) {
		if isReal(path) {
			masks = append(masks, []string{"--ro-bind", with, path})
		}
	}
	hiddenIn := map[string][]string{}
	for _, path := range p.hidden {
		hiddenIn[filepath.Dir(path)] = append(hiddenIn[filepath.Dir(path)], path)
	}
	for _, dir := range slices.Sorted(maps.Keys(hiddenIn)) {
		if rebuilt, ok := bwrapRebuild(dir, hiddenIn[dir]); ok && withinAny(dir, p.readable()) {
			masks = append(masks, rebuilt...)
			continue
		}
		for _, path := range hiddenIn[dir] {
			if isFolder(path) {
				mask(emptyFolder, path)
			} else {
				mask(os.DevNull, path) // which cannot be opened on such a mount
			}
		}
	}
	for _, c := range p.git.configs {
		mask(p.support(c.copy), c.path)
	}
	return masks
}

// bwrapRebuild makes a folder anew from its other entries, if far fewer of those are left, as among logs or caches.
func bwrapRebuild(dir string, hidden []string) (mounts [][]string, ok bool) {
	const worthwhile = 20 // mounts saved
	if len(hidden) < worthwhile {
		return nil, false
	}
	isHidden := map[string]bool{}
	for _, path := range hidden {
		isHidden[path] = true
	}
	mounts = [][]string{{"--tmpfs", dir}}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		path := dir + "/" + e.Name()
		if isHidden[path] {
			continue
		}
		if link, err := os.Readlink(path); err == nil {
			mounts = append(mounts, []string{"--symlink", link, path})
		} else {
			mounts = append(mounts, []string{"--ro-bind-try", path, path})
		}
	}
	return append(mounts, []string{"--remount-ro", dir}), isReal(dir) && len(mounts)+worthwhile <= len(hidden)
}
