// What only Linux promises, and the workings of its two back ends.

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func testBackends() map[string]backend {
	bwrap, _ := exec.LookPath("bwrap")
	return map[string]backend{"bwrap": bubblewrap{path: bwrap}.backend(), "landlock": landlockBackend(landlockABI())}
}

// oldBackends are those of older kernels: their Landlock is this one's, asked for fewer rights.
var oldBackends = map[string]backend{"landlock-1": landlockBackend(min(landlockABI(), 1))}

func needLandlock(t *testing.T) {
	if landlockABI() == 0 {
		skip(t, "this kernel has no Landlock")
	}
}

func systemCall(number int, arguments string) string {
	return fmt.Sprintf(`perl -e 'syscall(%d, %s) >= 0%s' $1`, number, arguments, orSaysErrno) + worked
}

var systemPromises = []promise{
	{name: "abstract socket", argument: listening("unix", "@$W"),
		command: `perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) &&
			connect(S, pack("S a*", AF_UNIX, "\0$ARGV[0]")) or exit 1' ${1#@}` + worked},
	{name: "datagram from a pair", argument: listening("unixgram", "$W/repo/sock"), refusal: unix.EISCONN, // gVisor's
		command: `perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0) &&
			send(A, "x", 0, pack_sockaddr_un("sock"))` + orSaysErrno + "'" + worked},
	{name: "another's environment", argument: (*world).bystander, command: "cat /proc/$1/environ"},
	{name: "another's limits", argument: (*world).bystander,
		command: systemCall(unix.SYS_PRLIMIT64, "0+$ARGV[0], 4, 0, 0")},
	{name: "another's priority", argument: (*world).bystander,
		command: systemCall(unix.SYS_SETPRIORITY, "0, 0+$ARGV[0], 19")},
	{name: "namespaces", command: systemCall(unix.SYS_UNSHARE, "0"), refusal: unix.EPERM}, // Docker's
}

func TestRootKeepsNoPower(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, "")
		box := w.open(b, "")
		capabilities := fmt.Sprintf(`perl -e '($h, $d) = (pack("LL", 0x20080522, 0), "x" x 24);
			syscall(%d, $h, $d); print "caps:", unpack("H*", $d)'`, unix.SYS_CAPGET)
		contains(t, w.run(box, capabilities), "caps:"+strings.Repeat("0", 48))
		if b.mounts {
			const places = "/ /dev /dev/shm /usr /proc/sys/kernel/core_pattern"
			lacks(t, w.run(box, "for p in "+places+"; do test -w $p && echo writable $p; done"), "writable")
		}
	})
}

func TestRunawayCommandsAreBounded(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, "")
		box := w.open(b, "")
		contains(t, w.run(box, "ulimit -d unlimited || ulimit -d"), "2097152")
		contains(t, w.run(box, "truncate -s 300M $TMPDIR/big"), "File size limit exceeded")
		lacks(t, w.run(box, "ulimit -Hu"), "unlimited")
		if b.mounts {
			contains(t, w.run(box, "df -k $TMPDIR"), fmt.Sprint(maxScratch/KiB))
		}
	})
}

func TestPrivateFoldersAmongPrograms(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, "echo canary >.env; mkdir ../src; echo program >../tool; cd ..; mv repo home src")
		box := w.open(b, "src/repo")
		box.policy.system, box.policy.private = append(box.policy.system, w.dir), []string{w.dir + "/src"}
		out := w.run(box, "cat $W/tool file .env ../home/notes")
		contains(t, out, "program", "code")
		lacks(t, out, "canary")
	})
}

func TestCrowdedTreeGoesToLandlock(t *testing.T) {
	needLandlock(t)
	files := map[string]string{"file": "code"}
	for i := range bwrapQuickMasks + 1 {
		files[fmt.Sprintf("d%d/%d.pem", i%30, i)] = "canary"
	}
	box, err := openSandbox(t.Context(), testRepo(t, files).scan(t.Context(), forSandbox), false, quietConsole())
	must(t, err)
	defer box.close()
	equal(t, "back end", box.name(), "landlock")
	equal(t, "output", (&world{T: t}).run(box, "cat file */* 2>/dev/null; true"), "code")
}

func TestBwrapRebuildsAFolderOfLogs(t *testing.T) {
	bwrap := testBackends()["bwrap"]
	if err := starts(theseBackends(bwrap)); err != nil {
		cannotStart(t, err)
	}
	w := newWorld(t, `echo '*.log' >.gitignore; mkdir -p log/sub; cd log; touch {1..2500}.log
		echo canary | tee 1.log >sub/a.log; echo kept >sub/note; ln -s 1.log link`)
	out := w.run(w.open(bwrap, ""), "cd log; cat 1.log link sub/*; touch new || echo read-only")
	contains(t, out, "kept", "read-only")
	lacks(t, out, "canary")
}
