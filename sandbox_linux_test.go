// What only Linux promises, and the workings of its two back ends.

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// testBackends has older kernels too: their Landlock is this one's, asked for fewer rights.
func testBackends() map[string]backend {
	bwrap, _ := exec.LookPath("bwrap")
	abi := landlockABI()
	return map[string]backend{
		"bwrap":      bubblewrap{path: bwrap}.backend(),
		"landlock":   landlockBackend(abi),
		"landlock-1": landlockBackend(min(abi, 1)),
	}
}

func needLandlock(t *testing.T) {
	if landlockABI() == 0 {
		skip(t, "this kernel has no Landlock")
	}
}

func systemCall(number int, arguments string) string {
	return fmt.Sprintf(`perl -e 'syscall(%d, %s) >= 0 or exit 1' $1`, number, arguments) + worked
}

var systemPromises = []promise{
	{name: "abstract socket", argument: listening("unix", "@$W"),
		command: `perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) &&
			connect(S, pack("S a*", AF_UNIX, "\0$ARGV[0]")) or exit 1' ${1#@}` + worked},
	{name: "datagram from a pair", argument: listening("unixgram", "$W/repo/sock"),
		command: `perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0) &&
			send(A, "x", 0, pack_sockaddr_un("sock")) or exit 1'` + worked},
	{name: "another's environment", argument: (*world).bystander, command: "cat /proc/$1/environ"},
	{name: "another's limits", argument: (*world).bystander,
		command: systemCall(unix.SYS_PRLIMIT64, "0+$ARGV[0], 4, 0, 0")},
	{name: "another's priority", argument: (*world).bystander,
		command: systemCall(unix.SYS_SETPRIORITY, "0, 0+$ARGV[0], 19")},
	{name: "namespaces", command: systemCall(unix.SYS_UNSHARE, "0")},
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
		box.prepare()
		out := w.run(box, "cat $W/tool file .env ../home/notes")
		contains(t, out, "program", "code")
		lacks(t, out, "canary")
	})
}

func TestManySecretsAreAllHidden(t *testing.T) {
	needLandlock(t)
	files := map[string]string{"file": "code"}
	for i := range bwrapMaxMasks + 1 {
		files[fmt.Sprintf("d%d/%d.pem", i%30, i)] = "canary"
	}
	box, err := openSandbox(t.Context(), testRepo(t, files), false, quietConsole())
	must(t, err)
	defer box.close()
	equal(t, "output", (&world{T: t}).run(box, "cat file */* 2>/dev/null; true"), "code")
	contains(t, fmt.Sprint(bubblewrap{path: "bwrap"}.launch(box.policy, nil, "")), "cannot hide more than")

	ended, end := context.WithCancel(t.Context())
	end()
	_, err = buildRuleset(ended, landlockABI(), box.policy)
	equal(t, "building rules too late", err, context.Canceled)
}

func TestCrowdedBackEndIsTheLastResort(t *testing.T) {
	w := newWorld(t, "touch a.pem b.pem")
	crowded, roomy := unconfined, unconfined
	crowded.name, crowded.capacity, roomy.name = "crowded", 1, "roomy"
	for want, second := range map[string]backend{"roomy": roomy, "crowded": failing("broken", "")} {
		box, err := openSandboxWith(t.Context(), repoAt(t, w.dir+"/repo"), theseBackends(crowded, second), nil)
		must(t, err)
		equal(t, "back end", box.name(), want)
		box.close()
	}
}

// Commands share Landlock's domain with the thread of lmg that starts them.
func TestLandlockKeepsCommandsFromLmg(t *testing.T) {
	needLandlock(t)
	w := newWorld(t, "")
	r, pipe, err := os.Pipe()
	must(t, err)
	defer r.Close()
	defer pipe.Close()
	threads := func() (ids []string) {
		entries, err := os.ReadDir("/proc/self/task")
		must(t, err)
		for _, e := range entries {
			ids = append(ids, e.Name())
		}
		return ids
	}
	reach := func(b backend) string {
		box := w.open(b, "")
		return w.run(box, fmt.Sprintf(`exec 2>/dev/null; for id in %s; do kill -0 $id && echo signal
			perl -e 'exit -syscall(%d, %d, 0+$ARGV[0], 0)' $id && echo tgkill
			true >/proc/$id/fd/%d && echo descriptor; done; echo tried`,
			strings.Join(threads(), " "), unix.SYS_TGKILL, os.Getpid(), pipe.Fd()))
	}
	contains(t, reach(unconfined), "signal", "tgkill")
	equal(t, "reached", reach(landlockBackend(landlockABI())), "tried\n")
}

func TestLandlockOutlastsNewRules(t *testing.T) {
	needLandlock(t)
	w := newWorld(t, "touch .env")
	box := w.open(landlockBackend(landlockABI()), "")
	waited := make(chan string)
	go func() {
		waited <- w.run(box, "touch $TMPDIR/../began; until [ -e done ]; do sleep 0.01; done; echo lived")
	}()
	eventually(t, "it begins", func() bool { return exists(box.policy.writable() + "/began") })
	w.shell("echo saved >repo/new")
	eventually(t, "a new file is readable", func() bool { return w.run(box, "cat new") == "saved\n" })
	w.shell("touch repo/done")
	equal(t, "the older command", <-waited, "lived\n")
}
