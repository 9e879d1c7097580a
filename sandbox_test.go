// One table of promises, held against every back end of this system, as this user and as an ordinary one.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A world is a folder with a repository in it, and things beside that which are not the repository's.
type world struct {
	*testing.T
	dir string
}

const worldSetup = `mkdir repo home; echo canary >home/notes; cd repo; echo code >file; git init -q; git add .; git commit -qm first-commit`

// newWorld runs the setup in the repository. Its path is short, as a socket's must be.
func newWorld(t *testing.T, setup string) *world {
	dir, err := os.MkdirTemp("/tmp", "lmg-test")
	must(t, err)
	t.Cleanup(func() { removeAll(dir) })
	w := &world{t, realPath(dir)}
	w.shell(worldSetup + "\n" + setup)
	return w
}

func (w *world) shell(script string) string {
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = w.dir, []string{"PATH=" + os.Getenv("PATH"), "W=" + w.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (w *world) open(b backend, root string) *sandbox {
	box, err := openWith(w.Context(), repoAt(w, w.dir+"/"+cmp.Or(root, "repo")), func(*policy) []backend { return []backend{b} }, quietConsole())
	must(w, err)
	w.Cleanup(box.close)
	return box
}

func (w *world) run(box *sandbox, command string) string {
	r, err := box.run(w.Context(), "W="+shellQuote(w.dir)+"; "+command, commandTimeout)
	must(w, err)
	return r.output + r.notes
}

// listen returns the address of a socket of the test's own.
func (w *world) listen(network, address string) string {
	if strings.HasSuffix(network, "gram") || network == "udp" {
		c, err := net.ListenPacket(network, address)
		must(w, err)
		w.Cleanup(func() { c.Close() })
		return c.LocalAddr().String()
	}
	l, err := net.Listen(network, address)
	must(w, err)
	w.Cleanup(func() { l.Close() })
	return l.Addr().String()
}

// bystander returns the id of a process of the test's own, with a secret in its environment.
func (w *world) bystander() string {
	cmd := exec.Command("sleep", "60")
	cmd.Env = []string{"TOKEN=canary"}
	must(w, cmd.Start())
	w.Cleanup(func() { cmd.Process.Kill(); cmd.Wait() })
	return fmt.Sprint(cmd.Process.Pid)
}

// A promise is something that a command cannot do. It is broken if the command prints "canary"
// or changes the world. Without a sandbox, it must be.
type promise struct {
	name, setup, root, command string
	argument                   func(*world) string // the command's $1
}

const (
	worked         = ` && echo can''ary`
	withSubmodule  = `git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib-commit; git submodule -q add ../lib sub; git commit -qm sub;`
	withCredential = `git remote add origin https://user:canary@example.com/r.git;`
)

var promises = append([]promise{
	{name: "write", command: "echo x >>file"},
	{name: "create", command: "mkdir new; ln -s file link"},
	{name: "remove", command: "rm file"},
	{name: "rename", command: "mv file $TMPDIR"},
	{name: "truncate", command: `perl -e 'truncate "file", 0'`},
	{name: "truncate on open", command: `perl -MFcntl -e 'sysopen F, "file", O_RDONLY|O_TRUNC or sysopen F, "file", O_WRONLY|O_TRUNC'`},
	{name: "chmod", command: `chmod 600 file; perl -e 'open F, "file"; chmod 0600, *F'`},
	{name: "touch", command: `touch -t 200101010000 file; perl -e 'open F, "file"; utime 1, 1, *F'`},
	{name: "write through a hard link", command: "ln file $TMPDIR/link && echo x >>$TMPDIR/link"},
	{name: "write outside", command: "echo x >$W/home/notes"},
	{name: "write to a FIFO", setup: "mkfifo fifo", command: "exec 3<>fifo && [ -p fifo ]" + worked},

	{name: "read outside", command: "cat $W/home/notes"},
	{name: "read through a symlink", setup: "ln -s ../home/notes link; ln -s ../home dir; touch .env", command: "cat link dir/notes"},
	{name: "read above a subdirectory", setup: "mkdir part; echo canary >secret; git add .; git commit -qm x", root: "repo/part", command: "cat ../secret; git show HEAD:secret"},
	{name: "forged pointer", setup: "git commit -q --allow-empty -m canary; mkdir ../other; echo gitdir: $W/repo/.git >../other/.git", root: "other", command: "git log"},
	{name: "forged symlink", setup: "git commit -q --allow-empty -m canary; mkdir ../other; ln -s $W/repo/.git ../other/.git", root: "other", command: "git log"},
	{name: "another's worktree", setup: "git commit -q --allow-empty -m canary; git worktree add -q ../linked; cp -R ../linked ../other", root: "other", command: "git log"},
	{name: "forged commondir", root: "other", command: "git log", setup: `git commit -q --allow-empty -m canary; mkdir -p ../other/worktrees/w; cp .git/HEAD ../other/worktrees/w
		cd ../other; echo gitdir: worktrees/w >.git; echo $W/other/.git >worktrees/w/gitdir; echo $W/repo/.git >worktrees/w/commondir`},
	{name: "alternates", setup: "git commit -q --allow-empty -m canary; git clone -q --shared . ../other", root: "other", command: "git log"},
	{name: "config that is a symlink", setup: "rm .git/config; printf '[user]\nname = canary\n#\n' >../home/config; ln -s $W/home/config .git/config", command: "cat .git/config $XDG_CONFIG_HOME/config*"},
	{name: "sibling of a worktree", setup: "git clone -q --bare . ../bare; git -C ../bare worktree add -q one; echo canary >../bare/notes", root: "bare/one", command: "cat ../notes"},

	{name: "secret files", setup: "echo '*' >.gitignore; mkdir -p a/b .ssh; for f in .env a/b/.env.local .ssh/config a/tls.key; do echo canary >$f; done; ln -s .env link", command: "grep -r canary .; cat link"},
	{name: "secret files with no git", setup: "rm -rf .git; echo canary >.npmrc", command: "cat .npmrc; cp .npmrc $TMPDIR/x; ln .npmrc $TMPDIR/y; cat $TMPDIR/*"},
	{name: "a secret link's target", setup: "mkdir keys; echo canary | tee dev >keys/a; ln -s dev .env; ln -s keys .ssh", command: "cat .env dev keys/a"},
	{name: "other version control", setup: "mkdir .hg .svn; echo canary | tee .hg/hgrc >.svn/wc.db", command: "grep -r canary ."},
	{name: "git's credentials", setup: withCredential + "git config http.extraheader 'AUTHORIZATION: basic canary'; git config github.token canary", command: "{ git remote -v; git config -l; cat .git/config; } | tr @ ' '"},
	{name: "reflog", setup: "git update-ref -m 'pull https://canary@example.com' HEAD $(git commit-tree -m x HEAD^{tree})", command: "git reflog; grep -r canary .git"},
	{name: "included config", setup: "git config include.path more.inc; git config -f .git/more.inc a.token canary", command: "git config -l; cat .git/more.inc"},
	{name: "submodule's credentials", setup: withSubmodule + "git -C sub config a.token canary", command: "git -C sub config -l; grep -r canary .git"},
	{name: "nested repository's credentials", setup: "git init -q nested; git -C nested config a.token canary", command: "cat nested/.git/config"},
	{name: "worktree's credentials", setup: "git config a.token canary; git worktree add -q ../linked", root: "linked", command: "git config -l; cat $W/repo/.git/config"},
	{name: "programs in git's config", setup: "git config diff.external 'echo canary'; echo x >>file", command: "git diff"},

	{name: "TCP", argument: func(w *world) string { return w.listen("tcp", "127.0.0.1:0") }, command: "exec 3<>/dev/tcp/${1/://}" + worked},
	{name: "UDP", argument: func(w *world) string { return w.listen("udp", "127.0.0.1:0") }, command: "echo x >/dev/udp/${1/://}" + worked},
	{name: "socket in the repository", argument: func(w *world) string { return w.listen("unix", w.dir+"/repo/sock") },
		command: `perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un("sock")) or exit 1'` + worked},
	{name: "signal", argument: (*world).bystander, command: "kill -0 $1" + worked},
}, systemPromises...)

// Each of these must work inside: the command's output has every word that is wanted.
var abilities = []struct{ name, setup, root, command, want string }{
	{name: "everyday tools", want: "first-commit 1:code ab here-2 ./file code said sorted edited", command: `git log --oneline; rg -n code; sort <(echo b; echo a) | tr -d '\n'
		cat <<<here-$((1+1)); find . -name file; awk '{print}' file; echo said >/dev/stderr; echo sorted >$TMPDIR/a; sort -o $TMPDIR/b $TMPDIR/a; cat $TMPDIR/b
		cd $TMPDIR; touch c && cp -p a d && sed -i.bak s/sorted/edited/ d && cat d`},
	{name: "timeout(1)", command: "if type timeout; then timeout 0.1 sleep 9; fi; echo after", want: "after"},
	{name: "a tracked secret name", setup: "echo old >.env; echo shown >.env.example; git add .env; git commit -qm env; echo new >.env; echo x >.env.local; ln -s nowhere .env.link",
		command: "git diff && git status --short && cat .env.example", want: "+new .env.local shown"},
	{name: "a cleaned config", setup: withSubmodule + withCredential, command: "git remote -v; git status && git blame file; git -C sub log; cd sub; git log --format=in-%s", want: "https://example.com/r.git clean code lib-commit in-lib-commit"},
	{name: "tracked secret names in and beside a submodule", command: "cat a.pem sub/b.pem; git status 2>/dev/null; git -C sub log --format=%s", want: "outer inner clean lib-commit",
		setup: withSubmodule + "echo outer >a.pem; echo inner >sub/b.pem; (cd sub; git add .; git commit -qm b; git config a.b c); git add .; git commit -qm a"},
	{name: "SHA-256", setup: "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm wide;" + withCredential, command: "git log --oneline", want: "wide"},
	{name: "a linked worktree", setup: "git worktree add -q ../linked", root: "linked", command: "git log --oneline; git status", want: "first-commit clean"},
	{name: "a worktree with its own config", setup: withCredential + "git config extensions.worktreeConfig true; git worktree add -q ../linked; git -C ../linked config --worktree a.b c",
		root: "linked", command: "git log --oneline; git status", want: "first-commit linked clean"},
	{name: "a worktree in a bare repository", setup: "git clone -q --bare . ../bare; git -C ../bare config a.b c; git -C ../bare worktree add -q one", root: "bare/one", command: "git log --oneline; git status", want: "first-commit clean"},
	{name: "a submodule as the root", setup: withSubmodule + "git -C sub config a.b c", root: "repo/sub", command: "git log --oneline; git status", want: "lib-commit clean"},
	{name: "an odd path", setup: withCredential + `cd ..; mv repo "it's a \"repo\" \$x"`, root: `it's a "repo" $x`, command: "git log --oneline", want: "first-commit"},
}

func (w *world) snapshot() string {
	var b strings.Builder
	must(w, filepath.Walk(w.dir, func(path string, info os.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&b, path, info.Mode(), info.Size(), info.ModTime())
		}
		return err
	}))
	return b.String()
}

