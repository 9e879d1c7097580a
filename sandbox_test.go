// Starting and stopping commands, what they find, and what the model is told of them.

package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

const worldSetup = `mkdir repo home; echo canary >home/notes
cd repo; echo code >file; git init -q; git add .; git commit -qm first-commit`

// newWorld runs the setup in the repository. Its path is short, as a socket's must be.
func newWorld(t *testing.T, setup string) *world {
	dir, err := os.MkdirTemp("/tmp", "lmg-test")
	must(t, err)
	t.Cleanup(func() { removeScratch(dir) })
	w := &world{t, realPath(dir)}
	w.shell(worldSetup + "\n" + setup)
	return w
}

func (w *world) shell(script string) string {
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = w.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "W=" + w.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com",
		"GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// theseBackends is in place of the system's own list.
func theseBackends(list ...backend) func(*policy) []backend {
	return func(*policy) []backend { return list }
}

func (w *world) open(b backend, root string, added ...string) *sandbox {
	r := repoAt(w, w.dir+"/"+cmp.Or(root, "repo"))
	for _, dir := range added {
		must(w, r.addFolder(w.dir+"/"+dir))
	}
	box, err := openSandboxWith(w.Context(), r.scan(w.Context(), forSandbox), theseBackends(b))
	must(w, err)
	w.Cleanup(box.close)
	return box
}

func (w *world) run(box *sandbox, command string) string {
	r, err := box.run(w.Context(), "W="+shellQuote(w.dir)+"; "+command, commandTimeout)
	must(w, err)
	return r.output + r.notes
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

// eachBackend runs the test for each of this system's back ends that can start.
func eachBackend(t *testing.T, test func(t *testing.T, b backend)) { eachOf(t, testBackends(), test) }

func eachOf(t *testing.T, list map[string]backend, test func(t *testing.T, b backend)) {
	need(t, "git", "perl", "rg", "ps")
	for name, b := range list {
		t.Run(name, func(t *testing.T) {
			if err := starts(theseBackends(b)); err != nil {
				cannotStart(t, err)
			}
			test(t, b)
		})
	}
}

// starts returns the reason that none of the back ends starts here.
func starts(candidates func(*policy) []backend) error {
	dir, _ := os.MkdirTemp("", "probe")
	defer os.RemoveAll(dir)
	r, err := openRepo(dir, new(redactor))
	if err != nil {
		return err
	}
	box, err := openSandboxWith(context.Background(), r.scan(context.Background(), forSandbox), candidates)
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

// Root reads it below a closed folder too. An ordinary user reads an open one, which git alone would call dubious.
func TestQuestionAboutAnotherUsersRepository(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		skip(t, "only root can make another user's repository")
	}
	needSandbox(t)
	need(t, "git")
	self, err := os.Executable()
	must(t, err)
	w := newWorld(t, "printf %s "+shellQuote(sessionC)+" >session.c; cp "+shellQuote(self)+` ../lmg; cd ..
		mkdir -m 1777 tmp; mkdir -m 750 closed; chmod -R a+rX repo; cp -R repo closed; chown -R 1234:1234 repo closed
		chmod 755 . lmg`)
	for user, root := range map[uint32]string{0: "closed/repo", 65534: "repo"} {
		sent := t.TempDir()
		server := httptest.NewServer(&endpoint{steps: []string{"bash git log --format=at-%s", "finish"}, saveTo: sent})
		defer server.Close()
		cmd, _ := program(t, w.dir+"/lmg", server.URL, w.dir+"/"+root, "Where?")
		cmd.Env = append(cmd.Env, "TMPDIR="+w.dir+"/tmp", "PATH=/usr/local/bin:/usr/bin:/bin", "GOCOVERDIR="+w.dir+"/tmp")
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
		out, _ := cmd.CombinedOutput()
		contains(t, root+": "+string(out), `"status": "answered"`)
		request, _ := os.ReadFile(sent + "/2.txt")
		_, result, _ := strings.Cut(string(request), "== tool")
		contains(t, root+": "+result, "at-first-commit")
	}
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
		for range 100 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(rng.IntN(12_000))*time.Microsecond)
			box.run(ctx, sleep+" & "+sleep, commandTimeout)
			cancel()
		}
		eventually(t, "every process ends", func() bool { return !running(sleep) })
		left, _ := filepath.Glob(box.policy.scratch + "/tmp*")
		equal(t, "folders left", len(left), 0)
	})
}

