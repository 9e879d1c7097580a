// What the seccomp filter needs to know of arm64.

package main

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func legacyMetadataCalls() []uint32 {
	return nil
}

// openFlagsArgs says which argument holds the flags, for each call that opens a file.
func openFlagsArgs() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPENAT: 2} }
