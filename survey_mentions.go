// Finding the lines that mention a name, and telling its definition from its uses.

package main

import (
	"bytes"
	"context"
	"slices"
	"strings"
)

// A mention is a line that holds a name, or part of a message.
type mention struct {
	file    *rankedFile
	line    int     // its index
	terms   termSet // of the message
	defines bool
}

// findMentions returns the mentions of up to maxTerms terms by their words, in the order of the files.
func (k *ranker) findMentions(ctx context.Context, terms []term, files []*rankedFile) map[string][]mention {
	if len(terms) == 0 {
		return nil
	}
	q := queryOf(terms)
	found := make([]map[string][]mention, len(files))
	readers := make([]surveyReader, workers())
	inParallel(ctx, len(files), func(worker, i int) {
		text, _ := readers[worker].read(k.repo, files[i].listed)
		found[i] = q.mentionsIn(files[i], text)
	})
	mentions := map[string][]mention{}
	for _, inFile := range found {
		for name, lines := range inFile {
			mentions[name] = append(mentions[name], lines...)
		}
	}
	return mentions
}

func (q *query) mentionsIn(f *rankedFile, text []byte) map[string][]mention {
	const maxLines = 1000 // for one name, far more than could be listed
	found := map[string][]mention{}
	for _, line := range q.matchLines(text) {
		for term, t := range q.terms {
			if line.terms.has(term) && len(found[t.word]) < maxLines {
				defines := lineDefines(lineAround(text, line.at), t.word)
				found[t.word] = append(found[t.word], mention{file: f, line: line.index, defines: defines})
			}
		}
	}
	return found
}

// filesOf returns the files of some mentions, each once.
func filesOf(mentions []mention) (files []*rankedFile) {
	for _, m := range mentions {
		files = append(files, m.file)
	}
	return slices.Compact(files)
}

// nameDefinedBy guesses from one line what it defines, if anything.
func nameDefinedBy(line string) string {
	name, _ := declaredName(strings.TrimSpace(line), true)
	name = strings.TrimLeft(name, "$")
	if name == "" || !lineDefines(line, name) {
		return ""
	}
	return name
}

// entryDefines is lineDefines for a line that is known to stand outside any function.
func entryDefines(line, name string) bool {
	declared, _ := declaredName(strings.TrimSpace(line), !strings.Contains(line, name+"("))
	return strings.TrimLeft(declared, "$") == name && !strings.HasSuffix(line, ",") || lineDefines(line, name)
}

// lineAround returns the line that holds text[at], or the nearest part of a long one.
func lineAround(text []byte, at int) string {
	const reach = 200
	before := text[max(at-reach, 0):at]
	after, _, _ := bytes.Cut(text[at:min(at+reach, len(text))], []byte{'\n'})
	return string(before[bytes.LastIndexByte(before, '\n')+1:]) + string(after)
}

// lineDefines guesses from one line whether it defines a name.
func lineDefines(line, name string) bool {
	if name == strings.ToUpper(name) && strings.HasPrefix(strings.TrimSpace(line), `"`+name+`":`) {
		return true // a setting in a table
	}
	declared, _ := declaredName(strings.TrimSpace(line), mayHaveBody(line, name))
	return strings.TrimLeft(declared, "$") == name
}

// mayHaveBody reports whether a line's mention of a name is neither a call nor a local assignment.
func mayHaveBody(line, name string) bool {
	code := strings.TrimSpace(line)
	outermost := indentOf(line) == 0
	opens := strings.HasSuffix(code, "{")
	_, after, _ := strings.Cut(code, name)
	if !strings.HasPrefix(strings.TrimSpace(after), "(") {
		return outermost || opens || startsUpper(name)
	}
	if strings.HasSuffix(code, ";") || strings.Contains(code, "."+name) {
		return false
	}
	return outermost || opens || !strings.HasPrefix(code, name)
}
