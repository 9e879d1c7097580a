// What the seccomp filter needs to know of arm64.

package main

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var (
	legacyMetadataCalls []uint32
	openFlagsArg        = map[uint32]uint32{unix.SYS_OPENAT: 2}
)
