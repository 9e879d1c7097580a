// The Landlock back end, for where bwrap cannot start. It builds a ruleset and hands it to the confiner.

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	landlockRead       = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	landlockWrite      = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	landlockFileRights = landlockRead&^unix.LANDLOCK_ACCESS_FS_READ_DIR | landlockWrite
	landlockDevices    = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV

	landlockScopedABI = 6 // the first that keeps signals inside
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
		denied := p.denied()
		for _, path := range p.system {
			rules.allowExcept(realPath(path), slices.Concat(p.private, denied))
		}
		for _, path := range slices.Concat(p.git.outside, []string{p.root, p.support()}) {
			rules.allowExcept(path, denied)
		}
		for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
			rules.allow(device, landlockRead)
		}
		rules.allow("/dev/null", landlockWrite)
		rules.allow(tmp, rules.handled&^landlockDevices)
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
	if abi >= landlockScopedABI {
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
		access &= landlockFileRights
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
			r.allow(path, landlockRead)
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
