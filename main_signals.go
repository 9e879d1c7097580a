// How a run ends early: by a signal, or when --timeout is up.

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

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
