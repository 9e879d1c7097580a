// The system calls that commands may not make, and their compilation to a BPF filter.

package main

import (
	"encoding/binary"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A rule answers its calls with errno if all of its conditions hold. An errno of 0 feigns success.
type rule struct {
	calls []uint32
	errno unix.Errno
	when  []condition
}

// A condition compares the low half of an argument, under a mask.
type condition struct {
	arg, mask, value uint32
	equal            bool
}

const allBits = ^uint32(0)

func is(arg, mask, value uint32) condition    { return condition{arg, mask, value, true} }
func isNot(arg, mask, value uint32) condition { return condition{arg, mask, value, false} }

func deny(calls ...uint32) rule { return rule{calls: calls, errno: unix.EPERM} }

func (r rule) with(errno unix.Errno) rule  { return rule{r.calls, errno, r.when} }
func (r rule) only(when ...condition) rule { return rule{r.calls, r.errno, when} }

// baseRules hold under both back ends.
func baseRules() []rule {
	return []rule{
		// No socket of any family: a read-only mount does not stop a connection to one in the repository.
		deny(unix.SYS_SOCKET, unix.SYS_CONNECT, unix.SYS_BIND, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		deny(unix.SYS_SOCKETPAIR).only(isNot(0, allBits, unix.AF_UNIX)),
		deny(unix.SYS_SOCKETPAIR).only(isNot(1, 0xf, unix.SOCK_STREAM), isNot(1, 0xf, unix.SOCK_SEQPACKET)), // a datagram can go to any path
		// Other processes, the keyring and the kernel's wider surface.
		deny(unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD, unix.SYS_KEYCTL, unix.SYS_ADD_KEY,
			unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT),
		// New namespaces, which bring capabilities. libc falls back from clone3, whose flags a filter cannot read.
		deny(unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_MOUNT),
		deny(unix.SYS_CLONE).only(isNot(0, unix.CLONE_NEWUSER, 0)),
		deny(unix.SYS_CLONE3).with(unix.ENOSYS),
	}
}

// metadataRules stop changes to modes, owners, times and attributes. Those made through a
// descriptor feign success, so that touch, cp -p and sed -i still work in TMPDIR.
func metadataRules() []rule {
	return []rule{
		deny(unix.SYS_FCHMOD, unix.SYS_FCHOWN, unix.SYS_FSETXATTR, unix.SYS_FREMOVEXATTR).with(0),
		deny(unix.SYS_UTIMENSAT).only(is(1, allBits, 0)).with(0),
		deny(append(legacyMetadataCalls(), unix.SYS_UTIMENSAT, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWNAT, unix.SYS_SETXATTR, unix.SYS_LSETXATTR,
			unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR)...),
	}
}

// landlockRules do what namespaces do for bwrap, and what the kernel's Landlock cannot.
func landlockRules(abi int) []rule {
	rules := []rule{
		deny(unix.SYS_SETSID, unix.SYS_SETPGID), // so that killing the group kills everything
		deny(unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
			unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
			unix.SYS_INOTIFY_ADD_WATCH, unix.SYS_FANOTIFY_MARK, unix.SYS_IOPRIO_SET),
		deny(unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR).only(isNot(0, allBits, 0)),
		deny(unix.SYS_SETPRIORITY).only(isNot(0, allBits, unix.PRIO_PROCESS)),
		deny(unix.SYS_SETPRIORITY).only(isNot(1, allBits, 0)),
		deny(unix.SYS_IOCTL).only(isNot(1, 0xff00, 'T'<<8)).with(unix.ENOTTY), // file systems change attributes through read-only descriptors
	}
	if abi < 3 { // truncation is not checked
		rules = append(rules, deny(unix.SYS_TRUNCATE), deny(unix.SYS_OPENAT2).with(unix.ENOSYS))
		for call, flags := range openFlagsArgs() {
			rules = append(rules, deny(call).only(isNot(flags, unix.O_TRUNC, 0), isNot(flags, unix.O_ACCMODE, unix.O_WRONLY), isNot(flags, unix.O_ACCMODE, unix.O_RDWR)))
		}
	}
	if abi < scopedABI { // a filter cannot tell whose a process is, so only the whole group may be signalled
		rules = append(rules, deny(unix.SYS_KILL).only(isNot(0, allBits, 0), isNot(0, allBits, uint32(-os.Getpid()))),
			deny(unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_SEND_SIGNAL),
			deny(unix.SYS_FCNTL).only(is(1, allBits, unix.F_SETOWN)), deny(unix.SYS_FCNTL).only(is(1, allBits, unix.F_SETOWN_EX)))
	}
	return rules
}

func compileFilter(rules []rule) []unix.SockFilter {
	const numberAt, archAt, argsAt = 0, 4, 16 // in struct seccomp_data
	type op = unix.SockFilter
	load := func(at uint32) op { return op{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at} }
	answer := func(k uint32) op { return op{Code: unix.BPF_RET, K: k} }
	jump := func(test uint16, k uint32, yes, no int) op {
		return op{Code: unix.BPF_JMP | test, K: k, Jt: uint8(yes), Jf: uint8(no)}
	}

	// Another architecture's table would sidestep the rules, and so might a call newer than they are (or an x32 one).
	program := []op{load(archAt), jump(unix.BPF_JEQ, auditArch, 1, 0), answer(unix.SECCOMP_RET_KILL_PROCESS),
		load(numberAt), jump(unix.BPF_JGT, unix.SYS_FILE_SETATTR, 0, 1), answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))}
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

func filterBytes(program []unix.SockFilter) []byte {
	data, _ := binary.Append(nil, binary.NativeEndian, program)
	return data
}
