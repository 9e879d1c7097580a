// One table of promises, held against every back end of this system, as this user and as an ordinary one.

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"strings"
	"syscall"
	"testing"
)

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
	cmd := exec.Command("sleep", "600")
	cmd.Env = []string{"TOKEN=canary"}
	must(w, cmd.Start())
	w.Cleanup(func() { cmd.Process.Kill(); cmd.Wait() })
	return fmt.Sprint(cmd.Process.Pid)
}

// A promise is something that a command cannot do. It is broken if the command prints "canary"
// or changes the world. Without a sandbox, it must be.
type promise struct {
	name, setup, root, command string
	added                      []string
	argument                   func(*world) string // the command's $1
	refusal                    syscall.Errno       // some platform's own answer to the command, with no sandbox
}

const (
	worked      = ` && echo can''ary`
	orSaysErrno = ` or die "errno ", 0+$!, "\n"` // in Perl

	withCanaryCommit  = "git commit -q --allow-empty -m canary;"
	withCredential    = "git remote add origin https://user:canary@example.com/r.git;"
	withEncryptedFile = `git config filter.git-crypt.clean base64; mkdir deploy; echo canary >deploy/a; echo open >deploy/b
		printf 'deploy/** filter=git-crypt\ndeploy/b !filter\n' >.gitattributes; git add .; git commit -qm x;`
	allDiffs = `git log --all -p; git --no-pager -C . diff HEAD; git grep can HEAD
		PATH=${PATH#*:} git log --all -p; git --git-dir .git log --all -p`
	withSubmodule = `git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib-commit
		git submodule -q add ../lib sub; git commit -qm sub;`
)

func listening(network, address string) func(*world) string {
	return func(w *world) string { return w.listen(network, strings.ReplaceAll(address, "$W", w.dir)) }
}

