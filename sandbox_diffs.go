// Hidden files and git: no diff shows their lines, and git does not trip over those that it cannot open.

package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// hideFromDiffs has git take private files for binary. Only info/attributes outranks a repository's own.
func (g *gitData) hideFromDiffs(r scannedRepo, checkout string) {
	_, common := gitFolders(checkout)
	info := common + "/info"
	if !slices.Contains(g.standIns, info) { // another worktree may have come first
		g.standIn(info)
		for _, name := range []string{"/attributes", "/exclude", "/sparse-checkout"} {
			g.copies[info+name] = []byte(readMetadata(info+name) + "\n")
		}
	}
	attributes := bytes.NewBuffer(g.copies[info+"/attributes"])
	for _, path := range hiddenUnder(r, checkout) {
		pattern := literalPattern(path[len(checkout):])
		if isFolder(path) {
			pattern += "/**"
		}
		writeAttribute(attributes, pattern, "-diff")
	}
	for _, bar := range r.tree.bars {
		if base := filepath.Clean(bar.base); within(base, checkout) || strings.HasPrefix(checkout, bar.base) {
			writeList(attributes, withContents(bar.patternsFrom(checkout)))
		}
	}
	writeList(attributes, secretNamePatterns())
	// transcrypt has git keep plain text in notes, each of which is named by a hash.
	writeAttribute(attributes, strings.Repeat("[0-9a-f]", 36)+"*", "-diff")
	g.copies[info+"/attributes"] = attributes.Bytes()
}

func hiddenUnder(r scannedRepo, dir string) []string {
	return filter(hiddenFromCommands(r), func(path string) bool { return within(path, dir) })
}

// withContents adds a pattern for what lies in each match, since a folder's attributes do not reach its files.
func withContents(list []pathPattern) (all []pathPattern) {
	for _, p := range list {
		if !p.onlyDirs {
			all = append(all, p)
		}
		all = append(all, pathPattern{text: "/" + strings.TrimSuffix(p.anchoredText(), "/") + "/**", negated: p.negated})
	}
	return all
}

// writeList gives the list a macro of its own, so that its negations undo nothing else.
func writeList(attributes *bytes.Buffer, list []pathPattern) {
	macro := fmt.Sprint("lmg", attributes.Len())
	fmt.Fprintf(attributes, "[attr]%s -diff\n", macro)
	for _, p := range list {
		if p.negated {
			writeAttribute(attributes, p.text, "-"+macro)
		} else {
			writeAttribute(attributes, p.text, macro)
		}
	}
}

var gitQuoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func writeAttribute(attributes *bytes.Buffer, pattern, attribute string) {
	fmt.Fprintf(attributes, "\"%s\" %s\n", gitQuoting.Replace(pattern), attribute)
}

// hideFromIndex has git assume that the hidden files it knows of are unchanged. Otherwise git diff dies of them.
// git does not verify the index's checksum.
func (g *gitData) hideFromIndex(r scannedRepo, checkout string) {
	hidden := hiddenUnder(r, checkout)
	if hidden == nil {
		return
	}
	data, _ := readIndexFile(checkout)
	index := parseIndex(checkout, data)
	own, _ := gitFolders(checkout)
	for _, path := range hidden {
		for _, e := range slices.Concat(index.at(path), index.under(path)) {
			data[e.flagsAt] |= indexAssumeUnchanged
			g.standIn(own + "/index")
			g.copies[own+"/index"] = data
		}
	}
}
