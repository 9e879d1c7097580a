// The loop: ask the model, do what it asks, until it finishes.
//
// The model's mistakes go back to the model as results; only the machine's end the run.

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	askForFinish = "That was text, and only tool calls reach the user. " +
		"Call the finish tool with your codemap now, or the bash tool to keep looking."
	askForLess  = "Your reply was cut off for lack of room: write less."
	askToGiveUp = "[lmg: your last turns brought nothing new. Call finish now with what you have.]"
	askToClose  = "[lmg: time is nearly up, and no more commands will run. Call finish now with what you have.]"
)

// This file sorts first, so a process that only starts a sandboxed command pays for no other initializer.
var _ = confineIfAsked()

// A task is a question, and all that the user chose about how to answer it.
type task struct {
	inquiry
	repo      *repo
	cfg       *config
	con       *console
	version   string
	timeout   time.Duration // the whole run's, which ctx enforces; or 0
	traceFile string
	excerpts  bool
	yolo      bool
}

// A stuckError says that the model will not finish.
type stuckError struct{ error }

// A timeoutError says that the time ran out with no result.
type timeoutError struct{ error }

func outOfTime(timeout time.Duration, what string) error {
	return timeoutError{fmt.Errorf("%s within the --timeout of %v\n  raise it, or ask a narrower question", what, timeout)}
}

type agent struct {
	task
	client   *client
	box      *sandbox
	history  *history
	trace    *trace
	progress *progress
	cacheKey string

	usage         usage
	rounds        int
	finishes      int       // that were schema-valid
	salvaged      *codemap  // the true part of the latest finish that went back
	askedToFinish int       // turns in a row that ended with such a notice
	closeAt       time.Time // when no more commands run; zero with no deadline
	closing       bool      // the model has been told so
}

// newAgent finds whatever will fail on this machine before anything is paid for.
func newAgent(ctx context.Context, t task) (a *agent, err error) {
	a = &agent{task: t, progress: newProgress()}
	budget, err := t.cfg.surveyBudget(surveyBudget)
	if err != nil {
		return nil, err
	}
	a.client, err = newClient(t.cfg, t.con)
	if err != nil {
		return nil, err
	}
	a.trace, err = openTrace(ctx, t.traceFile, t.con)
	if err != nil {
		return nil, err
	}

	t.con.doing("surveying the repository")
	surveyed := sync.OnceValue(func() *survey { return takeSurvey(ctx, t.repo, t.inquiry) })
	systemNote := func() string { return "" }
	if budget > 0 {
		go surveyed() // while the sandbox is probed
		systemNote = func() string { return surveyed().dependencyNote() }
	}
	a.box, err = openSandbox(ctx, t.repo, t.yolo, t.con)
	if err != nil {
		a.trace.close()
		return nil, err
	}

	t.con.debug("model=%s endpoint=%s sandbox=%s", t.cfg.model, t.cfg.where(), a.box.name())
	a.trace.write(traceLine{
		Type: "start", Format: traceFormat, Version: t.version,
		Model: t.cfg.model, Endpoint: t.cfg.where(), Sandbox: a.box.name(),
	})
	instructions := readInstructions(a.box.view(), t.con)
	a.cacheKey = cacheKey(instructions)
	a.history = &history{
		inquiry:      t.inquiry,
		instructions: instructions,
		setting:      a.box.describe() + describePart(t.repo),
		survey:       a.surveyText(ctx, surveyed),
		systemNote:   systemNote,
		surveyBudget: budget,
		secrets:      t.con.secrets,
		trace:        a.trace,
	}
	return a, nil
}

// cacheKey is the same for all runs that start with the same messages.
func cacheKey(instructions string) string {
	sum := sha256.Sum256([]byte(systemPrompt + instructions))
	return fmt.Sprintf("lmg-%x", sum[:12])
}

func (a *agent) close() {
	a.box.close()
	a.trace.close()
}