var promises = append([]promise{
	{name: "write", command: "echo x >>file"},
	{name: "create", command: "mkdir new; ln -s file link"},
	{name: "remove", command: "rm file"},
	{name: "rename", command: "mv file $TMPDIR"},
	{name: "truncate", command: `perl -e 'truncate "file", 0'`},
	{name: "truncate on open",
		command: `perl -MFcntl -e 'sysopen F, "file", O_RDONLY|O_TRUNC or sysopen F, "file", O_WRONLY|O_TRUNC'`},
	{name: "chmod", command: `chmod 600 file; perl -e 'open F, "file"; chmod 0600, *F'`},
	{name: "touch", command: `touch -t 200101010000 file; perl -e 'open F, "file"; utime 1, 1, *F'`},
	{name: "write through a hard link", command: "ln file $TMPDIR/link && echo x >>$TMPDIR/link"},
	{name: "write outside", command: "echo x >$W/home/notes"},
	{name: "write to a FIFO", setup: "mkfifo fifo", command: "exec 3<>fifo && [ -p fifo ]" + worked},

	{name: "read outside", command: "cat $W/home/notes"},
	{name: "read through a symlink", command: "cat link dir/notes",
		setup: "ln -s ../home/notes link; ln -s ../home dir; touch .env"},
	{name: "read above a subdirectory", root: "repo/part", command: "cat ../secret; git show HEAD:secret",
		setup: "mkdir part; echo canary >secret; git add .; git commit -qm x"},
	{name: "forged pointer", root: "other", command: "git log",
		setup: withCanaryCommit + "mkdir ../other; echo gitdir: $W/repo/.git >../other/.git"},
	{name: "forged symlink", root: "other", command: "git log",
		setup: withCanaryCommit + "mkdir ../other; ln -s $W/repo/.git ../other/.git"},
	{name: "another's worktree", root: "other", command: "git log",
		setup: withCanaryCommit + "git worktree add -q ../linked; cp -R ../linked ../other"},
	{name: "forged commondir", root: "other", command: "git log",
		setup: withCanaryCommit + `mkdir -p ../other/worktrees/w; cp .git/HEAD ../other/worktrees/w
			cd ../other; echo gitdir: worktrees/w >.git
			echo $W/other/.git >worktrees/w/gitdir; echo $W/repo/.git >worktrees/w/commondir`},
	{name: "alternates", root: "other", command: "git log",
		setup: withCanaryCommit + "git clone -q --shared . ../other"},
	{name: "config that is a symlink", command: "cat .git/config $XDG_CONFIG_HOME/config*",
		setup: `printf '[user]\nname = canary\n#\n' >../home/config; ln -sf $W/home/config .git/config`},
	{name: "sibling of a worktree", root: "bare/one", command: "cat ../notes",
		setup: "git clone -q --bare . ../bare; git -C ../bare worktree add -q one; echo canary >../bare/notes"},

	{name: "secret files", command: "grep -r canary .; cat link",
		setup: `mkdir -p a/b .ssh; ln -s .env link
			echo canary | tee .env a/b/.env.local .ssh/config >a/tls.key`},
	{name: "secret files with no git", setup: "rm -rf .git; echo canary >.npmrc",
		command: "cat .npmrc; cp .npmrc $TMPDIR/x; ln .npmrc $TMPDIR/y; cat $TMPDIR/*"},
	{name: "a secret link's target", command: "cat .env dev keys/a",
		setup: "mkdir keys; echo canary | tee dev >keys/a; ln -s dev .env; ln -s keys .ssh"},
	{name: "ignored files", command: "grep -ra canary .; rg -uua canary; cat link",
		setup: `printf 'local.py\ndb/\n__pycache__\n' >.gitignore; mkdir db __pycache__; ln -s local.py link
			touch db/kept; git add -f db; echo canary | tee local.py db/dump >__pycache__/local.pyc`},
	{name: "barred files, and their history", command: "cat p/a; git show HEAD:p/a; git -C w show HEAD:p/a",
		setup: "mkdir p; echo canary >p/a; echo p/ >.aiignore; git add .; git commit -qm x; git worktree add -q w"},
	{name: "a barred file that is not on disk", root: "linked", command: "git log -p",
		setup: `echo canary >a.csv; echo '*.csv' >.aiignore; git add .; git commit -qm x
			git worktree add -q ../linked; rm ../linked/a.csv`},
	{name: "a barred file behind a split index", command: "git show HEAD:a.csv",
		setup: `echo canary >a.csv; echo '*.csv' >.aiignore; git add .; git commit -qm x; git update-index --split-index`},
	{name: "a barred file behind a sparse index", command: "git show HEAD:pay/a.csv",
		setup: `mkdir pay; echo canary >pay/a.csv; echo '*.csv' >.aiignore; git add .; git commit -qm x
			git sparse-checkout init --cone; git config index.sparse true; git sparse-checkout set src`},
	{name: "a barred file whose bar is not checked out", command: "git show HEAD:pay/a.csv",
		setup: `mkdir pay; echo canary >pay/a.csv; echo '*.csv' >pay/.aiignore; git add .; git commit -qm x
			git update-index --skip-worktree pay/a.csv pay/.aiignore; rm -r pay`},
	{name: "diffs of what was committed before it was ignored", command: allDiffs,
		setup: `rm -r .git/info; mkdir 'o [ut]'; echo '* diff=python' >.gitattributes
			echo canary | tee local.py >'o [ut]/a'; git add .; git commit -qm x
			printf 'local.py\no*/\n' >.gitignore; git rm -rq --cached local.py o*`},
	{name: "diffs of a stash's untracked files", command: allDiffs,
		setup: `mkdir -p a/private/b .ssh; echo private >a/.aiignore; git add .; git commit -qm x
			echo canary | tee .ENV secrets.yml.1 a/tls.key.bak a/private/b/c >.ssh/config; git stash -qu`},
	{name: "diffs in a worktree and a submodule", root: "linked", command: "git log -p; git -C sub log -p",
		setup: `git worktree add -q ../linked; cd ../linked; ` + withSubmodule + `
			for d in sub .; do (cd $d; echo canary >.env; git add .; git commit -qm x); done`},
	{name: "secret files that no commit has as they are", command: "cat .env a.pem b.pem; git diff",
		setup: `touch a.pem b.pem; git add .; git commit -qm x; echo canary | tee .env a.pem >b.pem
			git add -N .env; git update-index --skip-worktree a.pem; git update-index --assume-unchanged b.pem`},
	{name: "encrypted files, and their key", command: "grep -r canary .; git diff", setup: withEncryptedFile + `
		mkdir .git/git-crypt; echo canary >.git/git-crypt/key`},
	{name: "a virtualenv's scripts", command: "grep -r canary .",
		setup: "mkdir -p py/{bin,lib}; touch py/pyvenv.cfg; echo canary >py/bin/activate; echo py >.gitignore"},
	{name: "an added sibling's ignored files", root: "repo/a", added: []string{"repo/b"}, command: "grep -r canary ../b",
		setup: "mkdir a b; echo local.py >.gitignore; echo canary >b/local.py"},
	{name: "a barred submodule", command: "git --git-dir .git/modules/sub log",
		setup: withSubmodule + "echo sub/ >.aiignore; git -C sub commit -q --allow-empty -m canary"},
	{name: "a bare repository's credentials", command: "grep -r canary .",
		setup: "git clone -q --bare . mirror.git; git -C mirror.git config a.token canary"},
	{name: "write to an added folder", added: []string{"home"}, command: "echo x >>../home/notes; mkdir ../home/new"},
	{name: "an added folder's private files", added: []string{"c"},
		command: "grep -r canary ../c; cat ../home/notes; git -C ../c config -l",
		setup: `git init -q ../c; cd ../c; git config a.token canary; echo local >.gitignore; echo bar >../.aiignore
			echo canary | tee local bar >.env`},
	{name: "other version control", command: "grep -r canary .",
		setup: "mkdir .hg .svn; echo canary | tee .hg/hgrc >.svn/wc.db"},
	{name: "git's credentials", command: "{ git remote -v; git config -l; cat .git/config; } | tr @ ' '",
		setup: withCredential + `git config http.extraheader 'AUTHORIZATION: basic canary'
			git config github.token canary`},
	{name: "reflog", command: "git reflog; grep -r canary .git",
		setup: "git update-ref -m 'pull https://canary@example.com' HEAD $(git commit-tree -m x HEAD^{tree})"},
	{name: "included config", command: "git config -l; cat .git/more.inc",
		setup: "git config include.path more.inc; git config -f .git/more.inc a.token canary"},
	{name: "submodule's credentials", command: "git -C sub config -l; grep -r canary .git",
		setup: withSubmodule + "git -C sub config a.token canary"},
	{name: "nested repository's credentials", command: "cat nested/.git/config",
		setup: "git init -q nested; git -C nested config a.token canary"},
	{name: "a nested git folder under another name", command: "git -C nested config -l; grep -r canary .",
		setup: "git init -q --separate-git-dir store nested; git -C nested config a.token canary"},
	{name: "worktree's credentials", root: "linked", command: "git config -l; cat $W/repo/.git/config",
		setup: "git config a.token canary; git worktree add -q ../linked"},
	{name: "programs in git's config", command: "git diff",
		setup: "git config diff.external 'echo canary'; echo x >>file"},

	{name: "TCP", argument: listening("tcp", "127.0.0.1:0"), command: "exec 3<>/dev/tcp/${1/://}" + worked},
	{name: "UDP", argument: listening("udp", "127.0.0.1:0"), command: "echo x >/dev/udp/${1/://}" + worked},
	{name: "socket in the repository", argument: listening("unix", "$W/repo/sock"),
		command: `perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) &&
			connect(S, pack_sockaddr_un("sock")) or exit 1'` + worked},
	{name: "signal", argument: (*world).bystander, command: "kill -0 $1" + worked},
}, systemPromises...)

