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
	sandboxCure = "use Linux 5.13 or later with Landlock enabled, or install bubblewrap and allow it user namespaces " +
		"(on Ubuntu 24.04, with an AppArmor profile for /usr/bin/bwrap; in Docker, with " +
		"--security-opt seccomp=unconfined --security-opt systempaths=unconfined)"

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

type capability struct {
	bit  uint32
	name string
}

// readCapability returns one that lmg holds and that lets it read anyone's files. Docker grants only the second,
// and the sandbox still refuses its writes. bwrap drops nothing if it is asked to keep one that it lacks.
func readCapability() (_ capability, held bool) {
	var sets [2]unix.CapUserData
	unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	for _, c := range []capability{
		{1 << unix.CAP_DAC_READ_SEARCH, "CAP_DAC_READ_SEARCH"}, {1 << unix.CAP_DAC_OVERRIDE, "CAP_DAC_OVERRIDE"},
	} {
		if sets[0].Permitted&c.bit != 0 {
			return c, true
		}
	}
	return capability{}, false
}

// isOldGVisor goes by the kernel that such a gVisor claims to be. A probe on a scratch file would miss its fault.
func isOldGVisor() bool {
	var kernel unix.Utsname
	unix.Uname(&kernel)
	return unix.ByteSliceToString(kernel.Release[:]) == "4.4.0" &&
		unix.ByteSliceToString(kernel.Version[:]) == "#1 SMP Sun Jan 10 15:06:54 PST 2016"
}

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
	case isOldGVisor():
		return errors.New("this gVisor empties a file on a read-only mount when a write to it fails, so update gVisor")
	case len(masks) > bwrapMaxMasks:
		return errors.New("it cannot hide so many files, so give a smaller folder with -C")
	}
	// Read-only mounts do not stop these: root owns the host's device nodes, and gVisor lets them pass.
	rules := slices.Concat(seccompBase(), seccompMetadata(), []seccompRule{denyCalls(unix.SYS_TRUNCATE)})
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
	if read, held := readCapability(); p.foreign && held { // in a user namespace, it would not reach the owner's files
		return append(args, "--cap-add", read.name)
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

// A mask is a mount over a path: of something empty, or of a stand-in.
type mask struct {
	path, with string
	standsIn   bool
}

func (m mask) mount() []string { return []string{"--ro-bind", m.with, m.path} }

// bwrapMasks returns the arguments of each mount that hides or replaces something, outer folders first.
func bwrapMasks(p *policy, emptyFolder string) (mounts [][]string) {
	masksIn := map[string][]mask{}
	add := func(m mask) { masksIn[filepath.Dir(m.path)] = append(masksIn[filepath.Dir(m.path)], m) }
	for _, path := range p.hidden {
		switch {
		case !isReal(path): // it has gone or become a symlink, and a mask would abort every command
		case isFolder(path):
			add(mask{path: path, with: emptyFolder})
		default:
			add(mask{path: path, with: os.DevNull}) // which cannot be opened on such a mount
		}
	}
	for _, path := range p.git.standIns {
		add(mask{path, p.copyOf(path), true})
	}
	for _, dir := range slices.Sorted(maps.Keys(masksIn)) {
		masks := masksIn[dir]
		if withinAny(dir, p.readable()) && isReal(dir) && needsRebuilding(dir, masks) {
			mounts = append(mounts, bwrapRebuild(dir, masks)...)
			continue
		}
		for _, m := range masks {
			mounts = append(mounts, m.mount())
		}
	}
	return mounts
}

// needsRebuilding reports whether some path cannot be mounted on, or far fewer entries are left than are masked,
// as among logs or caches. Old versions of bwrap hang on a FIFO, and fail on a socket.
func needsRebuilding(dir string, masks []mask) bool {
	const worthwhile = 20 // mounts saved
	for _, m := range masks {
		if info, err := os.Lstat(m.path); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return true
		}
	}
	if len(masks) < worthwhile {
		return false
	}
	entries, _ := os.ReadDir(dir)
	left := len(entries) - len(masks)
	return left+worthwhile < len(masks)
}

// bwrapRebuild makes a folder anew from its stand-ins and the entries that have no mask.
func bwrapRebuild(dir string, masks []mask) [][]string {
	mounts := [][]string{{"--tmpfs", dir}}
	isMasked := map[string]bool{}
	for _, m := range masks {
		isMasked[m.path] = true
		if m.standsIn {
			mounts = append(mounts, m.mount())
		}
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		path := dir + "/" + e.Name()
		if isMasked[path] {
			continue
		}
		if link, err := os.Readlink(path); err == nil {
			mounts = append(mounts, []string{"--symlink", link, path})
		} else {
			mounts = append(mounts, []string{"--ro-bind-try", path, path})
		}
	}
	return append(mounts, []string{"--remount-ro", dir})
}
