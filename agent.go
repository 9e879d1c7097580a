// The loop: ask the model, do what it asks, until it finishes.
//
// The model's mistakes go back to the model as results; only the machine's end the run.

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"time"
)

const (
	maxIdleTurns = 8 // in a row that neither run a command nor finish

	askForFinish = "That was text, and only tool calls reach the user. " +
		"Call the finish tool with your codemap now, or the bash tool to keep looking."
	askForLess = "Your reply was cut off for lack of room: write less."
	askToClose = "[lmg: time is nearly up, and no more commands will run. Call finish now with what you have.]"
)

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

type agent struct {
	task
	client  *client
	box     *sandbox
	history *history
	trace   *trace

	usage     usage
	rounds    int
	idleTurns int
	setback   string            // the latest reason that a turn achieved nothing
	finishes  int               // that were schema-valid
	outputs   map[string]result // each command's latest
	previous  *reply            // nil after the history shrank
	warned    bool              // about truncation
	closeAt   time.Time         // when the model is told to finish; zero with no deadline
	closing   bool              // it has been told
}

// newAgent finds whatever will fail on this machine before anything is paid for.
func newAgent(ctx context.Context, t task) (a *agent, err error) {
	a = &agent{task: t, outputs: map[string]result{}}
	a.client, err = newClient(t.cfg, t.con, "lmg-"+rand.Text())
	if err != nil {
		return nil, err
	}
	a.trace, err = openTrace(t.traceFile, t.con)
	if err != nil {
		return nil, err
	}

	t.con.doing("surveying the repository")
	surveyed := sync.OnceValue(func() *survey { return takeSurvey(ctx, t.repo, t.inquiry) })
	go surveyed() // while the sandbox is probed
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
	a.history = &history{
		inquiry:      t.inquiry,
		instructions: readInstructions(a.box.view(), t.con),
		setting:      a.box.describe(),
		survey:       func(budget int) string { return surveyed().describe(budget) },
		surveyBudget: surveyBudget,
		secrets:      t.con.secrets,
		trace:        a.trace,
	}
	return a, nil
}

func (a *agent) close() {
	a.box.close()
	a.trace.close()
}

// answer takes turns until the model finishes. If the endpoint fails, the error is a *failure.
func (a *agent) answer(ctx context.Context) (*codemap, error) {
	a.history.open()
	for a.idleTurns < maxIdleTurns {
		if m, err := a.turn(ctx); m != nil || err != nil {
			return m, err
		}
	}
	if a.closing {
		return nil, timeoutError{fmt.Errorf("the model did not finish when the --timeout of %v was nearly up\n"+
			"  raise it, or ask a narrower question", a.timeout)}
	}
	return nil, stuckError{fmt.Errorf(
		"the model is stuck: %d turns in a row neither ran a command nor finished; the last: %s\n"+
			"  choose a model that is better at calling tools with -m; --trace FILE records what it said",
		maxIdleTurns, clip(oneLine(a.setback), 600))}
}

// turn gets one message from the model and answers it. It returns a codemap if that ends the run.
func (a *agent) turn(ctx context.Context) (*codemap, error) {
	a.idleTurns++ // until a command runs
	r, err := a.ask(ctx)
	if f, ok := errors.AsType[*failure](err); ok && f.isBadToolCall() {
		a.setback = f.cause
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if deadline, ok := ctx.Deadline(); ok {
		a.closeAt = deadline.Add(-max(a.timeout/4, 2*r.took))
	}
	if r.echo == nil {
		a.setback = "an empty message"
		return nil, nil
	}
	a.history.addReply(r.echo)
	m, answers, err := a.act(ctx, r.calls)
	if m != nil || err != nil {
		return m, err
	}
	a.closing = a.closing || a.isLate()
	a.history.addAnswers(answers, a.notice(r))
	return nil, nil
}

func (a *agent) isLate() bool { return !a.closeAt.IsZero() && !time.Now().Before(a.closeAt) }

// notice returns what lmg has to add at the end of a turn.
func (a *agent) notice(r *reply) string {
	switch {
	case a.closing:
		return askToClose
	case r.cutOff:
		return askForLess
	}
	return ""
}

// ask gets the model's next message, repairing the refusals that lmg's own request caused.
func (a *agent) ask(ctx context.Context) (*reply, error) {
	for {
		a.con.doing("round %d: waiting for the model", a.rounds+1)
		r, err := a.client.complete(ctx, request{messages: a.history.messages(), tools: toolCatalog()})
		if err == nil {
			a.account(r)
			return r, nil
		}
		f, ok := errors.AsType[*failure](err)
		if !ok || ctx.Err() != nil {
			return nil, err
		}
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
		a.previous = nil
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
	if !a.warned && truncated(a.previous, r) {
		a.warned = true
		a.con.warn("the server seems to be dropping part of the conversation: it read %d tokens of %d KiB\n  raise its context size, as in: OLLAMA_CONTEXT_LENGTH=64000 ollama serve", u.Input, r.sent/KiB)
	}
	a.previous = r
}

// truncated reports whether the request grew while the tokens that the server read did not, or
// whether Ollama read just a round number of them, which is its context size.
func truncated(before, now *reply) bool {
	if now.ollama && bits.OnesCount64(uint64(now.usage.Input)) == 1 {
		return true
	}
	const plausible = 1000 // the system prompt and the tools are about this many; a lower count is made up
	if before == nil || before.usage.Input < plausible || now.usage.Input == 0 {
		return false
	}
	grew := now.sent - before.sent
	return grew > 0 && now.usage.Input < before.usage.Input || grew > KiB && now.usage.Input == before.usage.Input
}
