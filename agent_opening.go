// What the model is told of the repository before its first turn: the setting, the survey, and the
// repository's own instructions for agents.

package main

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

const (
	maxInstructions = 32 * KiB // with all that they import

	noQuestion = "None was typed apart from the attachment. Answer what that asks, or else explain it."

	// It names no folder above the root, which the model is not to know of.
	partialRootNote = "You see only one folder of a larger repository. " +
		"If the answer is not here, or may go on elsewhere, say that only this part was searched.\n"
)

// brief prepares the first request. The survey is nil if its budget is 0.
func (a *agent) brief(s *survey, budget int) {
	h := &history{
		system:        systemPrompt,
		instructions:  a.readInstructions(),
		setting:       a.box.describe(),
		survey:        func(int) string { return "" },
		surveyBudget:  budget,
		aboutAttached: a.describeAttachment(),
		attached:      a.view,
		question:      cmp.Or(a.question, noQuestion),
		secrets:       a.con.secrets,
		trace:         a.trace,
		partLimit:     noLimit,
	}
	if !a.repo.isWhole() {
		h.setting += partialRootNote
	}
	h.facts = h.setting + h.instructions
	if s != nil {
		h.system += s.dependencyNote()
		h.survey = s.describe
		h.facts += s.found()
	}
	a.history = h
}

// readInstructions returns the root's, and then those of the repository's top, if that was added.
func (a *agent) readInstructions() string {
	doc := &instructions{repo: a.repo, con: a.con, seen: map[string]bool{}}
	doc.addFolder(a.repo.root)
	if a.repo.top != a.repo.root && a.repo.isWhole() {
		doc.addFolder(a.repo.top)
	}
	if len(doc.text) > maxInstructions {
		return prefix(doc.text, maxInstructions) + "\n[truncated: read the file for the rest]"
	}
	return doc.text
}

// addFolder takes AGENTS.md, or else CLAUDE.md, in any letter case.
func (doc *instructions) addFolder(dir string) {
	names := namesInFolder(dir)
	for _, wanted := range []string{"AGENTS.md", "CLAUDE.md"} {
		for _, name := range filter(names, func(name string) bool { return strings.EqualFold(name, wanted) }) {
			file := doc.repo.nameOf(dir + "/" + name)
			err := doc.add(doc.repo.withIgnored(), file) // many people keep their own instructions out of git
			if err == nil {
				return
			}
			doc.con.warn("%s is skipped: %v", file, err)
		}
	}
}

// instructions are a file, and after it the files that it imports with @path, each of them once.
type instructions struct {
	repo scannedRepo // reads the imports
	con  *console
	seen map[string]bool // by real path
	text string
}

var (
	markdownCode = regexp.MustCompile("(?s:```.*?```|~~~.*?~~~)|`[^`\n]*`")
	importedPath = regexp.MustCompile(`(?:^|[\s\pZ(*])@((?:\\ |[^\s\pZ])+)`)
)

func (doc *instructions) add(reader *repo, file string) error {
	file, real, err := reader.resolve(file)
	if err != nil || doc.seen[real] || len(doc.text) > maxInstructions {
		return err
	}
	doc.seen[real] = true
	if !strings.EqualFold(path.Ext(real), ".md") { // a link must not bring in ignored settings or data
		reader = doc.repo.repo
	}
	text, err := reader.readText(file, 4*maxInstructions) // enough in any encoding
	if err != nil {
		return err
	}
	if strings.Contains(text, "\x00") {
		return errNotText
	}
	text = strings.ReplaceAll(doc.con.secrets.redact(text), "\r", "\n")
	doc.text += printable("# " + file + ", from the repository\n" + strings.TrimRight(text, "\n") + "\n\n")

	for _, m := range importedPath.FindAllStringSubmatch(markdownCode.ReplaceAllString(text, " "), -1) {
		imported := strings.ReplaceAll(strings.TrimRight(m[1], ".,;:!?)*"), `\ `, " ")
		if !path.IsAbs(imported) {
			imported = path.Join(path.Dir(real), imported)
		}
		if err := doc.add(doc.repo.repo, imported); err != nil { // as likely a person's name or a package's
			doc.con.debug("%s: @%.100s is not imported: %v", file, imported, err)
		}
	}
	return nil
}