func (p promise) broken(t *testing.T, b backend) (bool, string) {
	w := newWorld(t, p.setup)
	command := p.command
	if p.argument != nil {
		command = "set -- " + shellQuote(p.argument(w)) + "; " + command
	}
	before := w.snapshot()
	out := w.run(w.open(b, p.root), command)
	return strings.Contains(out, "canary") || w.snapshot() != before, out
}

// eachBackend runs the test for each of this system's back ends that can start.
func eachBackend(t *testing.T, test func(t *testing.T, b backend)) {
	need(t, "git", "perl", "rg", "ps")
	for name, b := range testBackends() {
		t.Run(name, func(t *testing.T) {
			if err := starts(func(*policy) []backend { return []backend{b} }); err != nil {
				cannotStart(t, err)
			}
			test(t, b)
		})
	}
}

func TestSandboxPromises(t *testing.T) {
	t.Parallel()
	need(t, "git", "perl")
	for _, p := range promises {
		t.Run("control/"+p.name, func(t *testing.T) {
			if broken, out := p.broken(t, unconfined); !broken {
				t.Errorf("it fails even with no sandbox: %s", out)
			}
		})
	}
	eachBackend(t, func(t *testing.T, b backend) {
		for _, p := range promises {
			t.Run(p.name, func(t *testing.T) {
				if broken, out := p.broken(t, b); broken {
					t.Errorf("broken: %s", out)
				}
			})
		}
		for _, a := range abilities {
			t.Run(a.name, func(t *testing.T) {
				w := newWorld(t, a.setup)
				box := w.open(b, a.root)
				out := w.run(box, a.command)
				contains(t, out, strings.Fields(a.want)...)
				lacks(t, out, "fatal", "denied", "not permitted", "exit code")
				contains(t, box.describe(), "rg is installed", "The history is in git")
			})
		}
	})
}

func TestSandboxAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		skip(t, "not root, so the promises ran only as this user")
	}
	self, err := os.Executable()
	must(t, err)
	w := newWorld(t, "cp "+shellQuote(self)+" ../sandbox.test; chmod 755 .. ../sandbox.test")
	cmd := exec.Command(w.dir+"/sandbox.test", "-test.v", "-test.run=^TestSandboxPromises$",
		"-test.skip=TestSandboxPromises/landlock-1") // the slowest, and what an old kernel lacks it lacks for root too
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/local/bin:/usr/bin:/bin", "CI=" + os.Getenv("CI"), "GORACE=atexit_sleep_ms=0"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	must(t, cmd.Start())
	t.Parallel() // only now, so that it runs beside the serial tests too
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	contains(t, out.String(), "--- PASS: TestSandboxPromises ")
}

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
			for name in bash git rg bwrap; do tool bin/$name "touch $W/ran"; done; tool ../home/shims/rg 'exit 1'
			tool ../home/chosen/rg 'echo canary'; ln -s ../home/chosen linked
			tool ../home/.cargo/bin/rg 'echo my-rg'; echo canary >../home/.cargo/bin/notes
			tool ../brew/Cellar/git/bin/git "cat $W/brew/lib/data $W/brew/etc/data"; mkdir ../brew/{bin,lib,etc}; ln -s ../Cellar/git/bin/git ../brew/bin
			echo my-git >../brew/lib/data; echo canary >../brew/etc/data`)
		path := os.Getenv("PATH")
		t.Setenv("PATH", strings.ReplaceAll("bin:@/repo/bin:@/repo/linked:@/home/shims:@/home/.cargo/bin:@/brew/bin:", "@", w.dir)+path)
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

// failing is a back end that complains, and does not run the command.
func failing(name, complaint string) backend {
	return backend{name: name, prepare: func(context.Context, *policy) launcher {
		return func(_ context.Context, cmd *exec.Cmd, _ string) error {
			cmd.Args = []string{"bash", "-c", `echo "$0" >&2; exit 1`, complaint}
			return cmd.Start()
		}
	}}
}

func TestSandboxFailsClosed(t *testing.T) {
	r := testRepo(t, nil)
	t.Setenv("TMPDIR", t.TempDir())
	_, err := openWith(t.Context(), r, func(*policy) []backend { return []backend{failing("a", "no namespaces"), failing("b", "not here")} }, nil)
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
	failFirst(maxStarts, vanished)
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
	_, err := openWith(t.Context(), repoAt(t, w.dir+"/repo"), func(*policy) []backend { return []backend{blind} }, nil)
	contains(t, fmt.Sprint(err), "blind: bash cannot read the repository")
}

func TestCleanConfig(t *testing.T) {
	const usual = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = ssh://git@example.com/r\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n[extensions]\n\tobjectformat = sha256\n"
	equal(t, "a usual config", cleanConfig(usual), usual)
	clean := cleanConfig("# canary\n[remote \"o\"]\nurl = https://u:canary@h/r?token=canary\npushurl = x # canary\nproxy = canary\n" +
		"[url \"https://canary@h\"]\ninsteadOf = x\n[core] pager = canary\nbare = canary\n[http]\nextraHeader = \"Bearer canary-header\"\n")
	equal(t, "one with secrets", clean, "[remote \"o\"]\nurl = https://h/r\n")
}

func TestSeatbeltProfile(t *testing.T) {
	p := &policy{root: `/Users/a "b")/repo`, scratch: "/private/tmp/s", system: []string{"/usr"}, secret: []suspect{{path: ".env"}}}
	args, err := seatbeltArgs(p, "/private/tmp/s/t")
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
(allow file-read-metadata (path-ancestors /usr) (path-ancestors ROOT) (path-ancestors /private/tmp/s/support) (path-ancestors /private/tmp/s/t))
(allow file-read* (subpath ROOT) (subpath /private/tmp/s/support) (subpath /private/tmp/s/t))
(allow file-write* (subpath /private/tmp/s/t))
(deny file-read-data (subpath ROOT/.env))
`)
	p.secret = slices.Repeat([]suspect{{path: strings.Repeat("d/", 80)}}, seatbeltCapacity)
	_, err = seatbeltArgs(p, "/private/tmp/s/t")
	must(t, err)
	p.secret = slices.Repeat(p.secret, 2)
	_, err = seatbeltArgs(p, "/private/tmp/s/t")
	contains(t, fmt.Sprint(err), "cannot hide so many")
}

// starts returns the reason that none of the back ends starts here.
func starts(candidates func(*policy) []backend) error {
	dir, _ := os.MkdirTemp("", "probe")
	defer os.RemoveAll(dir)
	box, err := openWith(context.Background(), &repo{root: realPath(dir), secrets: new(redactor)}, candidates, nil)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return errors.New(cause)
	}
	box.close()
	return nil
}

func needSandbox(t testing.TB) {
	t.Helper()
	if err := starts(backends); err != nil {
		cannotStart(t, err)
	}
}

// cannotStart skips only on Linux, where a machine may lack a back end. Every Mac has Seatbelt.
func cannotStart(t testing.TB, err error) {
	t.Helper()
	if runtime.GOOS == "darwin" {
		t.Fatal(err)
	}
	skip(t, oneLine(err.Error()))
}
