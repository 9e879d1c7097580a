// The model's two tools, and what each of its calls gets in return.

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	toolBash   = "bash"
	toolFinish = "finish"

	maxCalls      = 64              // in a turn
	maxCommand    = 100 * KiB       // Linux takes no argument above 128 KiB
	maxCallOutput = maxResult - KiB // which leaves room for lmg's notes
	maxTurnOutput = 120 * KiB

	repeatNote  = "you ran this before and got the same output; try something else, or answer"
	replaceNote = "rg's -r means --replace, so these matches are not the files' text; rg is recursive without it"
)

// rgReplace matches grep's -r, alone or among other letters, given to rg.
var rgReplace = regexp.MustCompile(`\brg\b('[^']*'|"[^"]*"|[^'"|;&\n])* -[cilnsvwFHIPSU]*r`)

// tools is the catalog, until the model has ignored a request to finish. A change costs the provider's cache.
func (a *agent) tools() json.RawMessage {
	if a.askedToFinish < 2 {
		return toolCatalog
	}
	return []byte(gjson.GetBytes(toolCatalog, `#(function.name=="finish")#`).Raw)
}

// act returns the codemap if the calls finish the run, and otherwise the messages that answer them.
func (a *agent) act(ctx context.Context, calls []call) (m *codemap, answers []message, err error) {
	if len(calls) == 0 {
		a.setback = "prose or an empty message instead of a call"
		return nil, []message{{Role: "user", Content: askForFinish}}, nil
	}
	var results []string
	if c := calls[0]; len(calls) == 1 && c.name == toolFinish && c.arguments != nil {
		m, a.setback = a.finish(ctx, c.arguments)
		results = []string{a.setback}
	} else {
		results, err = a.runAll(ctx, calls)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil { // a check that was cut short proves nothing
		return nil, nil, err
	}
	for i, text := range results {
		answers = append(answers, message{Role: "tool", Content: text, ToolCallID: calls[i].id})
	}
	return m, answers, nil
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
	case a.closing || time.Until(a.stopAt) <= 0:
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

// runAll runs a turn's commands concurrently, and returns a result for each call.
// Its error is the machine's, never a command's.
func (a *agent) runAll(ctx context.Context, calls []call) (results []string, err error) {
	jobs := make([]job, len(calls))
	errs := make([]error, len(calls))
	slots := make(chan struct{}, maxParallel)
	var wg sync.WaitGroup
	for i, c := range calls {
		slots <- struct{}{}
		j := &jobs[i]
		if j.command, j.refusal = a.command(c, i); j.refusal != "" {
			a.con.debug("round %d: a call is not run: %s", a.rounds, j.refusal)
			<-slots
			continue
		}
		a.con.debug("round %d: $ %s", a.rounds, strings.ReplaceAll(clip(j.command, 2*KiB), "\n", "\n  "))
		a.con.doing("round %d: $ %s", a.rounds, j.command)
		wg.Go(func() {
			j.result, errs[i] = a.box.run(ctx, j.command, min(commandTimeout, time.Until(a.stopAt)))
			<-slots
		})
	}
	wg.Wait()

	// The longest outputs give way first.
	var sizes []int
	for _, j := range jobs {
		sizes = append(sizes, len(j.output))
	}
	limit := min(fairShare(sizes, maxTurnOutput), maxCallOutput)
	for _, j := range jobs {
		results = append(results, a.report(j, limit))
	}
	return results, cmp.Or(errs...)
}

// report writes a job's result, with at most limit bytes of its output, and notes whether it was progress.
func (a *agent) report(j job, limit int) string {
	if j.refusal != "" {
		a.setback = j.refusal
		return "Error: not run: " + j.refusal
	}
	text := cmp.Or(wholeLines(j.output, limit), prefix(j.output, limit))
	if missing := j.missing + len(j.output) - len(text); missing > 0 {
		j.note("truncated: %d more bytes; narrow the command with a path, a stricter pattern, -l or a range of lines",
			missing)
	} else if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}

	if rgReplace.MatchString(j.command) {
		j.note(replaceNote)
	}

	sum := unorderedChecksum(text + j.notes)
	earlier, seen := a.results[sum]
	a.results[sum] = j.command
	a.ran = append(a.ran, j)
	a.prose = ""
	a.idleTurns, a.setback = 0, "a result that it had seen"
	if !seen {
		a.staleTurns = 0
	} else if earlier == j.command {
		j.note(repeatNote)
	}

	if j.notes == "" {
		return text
	}
	return strings.TrimSuffix(text, "\n") + "\n" + j.notes
}

// unorderedChecksum is the same for any order of the lines, since rg's differs from run to run.
func unorderedChecksum(text string) (sum uint32) {
	for line := range strings.Lines(text) {
		sum += crc32.ChecksumIEEE([]byte(line))
	}
	return sum
}
