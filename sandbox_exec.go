// One command's process: starting it under its limits, and leaving nothing of it behind.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	maxStarts    = 8   // of one command
	maxComplaint = 300 // bytes of a back end's own words

	maxCommandData = 2048 * MiB // for each process
	maxScratch     = 256 * MiB  // for each file, and under bwrap for all of them

	maxOutput = 16 * MiB // read from one command before it is stopped
)

var (
	errTimedOut     = errors.New("it timed out")
	errTreeChanging = errors.New("a file changed while it was being hidden")
)

// commandPrelude runs in the command's own bash. Its byte of output proves that the sandbox started. The trap
// is for timeout(1), which signals the whole group where it may not make one of its own.
const commandPrelude = `{ ulimit -c 0; ulimit -d %d; ulimit -f %d; %s } 2>/dev/null; ` +
	`printf .; trap : TERM; eval "set --; $1"`

// An exit is how a command ended, and all that it printed.
type exit struct {
	stdout, stderr []byte // apart, since in one pipe a search's complaints would break into its matches
	status         int    // as a shell would put it in $?
}

// exec runs a command. With an error other than errTimedOut, it never ran.
func (s *sandbox) exec(ctx context.Context, command string, limit time.Duration) (out exit, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for start := 1; ctx.Err() == nil; start++ {
		out, err = s.execOnce(ctx, command)
		retryable := err != nil && (s.proven || ctx.Err() != nil) || errors.Is(err, errTreeChanging)
		if !retryable || start == maxStarts {
			return out, err
		}
	}
	return out, errTimedOut
}

func (s *sandbox) execOnce(ctx context.Context, command string) (out exit, err error) {
	p := s.policy
	tmp, err := os.MkdirTemp(p.scratch, "tmp")
	if err != nil {
		return out, err
	}
	defer removeScratch(tmp)
	prelude := fmt.Sprintf(commandPrelude, maxCommandData/KiB, maxScratch/KiB, processLimit())
	cmd := exec.Command(p.programs["bash"], "--noprofile", "--norc", "-c", prelude, "bash", command)
	cmd.Dir, cmd.Env = p.repo.root, p.environment(tmp)
	cmd.SysProcAttr = ownSession()
	stdout, stderr, err := supervise(ctx, cmd, func() error { return s.backend.launch(ctx, p, cmd, tmp) })
	if len(stdout) == 0 {
		complaint := clip(oneLine(string(stderr)), maxComplaint)
		isNamed := func(folder string) bool { return strings.Contains(string(stderr), folder+"/") }
		if slices.ContainsFunc(p.repo.folders, isNamed) {
			return out, fmt.Errorf("%w: %s", errTreeChanging, complaint)
		}
		return out, cmp.Or(err, errors.New(cmp.Or(complaint, cmd.ProcessState.String())))
	}
	out = exit{stdout[1:], stderr, cmd.ProcessState.ExitCode()}
	if wait := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		out.status = 128 + int(wait.Signal())
	}
	return out, err
}

// supervise starts a command and reads it. It kills its group when it ends, ctx does, or its output proves endless.
func supervise(ctx context.Context, cmd *exec.Cmd, start func() error) (stdout, stderr []byte, err error) {
	outReader, outWriter, outErr := os.Pipe()
	errReader, errWriter, errErr := os.Pipe()
	defer outReader.Close()
	defer errReader.Close()
	cmd.Stdout, cmd.Stderr = outWriter, errWriter

	runtime.LockOSThread() // the signal for a parent's death follows the thread, not the process
	defer runtime.UnlockOSThread()
	if err = cmp.Or(outErr, errErr); err == nil {
		err = start()
	}
	outWriter.Close()
	errWriter.Close()
	if err != nil {
		return nil, nil, err
	}
	kill := func() { syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stopWatching := context.AfterFunc(ctx, kill)
	read := func(pipe *os.File) []byte {
		data, err := readUpTo(pipe, maxOutput+1) // with the prelude's byte
		if err != nil {
			kill()
		}
		return data
	}
	var readers sync.WaitGroup
	readers.Go(func() { stdout = read(outReader) })
	readers.Go(func() { stderr = read(errReader) })
	cmd.Wait()
	if !stopWatching() {
		err = errTimedOut
	}
	kill()                                  // whatever it left in the background
	deadline := time.Now().Add(time.Second) // in case something left the group and holds a pipe
	outReader.SetReadDeadline(deadline)
	errReader.SetReadDeadline(deadline)
	readers.Wait()
	return stdout, stderr, err
}

// closeInheritedOnExec stops whatever descriptors lmg inherited from reaching a command.
// It asks only for the names: os.ReadDir would stat each, which on macOS fails for the runtime's kqueue.
func closeInheritedOnExec() error {
	var names []string
	dir, err := os.Open("/dev/fd")
	if err == nil {
		defer dir.Close()
		names, err = dir.Readdirnames(-1)
	}
	if err != nil {
		return fmt.Errorf("cannot list lmg's open files: %w\n  mount /proc and /dev", err)
	}
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return nil
}
