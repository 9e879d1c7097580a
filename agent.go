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
	repo      *repo    // as commands see it
	box       *sandbox // the caller opens and closes it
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
	const cure = "raise it, or ask a narrower question"
	return timeoutError{fmt.Errorf("%s within the --timeout of %v\n  %s", what, timeout, cure)}
}

type agent struct {
	task
	client   *client
	ownsBox  bool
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

	if a.box == nil {
		a.box, err = openSandbox(ctx, t.repo, t.yolo, t.con)
		if err != nil {
			a.trace.close()
			return nil, err
		}
		a.repo, a.ownsBox = a.box.view(), true
	}

	t.con.debug("model=%s endpoint=%s sandbox=%s", t.cfg.model, t.cfg.where(), a.box.name())
	a.trace.write(traceLine{
		Type: "start", Format: traceFormat, Version: t.version,
		Model: t.cfg.model, Endpoint: t.cfg.where(), Sandbox: a.box.name(),
	})
	a.history = a.newHistory(ctx, budget)
	a.cacheKey = cacheKey(a.history.instructions)
	return a, nil
}

func (a *agent) close() {
	if a.ownsBox {
		a.box.close()
	}
	a.trace.close()
}

// answer returns the model's codemap; or, if the run fails after one was sent back, the true part of that.
// If the endpoint fails, the error is a *failure.
func (a *agent) answer(ctx context.Context) (*codemap, error) {
	m, err := a.converse(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = a.explainTimeout(err)
	}
	if err == nil || a.salvaged == nil || errors.Is(err, context.Canceled) {
		return m, err
	}
	a.con.warn("%v", err)
	a.con.warn("the codemap is partial: it is what held of an answer that the model had yet to mend")
	return a.salvaged, nil
}

// explainTimeout blames the endpoint if that was failing, since a narrower question would not help.
func (a *agent) explainTimeout(err error) error {
	ended, failing := errors.AsType[retriesEnded](err)
	if !failing {
		return outOfTime(a.timeout, "no result")
	}
	a.usage.add(ended.last.usage)
	const format = "no result within the --timeout of %v; the last failure: %v"
	return timeoutError{fmt.Errorf(format, a.timeout, ended.last)}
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
	const cure = "choose a model that is better at calling tools with -m; --trace FILE records what it said"
	return nil, stuckError{fmt.Errorf("the model is stuck: %s\n  %s", a.progress.stuck(), cure)}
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
		a.nudge(r)
		return nil, nil
	}
	a.history.addReply(r.echo)
	m, answers, err := a.act(ctx, r.calls)
	if m != nil || err != nil {
		return m, err
	}
	a.history.addAnswers(answers, a.notice(r))
	return nil, nil
}

// nudge answers an empty message. One may be a glitch; after that, the same request would only bring it again.
func (a *agent) nudge(r *reply) {
	a.progress.setback = "an empty message"
	if a.progress.idleTurns > 1 {
		a.history.addReply(encodeJSON(message{Role: "assistant", Content: ellipsis}))
		a.history.addAnswers([]message{{Role: "user", Content: askForFinish}}, a.notice(r))
	}
}

func (a *agent) isLate() bool { return !a.closeAt.IsZero() && !time.Now().Before(a.closeAt) }

// notice returns what lmg has to add at the end of a turn, and remembers asking the model to finish.
func (a *agent) notice(r *reply) string {
	var notices []string
	if r.cutOff {
		notices = append(notices, askForLess)
	}
	a.askedToFinish++
	switch {
	case a.isLate() || a.closing:
		a.closing = true
		notices = append(notices, askToClose)
	case a.progress.staleTurns >= fewStaleTurns:
		notices = append(notices, askToGiveUp)
	default:
		a.askedToFinish = 0
	}
	return strings.Join(notices, "\n")
}
