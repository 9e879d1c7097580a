// The confiner: lmg run again under another name, which restricts itself and becomes bash.

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const confinerName = "lmg-landlock"

// Initializers run on the main thread, which is the one to restrict. This is one, and not an init
// function, so that every command does not pay for the rest of the package's.
var _ = func() bool {
	if len(os.Args) > 3 && os.Args[0] == confinerName {
		abi, _ := strconv.Atoi(os.Args[1])
		fmt.Fprintln(os.Stderr, confine(abi, os.Args[2] == "true", os.Args[3:]))
		os.Exit(1)
	}
	return false
}()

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
	filter := compileSeccomp(slices.Concat(seccompBase(), seccompMetadata(), seccompForLandlock(abi)))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
