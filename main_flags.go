// The command line.

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const helpText = `lmg answers one question about a repository with a JSON codemap of checked citations.

usage: lmg [flags] QUESTION|-                       ask a model; - reads the question from stdin
       lmg [-C DIR] --leads QUESTION|-              rank the code for a question, with no model
       lmg [-C DIR] [--excerpts] --check [FILE]     hold a saved codemap against the files
       lmg --render text|mermaid [FILE]             show a saved codemap
       lmg --skill | --help | --version             --skill prints instructions for coding agents

  -C DIR              the repository's root (default: the working directory)
  -m MODEL            the model
  -e URL              an OpenAI-compatible endpoint
  --excerpts          add the cited lines to each node
  --timeout DURATION  bound the run (90s, 5m), and ask for a partial answer near the end
  --trace FILE        write the conversation to FILE as JSON Lines
  --verbose           print commands and token usage to stderr
  --yolo              run the model's commands with no sandbox

Flags override LMG_ENDPOINT, LMG_API_KEY, LMG_MODEL and LMG_EXTRA_JSON, which
override "endpoint", "api_key", "model" and "extra" in ~/.lmg.json.

Exit status: 0 done; 1 usage, config, sandbox or a stale codemap; 2 the endpoint
or the model failed; 124 out of time; 128+N signal N.

example: lmg --excerpts 'Where is session expiry handled?' | lmg --render text
`

// A mode is what lmg does in a run, named by the flag that chooses it.
type mode string

const (
	modeAsk     mode = ""
	modeLeads   mode = "leads"
	modeCheck   mode = "check"
	modeRender  mode = "render"
	modeHelp    mode = "help"
	modeVersion mode = "version"
	modeSkill   mode = "skill"
)

// modeFlags are in order of precedence.
var modeFlags = []mode{modeHelp, modeVersion, modeSkill, modeLeads, modeCheck}

func (m mode) printsText() bool { return m == modeHelp || m == modeVersion || m == modeSkill }

func (m mode) takesFile() bool { return m == modeCheck || m == modeRender }

type options struct {
	mode     mode
	operand  string // the question or the file; "-" is stdin
	root     string
	model    string
	endpoint string
	form     string
	trace    string
	timeout  time.Duration
	excerpts bool
	verbose  bool
	yolo     bool
}

func (o *options) flags() *flag.FlagSet {
	fs := flag.NewFlagSet("lmg", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVar(&o.root, "C", ".", "")
	fs.StringVar(&o.model, "m", "", "")
	fs.StringVar(&o.endpoint, "e", "", "")
	fs.StringVar(&o.trace, "trace", "", "")
	fs.Func("render", "", o.setForm)
	fs.Func("timeout", "", o.setTimeout)
	fs.BoolVar(&o.excerpts, "excerpts", false, "")
	fs.BoolVar(&o.verbose, "verbose", false, "")
	fs.BoolVar(&o.yolo, "yolo", false, "")
	for _, m := range modeFlags {
		fs.Bool(string(m), false, "")
	}
	return fs
}

func (o *options) setForm(form string) error {
	if form != "text" && form != "mermaid" {
		return errors.New("the forms are text and mermaid")
	}
	o.form = form
	return nil
}

func (o *options) setTimeout(text string) (err error) {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	o.timeout, err = time.ParseDuration(text)
	if err != nil || o.timeout < 0 {
		return errors.New("write a duration such as 90s or 5m")
	}
	return nil
}

func parseArgs(args []string) (*options, error) {
	o := new(options)
	fs := o.flags()
	operands, err := parseInterspersed(fs, args)
	chosen := o.chosenModes(fs)
	o.mode = cmp.Or(chosen...)
	switch {
	case len(operands) > 1 && !o.mode.takesFile():
		if err != nil { // the flag that failed may be one of the question's words
			operands = append(operands, len(args)-1)
		}
		return nil, unquotedQuestion(args, operands[0], operands[len(operands)-1])
	case errors.Is(err, flag.ErrHelp):
		return &options{mode: modeHelp}, nil
	case err != nil:
		return nil, fmt.Errorf("%s\n  see lmg --help; a question that starts with a dash goes after --", clip(err.Error(), 300))
	case o.mode.printsText():
		return &options{mode: o.mode}, nil
	case len(chosen) > 1:
		return nil, fmt.Errorf("--%s and --%s do not go together\n  run them one at a time", chosen[0], chosen[1])
	case len(operands) > 1:
		return nil, fmt.Errorf("--%s takes one file\n  run it once for each", o.mode)
	case len(operands) == 1:
		o.operand = args[operands[0]]
	case o.mode.takesFile():
		o.operand = "-"
	}
	return o, o.checkEffects()
}

// parseInterspersed lets flags follow operands, and returns the operands' indexes in args.
func parseInterspersed(fs *flag.FlagSet, args []string) (operands []int, err error) {
	flagsEnded := false
	for at := 0; at < len(args); at++ {
		if !flagsEnded {
			if err := fs.Parse(args[at:]); err != nil {
				return operands, err
			}
			next := len(args) - fs.NArg()
			flagsEnded = next > at && args[next-1] == "--"
			at = next
		}
		if at < len(args) {
			operands = append(operands, at)
		}
	}
	return operands, nil
}

func (o *options) chosenModes(fs *flag.FlagSet) (chosen []mode) {
	for _, m := range modeFlags {
		if fs.Lookup(string(m)).Value.String() == "true" {
			chosen = append(chosen, m)
		}
	}
	if o.form != "" {
		chosen = append(chosen, modeRender)
	}
	return chosen
}

// unquotedQuestion shows the command with args[first] to args[last] as one argument.
func unquotedQuestion(args []string, first, last int) error {
	question := strings.Join(args[first:last+1], " ")
	words := slices.Concat([]string{"lmg"}, args[:first], []string{question}, args[last+1:])
	return fmt.Errorf("the question must be one argument; quote it:\n  %s", shellQuote(words...))
}

// checkEffects refuses a flag that the mode would ignore.
func (o *options) checkEffects() error {
	switch {
	case o.mode == modeAsk:
		return nil
	case o.trace != "":
		return fmt.Errorf("--trace has no effect with --%s\n  leave it out", o.mode)
	case o.excerpts && o.mode != modeCheck:
		return fmt.Errorf("--excerpts has no effect with --%s\n  lmg --excerpts --check FILE adds them to a saved codemap", o.mode)
	}
	return nil
}
