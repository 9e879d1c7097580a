// How a codemap is printed: in the form that was chosen, and so that a person at a terminal can read the answer.

package main

import (
	"fmt"
	"os"
)

type output struct {
	stdout string
	ending string // follows on stderr
}

func (out output) print() error {
	if _, err := os.Stdout.WriteString(out.stdout); err != nil {
		return fmt.Errorf("cannot write the result: %w\n  send stdout somewhere that can take it", withoutPath(err))
	}
	os.Stderr.WriteString(out.ending)
	return nil
}

func (v *invocation) present(m *codemap) output {
	m.redact(v.con.secrets) // before escaping or wrapping can disguise a secret
	out := output{stdout: v.format(m)}
	if !v.isWatched() {
		return out
	}
	terminal := v.screenOf(os.Stderr)
	var above string // what is on the terminal before the ending
	if terminalWidth(os.Stdout) > 0 {
		above = out.stdout
	}
	if v.form == "" {
		out.ending = renderBrief(m, terminal)
		if above != "" {
			out.ending = "\n" + out.ending
		}
	}
	if !terminal.fits(above + out.ending) {
		out.ending += v.con.warnings
	}
	return out
}

func (v *invocation) format(m *codemap) string {
	switch v.form {
	case "markdown":
		return renderMarkdown(m)
	case "text":
		return renderText(m, v.screenOf(os.Stdout))
	case "mermaid":
		return renderMermaid(m)
	}
	return m.encode()
}

// isWatched reports whether a person waits for the answer to a question. In a pipeline the next program has
// the terminal, and JSON with excerpts on one is a calling agent's.
func (v *invocation) isWatched() bool {
	if v.mode != modeAsk || terminalWidth(os.Stderr) == 0 {
		return false
	}
	if terminalWidth(os.Stdout) > 0 {
		return v.reader() != callingAgent
	}
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (v *invocation) screenOf(f *os.File) screen {
	s := screen{width: terminalWidth(f), colour: canDrawOn(f) && os.Getenv("NO_COLOR") == ""}
	if s.width > 0 {
		s.taken = s.rows(v.con.warnings)
	}
	return s
}
