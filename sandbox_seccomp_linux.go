// The system calls that commands may not make, and their compilation to a BPF filter.

package main

import (
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// thisArch is what differs between processors. On any other, the filter kills every command.
var thisArch = map[string]struct {
	audit         uint32
	metadataCalls []uint32          // older ones, which x/sys names only where they exist
	openFlags     map[uint32]uint32 // for each call that opens a file, the argument that holds the flags
}{
	// chmod, chown, lchown, utime, utimes and futimesat; and open
	"amd64": {unix.AUDIT_ARCH_X86_64, []uint32{90, 92, 94, 132, 235, 261}, map[uint32]uint32{2: 1, unix.SYS_OPENAT: 2}},
	"arm64": {unix.AUDIT_ARCH_AARCH64, nil, map[uint32]uint32{unix.SYS_OPENAT: 2}},
}[runtime.GOARCH]

// A seccompRule answers its calls with errno if all of its conditions hold. An errno of 0 feigns success.
type seccompRule struct {
	calls []uint32
	errno unix.Errno
	when  []seccompCondition
}

// A seccompCondition compares the low half of an argument, under a mask.
type seccompCondition struct {
	arg, mask, value uint32
	equal            bool
}

const allBits = ^uint32(0)

func argIs(arg, mask, value uint32) seccompCondition {
	return seccompCondition{arg, mask, value, true}
}

func argIsNot(arg, mask, value uint32) seccompCondition {
	return seccompCondition{arg, mask, value, false}
}

func denyCalls(calls ...uint32) seccompRule { return seccompRule{calls: calls, errno: unix.EPERM} }

func (r seccompRule) with(errno unix.Errno) seccompRule { return seccompRule{r.calls, errno, r.when} }
func (r seccompRule) only(when ...seccompCondition) seccompRule {
	return seccompRule{r.calls, r.errno, when}
}

// seccompBase holds under both back ends.
func seccompBase() []seccompRule {
	const socketType = 0xf
	return []seccompRule{
		// No socket of any family: a read-only mount does not stop a connection to one in the repository.
		denyCalls(unix.SYS_SOCKET, unix.SYS_CONNECT, unix.SYS_BIND),
		denyCalls(unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		denyCalls(unix.SYS_SOCKETPAIR).only(argIsNot(0, allBits, unix.AF_UNIX)),
		// A datagram can go to any path.
		denyCalls(unix.SYS_SOCKETPAIR).
			only(argIsNot(1, socketType, unix.SOCK_STREAM), argIsNot(1, socketType, unix.SOCK_SEQPACKET)),
		// Other processes, the keyring and the kernel's wider surface.
		denyCalls(unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD),
		denyCalls(unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY),
		denyCalls(unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD),
		denyCalls(unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT),
		// Mounts, which are what hides a file.
		denyCalls(unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR),
		denyCalls(unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR),
		denyCalls(unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK),
		// New namespaces, which bring capabilities. libc falls back from clone3, whose flags a filter cannot read.
		denyCalls(unix.SYS_UNSHARE, unix.SYS_SETNS),
		denyCalls(unix.SYS_CLONE).only(argIsNot(0, unix.CLONE_NEWUSER, 0)),
		denyCalls(unix.SYS_CLONE3).with(unix.ENOSYS),
	}
}

// seccompMetadata stops changes to modes, owners, times and attributes. Those made through a
// descriptor feign success, so that touch, cp -p and sed -i still work in TMPDIR.
func seccompMetadata() []seccompRule {
	return []seccompRule{
		denyCalls(unix.SYS_FCHMOD, unix.SYS_FCHOWN, unix.SYS_FSETXATTR, unix.SYS_FREMOVEXATTR).with(0),
		denyCalls(unix.SYS_UMASK).with(0), // an old sed -i makes its file unreadable, and counts on fchmod to undo that
		denyCalls(unix.SYS_UTIMENSAT).only(argIs(1, allBits, 0)).with(0),
		denyCalls(append(thisArch.metadataCalls, unix.SYS_UTIMENSAT, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2)...),
		denyCalls(unix.SYS_FCHOWNAT, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_SETXATTRAT),
		denyCalls(unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR),
	}
}

// seccompForLandlock does what namespaces do for bwrap, and what the kernel's Landlock cannot.
// It runs in the confiner, which leads the command's process group.
func seccompForLandlock(abi int) []seccompRule {
	rules := []seccompRule{
		denyCalls(unix.SYS_SETSID, unix.SYS_SETPGID), // so that killing the group kills everything
		denyCalls(unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK),
		denyCalls(unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL),
		denyCalls(unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL),
		denyCalls(unix.SYS_INOTIFY_ADD_WATCH, unix.SYS_FANOTIFY_MARK, unix.SYS_IOPRIO_SET),
		denyCalls(unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER,
			unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR).only(argIsNot(0, allBits, 0)),
		denyCalls(unix.SYS_SETPRIORITY).only(argIsNot(0, allBits, unix.PRIO_PROCESS)),
		denyCalls(unix.SYS_SETPRIORITY).only(argIsNot(1, allBits, 0)),
		// Only a terminal's ioctls: file systems have some that change attributes through a read-only descriptor.
		denyCalls(unix.SYS_IOCTL).only(argIsNot(1, 0xff00, 'T'<<8)).with(unix.ENOTTY),
	}
	if abi < landlockTruncateABI {
		rules = append(rules, denyCalls(unix.SYS_TRUNCATE), denyCalls(unix.SYS_OPENAT2).with(unix.ENOSYS))
		for call, flags := range thisArch.openFlags {
			rules = append(rules, denyCalls(call).only(argIsNot(flags, unix.O_TRUNC, 0),
				argIsNot(flags, unix.O_ACCMODE, unix.O_WRONLY), argIsNot(flags, unix.O_ACCMODE, unix.O_RDWR)))
		}
	}
	if abi < landlockScopedABI { // a filter cannot tell whose a process is, so only the whole group may be signalled
		rules = append(rules,
			denyCalls(unix.SYS_KILL).only(argIsNot(0, allBits, 0), argIsNot(0, allBits, uint32(-os.Getpid()))),
			denyCalls(unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_PIDFD_SEND_SIGNAL),
			denyCalls(unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO),
			denyCalls(unix.SYS_FCNTL).only(argIs(1, allBits, unix.F_SETOWN)),
			denyCalls(unix.SYS_FCNTL).only(argIs(1, allBits, unix.F_SETOWN_EX)))
	}
	return rules
}

func compileSeccomp(rules []seccompRule) []unix.SockFilter {
	const numberAt, archAt, argsAt = 0, 4, 16 // in struct seccomp_data
	type op = unix.SockFilter
	load := func(at uint32) op { return op{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at} }
	answer := func(k uint32) op { return op{Code: unix.BPF_RET, K: k} }
	jump := func(test uint16, k uint32, yes, no int) op {
		return op{Code: unix.BPF_JMP | test, K: k, Jt: uint8(yes), Jf: uint8(no)}
	}

	// Another architecture's table would sidestep the rules, and so might a call newer than they are (or an x32 one).
	program := []op{
		load(archAt), jump(unix.BPF_JEQ, thisArch.audit, 1, 0), answer(unix.SECCOMP_RET_KILL_PROCESS),
		load(numberAt), jump(unix.BPF_JGT, unix.SYS_FILE_SETATTR, 0, 1),
		answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)),
	}
	for _, r := range rules {
		// The body is built from its end, where a failed condition lands and loads the number again.
		body := []op{answer(unix.SECCOMP_RET_ERRNO | uint32(r.errno))}
		for _, c := range slices.Backward(r.when) {
			test := jump(unix.BPF_JEQ, c.value, len(body), 0)
			if c.equal {
				test = jump(unix.BPF_JEQ, c.value, 0, len(body))
			}
			body = append([]op{load(argsAt + 8*c.arg), {Code: unix.BPF_ALU | unix.BPF_AND, K: c.mask}, test}, body...)
		}
		if r.when != nil {
			body = append(body, load(numberAt))
		}
		for i, call := range r.calls {
			if left := len(r.calls) - 1 - i; left > 0 {
				program = append(program, jump(unix.BPF_JEQ, call, left, 0))
			} else {
				program = append(program, jump(unix.BPF_JEQ, call, 0, len(body)))
			}
		}
		program = append(program, body...)
	}
	return append(program, answer(unix.SECCOMP_RET_ALLOW))
}
