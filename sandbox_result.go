// A command's output made fit for the model: bounded, valid UTF-8, redacted, and honest about what is missing.

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	maxResult     = 32 * KiB
	maxOutputLine = 2000
)

// A result is what a command printed, and what lmg has to say of it.
type result struct {
	output  string
	missing int    // bytes that were printed after output
	notes   string // lmg's own lines, which no cut removes
}

func (r *result) note(format string, args ...any) {
	r.notes = strings.TrimSpace(r.notes + "\n[" + fmt.Sprintf(format, args...) + "]")
}

func (p *policy) resultOf(out exit) (r result) {
	complaints, refusals := p.withoutRefusals(outputText(out.stderr))
	text := outputText(out.stdout)
	if text != "" && complaints != "" {
		text = strings.TrimSuffix(text, "\n") + "\n"
	}
	text = p.repo.secrets.redact(text + complaints) // before a cut can divide a secret
	r.missing = len(text)
	var shown strings.Builder
	for line := range strings.Lines(text) {
		if shown.Len() >= maxResult {
			break
		}
		r.missing -= len(line)
		if len(line) > maxOutputLine+len("\n") {
			head := prefix(line, maxOutputLine)
			line = fmt.Sprintf("%s [line truncated: %d more bytes; use rg -o or cut -c]\n", head, len(line)-len(head))
		}
		shown.WriteString(line)
	}
	r.output = shown.String()
	if refusals > 0 {
		r.note("%d path(s) could not be read: ignored, barred and secret files are hidden", refusals)
	}
	return r
}

// outputText has no NULs, at which some servers end a text.
func outputText(output []byte) string {
	text := string(decodeText(output))
	if isUTF16WithNoBOM := 3*strings.Count(text, "\x00") > len(text); isUTF16WithNoBOM {
		return strings.ReplaceAll(text, "\x00", "")
	}
	return strings.ReplaceAll(text, "\x00", "\n") // as between the names of find -print0
}

var aroundName = regexp.MustCompile(`: |can't read |[/'"‘’]`)

// withoutRefusals takes out of stderr the complaints of hidden paths, from whatever folder a tool was run in.
func (p *policy) withoutRefusals(stderr string) (rest string, refusals int) {
	isHidden := func(name string) bool { return p.hiddenNames[name] }
	var kept strings.Builder
	for line := range strings.Lines(stderr) {
		isDenial := strings.Contains(line, "Permission denied") || strings.Contains(line, "Operation not permitted")
		if isDenial && slices.ContainsFunc(aroundName.Split(line, -1), isHidden) {
			refusals++
		} else {
			kept.WriteString(line)
		}
	}
	return kept.String(), refusals
}
