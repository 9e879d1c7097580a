// The loop: ask the model, do what it asks, until it finishes.

package main

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"time"
)

const (
	maxIdle = 8 // turns in a row that neither run a command nor finish

	askForFinish = "That was text, and only tool calls reach the user. Call the finish tool with your codemap now, or the bash tool to keep looking."
	askForLess   = "Your reply was cut off for lack of room: write less."
	askToClose   = "[lmg: time is nearly up, and no more commands will run. Call finish now with what you have.]"
)

type agent struct {
	client  *client
	box     *sandbox
	repo    *repo
	history *history
	con     *console
	trace   *trace

	usage    usage
	rounds   int
	idle     int
	finishes int               // that were schema-valid
	outputs  map[string]uint64 // a hash of each command's latest output
	previous *reply            // nil after the history shrank
	warned   bool              // about truncation
	closeAt  time.Time         // when the model is told to finish; zero with no deadline
	closing  bool              // it has been told
}

func (a *agent) answer(ctx context.Context, timeout time.Duration) (*codemap, error) {
	var trouble string // the latest reason that a turn achieved nothing
	for a.idle < maxIdle {
		a.idle++ // until a command runs
		r, err := a.ask(ctx)
		if f, ok := errors.AsType[*failure](err); ok && f.isBadToolCall() {
			trouble = f.cause
			continue
		} else if err != nil {
			return nil, exitError{exitRemote, err}
		}
		if deadline, ok := ctx.Deadline(); ok {
			a.closeAt = deadline.Add(-max(timeout/4, 2*r.took))
		}
		if r.echo == nil {
			trouble = "an empty message"
			continue
		}
		m, answers, err := a.act(ctx, r)
		if err != nil {
			return nil, err
		}
		if m != nil {
			a.history.addTurn(r.echo, nil, "")
			return m, nil
		}
		a.history.addTurn(r.echo, answers, a.notice(r))
		if trouble = answers[0].Content; len(r.calls) == 0 {
			trouble = "prose instead of a call"
		}
	}
	if a.closing {
		return nil, exitError{exitTimeout, fmt.Errorf("the model did not finish when the --timeout of %v was nearly up\n  raise it, or ask a narrower question", timeout)}
	}
	return nil, exitError{exitRemote, fmt.Errorf("the model is stuck: %d turns in a row neither ran a command nor finished; the last: %s\n  choose a model that is better at calling tools with -m; --trace FILE records what it said",
		maxIdle, clip(oneLine(trouble), 600))}
}

// notice returns what lmg has to add at the end of a turn.
func (a *agent) notice(r *reply) string {
	if a.closing = a.closing || !a.closeAt.IsZero() && !time.Now().Before(a.closeAt); a.closing {
		return askToClose
	}
	if r.cutOff {
		return askForLess
	}
	return ""
}

// ask gets the model's next message, mending the refusals that lmg's own request caused.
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
		repair := a.mend(f)
		a.trace.write(traceLine{Type: "error", Error: f.cause, Repair: repair})
		if repair == "" {
			return nil, f
		}
		a.con.debug("%s; %s", f.cause, repair)
	}
}

// mend says what it changed, or "" if it can do nothing. Each repair can be made only so often.
func (a *agent) mend(f *failure) string {
	if f.isOverflow(a.rounds > 0) {
		a.previous = nil
		return a.history.shrink()
	}
	if how := a.client.repair(f); how != "" {
		return how
	}
	if f.mayBeAboutShape() && a.rounds == 0 && a.history.synthetic() {
		a.history.inline = true
		a.history.open()
		return "moving the instructions into the user message"
	}
	return ""
}

func (a *agent) account(r *reply) {
	a.rounds++
	a.usage.add(r.usage)
	u := r.usage
	a.con.debug("round %d usage: input=%d output=%d cache-read=%d cache-create=%d", a.rounds, u.Input, u.Output, u.CacheRead, u.CacheCreate)
	a.trace.write(traceLine{Type: "round", Round: a.rounds, Usage: &u, Seconds: seconds(r.took)})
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
