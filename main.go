// Lmg answers one question about a local repository with a JSON codemap whose citations it has checked.
//
// This file wires the parts together. It alone writes to stdout and chooses the exit code.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

const (
	exitLocal   = 1
	exitRemote  = 2
	exitTimeout = 124
	exitSignal  = 128
)

// commit is set by the Makefile.
var commit string

// An exitError is an error whose exit code is not exitLocal.
type exitError struct {
	code int
	error
}

func main() {
	con := &console{out: os.Stderr, secrets: new(redactor)}
	ctx, release := catchSignals()
	out, err := run(ctx, os.Args[1:], con)
	release()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err == nil {
		if _, err = os.Stdout.WriteString(con.secrets.redact(out)); err == nil {
			return
		}
		err = fmt.Errorf("cannot write the result: %w\n  send stdout somewhere that can take it", withoutPath(err))
	}
	code := exitLocal
	if e, ok := errors.AsType[exitError](err); ok {
		code = e.code
	}
	if code > exitSignal {
		// A shell leaves a loop on Ctrl-C only if the program dies of the signal.
		syscall.Kill(os.Getpid(), syscall.Signal(code-exitSignal))
		time.Sleep(time.Second)
	} else {
		con.warn("%v", err)
	}
	os.Exit(code)
}

// catchSignals turns a signal into a cancellation, so that commands and scratch files go first.
func catchSignals() (ctx context.Context, release func()) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe is a failed write, not a death
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(caught, s)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		s := (<-caught).(syscall.Signal)
		cancel(exitError{exitSignal + int(s), errors.New(s.String())})
	}()
	return ctx, func() { signal.Stop(caught) }
}

// run returns what goes to stdout.
func run(ctx context.Context, args []string, con *console) (string, error) {
	o, err := parseArgs(args)
	if err != nil {
		return "", err
	}
	switch o.mode {
	case "help":
		return help, nil
	case "version":
		return "lmg " + version() + "\n", nil
	case "skill":
		return skill, nil
	}
	if o.timeout > 0 {
		var cancel func()
		late := fmt.Errorf("no result within the --timeout of %v\n  raise it, or ask a narrower question", o.timeout)
		ctx, cancel = context.WithTimeoutCause(ctx, o.timeout, exitError{exitTimeout, late})
		defer cancel()
	}
	cfg, cfgErr := loadConfig(o.endpoint, o.model) // every mode keeps the key out of its output, but only one needs the rest
	con.verbose = o.verbose
	con.secrets.add(cfg.secrets()...)
	out, err := dispatch(ctx, o, cfg, cfgErr, con)
	return out, explain(ctx, err)
}

// explain prefers the reason that ctx ended to whatever failed because it did.
func explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func dispatch(ctx context.Context, o *options, cfg *config, cfgErr error, con *console) (string, error) {
	var saved *codemap
	var question string
	var err error
	if o.mode == "check" || o.mode == "render" {
		saved, err = readSaved(ctx, o.operand, con)
	} else {
		question, err = readQuestion(ctx, o.operand)
	}
	switch {
	case err != nil:
		return "", err
	case o.format == "mermaid":
		return renderMermaid(saved), nil
	case o.format == "text":
		width := terminalWidth(os.Stdout)
		return renderText(saved, width, width > 0 && os.Getenv("NO_COLOR") == ""), nil
	}
	r, err := openRepo(o.root, con.secrets)
	switch {
	case err != nil:
		return "", err
	case o.mode == "check":
		return check(ctx, r, saved, o.excerpts, con)
	case o.mode == "leads":
		return leads(ctx, r, question, con)
	}
	for _, w := range cfg.warnings {
		con.warn("%s", w)
	}
	if cfgErr != nil {
		return "", cfgErr
	}
	return ask(ctx, o, cfg, r, question, con)
}

func ask(ctx context.Context, o *options, cfg *config, r *repo, question string, con *console) (out string, err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer func() {
		err = explain(ctx, err)
		abort(nil)
	}()
	tr, err := openTrace(o.trace, con)
	if err != nil {
		return "", err
	}
	defer tr.close()
	if terminalWidth(os.Stderr) > 0 {
		defer con.showStatus()()
	}
	con.doing("surveying the repository")

	// The connection, the survey and the sandbox probe need nothing from each other.
	c, err := newClient(cfg, con, "lmg-"+rand.Text())
	if err != nil {
		return "", err
	}
	surveyed := sync.OnceValue(func() *survey { return takeSurvey(ctx, r, inquiry{question: question}) })
	go surveyed()
	box, err := openSandbox(ctx, r, o.yolo, con)
	if err != nil {
		return "", err
	}
	defer box.close()
	con.debug("model=%s endpoint=%s sandbox=%s", cfg.model, cfg.where(), box.name())
	tr.write(traceLine{Type: "start", Format: traceFormat, Version: version(), Model: cfg.model, Endpoint: cfg.where(), Sandbox: box.name()})
	hints := func(budget int) string {
		if budget == 0 {
			return ""
		}
		return box.describe() + surveyed().describe(budget)
	}
	a := &agent{client: c, box: box, repo: box.view(), con: con, trace: tr, history: newHistory(question, readInstructions(box.view(), con), hints, con.secrets, tr)}
	m, err := a.answer(ctx, o.timeout)
	if err != nil {
		return "", err
	}
	if o.excerpts {
		newChecker(box.view(), con).addExcerpts(ctx, m)
	}
	return m.encode(), nil
}

func leads(ctx context.Context, r *repo, question string, con *console) (string, error) {
	text, warning := takeSurvey(ctx, r, inquiry{question: question}).report(surveyBudget)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if warning != "" {
		con.warn("%s", warning)
	}
	return text, nil
}

func check(ctx context.Context, r *repo, m *codemap, excerpts bool, con *console) (string, error) {
	// Only git can clear a file with a secret's name, and git only runs in the sandbox.
	if m.cites(isSecretName) {
		if box, err := openSandbox(ctx, r, false, con); err == nil {
			r = box.view()
			box.close()
		}
	}
	if err := newChecker(r, con).recheck(ctx, m); err != nil {
		return "", err
	}
	if excerpts {
		newChecker(r, con).addExcerpts(ctx, m)
	}
	return m.encode(), nil
}

// version is the commit; under go install, a module version that ends in it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		return info.Main.Version
	}
	return commit
}
