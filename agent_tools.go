// The model's two tools, bash and finish. Its mistakes become results; only the machine's are errors.

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc64"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	toolBash   = "bash"
	toolFinish = "finish"

	maxCalls    = 64        // in a turn
	maxCommand  = 100 * KiB // Linux takes no argument above 128 KiB
	maxFinishes = 3         // with false citations, before lmg prints the rest
)

var toolCatalog = sync.OnceValue(func() json.RawMessage {
	tool := func(name, description, parameter, schema string) string {
		return fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%q,"parameters":{"type":"object","properties":{%q:%s},"required":[%[3]q]}}}`,
			name, description, parameter, schema)
	}
	return []byte("[" +
		tool(toolBash, "Run a command at the repository's root, for up to 30 s and 32 KiB of output. Calls in one turn run in parallel.", "command", `{"type":"string"}`) + "," +
		tool(toolFinish, "Give the answer and end the run.", "codemap", portableSchema(gjson.Parse(schemaText))) + "]")
})

// act returns the codemap if the reply finished the run, and otherwise the messages that answer it.
func (a *agent) act(ctx context.Context, r *reply) (*codemap, []message, error) {
	if len(r.calls) == 0 {
		return nil, []message{{Role: "user", Content: askForFinish}}, nil
	}
	if c := r.calls[0]; len(r.calls) == 1 && c.name == toolFinish && c.arguments != nil {
		m, refusal := a.finish(ctx, c.arguments)
		return m, []message{{Role: "tool", Content: refusal, ToolCallID: c.id}}, ctx.Err()
	}
	results, err := a.runAll(ctx, r.calls)
	var answers []message
	for i, text := range fitResults(results) {
		answers = append(answers, message{Role: "tool", Content: text, ToolCallID: r.calls[i].id})
	}
	return nil, answers, err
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
		return "", "the arguments are cut off or not a valid JSON object. Send the call again, with every backslash and quote escaped."
	case c.name == toolFinish:
		return "", "finish was written before the results of the calls beside it. Read them, then call finish alone."
	case a.closing:
		return "", "there is no time left for commands."
	case json.Unmarshal(c.arguments, &arguments) != nil || strings.TrimSpace(arguments.Command) == "":
		return "", `bash needs one string, as in {"command": "ls"}.`
	case len(arguments.Command) > maxCommand:
		return "", fmt.Sprintf("the command is %v.", limitError(maxCommand))
	case strings.ContainsAny(arguments.Command, "\x00\uFFFD"): // the second marks text that decoding changed
		return "", `the command has a NUL or a broken character. Write such bytes as $'\xHH'.`
	}
	return arguments.Command, ""
}

// runAll runs a turn's commands concurrently, and returns a result for each call, in order.
func (a *agent) runAll(ctx context.Context, calls []call) ([]result, error) {
	// Commands stop in time for one more round, though each turn that was promised gets a moment.
	var stopAt time.Time
	if deadline, ok := ctx.Deadline(); ok {
		stopAt = time.Now().Add(max(time.Until(a.closeAt), time.Until(deadline)/4))
	}
	results, errs, commands := make([]result, len(calls)), make([]error, len(calls)), make([]string, len(calls))
	slots := make(chan struct{}, maxParallel)
	var wg sync.WaitGroup
	for i, c := range calls {
		var refusal string
		if commands[i], refusal = a.command(c, i); refusal != "" {
			a.con.debug("round %d: %s not run: %s", a.rounds, c.name, refusal)
			results[i].notes = "Error: not run: " + refusal
			continue
		}
		a.idle = 0
		a.con.debug("round %d: $ %s", a.rounds, strings.ReplaceAll(clip(commands[i], 2*KiB), "\n", "\n  "))
		a.con.doing("round %d: $ %s", a.rounds, commands[i])
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			limit := commandTimeout
			if !stopAt.IsZero() {
				limit = min(limit, time.Until(stopAt))
			}
			results[i], errs[i] = a.box.run(ctx, commands[i], limit)
		})
	}
	wg.Wait()
	for i, command := range commands {
		if command != "" && a.repeats(command, results[i]) {
			results[i].note("you ran this before and got the same output; try something else, or answer")
		}
	}
	return results, cmp.Or(ctx.Err(), cmp.Or(errs...))
}

func (a *agent) repeats(command string, r result) bool {
	if a.outputs == nil {
		a.outputs = map[string]uint64{}
	}
	before, ran := a.outputs[command]
	a.outputs[command] = crc64.Checksum([]byte(r.output+r.notes), crc64.MakeTable(crc64.ISO))
	return ran && before == a.outputs[command]
}

// finish returns the codemap to print, or else every fault that the model has to mend.
func (a *agent) finish(ctx context.Context, arguments []byte) (*codemap, string) {
	a.con.doing("round %d: checking the citations", a.rounds)
	m, faults := parseFinish(arguments)
	unverified := newChecker(a.repo, a.con).verify(ctx, m.Nodes)
	if len(faults) == 0 {
		a.finishes++
	}
	late := !a.closeAt.IsZero() && time.Now().After(a.closeAt)
	lastChance := a.finishes >= maxFinishes || a.closing || late || a.idle == maxIdle
	if len(faults) > 0 || len(unverified) > 0 && !lastChance {
		refusal := "Invalid codemap:\n- " + strings.Join(firstFaults(append(faults, describeFaults(unverified)...)), "\n- ")
		a.con.debug("round %d: %s", a.rounds, refusal)
		return nil, clip(refusal, maxResult-KiB) + "\nMend these and call finish again with the whole codemap."
	}
	if len(unverified) > 0 {
		a.con.warn("%d of %d citations could not be verified: they are under \"unverified\", and the status is partial", len(unverified), len(m.Nodes))
		m.setAside(unverified)
	}
	if a.closing {
		m.Status = statusPartial
	}
	m.Usage = &a.usage
	return m, ""
}