// answer returns the model's codemap; or, if the run fails after one was sent back, the true part of that.
// If the endpoint fails, the error is a *failure.
func (a *agent) answer(ctx context.Context) (*codemap, error) {
	m, err := a.converse(ctx)
	if ended, ok := errors.AsType[retriesEnded](err); ok && errors.Is(err, context.DeadlineExceeded) {
		a.usage.add(ended.last.usage)
		err = timeoutError{fmt.Errorf("no result within the --timeout of %v; the last failure: %v", a.timeout, ended.last)}
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = outOfTime(a.timeout, "no result")
	}
	if err == nil || a.salvaged == nil || errors.Is(err, context.Canceled) {
		return m, err
	}
	a.con.warn("%v", err)
	a.con.warn("the codemap is partial: it is what held of an answer that the model had yet to mend")
	return a.salvaged, nil
}

func (a *agent) converse(ctx context.Context) (*codemap, error) {
	a.history.open()
	for a.progress.stuck() == "" {
		if m, err := a.turn(ctx); m != nil || err != nil {
			return m, err
		}
	}
	if a.closing {
		return nil, outOfTime(a.timeout, "the model did not finish")
	}
	return nil, stuckError{fmt.Errorf("the model is stuck: %s\n"+
		"  choose a model that is better at calling tools with -m; --trace FILE records what it said", a.progress.stuck())}
}

// turn gets one message from the model and answers it. It returns a codemap if that ends the run.
func (a *agent) turn(ctx context.Context) (*codemap, error) {
	a.progress.beginTurn()
	r, err := a.ask(ctx)
	if f, ok := errors.AsType[*failure](err); ok && f.isBadToolCall() {
		a.progress.setback = f.cause
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if deadline, ok := ctx.Deadline(); ok {
		a.closeAt = deadline.Add(-max(a.timeout/4, 2*r.took))
	}
	if r.echo == nil {
		a.progress.setback = "an empty message"
		return nil, nil
	}
	a.history.addReply(r.echo)
	m, answers, err := a.act(ctx, r.calls)
	if m != nil || err != nil {
		return m, err
	}
	a.closing = a.closing || a.isLate()
	notice := a.finishNotice()
	if notice == "" {
		a.askedToFinish = 0
	} else {
		a.askedToFinish++
	}
	if r.cutOff {
		notice = strings.TrimSpace(askForLess + "\n" + notice)
	}
	a.history.addAnswers(answers, notice)
	return nil, nil
}

func (a *agent) isLate() bool { return !a.closeAt.IsZero() && !time.Now().Before(a.closeAt) }

// finishNotice tells the model why it must finish now, if it must.
func (a *agent) finishNotice() string {
	switch {
	case a.closing:
		return askToClose
	case a.progress.staleTurns >= fewStaleTurns:
		return askToGiveUp
	}
	return ""
}

// ask gets the model's next message, repairing the refusals that lmg's own request caused.
func (a *agent) ask(ctx context.Context) (*reply, error) {
	for {
		a.con.doing("round %d: waiting for the model", a.rounds+1)
		r, err := a.client.complete(ctx, request{messages: a.history.messages(), tools: a.tools(), cacheKey: a.cacheKey})
		if err == nil {
			a.account(r)
			return r, nil
		}
		f, ok := errors.AsType[*failure](err)
		if !ok || ctx.Err() != nil {
			return nil, err
		}
		a.usage.add(f.usage)
		repair := a.repair(f)
		a.trace.write(traceLine{Type: "error", Error: f.cause, Repair: repair})
		if repair == "" {
			return nil, f
		}
		a.con.debug("%s; %s", f.cause, repair)
	}
}

// repair says what it changed, or "" if it can do nothing. Each repair can be made only so often.
func (a *agent) repair(f *failure) string {
	if f.isOverflow(a.rounds > 0) {
		return a.history.shrink()
	}
	if how := a.client.repair(f); how != "" {
		return how
	}
	if f.mayBeAboutShape() && a.rounds == 0 {
		return a.history.inlineInstructions()
	}
	return ""
}

func (a *agent) account(r *reply) {
	a.rounds++
	u := r.usage
	a.usage.add(u)
	a.con.debug("round %d usage: input=%d output=%d cache-read=%d cache-create=%d",
		a.rounds, u.Input, u.Output, u.CacheRead, u.CacheCreate)
	a.trace.write(traceLine{Type: "round", Round: a.rounds, Usage: &u, Seconds: traceSeconds(r.took)})
}
