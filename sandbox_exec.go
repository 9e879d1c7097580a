// One command's process: starting it under its limits, reading it, and leaving nothing of it behind.

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	maxStarts    = 8   // of one command
	maxComplaint = 300 // bytes of a back end's own words

	maxCommandData = 2048 * MiB // for each process
	maxScratch     = 256 * MiB  // for each file, and under bwrap for all of them
)

var (
	errTimedOut     = errors.New("it timed out")
	errTreeChanging = errors.New("a file changed while it was being hidden")
)

// commandPrelude runs in the command's own bash. Its first byte of output proves that the sandbox
// started, and what came on stderr before it is the sandbox's own complaint. The trap is for
// timeout(1), which signals the whole group where it may not make one of its own.
const commandPrelude = `ulimit -c 0; ulimit -d %d; ulimit -f %d; %s exec 2>&1; ` +
	`printf .; trap : TERM; eval "set --; $1"`

// An outputReader takes a command's output, and returns true to stop the command early.
type outputReader func(*bufio.Reader) (stop bool)

// exec returns the command's exit status. With an error other than errTimedOut, it never ran.
func (s *sandbox) exec(ctx context.Context, command string, limit time.Duration, read outputReader) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for start := 1; ctx.Err() == nil; start++ {
		status, err := s.execOnce(ctx, command, read)
		if err != nil && ctx.Err() != nil {
			break
		}
		mayPass := err != nil && s.proven || errors.Is(err, errTreeChanging)
		if !mayPass || start == maxStarts {
			return status, err
		}
	}
	return 0, errTimedOut
}

func (s *sandbox) execOnce(ctx context.Context, command string, read outputReader) (int, error) {
	tmp, err := os.MkdirTemp(s.policy.writable(), "")
	if err != nil {
		return 0, err
	}
	defer removeScratch(tmp)
	output, w, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer output.Close()
	var complaint bytes.Buffer
	cmd := s.policy.bashCommand(command, tmp)
	cmd.Stdout = w
	cmd.Stderr = &complaint

	runtime.LockOSThread() // the signal for a parent's death follows the thread, not the process
	defer runtime.UnlockOSThread()
	err = s.launch(ctx, cmd, tmp)
	w.Close()
	if err != nil {
		return 0, err
	}
	ran, inTime := superviseCommand(ctx, cmd, output, read)
	said := clip(oneLine(complaint.String()), maxComplaint)
	switch {
	case !inTime:
		return 0, errTimedOut
	case !ran && strings.Contains(complaint.String(), s.policy.root+"/"):
		return 0, fmt.Errorf("%w: %s", errTreeChanging, said)
	case !ran:
		return 0, errors.New(cmp.Or(said, cmd.ProcessState.String()))
	}
	return shellStatus(cmd.ProcessState), nil
}

// shellStatus is what a shell would put in $?.
func shellStatus(state *os.ProcessState) int {
	if wait := state.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}

func (p *policy) bashCommand(command, tmp string) *exec.Cmd {
	prelude := fmt.Sprintf(commandPrelude, maxCommandData/KiB, maxScratch/KiB, processLimit())
	cmd := exec.Command(p.programs["bash"], "--noprofile", "--norc", "-c", prelude, "bash", command)
	cmd.Dir = p.root
	cmd.Env = p.environment(tmp)
	cmd.WaitDelay = time.Second
	cmd.SysProcAttr = ownSession()
	return cmd
}

// environment puts the user's own bash, git and rg first on PATH.
func (p *policy) environment(tmp string) []string {
	return []string{
		"PATH=" + p.support("bin") + ":" + strings.Join(p.path, ":"),
		"HOME=" + tmp, "TMPDIR=" + tmp, "XDG_CONFIG_HOME=" + p.support(),
		"LC_ALL=" + utf8Locale, "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.fsmonitor", "GIT_CONFIG_VALUE_0=false",
	}
}

// superviseCommand waits for a started command, and kills its group when it, ctx or the reader is done.
func superviseCommand(ctx context.Context, cmd *exec.Cmd, output *os.File, read outputReader) (ran, inTime bool) {
	kill := func() { syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stopWatching := context.AfterFunc(ctx, kill)
	started := make(chan bool)
	go func() {
		out := bufio.NewReader(output)
		_, err := out.ReadByte()
		if err == nil && read(out) {
			kill()
		}
		io.Copy(io.Discard, out)
		started <- err == nil
	}()
	cmd.Wait()
	inTime = stopWatching()
	kill()                                              // whatever it left in the background
	output.SetReadDeadline(time.Now().Add(time.Second)) // in case something left the group and holds the pipe
	return <-started, inTime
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
