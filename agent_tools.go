// The model's two tools, and what each of its calls gets in return.

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	toolBash   = "bash"
	toolFinish = "finish"

	maxCalls   = 64        // in a turn
	maxCommand = 100 * KiB // Linux takes no argument above 128 KiB

	noTimeLeft = "there is no time left for commands."
)

// tools is the catalog, until the model has ignored a request to finish. A change costs the provider's cache.
func (a *agent) tools() json.RawMessage {
	if a.askedToFinish < 2 {
		return toolCatalog
	}
	return []byte(gjson.GetBytes(toolCatalog, `#(function.name=="`+toolFinish+`")#`).Raw)
}

// act returns the codemap if the calls finish the run, and otherwise the messages that answer them.
func (a *agent) act(ctx context.Context, calls []call) (*codemap, []message, error) {
	if len(calls) == 0 {
		a.progress.setback = "prose instead of a call"
		return nil, []message{{Role: "user", Content: askForFinish}}, nil
	}
	if c := calls[0]; len(calls) == 1 && c.name == toolFinish && c.arguments != nil {
		m, refusal := a.finish(ctx, c.arguments)
		if ctx.Err() != nil { // the check was cut short
			return nil, nil, ctx.Err()
		}
		a.progress.setback = refusal
		return m, []message{{Role: "tool", Content: refusal, ToolCallID: c.id}}, nil
	}

	jobs := make([]*job, len(calls))
	for i, c := range calls {
		command, refusal := a.command(c, i)
		jobs[i] = &job{command: command, refusal: refusal}
	}
	if err := a.runAll(ctx, jobs); err != nil {
		return nil, nil, err
	}
	a.record(jobs)
	var answers []message
	for i, text := range fitResults(jobs) {
		answers = append(answers, message{Role: "tool", Content: text, ToolCallID: calls[i].id})
	}
	return nil, answers, nil
}

// A job is a call's command and then its result; or else why nothing will run.
type job struct {
	command string
	refusal string
	result
}

// command returns what a call asks to run, or else why nothing will.
func (a *agent) command(c call, position int) (command, refusal string) {
	var arguments struct{ Command string }
	switch {
	case position >= maxCalls:
		return "", fmt.Sprintf("the limit is %d calls a turn.", maxCalls)
	case c.name != toolBash && c.name != toolFinish:
		return "", fmt.Sprintf("there is no tool %q. The tools are bash and finish.", c.name)
	case c.arguments == nil:
		return "", "the arguments are cut off or not a valid JSON object. " +
			"Send the call again, with every backslash and quote escaped."
	case c.name == toolFinish:
		return "", "finish was written before the results of the calls beside it. Read them, then call finish alone."
	case a.closing:
		return "", noTimeLeft
	case json.Unmarshal(c.arguments, &arguments) != nil || strings.TrimSpace(arguments.Command) == "":
		return "", `bash needs one string, as in {"command": "ls"}.`
	case len(arguments.Command) > maxCommand:
		return "", fmt.Sprintf("the command is %v.", limitError(maxCommand))
	case strings.ContainsAny(arguments.Command, "\x00\uFFFD"): // the second marks text that decoding changed
		return "", `the command has a NUL or a broken character. Write such bytes as $'\xHH'.`
	}
	return arguments.Command, ""
}

// runAll runs a turn's commands concurrently. Its error is the machine's, never a command's.
func (a *agent) runAll(ctx context.Context, jobs []*job) error {
	timeLimit := a.commandClock(ctx)
	errs := make([]error, len(jobs))
	slots := make(chan struct{}, maxParallel)
	var wg sync.WaitGroup
	for i, j := range jobs {
		if j.refusal != "" {
			continue
		}
		slots <- struct{}{}
		limit := timeLimit()
		if ctx.Err() != nil || limit <= 0 {
			j.refusal = noTimeLeft
			<-slots
			continue
		}
		a.con.debug("round %d: $ %s", a.rounds, strings.ReplaceAll(clip(j.command, 2*KiB), "\n", "\n  "))
		a.con.doing("round %d: $ %s", a.rounds, j.command)
		wg.Go(func() {
			j.result, errs[i] = a.box.run(ctx, j.command, limit)
			<-slots
		})
	}
	wg.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// commandClock returns a function that says how long a command of this turn may run if it starts now.
// Commands stop in time for one more round, though each turn that was promised gets a moment.
func (a *agent) commandClock(ctx context.Context) func() time.Duration {
	deadline, ok := ctx.Deadline()
	if !ok {
		return func() time.Duration { return commandTimeout }
	}
	stopAt := time.Now().Add(max(time.Until(a.closeAt), time.Until(deadline)/4))
	return func() time.Duration { return min(commandTimeout, time.Until(stopAt)) }
}

// record notes what the jobs brought, and tells the model of a repeat.
func (a *agent) record(jobs []*job) {
	for _, j := range jobs {
		if j.refusal != "" {
			a.progress.setback = j.refusal
			a.con.debug("round %d: a call is not run: %s", a.rounds, j.refusal)
		} else if a.progress.record(j.command, j.output+j.notes) {
			j.note("you ran this before and got the same output; try something else, or answer")
		}
	}
}
