// What the sandbox's tests share: a repository with a world around it, and the back ends that start here.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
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

func (w *world) open(b backend, root string) *sandbox {
	r := repoAt(w, w.dir+"/"+cmp.Or(root, "repo"))
	box, err := openSandboxWith(w.Context(), r, theseBackends(b), quietConsole())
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
func eachBackend(t *testing.T, test func(t *testing.T, b backend)) {
	need(t, "git", "perl", "rg", "ps")
	for name, b := range testBackends() {
		t.Run(name, func(t *testing.T) {
			if err := starts(theseBackends(b)); err != nil {
				cannotStart(t, err)
			}
			test(t, b)
		})
	}
}

// eachBackendAndNone is for what --yolo must not change.
func eachBackendAndNone(t *testing.T, test func(t *testing.T, b backend)) {
	eachBackend(t, func(t *testing.T, b backend) {
		if !strings.HasSuffix(t.Name(), "landlock-1") { // which reads as the newest does
			test(t, b)
		}
	})
	t.Run("none", func(t *testing.T) { test(t, unconfined) })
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

// starts returns the reason that none of the back ends starts here.
func starts(candidates func(*policy) []backend) error {
	dir, _ := os.MkdirTemp("", "probe")
	defer os.RemoveAll(dir)
	r := &repo{root: realPath(dir), secrets: new(redactor)}
	box, err := openSandboxWith(context.Background(), r, candidates, nil)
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
