// Lmg answers one question about a local repository with a JSON codemap whose citations it has checked.
//
// This room alone writes to stdout and chooses the exit code. DESIGN.md has the map of the others.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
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
	result, err := run(ctx, os.Args[1:], con)
	dieIfSignalled(ctx)
	if err == nil {
		err = printResult(con.secrets.redact(result))
	}
	if err != nil {
		con.warn("%v", err)
		os.Exit(exitCode(err))
	}
}

// run returns what goes to stdout.
func run(ctx context.Context, args []string, con *console) (string, error) {
	o, err := parseArgs(args)
	if err != nil {
		return "", err
	}
	con.verbose = o.verbose
	if o.timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
		// For what no context can end, such as a full stderr or a hung file system.
		time.AfterFunc(o.timeout+timeoutGrace, func() { os.Exit(exitTimeout) })
	}
	result, err := (&invocation{options: o, con: con}).dispatch(ctx)
	// Whatever failed once the time was up may have failed because it was.
	if err != nil && ctx.Err() == context.DeadlineExceeded && exitCode(err) != exitTimeout {
		return "", outOfTime(o.timeout, "no result")
	}
	return result, err
}

func printResult(result string) error {
	if _, err := os.Stdout.WriteString(result); err != nil {
		return fmt.Errorf("cannot write the result: %w\n  send stdout somewhere that can take it", withoutPath(err))
	}
	return nil
}

func exitCode(err error) int {
	switch err.(type) {
	case *failure, stuckError:
		return exitRemote
	case timeoutError:
		return exitTimeout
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
