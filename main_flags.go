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
	"unicode"
)

const helpText = `lmg answers one question about a repository, and checks every citation against the files.

usage: lmg --render text 'QUESTION'    ask a model, and show the answer with its code
       lmg 'QUESTION' [-]              the same as a JSON codemap; - attaches stdin to the question
       lmg -                           read the question from stdin
       lmg --leads 'QUESTION' [-]      rank the code for a question, with no model
       lmg --check [FILE]              hold a saved codemap against the files
       lmg --render FORM [FILE]        show a saved codemap
       lmg --skill                     print instructions for coding agents
       lmg --help | --version

  --render FORM       print the result as text, markdown or mermaid
  -C DIR              the repository's root (default: the working directory)
  --add-dir DIR       another folder to search, read and cite; may be repeated
  -m MODEL            the model
  -e URL              an OpenAI-compatible endpoint
  --excerpts          add the cited lines to each node
  --timeout DURATION  bound the run (90s, 5m), and ask for a partial answer near the end
  --trace FILE        write the conversation to FILE as JSON Lines
  --verbose           print commands and token usage to stderr
  --yolo              run the model's commands with no sandbox

Flags override LMG_ENDPOINT, LMG_API_KEY, LMG_MODEL, LMG_EXTRA_JSON, LMG_HEADERS_JSON
and LMG_SURVEY, which override "endpoint", "api_key", "model", "extra", "headers"
and "survey" in ~/.lmg.json.

Exit status: 0 done; 1 usage, config, sandbox or a stale codemap; 2 the endpoint
or the model failed; 124 out of time; 128+N signal N.

example: gh run view --log-failed | lmg 'Why did CI fail?' -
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

type options struct {
	mode     mode
	operand  string // the question or the file; "-" is stdin
	attach   bool   // stdin comes with the question
	root     string // empty for the working directory, unless the user chose that
	addDirs  []string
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
	fs.StringVar(&o.root, "C", "", "")
	fs.StringVar(&o.model, "m", "", "")
	fs.StringVar(&o.endpoint, "e", "", "")
	fs.StringVar(&o.trace, "trace", "", "")
	fs.Func("add-dir", "", func(dir string) error { o.addDirs = append(o.addDirs, dir); return nil })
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
	if !slices.Contains([]string{"text", "markdown", "mermaid"}, form) {
		return errors.New("the forms are text, markdown and mermaid")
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
	o.timeout = min(o.timeout, 1e5*time.Hour) // so that adding to it cannot overflow
	return nil
}

func parseArgs(args []string) (*options, error) {
	o := new(options)
	fs := o.flags()
	indexes, err := parseInterspersed(fs, args)
	var operands []string
	for _, i := range indexes {
		operands = append(operands, args[i])
	}
	chosen := chosenModes(fs)
	o.mode = cmp.Or(chosen...)
	o.takeOperands(operands)
	tooMany := len(operands) > 1 && !o.attach
	switch {
	case tooMany && o.mode != modeCheck && !(o.mode == modeRender && (exists(o.operand) || endsInJSON(o.operand))):
		if err != nil { // the flag that failed may be one of the question's words
			indexes = append(indexes, len(args)-1)
		}
		return nil, unquotedQuestion(args, indexes)
	case errors.Is(err, flag.ErrHelp):
		return &options{mode: modeHelp}, nil
	case err != nil:
		return nil, fmt.Errorf("%s\n  see lmg --help; a question that starts with a dash goes after --",
			clip(err.Error(), 300))
	case o.mode.printsText():
		return &options{mode: o.mode}, nil
	case len(chosen) > 1:
		return nil, fmt.Errorf("--%s and --%s do not go together\n  run them one at a time", chosen[0], chosen[1])
	case tooMany:
		return nil, fmt.Errorf("--%s takes one file\n  run it once for each", o.mode)
	}
	return o, o.checkEffects()
}

// takeOperands also settles whether --render is given a saved codemap or a question.
func (o *options) takeOperands(operands []string) {
	if o.mode != modeCheck && len(operands) == 2 && (operands[0] == "-") != (operands[1] == "-") {
		o.attach = true
		operands = slices.DeleteFunc(slices.Clone(operands), func(operand string) bool { return operand == "-" })
	}
	if len(operands) > 0 {
		o.operand = operands[0]
	}
	if o.mode == modeAsk && o.form != "" && !isQuestion(o.operand, o.attach) {
		o.mode, o.attach = modeRender, false
	}
	if len(operands) == 0 && (o.mode == modeCheck || o.mode == modeRender) {
		o.operand = "-"
	}
}

// isQuestion errs towards a file, so that a mistyped name never costs a request.
func isQuestion(operand string, attached bool) bool {
	mayLackSpaces := attached || !isOnlyASCII(operand)
	return !exists(operand) && (strings.ContainsFunc(operand, unicode.IsSpace) || mayLackSpaces && !endsInJSON(operand))
}

func endsInJSON(operand string) bool { return strings.HasSuffix(strings.ToLower(operand), ".json") }

func chosenModes(fs *flag.FlagSet) (chosen []mode) {
	for _, m := range modeFlags {
		if fs.Lookup(string(m)).Value.String() == "true" {
			chosen = append(chosen, m)
		}
	}
	return chosen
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

// unquotedQuestion shows the command with all from the first operand to the last as one argument.
func unquotedQuestion(args []string, operands []int) error {
	first, last := operands[0], operands[len(operands)-1]
	if args[last] == "-" {
		last--
	}
	question := strings.Join(args[first:last+1], " ")
	words := slices.Concat([]string{"lmg"}, args[:first], []string{question}, args[last+1:])
	return fmt.Errorf("the question must be one argument; quote it:\n  %s", shellQuote(words...))
}

// checkEffects refuses a flag that asks for a result which the mode does not give.
func (o *options) checkEffects() error {
	switch {
	case o.mode == modeAsk:
		return nil
	case o.form != "" && o.mode == modeLeads:
		return errors.New("--render has no effect with --leads, which are text already\n  leave it out")
	case o.trace != "":
		return fmt.Errorf("--trace has no effect with --%s\n  leave it out", o.mode)
	case o.addDirs != nil && o.mode == modeRender:
		return errors.New("--add-dir has no effect when a saved codemap is only rendered\n  leave it out, or add --check")
	case o.excerpts && o.mode != modeCheck:
		return fmt.Errorf("--excerpts has no effect with --%s\n"+
			"  lmg --excerpts --check FILE adds them to a saved codemap", o.mode)
	}
	return nil
}
