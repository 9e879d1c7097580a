// Landlock's rules: the policy as a list of what may be read and written.

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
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

func buildRuleset(ctx context.Context, abi int, p *policy) (*ruleset, error) {
	rules, err := newRuleset(abi)
	if err != nil {
		return nil, err
	}
	var mount unix.Statfs_t
	unix.Statfs(p.root, &mount)
	rules.pins = mount.Type == unix.V9FS_MAGIC

	denied := p.denied()
	for _, path := range p.system {
		rules.allowExcept(ctx, realPath(path), slices.Concat(p.private, denied))
	}
	for _, path := range p.readable() {
		rules.allowExcept(ctx, path, denied)
	}
	for _, path := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
		rules.allow(path, landlockRead)
	}
	rules.allow("/dev/null", landlockWrite)
	if confiner, err := unix.Open(confinerPath, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
		rules.add(confiner, landlockRead&landlockFileRights)
	}
	rules.allow(p.writable(), rules.handled&^landlockDevices)
	if ctx.Err() != nil {
		rules.release()
		return nil, ctx.Err()
	}
	return rules, nil
}

type ruleset struct {
	file    *os.File
	handled uint64

	// On WSL's drives a file keeps its inode, and so its rule, only while it is open.
	pins   bool
	pinned []int
}

func newRuleset(abi int) (*ruleset, error) {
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
	return &ruleset{file: os.NewFile(fd, "ruleset"), handled: attr.Handled_access_fs}, nil
}

// enter restricts the calling thread, and whatever it starts, for good.
func (r *ruleset) enter() error {
	defer r.file.Close()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("no_new_privs: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, r.file.Fd(), 0, 0); errno != 0 {
		return fmt.Errorf("restricting: %w", errno)
	}
	return nil
}

func (r *ruleset) release() {
	r.file.Close()
	for _, fd := range r.pinned {
		unix.Close(fd)
	}
}

// allow never follows a symlink. If it fails, the path only stays out of reach.
func (r *ruleset) allow(path string, access uint64) {
	r.allowAt(unix.AT_FDCWD, path, isFolder(path), access)
}

func (r *ruleset) allowAt(dir int, name string, isDir bool, access uint64) {
	fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	if !isDir {
		access &= landlockFileRights
	}
	r.add(fd, access)
}

// add takes over the descriptor.
func (r *ruleset) add(fd int, access uint64) {
	if r.pins {
		r.pinned = append(r.pinned, fd)
	} else {
		defer unix.Close(fd)
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	const kind = unix.LANDLOCK_RULE_PATH_BENEATH
	unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.file.Fd(), kind, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
}

// A deniedTree holds the names that lead to denied paths. A denied one has a nil tree.
type deniedTree map[string]deniedTree

func (t deniedTree) deny(path string) {
	name, rest, deeper := strings.Cut(path, "/")
	below, known := t[name]
	switch {
	case !deeper:
		t[name] = nil
	case !known:
		t[name] = deniedTree{}
		t[name].deny(rest)
	case below != nil:
		below.deny(rest)
	}
}

// allowExcept lets a tree be read but for some paths. Landlock has no rule that denies, so each
// folder above such a path may only be listed, and its other entries are allowed one by one.
func (r *ruleset) allowExcept(ctx context.Context, top string, except []string) {
	denied := deniedTree{}
	for _, path := range except {
		if inside, ok := strings.CutPrefix(path, top+"/"); ok {
			denied.deny(inside)
		}
	}
	switch {
	case slices.Contains(except, top):
	case len(denied) == 0:
		r.allow(top, landlockRead)
	default:
		r.allow(top, unix.LANDLOCK_ACCESS_FS_READ_DIR)
		r.allowEntries(ctx, unix.AT_FDCWD, top, denied)
	}
}

func (r *ruleset) allowEntries(ctx context.Context, parent int, name string, denied deniedTree) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	dir := os.NewFile(uintptr(fd), name)
	defer dir.Close()
	entries, _ := dir.ReadDir(-1)
	for _, e := range entries {
		below, leadsToDenied := denied[e.Name()]
		switch {
		case ctx.Err() != nil:
			return
		case !leadsToDenied:
			r.allowAt(fd, e.Name(), e.IsDir(), landlockRead)
		case below != nil:
			r.allowEntries(ctx, fd, e.Name(), below)
		}
	}
}
