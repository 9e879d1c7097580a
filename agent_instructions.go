// The repository's own notes for agents: AGENTS.md, or else CLAUDE.md.

package main

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"strings"
)

const (
	maxInstructions = 32 * KiB // with all that they import
	maxImports      = 200      // in one file
)

// readInstructions returns the text for the model, or "" if there is none.
func readInstructions(r *repo, con *console) string {
	for _, name := range instructionFiles(r) {
		doc := &instructions{repo: r, con: con, seen: map[string]bool{}}
		if err := doc.add(name); err != nil {
			con.warn("%s is skipped: %v", name, err)
			continue
		}
		return cutInstructions(doc.text, maxInstructions)
	}
	return ""
}

// instructions are a file, and after it the files that it imports with @path, each of them once.
type instructions struct {
	repo *repo
	con  *console
	seen map[string]bool // by real path
	text string
}

var (
	markdownCode = regexp.MustCompile("(?s:```.*?```|~~~.*?~~~)|`[^`\n]*`")
	importedPath = regexp.MustCompile(`(?:^|[\s\pZ(*])@((?:\\ |[^\s\pZ])+)`)
)

func (doc *instructions) add(file string) error {
	file, real, err := doc.repo.resolve(file)
	if err != nil || doc.seen[real] || len(doc.text) > maxInstructions {
		return err
	}
	doc.seen[real] = true
	text, err := doc.repo.readText(file, 4*maxInstructions) // enough in any encoding
	if err != nil {
		return err
	}
	if strings.Contains(text, "\x00") {
		return errNotText
	}
	text = strings.ReplaceAll(doc.repo.secrets.redact(text), "\r", "\n")
	doc.text += printable("# " + file + ", from the repository\n" + strings.TrimRight(text, "\n") + "\n\n")

	for _, m := range importedPath.FindAllStringSubmatch(markdownCode.ReplaceAllString(text, " "), maxImports) {
		imported := strings.ReplaceAll(strings.TrimRight(m[1], ".,;:!?)*"), `\ `, " ")
		if !path.IsAbs(imported) {
			imported = path.Join(path.Dir(real), imported)
		}
		if err := doc.addImport(imported); err != nil { // as likely a person's name or a package's
			doc.con.debug("%s: @%s is not imported: %v", file, clip(imported, 100), err)
		}
	}
	return nil
}

// addImport takes only what the survey could send too.
func (doc *instructions) addImport(file string) error {
	if _, real, err := doc.repo.resolve(file); err == nil && !doc.repo.lists(real) {
		return errors.New("it is ignored, or not a file")
	}
	return doc.add(file)
}

// instructionFiles are in the order to try them, in any letter case but upper case first.
func instructionFiles(r *repo) (names []string) {
	all := r.rootNames()
	for _, want := range []string{"AGENTS.md", "CLAUDE.md"} {
		for _, name := range all {
			if strings.EqualFold(name, want) {
				names = append(names, name)
			}
		}
	}
	return names
}

func cutInstructions(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return cmp.Or(wholeLines(text, limit), prefix(text, limit)+"\n") + "[truncated: read the file for the rest]"
}
