// Starting and stopping commands, and what no table of promises can hold.

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAnotherUsersRepository(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		skip(t, "only root can make another user's repository")
	}
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, withCredential+"echo canary >.env; chmod -R go= .; chown -R 65534 .")
		before := w.snapshot()
		out := w.run(w.open(b, ""), "git log --oneline; cat file .env $W/home/notes; echo x >file; chmod 777 file")
		contains(t, out, "first-commit", "code")
		lacks(t, out, "canary")
		equal(t, "the world", w.snapshot(), before)
	})
}

func TestUsersOwnToolsAndNotTheRepositorys(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, `tool() { mkdir -p "${1%/*}"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }
			for name in bash git rg bwrap; do tool bin/$name "touch $W/ran"; done
			tool ../home/shims/rg 'exit 1'
			tool ../home/chosen/rg 'echo canary'; ln -s ../home/chosen linked
			tool ../home/.cargo/bin/rg 'echo my-rg'; echo canary >../home/.cargo/bin/notes
			tool ../brew/Cellar/git/bin/git "cat $W/brew/lib/data $W/brew/etc/data"
			mkdir ../brew/{bin,lib,etc}; ln -s ../Cellar/git/bin/git ../brew/bin
			echo my-git >../brew/lib/data; echo canary >../brew/etc/data`)
		const first = "bin:@/repo/bin:@/repo/linked:@/home/shims:@/home/.cargo/bin:@/brew/bin:"
		t.Setenv("PATH", strings.ReplaceAll(first, "@", w.dir)+os.Getenv("PATH"))
		out := w.run(w.open(b, ""), "rg; git; cat $W/home/.cargo/bin/notes")
		contains(t, out, "my-rg", "my-git")
		lacks(t, out, "canary")
		equal(t, "the repository's program ran", exists(w.dir+"/ran"), false)
	})
}

func TestFilesMayChangeMidRun(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, "touch .env .npmrc")
		box := w.open(b, "")
		w.shell("cd repo; rm .env .npmrc; ln -s ../home/notes .npmrc; echo saved >new; mv new file")
		out := w.run(box, "cat file .npmrc")
		contains(t, out, "saved")
		lacks(t, out, "canary")
	})
}

func TestInheritedDescriptorsStayOutside(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, "")
		fd, err := syscall.Open(w.dir+"/home/notes", syscall.O_RDONLY, 0)
		must(t, err)
		defer syscall.Close(fd)
		command := fmt.Sprint("cat <&", fd)
		contains(t, w.shell(command), "canary")
		syscall.Seek(fd, 0, 0)
		lacks(t, w.run(w.open(b, ""), command), "canary")
	})
}

func TestNothingOutlivesACommand(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		w, sleep := newWorld(t, ""), longSleep()
		box := w.open(b, "")
		script := sleep + " & " + sleep + " >/dev/null & echo started"
		if b.name != "seatbelt" {
			script = "setsid " + sleep + " & timeout 90 " + sleep + " & (set -m; " + sleep + " &); " + script
		}
		contains(t, w.run(box, script), "started")

		rng := rand.New(rand.NewPCG(3, 4))
		for range 200 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(rng.IntN(12_000))*time.Microsecond)
			box.run(ctx, sleep+" & "+sleep, commandTimeout)
			cancel()
		}
		eventually(t, "every process ends", func() bool { return !running(sleep) })
		left, _ := os.ReadDir(box.policy.writable())
		equal(t, "folders left", len(left), 0)
	})
}

func TestSandboxFailsClosed(t *testing.T) {
	r := testRepo(t, nil)
	t.Setenv("TMPDIR", t.TempDir())
	candidates := theseBackends(failing("a", "no namespaces"), failing("b", "not here"))
	_, err := openSandboxWith(t.Context(), r, candidates, nil)
	contains(t, err.Error(), "no sandbox can start (a: no namespaces; b: not here)\n  "+sandboxCure)
	left, _ := os.ReadDir(os.TempDir())
	equal(t, "scratch files", len(left), 0)
}

