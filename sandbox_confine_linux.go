// The confiner: lmg run again under another name, which adds to Landlock what it lacks and becomes bash.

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

const (
	confinerPath = "/proc/self/exe"
	confinerName = "lmg-landlock"
)

// confinerArgs go before the command. The thread is the one of lmg that starts it.
func confinerArgs(abi, thread int, foreign bool) []string {
	return []string{confinerName, strconv.Itoa(abi), strconv.Itoa(thread), strconv.FormatBool(foreign)}
}

func init() { confineIfAsked() }

// confineIfAsked does not return if this process is the confiner. It must be called by an initializer,
// since those run on the main thread, which is the one to restrict.
func confineIfAsked() bool {
	if len(os.Args) > 4 && os.Args[0] == confinerName {
		abi, _ := strconv.Atoi(os.Args[1])
		thread, _ := strconv.Atoi(os.Args[2])
		err := confine(abi, thread, os.Args[3] == "true", os.Args[4:])
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return false
}

// confine returns only if it fails.
func confine(abi, thread int, foreign bool, argv []string) error {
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
	filter := compileSeccomp(slices.Concat(seccompBase(), seccompMetadata(), seccompForLandlock(abi, thread)))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	const mode = unix.SECCOMP_MODE_FILTER
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, mode, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