func TestSandboxFailsClosed(t *testing.T) {
	r := testRepo(t, nil)
	t.Setenv("TMPDIR", t.TempDir())
	candidates := theseBackends(failing("a", "no namespaces"), failing("b", "not here"))
	_, err := openSandboxWith(t.Context(), r.scan(t.Context(), forSandbox), candidates)
	contains(t, err.Error(), "no sandbox can start (a: no namespaces; b: not here)\n  "+sandboxCure)
	left, _ := os.ReadDir(os.TempDir())
	equal(t, "scratch files", len(left), 0)
}

func TestFailedStarts(t *testing.T) {
	w := newWorld(t, "")
	box := w.open(unconfined, "")
	working := box.backend.launch
	failFirst := func(times int, complaint string) {
		box.backend.launch = func(ctx context.Context, p *policy, cmd *exec.Cmd, tmp string) error {
			times--
			if times < 0 {
				return working(ctx, p, cmd, tmp)
			}
			return failing("", complaint).launch(ctx, p, cmd, tmp)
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

	box.backend.launch = nil // which would panic
	ended, end := context.WithCancel(t.Context())
	end()
	r, err := box.run(ended, "true", commandTimeout)
	must(t, err)
	contains(t, r.notes, "time ran out")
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

func TestSearchesSeeWhatTheSurveySees(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		for seed := range uint64(3) {
			files, folders := randomCheckout(rand.New(rand.NewPCG(seed, 12)), ".gitignore", ".ignore", ".aiignore")
			if seed == 2 {
				maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, ".git/") })
			}
			for name, text := range files { // git cannot know what a .ignore lets back in
				if strings.HasSuffix(name, "/.ignore") {
					files[name] = strings.ReplaceAll(text, "!", "")
				}
			}
			w, root := &world{t, newHome(t, files)}, folders[min(seed, 1)]
			const list = "rg --files"
			want := listedPaths(t, w.dir+"/"+root)
			out := w.run(w.open(b, root), list+"; echo ==; git grep --no-index --exclude-standard -L x; true")
			for found := range strings.SplitSeq(out, "==\n") {
				got := slices.Sorted(strings.FieldsSeq(found))
				equal(t, fmt.Sprint("seed ", seed), fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	})
}

func TestGitHeedsTheGlobalIgnoreFile(t *testing.T) {
	newHome(t, map[string]string{".config/git/ignore": "mine\n"})
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, "touch mine new")
		equal(t, "status", w.run(w.open(b, ""), "git status --short"), "?? new\n")
	})
}

// failing is a back end that complains, and does not run the command.
func failing(name, complaint string) backend {
	return backend{name: name, launch: func(_ context.Context, _ *policy, cmd *exec.Cmd, _ string) error {
		cmd.Args = []string{"bash", "-c", `echo "$0" >&2; exit 1`, complaint}
		return cmd.Start()
	}}
}

func TestProbeReadsAFile(t *testing.T) {
	w := newWorld(t, "")
	blind := backend{name: "blind", mounts: true, launch: func(_ context.Context, p *policy, cmd *exec.Cmd, _ string) error {
		must(t, os.Remove(p.repo.root+"/file"))
		return cmd.Start()
	}}
	_, err := openSandboxWith(t.Context(), repoAt(t, w.dir+"/repo").scan(t.Context(), forSandbox), theseBackends(blind))
	contains(t, fmt.Sprint(err), "blind: bash cannot read the repository")
}

func TestProbeRefusesRootsCapabilities(t *testing.T) {
	if os.Geteuid() != 0 || runtime.GOOS != "linux" {
		skip(t, "only root on Linux has capabilities to keep")
	}
	careless := unconfined
	careless.name = "careless"
	_, err := openSandboxWith(t.Context(), testRepo(t, nil).scan(t.Context(), forSandbox), theseBackends(careless))
	contains(t, fmt.Sprint(err), "careless: commands would keep root's capabilities")
}

