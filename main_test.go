// The program from outside: the scripts in testdata/script, and what needs a signal or a terminal.

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"lmg": main})
}

// TestScripts starts each script in a repository that holds session.c, with two more commands:
//
//	serve STEP...        start an endpoint, which saves its requests in $SENT
//	exit CODE COMMAND    run it, and demand that code; after a failure, stdout must be empty
func TestScripts(t *testing.T) {
	needSandbox(t)
	need(t, "git")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Condition: func(name string) (bool, error) { // [bwrap] and [landlock], whose absence the promises report
			if name != "bwrap" && name != "landlock" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			b, known := testBackends()[name]
			return known && starts(func(*policy) []backend { return []backend{b} }) == nil, nil
		},
		Setup: func(env *testscript.Env) error {
			for _, dir := range []string{"home", "scratch"} {
				os.MkdirAll(env.WorkDir+"/"+dir, 0o755)
			}
			env.Cd = env.WorkDir + "/repo"
			writeFiles(t, env.Cd, map[string]string{"session.c": sessionC})
			env.Vars = append(env.Vars, "HOME="+env.WorkDir+"/home", "TMPDIR="+env.WorkDir+"/scratch",
				"SENT="+env.WorkDir+"/sent", "KEY="+testKey,
				"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": func(ts *testscript.TestScript, _ bool, steps []string) {
				e := &endpoint{steps: steps, saveTo: ts.Getenv("SENT")}
				ts.Check(errors.Join(os.RemoveAll(e.saveTo), os.Mkdir(e.saveTo, 0o755)))
				server := httptest.NewServer(e)
				ts.Defer(server.Close)
				ts.Setenv("URL", server.URL)
				ts.Setenv("LMG_ENDPOINT", server.URL)
			},
			"exit": func(ts *testscript.TestScript, _ bool, args []string) {
				code, err := 0, ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					code, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				left, _ := os.ReadDir(ts.Getenv("TMPDIR"))
				if strconv.Itoa(code) != args[0] || code != 0 && ts.ReadFile("stdout") != "" || len(left) > 0 {
					ts.Fatalf("exit %d, want %s; scratch files: %v", code, args[0], left)
				}
			},
		},
	})
}

// program prepares lmg with nothing of the caller's but PATH. TMPDIR is returned.
func program(t testing.TB, path, url, root string, args ...string) (*exec.Cmd, string) {
	tmp := t.TempDir()
	cmd := exec.Command(path, args...)
	cmd.Dir = root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + tmp, "LMG_ENDPOINT=" + url,
		"GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	return cmd, tmp
}

func serve(t testing.TB, steps ...string) (*endpoint, string) {
	e := &endpoint{steps: steps}
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	return e, server.URL
}

// longSleep returns a command that no other test runs.
func longSleep() string { return fmt.Sprintf("sleep 60.%09d", rand.IntN(1e9)) }

func running(command string) bool {
	out, _ := exec.Command("ps", "-A", "-ww", "-o", "args=").Output()
	return strings.Contains(string(out), command)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("never happened: " + what)
		}
	}
}

func TestSignalsCleanUp(t *testing.T) {
	needSandbox(t)
	need(t, "ps")
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		for _, flag := range []string{"--verbose", "--yolo"} {
			t.Run(sig.String()+flag, func(t *testing.T) {
				sleep := longSleep()
				_, url := serve(t, "bash "+sleep+" & "+sleep)
				cmd, tmp := program(t, "lmg", url, t.TempDir(), flag, "Where?")
				var out strings.Builder
				cmd.Stdout = &out
				// Handling the signal here undoes its being ignored, as in a background job, for the child.
				_, release := signal.NotifyContext(t.Context(), sig)
				must(t, cmd.Start())
				release()
				eventually(t, "the command starts", func() bool { return running(sleep) })
				cmd.Process.Signal(sig)
				cmd.Wait()
				equal(t, "signal", cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(), sig)
				eventually(t, "the command ends", func() bool { return !running(sleep) })
				left, _ := os.ReadDir(tmp)
				equal(t, "scratch files", len(left), 0)
				equal(t, "stdout", out.String(), "")
			})
		}
	}
}

func TestClosedStdoutIsAFailure(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	r.Close()
	defer w.Close()
	cmd, _ := program(t, "lmg", "", t.TempDir(), "--skill")
	var stderr strings.Builder
	cmd.Stdout, cmd.Stderr = w, &stderr
	cmd.Run()
	equal(t, "exit", cmd.ProcessState.ExitCode(), exitLocal)
	contains(t, stderr.String(), "lmg: cannot write the result")
}

func TestTimeoutBoundsAnOpenStdin(t *testing.T) {
	cmd, _ := program(t, "lmg", "", t.TempDir(), "--timeout", "0.1", "-")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	defer stdin.Close()
	cmd.Run()
	equal(t, "exit", cmd.ProcessState.ExitCode(), exitTimeout)
}

func TestStatusLineErasesItself(t *testing.T) {
	var out strings.Builder
	con := &console{out: &out, secrets: &redactor{secrets: []string{testKey}}}
	erase := con.showStatus()
	con.doing("round 2: $ %s", "echo \x1b[2J\n"+testKey)
	con.warn("careful")
	erase()
	contains(t, out.String(), "s, round 2: $ echo �[2J [redacted]", eraseLine+"lmg: careful\n")
	if !strings.HasSuffix(out.String(), eraseLine) {
		t.Errorf("the line is left: %q", out.String())
	}
}

// The first signal's clean-up is held up here by a stderr that nobody reads.
func TestSecondSignalDoesNotWait(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	defer w.Close()
	command := "true " + strings.Repeat("x", 2*KiB)
	_, url := serve(t, "bash "+command+strings.Repeat(" ;; "+command, maxCalls-1))
	cmd, _ := program(t, "lmg", url, t.TempDir(), "--yolo", "--verbose", "Where?")
	cmd.Stderr = w
	must(t, cmd.Start())
	eventually(t, "stderr fills", func() bool { return bytesWaiting(r) > 30*KiB })
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	eventually(t, "lmg ends", func() bool {
		cmd.Process.Signal(syscall.SIGTERM)
		return len(ended) > 0
	})
	<-ended
	equal(t, "signal", cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(), syscall.SIGTERM)
}
