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
	if a.progress.askedToFinish < 2 {
		return toolCatalog
	}
	return []byte(gjson.GetBytes(toolCatalog, `#(function.name=="finish")#`).Raw)
}

func (a *agent) act(ctx context.Context, calls []call) (t turn, err error) {
	switch {
	case len(calls) == 0:
		t.setback = "prose or an empty message instead of a call"
		t.answers = []message{{Role: "user", Content: askForFinish}}
	case len(calls) == 1 && calls[0].name == toolFinish && calls[0].arguments != nil:
		t.codemap, t.setback = a.finish(ctx, calls[0].arguments)
		t.answers = []message{toolAnswer(calls[0], t.setback)}
	default:
		t, err = a.runAll(ctx, calls)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil { // a check that was cut short proves nothing
		return turn{}, err
	}
	return t, nil
}

func toolAnswer(c call, text string) message {
	return message{Role: "tool", Content: text, ToolCallID: c.id}
}

// A bashCall is a call's command and then its result; or else why nothing will run.
type bashCall struct {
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

// runAll runs a turn's commands concurrently. Its error is the machine's, never a command's.
func (a *agent) runAll(ctx context.Context, calls []call) (t turn, err error) {
	runs := make([]bashCall, len(calls))
	errs := make([]error, len(calls))
	slots := make(chan struct{}, maxParallel)
	var wg sync.WaitGroup
	for i, c := range calls {
		slots <- struct{}{}
		run := &runs[i]
		run.command, run.refusal = a.command(c, i)
		if run.refusal != "" {
			a.con.debug("round %d: a call is not run: %s", a.rounds, run.refusal)
			<-slots
			continue
		}
		a.con.debug("round %d: $ %s", a.rounds, strings.ReplaceAll(clip(run.command, 2*KiB), "\n", "\n  "))
		a.con.doing("round %d: $ %s", a.rounds, run.command)
		wg.Go(func() {
			run.result, errs[i] = a.box.run(ctx, run.command, min(commandTimeout, time.Until(a.stopAt)))
			<-slots
		})
	}
	wg.Wait()

	// The longest outputs give way first.
	var sizes []int
	for _, run := range runs {
		sizes = append(sizes, len(run.output))
	}
	limit := min(fairShare(sizes, maxTurnOutput), maxCallOutput)
	for i, run := range runs {
		text, gained := a.report(run, limit)
		t.answers = append(t.answers, toolAnswer(calls[i], text))
		t.gain = max(t.gain, gained)
		t.setback = cmp.Or(run.refusal, "a result that it had seen")
	}
	return t, cmp.Or(errs...)
}

// report writes a call's result, with at most limit bytes of its output.
func (a *agent) report(run bashCall, limit int) (string, gain) {
	if run.refusal != "" {
		return "Error: not run: " + run.refusal, idleTurn
	}
	text := cmp.Or(wholeLines(run.output, limit), prefix(run.output, limit))
	if missing := run.missing + len(run.output) - len(text); missing > 0 {
		run.note("truncated: %d more bytes; narrow the command with a path, a stricter pattern, -l or a range of lines",
			missing)
	} else if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}

	if rgReplace.MatchString(run.command) {
		run.note(replaceNote)
	}

	sum := unorderedChecksum(text + run.notes)
	earlier, seen := a.results[sum]
	a.results[sum] = run.command
	run.output = prefix(run.output, limit) // the rest was not seen
	a.ran = append(a.ran, run)
	a.prose = ""
	if seen && earlier == run.command {
		run.note(repeatNote)
	}
	if run.notes != "" {
		text = strings.TrimSuffix(text, "\n") + "\n" + run.notes
	}
	if seen {
		return text, staleTurn
	}
	return text, newResult
}

// unorderedChecksum is the same for any order of the lines, since rg's differs from run to run.
func unorderedChecksum(text string) (sum uint32) {
	for line := range strings.Lines(text) {
		sum += crc32.ChecksumIEEE([]byte(line))
	}
	return sum
}