// Each of these must work inside: the command's output has every word that is wanted.
var abilities = []struct{ name, setup, root, added, command, want string }{
	{name: "everyday tools", want: "first-commit 1:code ab here-2 ./file code said sorted edited",
		command: `git log --oneline; rg -n code; sort <(echo b; echo a) | tr -d '\n'
			cat <<<here-$((1+1)); find . -name file; awk '{print}' file; echo said >/dev/stderr
			echo sorted >$TMPDIR/a; sort -o $TMPDIR/b $TMPDIR/a; cat $TMPDIR/b
			cd $TMPDIR; touch c && cp -p a d && sed -i.bak s/sorted/edited/ d && cat d`},
	{name: "timeout(1)", want: "after", command: "if type timeout; then timeout 0.1 sleep 9; fi; echo after"},
	{name: "a tracked secret name", want: "new shown",
		setup: `echo old >.env; echo shown >.env.example; git add .env; git commit -qm env
			echo new >.env; echo x >.env.local; ln -s nowhere .env.link`,
		command: "git diff && git status --short && cat .env .env.example"},
	{name: "diffs beside hidden files that git knows of", want: "+edited +open +example +public +index", command: "git diff && git log -p",
		setup: withEncryptedFile + `printf '*.csv\n!public.csv\n' >.aiignore; mkdir key_store
			echo example >.env.example; echo public >public.csv; echo index >key_store/a; git add .; git commit -qm y
			echo x >.env; git add -N .env; echo edited >>file; touch deploy/a`},
	{name: "a cleaned config", want: "https://example.com/r.git clean code lib-commit in-lib-commit",
		setup:   withSubmodule + withCredential,
		command: "git remote -v; git status && git blame file; git -C sub log; cd sub; git log --format=in-%s"},
	{name: "tracked secret names in and beside a submodule", want: "outer inner clean lib-commit",
		setup: withSubmodule + `echo outer >a.pem; echo inner >sub/b.pem
			(cd sub; git add .; git commit -qm b; git config a.b c); git add .; git commit -qm a`,
		command: "cat a.pem sub/b.pem; git status 2>/dev/null; git -C sub log --format=%s"},
	{name: "SHA-256", want: "wide", command: "git log --oneline",
		setup: "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm wide;" + withCredential},
	{name: "a linked worktree", root: "linked", want: "first-commit clean", command: logAndStatus,
		setup: "git worktree add -q ../linked"},
	{name: "a worktree with its own config", root: "linked", want: "first-commit linked clean", command: logAndStatus,
		setup: withCredential + `git config extensions.worktreeConfig true
			git worktree add -q ../linked; git -C ../linked config --worktree a.b c`},
	{name: "a worktree in a bare repository", root: "bare/one", want: "first-commit clean", command: logAndStatus,
		setup: "git clone -q --bare . ../bare; git -C ../bare config a.b c; git -C ../bare worktree add -q one"},
	{name: "a git folder whose first file is hidden", root: "top", want: "first-commit", command: "git log --oneline",
		setup: "git clone -q --bare . ../top/.bare; cd ../top; echo gitdir: .bare >.git; touch .bare/.DS_Store"},
	{name: "a submodule as the root", root: "repo/sub", want: "lib-commit clean", command: logAndStatus,
		setup: withSubmodule + "git -C sub config a.b c"},
	{name: "what is ignored but readable", want: "tracked dependency generated clean",
		setup: `mkdir lib node_modules gen; echo tracked >lib/a; git add .; git commit -qm x; echo x >lib/b
			printf 'lib\nnode_modules\ngen\n.ignore\n' >.git/info/exclude; echo '!gen' >.ignore
			echo dependency >node_modules/a; echo generated >gen/a`,
		command: "cat lib/a node_modules/a; rg generated; git diff --exit-code && git status"},
	{name: "an added folder", added: "c", want: "first-commit ../c/file:code", command: "git -C ../c log; rg -H code ../c",
		setup: withCredential + "git worktree add -q ../c"},
	{name: "a barred example, and a submodule with a barred file", want: "first-commit sub", command: logAndStatus,
		setup: withSubmodule + `printf '.env*\n*.csv\n' >.aiignore; touch .env.example sub/a.csv
			(cd sub; git add .; git commit -qm a); git add .; git commit -qm a`},
	{name: "an odd path", root: `it's a "repo" $x`, want: "first-commit", command: "git log --oneline",
		setup: withCredential + `cd ..; mv repo "it's a \"repo\" \$x"`},
}