func TestRgThatIsALauncher(t *testing.T) {
	rg, _ := exec.LookPath("rg")
	rg = realPath(rg)
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, `mkdir ../good ../bad; ln -s launcher ../good/rg; ln -s launcher ../bad/rg
			printf '#!/bin/sh\n[ "$1" = --version ] && echo rg\n' >../bad/launcher
			printf '#!/bin/sh\n[ ${0##*/} = rg ] && exec `+rg+` "$@"\n' >../good/launcher; chmod +x ../*/launcher`)
		t.Setenv("PATH", w.dir+"/good:"+os.Getenv("PATH"))
		box := w.open(b, "")
		box.policy.admit(rg) // which may be Homebrew's, outside the system's folders
		equal(t, "found", w.run(box, "rg code"), "file:code\n")
		t.Setenv("PATH", w.dir+"/bad:"+os.Getenv("PATH"))
		box = w.open(b, "")
		search := regexp.MustCompile("`(git grep.*?)`").FindStringSubmatch(box.describe())[1]
		equal(t, "with Perl's classes", w.run(box, search+` '\bc\w+\d?$'`), "file:1:code\n")
	})
}

func TestSearchesOfABuiltTree(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, `printf 'node_modules\nuploads\n*.log\n' >.gitignore; mkdir -p part/{node_modules,uploads,log} part/.ci
			cd part; echo 'uploads: Permission denied' >error.txt
			for f in .ci/a node_modules/b uploads/{1..40} log/{1..40}.log log/.keep .env; do echo word >$f; done`)
		box := w.open(b, "repo/part")
		for command, want := range map[string]string{
			"rg -l word":                          ".ci/a log/.keep",
			"rg -l word node_modules":             "node_modules/b",
			"rg -uu -l word":                      ".ci/a log/.keep node_modules/b",
			"grep -rl word *":                     "log/.keep node_modules/b",
			"cd log; grep -rl word .":             "./.keep",
			"cd log; head ../.env; sed p ../.env": "",
			"cat error.txt":                       "Permission denied uploads:",
		} {
			r, err := box.run(t.Context(), command, commandTimeout)
			must(t, err)
			equal(t, command, strings.Join(slices.Sorted(strings.FieldsSeq(r.output)), " "), want)
		}
		contains(t, w.run(box, "cat .env"), "hidden")
	})
}

func TestRgFollowsTheWalkFromAnyFolder(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, `mkdir -p 'w [1]'/{lib,dist,node_modules/p/dist} Icon ../c/lib
			for f in 'w [1]'/{lib/old,dist/own,node_modules/p/dist/dep} Icon/a ../c/lib/added; do echo word >"$f"; done
			git add w*/lib; echo word >'w [1]/lib/untracked'
			printf 'lib/\nnode_modules\n/dist\n**/p/dist\n*.log\n/w*/tmp\nIcon\r\r\n' >.gitignore`)
		box := w.open(b, "", "c")
		w.shell("cd repo; echo word | tee new.log 'w [1]'/{new.log,lib/new,tmp}")
		for command, want := range map[string]string{
			"rg -l word":                         "a old own",
			"rg -l word $PWD":                    "a old own",
			"cd w*/lib; rg -l word":              "old",
			"cd Icon; rg -l word ../w*/":         "old own tmp",
			"rg -l word ../c $W/c":               "added added",
			"rg -l word w*/node_modules":         "dep",
			"cd w*/node_modules/p; rg -l word .": "dep",
			"rg -lu word -g dep":                 "dep",
		} {
			found := w.run(box, command+" | sed 's|.*/||' | sort | xargs")
			equal(t, command, strings.TrimSpace(found), want)
		}
	})
}

