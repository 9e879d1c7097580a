// What to type when a saved map does not hold.

package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
)

func (v *invocation) cureFor(stale *staleError, r *repo) string {
	mayBeWrongRoot := stale.missing > 0 && stale.missing+len(stale.outside) == stale.count
	switch {
	case mayBeWrongRoot && v.root == "" && r.top != r.root:
		return "if the map was saved at the repository's top, add -C " + shellQuote(r.nameOf(r.top)) + "; or else,\n  " +
			v.refreshAdvice(stale.question)
	case stale.outside != nil:
		return "--check reads only what it is given; if you trust the map, add " + foldersToAdd(r, stale.outside)
	}
	return v.refreshAdvice(stale.question)
}

// holdsAtTop tells a map that is checked from the wrong folder, whose files may have namesakes there.
func holdsAtTop(ctx context.Context, r *repo, saved []node) bool {
	saved = filter(saved, func(n node) bool { return n.Hash != "" && !n.atRevision() })
	if r.top == r.root || saved == nil {
		return false
	}
	top, err := openRepo(r.top, r.secrets)
	if err != nil {
		return false
	}
	m := &codemap{Nodes: slices.Clone(saved)}
	silent := &console{out: io.Discard, secrets: r.secrets}
	return newChecker(top, silent).recheck(ctx, m) == nil && slices.Equal(saved, m.Nodes)
}

// foldersToAdd returns the flags that make some files readable.
func foldersToAdd(r *repo, files []string) string {
	var folders, flags []string
	for _, file := range files {
		folder := packageOf(file)
		if within(file, r.top) {
			folder = r.top
		} else if !isFolder(folder) {
			folder = projectTop(filepath.Dir(file))
		}
		folders = append(folders, folder)
	}
	for _, folder := range distinct(folders, few) {
		flags = append(flags, "--add-dir", folder)
	}
	return shellQuote(flags...)
}

func (v *invocation) refreshAdvice(question string) string {
	advice, file := "for a fresh map, ask again with the old one attached", v.operand
	if file == "-" {
		file = "map.json"
		advice += ", saved as " + file
	}
	if question == "" || len(question) > maxSavedQuestion { // it has lost its middle
		question = "QUESTION"
		advice += ", and type your question for QUESTION"
	}
	words := []string{"lmg", "--excerpts"}
	if v.root != "" && v.root != "." {
		words = append(words, "-C", v.root)
	}
	for _, dir := range v.addDirs {
		words = append(words, "--add-dir", dir)
	}
	if startsWithAny(question, "-") {
		words = append(words, "--")
	}
	return fmt.Sprintf("%s:\n  %s - < %s", advice, shellQuote(append(words, question)...), shellQuote(file))
}
