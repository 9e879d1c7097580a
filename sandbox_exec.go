// One command's process: starting it under its limits, leaving nothing of it behind, and making its
// output fit for the model: bounded, valid UTF-8, redacted, and honest about what is missing.

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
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

	maxOutput     = 16 * MiB // read from one command before it is stopped
	maxResult     = 32 * KiB
	maxOutputLine = 2000
)

var (
	errTimedOut     = errors.New("it timed out")
	errTreeChanging = errors.New("a file changed while it was being hidden")
)

// commandPrelude runs in the command's own bash. Its byte of output proves that the sandbox started. The trap
// is for timeout(1), which signals the whole group where it may not make one of its own.
const commandPrelude = `{ ulimit -c 0; ulimit -d %d; ulimit -f %d; %s } 2>/dev/null; ` +
	`printf .; trap : TERM; eval "set --; $1"`

// An outcome is what became of a command.
type outcome struct {
	output []byte // stdout, and then stderr: in one pipe, a search's complaints would break into its matches
	status int    // as a shell would put it in $?
}

// exec runs a command. With an error other than errTimedOut, it never ran.
func (s *sandbox) exec(ctx context.Context, command string, limit time.Duration) (out outcome, err error) {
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

func (s *sandbox) execOnce(ctx context.Context, command string) (out outcome, err error) {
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
	if len(stdout) > 1 && len(stderr) > 0 && stdout[len(stdout)-1] != '\n' {
		stdout = append(stdout, '\n')
	}
	out = outcome{append(stdout[1:], stderr...), cmd.ProcessState.ExitCode()}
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

// A result is what a command printed, and what lmg has to say of it.
type result struct {
	output  string
	missing int    // bytes that were printed after output
	notes   string // lmg's own lines, which no cut removes
}

func (r *result) note(format string, args ...any) {
	r.notes = strings.TrimSpace(r.notes + "\n[" + fmt.Sprintf(format, args...) + "]")
}

func (p *policy) resultOf(out outcome) (r result) {
	// Some servers end a text at a NUL. Where every other byte is one, it is UTF-16; elsewhere it parts names.
	text := string(decodeText(out.output))
	nul := "\n"
	if 3*strings.Count(text, "\x00") > len(text) {
		nul = ""
	}
	text = p.repo.secrets.redact(strings.ReplaceAll(text, "\x00", nul)) // before a cut can divide a secret
	r.missing = len(text)
	var shown strings.Builder
	refusals := 0
	for line := range strings.Lines(text) {
		if shown.Len() >= maxResult {
			break
		}
		r.missing -= len(line)
		switch {
		case p.isRefusal(line):
			refusals++
		case len(line) > maxOutputLine+len("\n"):
			head := prefix(line, maxOutputLine)
			fmt.Fprintf(&shown, "%s [line truncated: %d more bytes; use rg -o or cut -c]\n", head, len(line)-len(head))
		default:
			shown.WriteString(line)
		}
	}
	r.output = shown.String()
	if refusals > 0 {
		r.note("%d path(s) could not be read: ignored, barred and secret files are hidden", refusals)
	}
	return r
}

var (
	refusedRead = regexp.MustCompile(`(?:Permission denied|Operation not permitted)(?: \(os error \d+\)|\))?\n`)
	aroundName  = regexp.MustCompile(`: |can't read |[/'"‘’]`)
)

// isRefusal reports whether a line is a tool's complaint of a hidden path, from whatever folder it was run in.
func (p *policy) isRefusal(line string) bool {
	return len(line) < maxOutputLine && strings.Contains(line, "ermi") && refusedRead.MatchString(line) &&
		slices.ContainsFunc(aroundName.Split(line, -1), func(name string) bool { return p.hiddenNames[name] })
}