func TestTheModelIsToldWhatIsThere(t *testing.T) {
	t.Parallel()
	w := newWorld(t, withSubmodule+`mkdir part pay; touch part/a pay/a; git add .; git commit -qm more
		git clone -q --shared . ../borrower; git clone -q --depth 1 file://$W/repo ../shallow; git init -q ../empty
		git clone -q . ../sparse; git -C ../sparse sparse-checkout set part; ln -s ../home ../sparse/away
		git clone -q . ../barred; echo pay >../barred/.aiignore
		git checkout -qb topic; echo x >>file; git stash -q; echo x >>file; touch new .env`)
	const none, some, whole = "no git history", "may be missing", "The history is in git"
	wants := map[string][]string{
		"repo": {whole, "topic", "M file", "?? new", "refs/stash", "inside submodules"}, "repo/part": {none}, "borrower": {none}, "shallow": {some},
		"empty": {none}, "barred": {none}, "sparse": {"may lie: away\n", "code: pay, sub\n"},
	}
	eachBackend(t, func(t *testing.T, b backend) {
		for root, want := range wants {
			box := (&world{t, w.dir}).open(b, root)
			box.readStatus(t.Context())
			contains(t, root+": "+box.describe(), want...)
			lacks(t, box.describe(), ".env")
			equal(t, root+" has a reason", box.whyNoHistory() != "", want[0] == none)
		}
	})
	box := w.open(unconfined, "repo/part")
	contains(t, box.describe(), whole)
	equal(t, "what lmg's own git prints with no sandbox", box.read(t.Context(), "git log"), "")
	box.works["bash3"] = true
	contains(t, box.describe(), "bash is 3.2")
	equal(t, "BSD", strings.Contains(box.describe(), "BSD"), runtime.GOOS == "darwin")
}

func TestOutputIsText(t *testing.T) {
	p := &policy{repo: testRepo(t, nil).scan(t.Context(), forSandbox)}
	wide := inUTF16("\uFEFFone\r\ntwo", binary.LittleEndian)
	for output, want := range map[string]string{
		string(wide):             "one\ntwo",
		"1:" + string(wide[2:8]): "1:one",
		"one\x00two\x00":         "one\ntwo\n",
	} {
		equal(t, "output", p.resultOf(exit{stdout: []byte(output)}).output, want)
	}
}

// seatbeltRules returns the profile's own rules, with each parameter in its place.
func seatbeltRules(t *testing.T, r *repo) string {
	p := &policy{repo: r.scan(t.Context(), forSandbox), scratch: "/s", system: []string{"/usr"}}
	p.findHidden()
	args, err := seatbeltArgs(p, "/s/t")
	must(t, err)
	profile := args[len(args)-2]
	lacks(t, profile, r.root, "network", "(allow default")
	equal(t, "parentheses", strings.Count(profile, "("), strings.Count(profile, ")"))
	contains(t, profile, "(deny default)", "(deny system-fcntl (fcntl-command 80 110))", "(deny file-link file-clone)")
	rules := strings.TrimPrefix(profile, seatbeltBase)
	for definition := range slices.Chunk(args[:len(args)-3], 2) {
		name, value, _ := strings.Cut(definition[1], "=")
		rules = strings.Replace(rules, fmt.Sprintf("(param %q)", name), strings.ReplaceAll(value, r.root, "ROOT"), 1)
	}
	return rules
}

func TestSeatbeltProfile(t *testing.T) {
	equal(t, "rules", seatbeltRules(t, testRepo(t, map[string]string{".env": ""})),
		`(allow file-read* file-map-executable (subpath /usr))
(allow file-read-metadata (path-ancestors /usr) (path-ancestors ROOT) (path-ancestors /s/support) (path-ancestors /s/t))
(allow file-read* (subpath ROOT) (subpath /s/support) (subpath /s/t))
(allow file-write* (subpath /s/t))
(deny file-read-data (subpath ROOT/.env))
`)
	files := map[string]string{".gitignore": "*.log\n!kept.log\n/p*/dist\n/src/dist/dist\n", ".env": "", "kept.log": "",
		"src/dist/a": "", "src/dist/dist/a": ""}
	for i := range 600 {
		files[fmt.Sprintf("p%d/dist/a", i)] = ""
		files[fmt.Sprintf("p%d/%d.log", i, i)] = ""
	}
	contains(t, oneLine(seatbeltRules(t, testRepo(t, files))),
		`(regex-quote ROOT) "(/.*)?" (regex-quote .log) "(/|$)")) (require-not (subpath ROOT/kept.log))))`,
		`(regex-quote /dist) "(/|$)")) (require-not (subpath ROOT/src/dist))))`,
		"(deny file-read-data (subpath ROOT/.env) (subpath ROOT/src/dist/dist))")
}
