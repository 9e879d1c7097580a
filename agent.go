// The loop: ask the model, do what it asks, until it finishes.
//
// The model's mistakes go back to the model as results; only the machine's end the run.

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	askForFinish = "Only tool calls reach the user. " +
		"Call the finish tool with your codemap now, or the bash tool to keep looking."
	askForLess  = "Your reply was cut off for lack of room: write less."
	askToGiveUp = "[lmg: your last turns brought nothing new. Call finish now with what you have.]"
	askToClose  = "[lmg: time is nearly up, and no more commands will run. Call finish now with what you have.]"
)

// A task is a question, and all that the user chose about how to answer it.
type task struct {
	inquiry
	repo      scannedRepo
	box       *sandbox // the caller opens and closes it
	cfg       *config
	con       *console
	version   string
	timeout   time.Duration // the whole run's, which ctx enforces; or 0
	traceFile string
	reader    reader
}

// A stuckError says that the model will not finish.
type stuckError struct{ error }

// A timeoutError says that the time ran out with no result.
type timeoutError struct{ error }

func outOfTime(timeout time.Duration, what string) error {
	return timeoutError{fmt.Errorf("%s within the --timeout of %v\n"+
		"  raise it, or ask a narrower question", what, timeout)}
}

type agent struct {
	task
	client  *client
	history *history
	trace   *trace

	began  time.Time
	usage  usage
	rounds int

	finishes int // that were schema-valid
	sentBack map[doubt]time.Time
	salvaged *codemap // the true part of the latest finish that went back
	doubts   []doubt  // about the codemap that would be printed
	prose    string   // the longest message with no call since the last command; a later one often only apologises

	ran      []bashCall
	results  map[uint32]string // for each one's checksum, the command that last gave it
	progress progress

	closeAt time.Time // from then on, the model is told that time is nearly up
	closing bool      // it has been told
	stopAt  time.Time // when this turn's commands are stopped
}

// newAgent finds whatever will fail on this machine before anything is paid for.
func newAgent(t task) (*agent, error) {
	now := time.Now()
	never := now.AddDate(100, 0, 0)
	a := &agent{
		task: t, began: now, closeAt: never, stopAt: never,
		sentBack: map[doubt]time.Time{}, results: map[uint32]string{},
	}
	var err error
	if a.client, err = newClient(t.cfg, t.con); err != nil {
		return nil, err
	}
	if a.trace, err = openTrace(t.traceFile, t.con); err != nil {
		return nil, err
	}
	t.con.debug("model=%s endpoint=%s sandbox=%s", t.cfg.model, t.cfg.where(), a.box.name())
	a.trace.write(traceLine{
		Type: "start", Format: traceFormat, Version: t.version,
		Model: t.cfg.model, Endpoint: t.cfg.where(), Sandbox: a.box.name(),
	})
	return a, nil
}

func (a *agent) close() { a.trace.close() }

// answer returns the model's codemap; or, if the run fails after one was sent back, the true part of that.
// If the endpoint fails, the error is a *failure.
func (a *agent) answer(ctx context.Context) (*codemap, error) {
	m, err := a.converse(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = a.explainTimeout(err)
	}
	if err != nil {
		if errors.Is(err, context.Canceled) {
			return nil, err
		}
		if a.salvaged == nil {
			a.quoteProse()
			return nil, err
		}
		a.con.warn("%v", err)
		a.con.warn("the codemap is partial: it is what held of an answer that the model had yet to correct")
		m = a.salvaged
	}
	for _, x := range a.doubts {
		a.con.warn("the codemap is partial: %s", x.cause)
	}
	return m, nil
}

// quoteProse passes on what was paid for, though it cannot be the result.
func (a *agent) quoteProse() {
	const maxQuoted = 4 * KiB
	if a.prose != "" {
		quoted := strings.ReplaceAll(clip(a.con.secrets.redact(a.prose), maxQuoted), "\n", "\n  > ")
		a.con.warn("the model answered only in prose, which is unchecked:\n  > %s", quoted)
	}
}

// explainTimeout blames the endpoint if that was failing, since a narrower question would not help.
func (a *agent) explainTimeout(err error) error {
	ended, failing := errors.AsType[retriesEnded](err)
	if !failing {
		return outOfTime(a.timeout, "no result")
	}
	a.usage.add(ended.last.usage)
	return timeoutError{fmt.Errorf("no result within the --timeout of %v; the last failure: %v", a.timeout, ended.last)}
}

