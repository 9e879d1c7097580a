// What the seccomp filter needs to know of amd64, which keeps some older system calls.

package main

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

func legacyMetadataCalls() []uint32 {
	return []uint32{unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN,
		unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
}

// openFlagsArgs says which argument holds the flags, for each call that opens a file.
func openFlagsArgs() map[uint32]uint32 {
	return map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2}
}