func TestFailedStarts(t *testing.T) {
	w := newWorld(t, "")
	box := w.open(unconfined, "")
	working := box.launch
	failFirst := func(times int, complaint string) {
		box.launch = func(ctx context.Context, cmd *exec.Cmd, tmp string) error {
			times--
			if times < 0 {
				return working(ctx, cmd, tmp)
			}
			return failing("", complaint).prepare(ctx, nil)(ctx, cmd, tmp)
		}
	}
	vanished := "Can't create file at " + w.dir + "/repo/build/a.pem"
	failFirst(1, "no namespaces")
	equal(t, "after one bad start", w.run(box, "echo ran"), "ran\n")
	failFirst(maxStarts-1, vanished)
	equal(t, "after files vanished", w.run(box, "echo ran"), "ran\n")
	failFirst(100, vanished)
	contains(t, w.run(box, "echo ran"), "did not run")
	failFirst(100, "no namespaces")
	_, err := box.run(t.Context(), "true", commandTimeout)
	contains(t, err.Error(), "stopped working: no namespaces")

	box.launch = nil // which would panic
	ended, end := context.WithCancel(t.Context())
	end()
	r, err := box.run(ended, "true", commandTimeout)
	must(t, err)
	contains(t, r.notes, "time ran out")
}

func TestProbeReadsAFile(t *testing.T) {
	w := newWorld(t, "")
	blind := backend{name: "blind", mounts: true, prepare: func(ctx context.Context, p *policy) launcher {
		must(t, os.Remove(p.root+"/file"))
		return unconfined.prepare(ctx, p)
	}}
	_, err := openSandboxWith(t.Context(), repoAt(t, w.dir+"/repo"), theseBackends(blind), nil)
	contains(t, fmt.Sprint(err), "blind: bash cannot read the repository")
}

func TestCleanConfig(t *testing.T) {
	const usual = `[core]
	bare = false
[remote "origin"]
	url = ssh://git@example.com/r
	fetch = +refs/heads/*:refs/remotes/origin/*
[extensions]
	objectformat = sha256
`
	equal(t, "a usual config", cleanConfig(usual), usual)
	clean := cleanConfig(`# canary
[remote "o"]
url = https://u:canary@h/r?token=canary
pushurl = x # canary
proxy = canary
[url "https://canary@h"]
insteadOf = x
[core] pager = canary
bare = canary
[http]
extraHeader = "Bearer canary-header"
`)
	equal(t, "one with secrets", clean, "[remote \"o\"]\nurl = https://h/r\n")
}

func TestSeatbeltProfile(t *testing.T) {
	p := &policy{root: `/Users/a "b")/repo`, scratch: "/s", system: []string{"/usr"}, secret: []suspect{{path: ".env"}}}
	args, err := seatbeltArgs(p, "/s/t")
	must(t, err)
	profile := args[len(args)-2]
	lacks(t, profile, "Users", "network", "(allow default")
	equal(t, "parentheses", strings.Count(profile, "("), strings.Count(profile, ")"))
	contains(t, profile, "(deny default)", "(deny system-fcntl (fcntl-command 80 110))", "(deny file-link file-clone)")
	rules := strings.TrimPrefix(profile, seatbeltBase)
	for definition := range slices.Chunk(args[:len(args)-3], 2) {
		name, value, _ := strings.Cut(definition[1], "=")
		rules = strings.Replace(rules, fmt.Sprintf("(param %q)", name), strings.ReplaceAll(value, p.root, "ROOT"), 1)
	}
	equal(t, "rules", rules, `(allow file-read* file-map-executable (subpath /usr))
(allow file-read-metadata (path-ancestors /usr) (path-ancestors ROOT) (path-ancestors /s/support) (path-ancestors /s/t))
(allow file-read* (subpath ROOT) (subpath /s/support) (subpath /s/t))
(allow file-write* (subpath /s/t))
(deny file-read-data (subpath ROOT/.env))
`)
	p.secret = slices.Repeat([]suspect{{path: strings.Repeat("d/", 80)}}, seatbeltCapacity)
	_, err = seatbeltArgs(p, "/s/t")
	must(t, err)
	p.secret = slices.Repeat(p.secret, 2)
	_, err = seatbeltArgs(p, "/s/t")
	contains(t, fmt.Sprint(err), "cannot hide so many")
}