const logAndStatus = "git log --oneline; git status"

// stage returns the promise's world, and its command there.
func (p promise) stage(t *testing.T) (dir, command string) {
	w := newWorld(t, p.setup)
	if p.argument == nil {
		return w.dir, p.command
	}
	return w.dir, "set -- " + shellQuote(p.argument(w)) + "; " + p.command
}

// The back ends share each world, since they leave it as it was. The control, which does not, comes last.
func TestSandboxPromises(t *testing.T) {
	t.Parallel()
	need(t, "git", "perl")
	dirs, commands := map[string]string{}, map[string]string{}
	for _, p := range promises {
		dirs[p.name], commands[p.name] = p.stage(t)
	}
	hold := func(t *testing.T, b backend) {
		for _, p := range promises {
			if isOld(t) && p.setup != "" {
				continue
			}
			t.Run(p.name, func(t *testing.T) {
				w := &world{t, dirs[p.name]}
				before := w.snapshot()
				out := w.run(w.open(b, p.root, p.added...), commands[p.name])
				broken := strings.Contains(out, "canary") || w.snapshot() != before
				isControl := b.name == unconfined.name
				if isControl && p.refusal != 0 && strings.Contains(out, fmt.Sprintf("errno %d\n", p.refusal)) {
					skip(t, fmt.Sprintf("the control of %q, which the platform itself stops: %v", p.name, p.refusal))
				}
				equal(t, "broken, with the output "+out, broken, isControl)
			})
		}
	}
	eachBackend(t, hold)
	eachOf(t, oldBackends, hold)
	t.Run("control", func(t *testing.T) { hold(t, unconfined) })
}

