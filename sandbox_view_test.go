// What commands find when they search, and what the model is told of them.

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestRgSeesWhatTheSurveySees(t *testing.T) {
	eachBackendAndNone(t, func(t *testing.T, b backend) {
		for seed := range uint64(3) {
			files, folders := randomCheckout(rand.New(rand.NewPCG(seed, 12)), ".gitignore", ".ignore", ".aiignore")
			if seed == 2 {
				maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, ".git/") })
			}
			w, root := &world{t, newHome(t, files)}, folders[min(seed, 1)]
			const list = `rg --files --hidden -g '!.git'`
			want := listedPaths(t, w.dir+"/"+root)
			out := w.run(w.open(b, root), list+`; echo ==; `+list+` "$PWD"; true`)
			for found := range strings.SplitSeq(out, "==\n") {
				got := slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(found, w.dir+"/"+root+"/", "")))
				equal(t, fmt.Sprint("seed ", seed), fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	})
}

func TestRgFromAnyFolderWithAnyFlags(t *testing.T) {
	home := writeLayout(t, `.config/git/ignore=global r/.git/HEAD r/.gitignore=/[[]id]/a/b/out*|deps/
		r/[id]/.gitignore=!*.py r/.aiignore=barred.py|closed/ r/[id]/a/b/out{1} r/[id]/a/b/ok r/[id]/a/global
		r/[id]/a/barred.py r/[id]/a/.env r/[id]/closed/x r/[id]/deps/lib r/[id]/deps/barred.py r/[id]/c/ok`)
	writeFiles(t, home, map[string]string{"r/[id]/a/b/out ": "", "r/[id]/a/b/out\n--bad": ""})
	searches := map[string]string{
		"rg --files --hidden":               ".gitignore ok ok",
		"cd a; rg --files; rg --files ../c": "ok ok",
		"cd c; rg --files ..":               "ok ok",
		`cd c; rg --files "${PWD%/c}/a"`:    "ok",
		"rg --files -g '*.py' . closed":     "",
		"rg --files deps":                   "lib",
		"rg --files -u -g '!out*'":          "global lib ok ok",
	}
	eachBackendAndNone(t, func(t *testing.T, b backend) {
		w := &world{t, home}
		box := w.open(b, "r/[id]")
		for command, want := range searches {
			var names []string
			for file := range strings.FieldsSeq(w.run(box, command+"; true")) {
				names = append(names, path.Base(file))
			}
			slices.Sort(names)
			equal(t, command, strings.Join(names, " "), want)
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

func TestHistoryIsDescribedTruly(t *testing.T) {
	t.Parallel()
	w := newWorld(t, `mkdir part; git clone -q --shared . ../borrower; git clone -q --depth 1 file://$W/repo ../shallow
		git init -q ../empty`)
	const none, some, whole = "no git history", "may be missing", "The history is in git"
	wants := map[string][2]string{ // in a sandbox, and with none
		"repo": {whole, whole}, "repo/part": {none, whole}, "borrower": {none, some},
		"shallow": {some, some}, "empty": {none, none},
	}
	eachBackendAndNone(t, func(t *testing.T, b backend) {
		for root, want := range wants {
			if b.name == unconfined.name {
				want[0] = want[1]
			}
			contains(t, root+": "+(&world{t, w.dir}).open(b, root).describe(), want[0])
		}
	})
}

func TestReaderHidesWhatCommandsCannotRead(t *testing.T) {
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, `echo canary >dev; ln -s dev .env; ln -s file .env.local
			mv .git .bare; echo gitdir: .bare >.git; git config a.token canary`)
		view := w.open(b, "").view()
		equal(t, "the untracked target", view.hides("dev"), true)
		equal(t, "the tracked target", view.hides("file"), false)
		equal(t, "git's config", view.hides(".bare/config"), true)
		equal(t, "git's reflog", view.hides(".bare/logs/HEAD"), true)
	})
}

func TestCrowdedFoldersAreHiddenWhole(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		w := newWorld(t, `printf 'deps\nout\n' >.gitignore; mkdir deps out
			git init -q deps/nested; git -C deps/nested config a.b c
			for f in deps/{1,2,3,4}.pem out/{1,2}.pem .env; do echo canary >$f; done; echo built >out/file`)
		b.capacity = 6
		box := w.open(b, "")
		out := w.run(box, "cat file .env deps/* out/*")
		contains(t, out, "code", "built")
		lacks(t, out, "canary")
		contains(t, box.describe(), "secret files: deps.")
		equal(t, "the reader hides it", box.view().hides("deps/any"), true)
	})
}

func TestMacIsDescribed(t *testing.T) {
	box := &sandbox{policy: &policy{}, found: []string{"bash3"}}
	contains(t, box.describe(), "bash is 3.2")
	equal(t, "BSD", strings.Contains(box.describe(), "BSD"), runtime.GOOS == "darwin")
}
