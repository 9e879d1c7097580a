// Getting the model's next message: repairing what the endpoint refuses, and counting what it costs.

package main

import (
	"context"
	"errors"
)

// ask gets the model's next message, repairing the refusals that lmg's own request caused.
func (a *agent) ask(ctx context.Context) (*reply, error) {
	for {
		a.con.doing("round %d: waiting for the model", a.rounds+1)
		req := request{messages: a.history.messages(), tools: a.tools(), cacheKey: a.cacheKey}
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