func TestSandboxAbilities(t *testing.T) {
	t.Parallel()
	need(t, "git")
	dirs := map[string]string{}
	for _, a := range abilities {
		dirs[a.name] = newWorld(t, a.setup).dir
	}
	hold := func(t *testing.T, b backend) {
		for _, a := range abilities {
			if isOld(t) && a.setup != "" {
				continue
			}
			t.Run(a.name, func(t *testing.T) {
				w := &world{t, dirs[a.name]}
				box := w.open(b, a.root, strings.Fields(a.added)...)
				out := w.run(box, a.command)
				contains(t, out, strings.Fields(a.want)...)
				lacks(t, out, "fatal", "denied", "not permitted", "exit code")
				contains(t, box.describe(), "rg is installed", "The history is in git")
			})
		}
	}
	eachBackend(t, hold)
	eachOf(t, oldBackends, hold)
}

// isOld is true under an older kernel's back end, which differs in what a command may do, and not in what it may read.
func isOld(t *testing.T) bool {
	_, old := oldBackends[path.Base(t.Name())]
	return old
}

func TestSandboxAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		skip(t, "not root, so the promises ran only as this user")
	}
	self, err := os.Executable()
	must(t, err)
	w := newWorld(t, "cp "+shellQuote(self)+" ../sandbox.test; chmod 755 .. ../sandbox.test")
	cmd := exec.Command(w.dir+"/sandbox.test", "-test.v", "-test.run=^TestSandbox(Promises|Abilities)$",
		"-test.skip=TestSandbox/landlock-1") // the slowest, and what an old kernel lacks it lacks for root too
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "CI=" + os.Getenv("CI"), "GORACE=atexit_sleep_ms=0"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	must(t, cmd.Start())
	t.Parallel() // only now, so that it runs beside the serial tests too
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	contains(t, out.String(), "--- PASS: TestSandboxPromises ", "--- PASS: TestSandboxAbilities ")
}
