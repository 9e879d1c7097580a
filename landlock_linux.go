// The Landlock back end, for where bwrap cannot start. lmg builds a ruleset and runs itself
// again under another name; that process confines itself and becomes bash.

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	confinerName = "lmg-landlock"

	mayRead  = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	mayWrite = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	forFiles = mayRead&^unix.LANDLOCK_ACCESS_FS_READ_DIR | mayWrite
	devices  = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV

	scopedABI = 6 // the first that keeps signals inside
)

// landlockABI asks the kernel, whose version says nothing of what is enabled. It is 0 for none.
func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

func landlockBackend(abi int) backend {
	return backend{name: "landlock", command: func(p *policy, tmp string, argv []string) (*exec.Cmd, error) {
		if abi < 1 {
			return nil, errors.New("this kernel does not offer it")
		}
		self := "/proc/self/exe"
		if !exists(self) {
			found, _ := exec.LookPath(os.Args[0])
			self = realPath(found)
		}
		// The rules name inodes, which editors and git replace, so each command gets them afresh.
		rules, err := newRuleset(abi)
		if err != nil {
			return nil, err
		}
		refused := p.refused()
		for _, path := range p.system {
			rules.allowExcept(realPath(path), slices.Concat(p.private, refused))
		}
		for _, path := range slices.Concat(p.git.outside, []string{p.root, p.shelf()}) {
			rules.allowExcept(path, refused)
		}
		for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
			rules.allow(device, mayRead)
		}
		rules.allow("/dev/null", mayWrite)
		rules.allow(tmp, rules.handled&^devices)
		args := append([]string{confinerName, strconv.Itoa(abi), strconv.FormatBool(p.foreign)}, argv...)
		return &exec.Cmd{Path: self, Args: args, ExtraFiles: []*os.File{rules.file}}, nil
	}}
}

type ruleset struct {
	file    *os.File
	handled uint64
}

func newRuleset(abi int) (*ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - 1}
	for since, right := range map[int]uint64{2: unix.LANDLOCK_ACCESS_FS_REFER, 3: unix.LANDLOCK_ACCESS_FS_TRUNCATE, 5: unix.LANDLOCK_ACCESS_FS_IOCTL_DEV} {
		if abi >= since {
			attr.Handled_access_fs |= right
		}
	}
	if abi >= scopedABI {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("cannot make a ruleset: %w", errno)
	}
	return &ruleset{os.NewFile(fd, "ruleset"), attr.Handled_access_fs}, nil
}

// allow never follows a symlink. If it fails, the path only stays out of reach.
func (r *ruleset) allow(path string, access uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat); stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= forFiles
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.file.Fd(), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
}

// allowExcept lets a tree be read but for some paths. Landlock has no rule that denies, so each
// folder above such a path may only be listed, and its other entries are allowed one by one.
func (r *ruleset) allowExcept(top string, except []string) {
	denied, split := map[string]bool{}, map[string]bool{}
	for _, path := range except {
		if denied[path] = true; within(path, top) {
			for path != top {
				path = filepath.Dir(path)
				split[path] = true
			}
		}
	}
	var visit func(path string)
	visit = func(path string) {
		if !denied[path] && !split[path] {
			r.allow(path, mayRead)
		} else if !denied[path] && isReal(path) {
			r.allow(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
			entries, _ := os.ReadDir(path)
			for _, e := range entries {
				visit(path + "/" + e.Name())
			}
		}
	}
	visit(top)
}

// init runs on the main thread, which is the one that is confined and that execs.
func init() {
	if len(os.Args) > 3 && os.Args[0] == confinerName {
		abi, _ := strconv.Atoi(os.Args[1])
		fmt.Fprintln(os.Stderr, confine(abi, os.Args[2] == "true", os.Args[3:]))
		os.Exit(exitLocal)
	}
}

// confine returns only if it fails. The ruleset is descriptor 3.
func confine(abi int, foreign bool, argv []string) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("no_new_privs: %w", err)
	}
	// With no_new_privs, not even root gets back at exec what it gives up here.
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, kept [2]unix.CapUserData
	if foreign && unix.Capget(&header, &held[0]) == nil {
		read := held[0].Permitted & (1 << unix.CAP_DAC_READ_SEARCH)
		kept[0] = unix.CapUserData{Effective: read, Permitted: read}
	}
	if err := unix.Capset(&header, &kept[0]); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, 3, 0, 0); errno != 0 {
		return fmt.Errorf("restricting: %w", errno)
	}
	unix.Close(3)
	filter := compileFilter(slices.Concat(baseRules(), metadataRules(), landlockRules(abi)))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
