// The Landlock back end, for where bwrap cannot start or has too much to hide.
//
// lmg builds a ruleset for each command, from the tree as it is then. The confiner, which is lmg run again under
// another name, enters it, adds a seccomp filter for what Landlock lacks, and becomes bash.

package main

import (
	"context"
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
	landlockRead = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_READ_DIR
	landlockWrite      = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	landlockFileRights = landlockRead&^unix.LANDLOCK_ACCESS_FS_READ_DIR | landlockWrite
	landlockDevices    = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_IOCTL_DEV

	confinerName = "lmg-landlock"
)

// The first ABI that has each.
const (
	landlockReferABI    = 2
	landlockTruncateABI = 3
	landlockIoctlABI    = 5
	landlockScopedABI   = 6 // it keeps signals inside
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
	return backend{name: "landlock", launch: func(ctx context.Context, p *policy, cmd *exec.Cmd, tmp string) error {
		rules, err := newRuleset(ctx, abi)
		if err != nil {
			return err
		}
		defer rules.file.Close()
		rules.allowPolicy(p, tmp)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		cmd.Path = "/proc/self/exe"
		cmd.Args = append([]string{confinerName, strconv.Itoa(abi), strconv.FormatBool(p.foreign)}, cmd.Args...)
		cmd.ExtraFiles = []*os.File{rules.file}
		return cmd.Start()
	}}
}

// An init runs on the main thread, which is the one to restrict.
func init() {
	if len(os.Args) > 3 && os.Args[0] == confinerName {
		abi, _ := strconv.Atoi(os.Args[1])
		fmt.Fprintln(os.Stderr, confine(abi, os.Args[2] == "true", os.Args[3:]))
		os.Exit(1)
	}
}

// confine returns only if it fails.
func confine(abi int, foreign bool, argv []string) error {
	const ruleset = 3 // the first of ExtraFiles
	syscall.CloseOnExec(ruleset)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("no_new_privs: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("restricting: %w", errno)
	}
	// With no_new_privs, not even root gets back at exec what it gives up here.
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var kept [2]unix.CapUserData
	if read, held := readCapability(); foreign && held {
		kept[0] = unix.CapUserData{Effective: read.bit, Permitted: read.bit}
	}
	if err := unix.Capset(&header, &kept[0]); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	filter := compileSeccomp(slices.Concat(seccompBase(), seccompMetadata(), seccompForLandlock(abi)))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	const mode = unix.SECCOMP_MODE_FILTER
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, mode, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}

type ruleset struct {
	ctx     context.Context // the command's
	file    *os.File
	handled uint64

	denied      map[string]bool
	aboveDenied map[string]bool
	pins        bool // on WSL's drives a file keeps its inode, and so its rule, only while it is open
}

func newRuleset(ctx context.Context, abi int) (*ruleset, error) {
	if abi < 1 {
		return nil, errors.New("this kernel does not offer it")
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - 1}
	newer := map[int]uint64{
		landlockReferABI:    unix.LANDLOCK_ACCESS_FS_REFER,
		landlockTruncateABI: unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		landlockIoctlABI:    unix.LANDLOCK_ACCESS_FS_IOCTL_DEV,
	}
	for since, right := range newer {
		if abi >= since {
			attr.Handled_access_fs |= right
		}
	}
	if abi >= landlockScopedABI {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	size := unsafe.Sizeof(attr)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), size, 0)
	if errno != 0 {
		return nil, fmt.Errorf("cannot make a ruleset: %w", errno)
	}
	return &ruleset{ctx: ctx, file: os.NewFile(fd, "ruleset"), handled: attr.Handled_access_fs}, nil
}

func (r *ruleset) allowPolicy(p *policy, tmp string) {
	var mount unix.Statfs_t
	unix.Statfs(p.repo.root, &mount)
	r.pins = mount.Type == unix.V9FS_MAGIC

	r.denied, r.aboveDenied = map[string]bool{}, map[string]bool{}
	for _, path := range slices.Concat(p.private, p.denied()) {
		r.denied[path] = true
		for dir := filepath.Dir(path); !r.aboveDenied[dir]; dir = filepath.Dir(dir) {
			r.aboveDenied[dir] = true
		}
	}
	for _, path := range p.system {
		r.allowTree(realPath(path), isFolder(path))
	}
	for _, path := range p.readable() {
		if isReal(path) && !withinAny(path, p.hidden) {
			r.allowTree(path, isFolder(path))
		}
	}
	for _, path := range []string{"/dev/zero", "/dev/random", "/dev/urandom"} {
		r.allow(path, landlockRead&landlockFileRights)
	}
	r.allow(os.DevNull, landlockFileRights)
	r.allow(tmp, r.handled&^landlockDevices)
}

// allowTree lets all be read that is not denied. Landlock has no rule that denies, so a folder above
// such a path may only be listed, and its other entries are allowed one by one.
func (r *ruleset) allowTree(path string, isDir bool) {
	switch {
	case r.denied[path] || r.ctx.Err() != nil:
	case !isDir:
		r.allow(path, landlockRead&landlockFileRights)
	case !r.aboveDenied[path]:
		r.allow(path, landlockRead)
	default:
		r.allow(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
		entries, _ := os.ReadDir(path)
		for _, e := range entries {
			if e.Type() != os.ModeSymlink { // which goes by its target
				r.allowTree(path+"/"+e.Name(), e.IsDir())
			}
		}
	}
}

// allow never follows a symlink. If it fails, the path only stays out of reach.
func (r *ruleset) allow(path string, access uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	const kind = unix.LANDLOCK_RULE_PATH_BENEATH
	unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.file.Fd(), kind, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if r.pins {
		context.AfterFunc(r.ctx, func() { unix.Close(fd) })
	} else {
		unix.Close(fd)
	}
}
