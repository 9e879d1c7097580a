// The sandbox: choose a back end that starts, then run each command under its limits.
//
// The room also offers the result of a command, its note method, and maxResult.

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	commandTimeout = 30 * time.Second
	maxParallel    = 16 // commands that a caller may run at once
)

// A backend turns the policy into a process that runs argv, with tmp as its one writable folder.
type backend struct {
	name    string
	mounts  bool // it can put one file in another's place; the others can only refuse it
	command func(p *policy, tmp string, argv []string) (*exec.Cmd, error)

	// without returns the back end less an option that the failure blames, if it can do without one.
	without func(failure error) (backend, bool)
}

var unconfined = backend{name: "none", mounts: true, command: func(_ *policy, _ string, argv []string) (*exec.Cmd, error) {
	return exec.Command(argv[0], argv[1:]...), nil
}}

type sandbox struct {
	policy  *policy
	backend backend
	tools   []string        // which of rg and git work inside
	tracked map[string]bool // see repo.tracked
	repo    *repo
}

// openSandbox probes with the real arguments, so that nothing is paid for before a failure shows.
func openSandbox(ctx context.Context, r *repo, yolo bool, con *console) (*sandbox, error) {
	candidates := backends
	if yolo {
		candidates = func(*policy) []backend { return []backend{unconfined} }
	}
	return openWith(ctx, r, candidates, con)
}

func openWith(ctx context.Context, r *repo, candidates func(*policy) []backend, con *console) (*sandbox, error) {
	if err := closeInheritedOnExec(); err != nil {
		return nil, err
	}
	p, err := newPolicy(ctx, r, con)
	if err != nil {
		return nil, err
	}
	r.secrets.add(p.git.credentials...)
	s := &sandbox{policy: p, repo: r}
	var causes []string
	for _, b := range candidates(p) {
		err := s.try(ctx, b)
		if err == nil {
			return s, nil
		}
		causes = append(causes, b.name+": "+err.Error())
	}
	s.close()
	return nil, fmt.Errorf("no sandbox can start (%s)\n  %s; or, only for a repository that you trust, pass --yolo",
		strings.Join(causes, "; "), sandboxCure)
}

// closeInheritedOnExec stops whatever descriptors lmg inherited from reaching a command.
func closeInheritedOnExec() error {
	open, err := os.ReadDir("/dev/fd")
	if err != nil {
		return fmt.Errorf("cannot list lmg's open files: %w\n  mount /proc and /dev", err)
	}
	for _, e := range open {
		if fd, _ := strconv.Atoi(e.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return nil
}

// name is the back end's.
func (s *sandbox) name() string { return s.backend.name }

// view is the repository as commands see it.
func (s *sandbox) view() *repo { return s.repo.withTracked(s.tracked) }

// describe says what works inside, in a line for whoever writes the commands.
func (s *sandbox) describe() string {
	text := "In bash, search with grep: rg is not installed."
	if slices.Contains(s.tools, "rg") {
		text = "In bash, rg is installed."
	}
	if slices.Contains(s.tools, "git") {
		return text + " The history is in git.\n"
	}
	return text + " There is no git history.\n"
}

func (s *sandbox) close() { removeAll(s.policy.scratch) }

// removeAll also removes the folders that a command made unreadable.
func removeAll(dir string) {
	if os.RemoveAll(dir) != nil {
		filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
			if err == nil && e.IsDir() {
				os.Chmod(path, 0o700)
			}
			return nil
		})
		os.RemoveAll(dir)
	}
}

// run runs one of the model's commands. Its error is the sandbox's failure, never the command's.
func (s *sandbox) run(ctx context.Context, command string, limit time.Duration) (result, error) {
	var r result
	var endless bool
	consume := func(out *bufio.Reader) bool {
		r, endless = capture(out, s.repo.secrets)
		return endless
	}
	status, err := s.exec(ctx, command, limit, consume)
	if err != nil && err != errTimedOut { // it never ran: a hidden file may have gone while it was being masked
		status, err = s.exec(ctx, command, limit, consume)
	}
	switch {
	case err == errTimedOut:
		r.note("time ran out after %v, and the command was stopped; narrow it", max(limit, 0).Round(100*time.Millisecond))
	case err != nil:
		return r, fmt.Errorf("the %s sandbox stopped working: %w\n  run lmg again; if files are being moved or deleted, wait until that is done", s.backend.name, err)
	case endless:
		r.note("output truncated: the command was stopped after %d MiB", maxOutput/MiB)
	case status != 0:
		r.note("exit code %d", status)
	}
	return r, nil
}

var errTimedOut = errors.New("it timed out")

// commandPrelude runs in the command's own bash. Its first byte of output proves that the sandbox
// started, and what came on stderr before it is the sandbox's own complaint. The trap is for
// timeout(1), which signals the whole group where it may not make one of its own.
const commandPrelude = `ulimit -c 0; ulimit -d 2097152; ulimit -f 262144; %s exec 2>&1; printf .; trap : TERM; eval "set --; $1"`

// exec gives the command's output to consume, which returns true to stop it early.
func (s *sandbox) exec(ctx context.Context, command string, limit time.Duration, consume func(*bufio.Reader) bool) (status int, err error) {
	p := s.policy
	tmp, err := os.MkdirTemp(p.scratch, "tmp")
	if err != nil {
		return 0, err
	}
	defer removeAll(tmp)
	cmd, err := s.backend.command(p, tmp, []string{p.bash, "--noprofile", "--norc", "-c", fmt.Sprintf(commandPrelude, processLimit()), "bash", command})
	if err != nil {
		return 0, err
	}
	var complaint bytes.Buffer
	cmd.Dir = p.root
	cmd.Env = p.environment(tmp)
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
	cmd.SysProcAttr = ownSession()

	runtime.LockOSThread() // the signal for a parent's death follows the thread, not the process
	defer runtime.UnlockOSThread()
	pipe, err := startPiped(cmd)
	if err != nil {
		return 0, err
	}
	defer pipe.Close()
	kill := func() { syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, kill)

	started := make(chan bool)
	go func() {
		out := bufio.NewReader(pipe)
		_, err := out.ReadByte()
		if err == nil && consume(out) {
			kill()
		}
		io.Copy(io.Discard, out)
		started <- err == nil
	}()
	waitErr := cmd.Wait()
	inTime := stopWatching()
	kill()                                            // whatever it left in the background
	pipe.SetReadDeadline(time.Now().Add(time.Second)) // in case something left the group and holds the pipe

	switch ran := <-started; {
	case !inTime:
		return 0, errTimedOut
	case !ran:
		return 0, errors.New(clip(cmp.Or(oneLine(complaint.String()), fmt.Sprint(waitErr)), 300))
	}
	if wait := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal()), nil // as a shell reports it
	}
	return cmd.ProcessState.ExitCode(), nil
}

// startPiped returns the command's stdout, and closes lmg's copies of what the command inherits.
func startPiped(cmd *exec.Cmd) (*os.File, error) {
	r, w, err := os.Pipe()
	if err == nil {
		cmd.Stdout = w
		if err = cmd.Start(); err != nil {
			r.Close()
		}
	}
	for _, f := range append(cmd.ExtraFiles, w) {
		f.Close()
	}
	return r, err
}
