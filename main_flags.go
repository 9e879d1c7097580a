// The command line.

package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const help = `lmg answers one question about a repository with a JSON codemap of checked citations.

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

type options struct {
	mode                    string // the flag that chose what to do; empty to ask a model
	operand                 string // the question or the file; "-" is stdin
	root, model, endpoint   string
	format, trace           string
	timeout                 time.Duration
	excerpts, verbose, yolo bool
}

var modes = []string{"help", "version", "skill", "leads", "check", "render"}

func (o *options) flags() *flag.FlagSet {
	fs := flag.NewFlagSet("lmg", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVar(&o.root, "C", ".", "")
	fs.StringVar(&o.model, "m", "", "")
	fs.StringVar(&o.endpoint, "e", "", "")
	fs.StringVar(&o.trace, "trace", "", "")
	fs.StringVar(&o.format, "render", "", "")
	fs.BoolVar(&o.excerpts, "excerpts", false, "")
	fs.BoolVar(&o.verbose, "verbose", false, "")
	fs.BoolVar(&o.yolo, "yolo", false, "")
	fs.Func("timeout", "", func(s string) (err error) {
		if strings.Trim(s, "0123456789.") == "" {
			s += "s"
		}
		if o.timeout, err = time.ParseDuration(s); err != nil || o.timeout < 0 {
			return errors.New("write a duration such as 90s or 5m")
		}
		return nil
	})
	for _, mode := range modes {
		if fs.Lookup(mode) == nil {
			fs.Bool(mode, false, "")
		}
	}
	return fs
}

func parseArgs(args []string) (*options, error) {
	o := new(options)
	fs := o.flags()
	operands, err := parseInterspersed(fs, args)
	var chosen []string
	for _, mode := range modes {
		fs.Visit(func(f *flag.Flag) {
			if f.Name == mode && f.Value.String() != "false" {
				o.mode, chosen = mode, append(chosen, mode)
			}
		})
	}
	filter := o.mode == "check" || o.mode == "render"
	switch {
	case len(operands) > 1 && !filter:
		first, last := operands[0], operands[len(operands)-1]
		if err != nil {
			last = len(args) - 1
		}
		words := slices.Concat([]string{"lmg"}, args[:first], []string{strings.Join(args[first:last+1], " ")}, args[last+1:])
		return nil, fmt.Errorf("the question must be one argument; quote it:\n  %s", shellQuote(words...))
	case errors.Is(err, flag.ErrHelp):
		return &options{mode: "help"}, nil
	case err != nil:
		return nil, fmt.Errorf("%s\n  see lmg --help; a question that starts with a dash goes after --", clip(longFlags(err.Error()), 300))
	case len(chosen) > 0 && slices.Contains(modes[:3], chosen[0]):
		return &options{mode: chosen[0]}, nil
	case len(chosen) > 1:
		return nil, fmt.Errorf("--%s and --%s do not go together\n  run them one at a time, as in: lmg --check map.json | lmg --render text", chosen[0], chosen[1])
	case o.trace != "" && o.mode != "", o.excerpts && o.mode != "" && o.mode != "check":
		return nil, fmt.Errorf("--trace or --excerpts has no effect with --%s\n  leave it out; lmg --excerpts --check FILE adds excerpts to a saved codemap", o.mode)
	case o.mode == "render" && o.format != "text" && o.format != "mermaid":
		return nil, fmt.Errorf("--render has no format %q\n  type lmg --render text FILE or lmg --render mermaid FILE", o.format)
	case len(operands) > 1:
		return nil, fmt.Errorf("--%s takes one file\n  run it once for each", o.mode)
	case len(operands) == 1:
		o.operand = args[operands[0]]
	case filter:
		o.operand = "-"
	}
	return o, nil
}

// parseInterspersed lets flags follow operands, and returns the operands' indexes in args.
func parseInterspersed(fs *flag.FlagSet, args []string) (operands []int, err error) {
	for at, ended := 0, false; at < len(args); at++ {
		if !ended {
			if err := fs.Parse(args[at:]); err != nil {
				return operands, err
			}
			next := len(args) - fs.NArg()
			at, ended = next, next > at && args[next-1] == "--"
		}
		if at < len(args) {
			operands = append(operands, at)
		}
	}
	return operands, nil
}

// longFlags respells the flag at the end of one of package flag's errors with two dashes.
func longFlags(message string) string {
	if at := strings.LastIndex(message, " -"); at >= 0 && len(message) > at+3 {
		return message[:at] + " -" + message[at+1:]
	}
	return message
}