func (a *agent) converse(ctx context.Context) (*codemap, error) {
	a.history.open()
	for !a.progress.isStuck() {
		t, err := a.takeTurn(ctx)
		if t.codemap != nil || err != nil {
			return t.codemap, err
		}
		a.progress.count(t.gain, t.setback)
		if t.answers != nil {
			a.urgeToFinish(t.lastAnswer())
			a.history.addAnswers(t.answers)
		}
	}
	if a.closing {
		return nil, outOfTime(a.timeout, "the model did not finish")
	}
	return nil, stuckError{fmt.Errorf("the model is stuck: its last turns brought nothing new; the last: %.600s\n"+
		"  choose a model that is better at calling tools with -m; --trace FILE records what it said",
		oneLine(a.progress.setback))}
}

func (a *agent) isLate() bool { return a.closing || time.Until(a.closeAt) <= 0 }

// A turn is what came of one message from the model.
type turn struct {
	codemap *codemap  // if it ends the run
	answers []message // none if the same request is to be sent again
	gain    gain
	setback string // why, if it gained nothing
}

// lastAnswer is where lmg's notices go, because some chat templates refuse a user message after a result.
func (t turn) lastAnswer() *message { return &t.answers[len(t.answers)-1] }

func (a *agent) takeTurn(ctx context.Context) (turn, error) {
	r, err := a.nextReply(ctx)
	if f, ok := errors.AsType[*failure](err); ok && f.isBadToolCall() {
		return turn{gain: idleTurn, setback: f.cause}, nil
	}
	if err != nil {
		return turn{}, err
	}
	a.planForDeadline(ctx, r.took)
	if r.echo == nil && a.progress.idle == 0 { // one empty message may be a glitch
		return turn{gain: idleTurn}, nil
	}
	a.history.addReply(r.echo)
	if r.calls == nil && len(r.prose) > len(a.prose) {
		a.prose = r.prose
	}
	t, err := a.act(ctx, r.calls)
	if err == nil && r.cutOff {
		t.lastAnswer().addLine(askForLess)
	}
	return t, err
}

// planForDeadline has commands stop in time for one more round, but those that the model was promised get a moment.
func (a *agent) planForDeadline(ctx context.Context, round time.Duration) {
	if deadline, ok := ctx.Deadline(); ok {
		a.closeAt = deadline.Add(-max(a.timeout/4, 2*round))
		a.stopAt = time.Now().Add(max(time.Until(a.closeAt), time.Until(deadline)/4))
	}
}

// urgeToFinish adds a notice if time is short, or the model's turns bring nothing new.
func (a *agent) urgeToFinish(answer *message) {
	switch {
	case a.isLate():
		a.closing = true
		answer.addLine(askToClose)
		a.progress.askedToFinish++
	case a.progress.stale >= fewStaleTurns:
		answer.addLine(askToGiveUp)
		a.progress.askedToFinish++
	default:
		a.progress.askedToFinish = 0
	}
}

// nextReply gets the model's next message, repairing the refusals that lmg's own request caused.
func (a *agent) nextReply(ctx context.Context) (*reply, error) {
	for {
		a.con.doing("round %d: waiting for the model", a.rounds+1)
		req := request{messages: a.history.messages(), tools: a.tools(), cacheKey: a.history.cacheKey()}
		r, err := a.client.complete(ctx, req)
		if err == nil {
			a.account(r)
			return r, nil
		}
		f, ok := errors.AsType[*failure](err)
		if !ok || ctx.Err() != nil {
			return nil, err
		}
		a.usage.add(f.usage)
		what, ok := a.adaptTo(f)
		a.trace.write(traceLine{Type: "error", Error: f.cause, Repair: what})
		if !ok {
			return nil, f
		}
		a.con.debug("%s; %s", f.cause, what)
	}
}

// adaptTo changes the next request, and says how. Each change can be made only so often.
func (a *agent) adaptTo(f *failure) (what string, ok bool) {
	if f.isOverflow(a.rounds > 0) {
		return a.history.shrink()
	}
	if what, ok := a.client.repair(f); ok {
		return what, true
	}
	if f.mayBeAboutShape() && a.rounds == 0 {
		return a.history.inlineInstructions()
	}
	return "", false
}

func (a *agent) account(r *reply) {
	a.rounds++
	u := r.usage
	a.usage.add(u)
	a.con.debug("round %d usage: input=%d output=%d cache-read=%d cache-create=%d",
		a.rounds, u.Input, u.Output, u.CacheRead, u.CacheCreate)
	a.trace.write(traceLine{Type: "round", Round: a.rounds, Usage: &u, Seconds: r.took.Seconds()})
}
