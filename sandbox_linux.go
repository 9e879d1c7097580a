// What the sandbox needs to know of Linux.

package main

import (
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	utf8Locale  = "C.UTF-8"
	toolsNote   = "" // models expect GNU's
	sandboxCure = "install bubblewrap and allow it user namespaces (on Ubuntu 24.04, with an AppArmor profile for " +
		"/usr/bin/bwrap), or use Linux 5.13 or later with Landlock enabled"
)

var systemPaths = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache",
	"/nix/store", "/gnu/store"}

// backends are in the order to try them.
func backends(p *policy) []backend {
	return []backend{bubblewrap{path: p.lookPath("bwrap")}.backend(), landlockBackend(landlockABI())}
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
