// Lmg answers one question about a local repository with a JSON codemap whose citations it has checked.
//
// This room alone writes to stdout and chooses the exit code. DESIGN.md has the map of the others.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"
)

const (
	exitLocal   = 1
	exitRemote  = 2
	exitTimeout = 124
	exitSignal  = 128
)

const timeoutGrace = 2 * time.Second // to clean up and print

// commit is set by the Makefile.
var commit string

func main() {
	con := &console{out: os.Stderr, secrets: new(redactor)}
	ctx := catchSignals()
	out, err := run(ctx, os.Args[1:], con)
	dieIfSignalled(ctx)
	if err == nil {
		err = out.print()
	}
	if err != nil {
		con.warn("%v", err)
		os.Exit(exitCode(err))
	}
}

func run(ctx context.Context, args []string, con *console) (output, error) {
	o, err := parseArgs(args)
	if err != nil {
		return output{}, err
	}
	con.verbose = o.verbose
	if o.timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
		// For what no context can end, such as a full stderr or a hung file system.
		time.AfterFunc(o.timeout+timeoutGrace, func() { os.Exit(exitTimeout) })
	}
	out, err := (&invocation{options: o, con: con}).dispatch(ctx)
	// Whatever failed once the time was up may have failed because it was.
	if err != nil && ctx.Err() == context.DeadlineExceeded && exitCode(err) != exitTimeout {
		return output{}, outOfTime(o.timeout, "no result")
	}
	return out, err
}

func exitCode(err error) int {
	switch {
	case errors.As(err, new(timeoutError)):
		return exitTimeout
	case errors.As(err, new(*failure)), errors.As(err, new(stuckError)):
		return exitRemote
	}
	return exitLocal
}

// version is the commit; under go install, a module version that ends in it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		return info.Main.Version
	}
	return commit
}

type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string { return e.signal.String() }

// catchSignals turns a signal into a cancellation, so that commands and scratch files go first.
// A second signal does not wait for that.
func catchSignals() context.Context {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe is a failed write, not a death
	caught := make(chan os.Signal, 2)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(caught, s)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		cancel(signalError{(<-caught).(syscall.Signal)})
		time.Sleep(200 * time.Millisecond) // timeout(1) sends its signal twice, and still expects a clean end
		dieOf((<-caught).(syscall.Signal))
	}()
	return ctx
}

// dieIfSignalled leaves later signals to the system, as there is nothing more to clean up.
func dieIfSignalled(ctx context.Context) {
	signal.Reset(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	if caught, ok := context.Cause(ctx).(signalError); ok {
		dieOf(caught.signal)
	}
}

// dieOf raises the signal, because a shell leaves a loop on Ctrl-C only if the program dies of it.
func dieOf(s syscall.Signal) {
	signal.Reset(s)
	syscall.Kill(os.Getpid(), s)
	time.Sleep(time.Second)
	os.Exit(exitSignal + int(s))
}
