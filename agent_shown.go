// Which files the model has seen the text of. That tells which of several namesakes it means by a short path.

package main

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// wasShown reports whether the opening or a command has shown some of a file's text. Its name in a list is not enough.
func (a *agent) wasShown(file string) bool {
	return labelsText(a.history.user, file, a.repo.nameFromTop(file)) ||
		slices.ContainsFunc(a.ran, func(run bashCall) bool { return run.showed(a.repo.repo, file) })
}

var changeOfFolder = regexp.MustCompile(`(?:^|[\s;&(])cd +(?:'([^']+)'|"([^"]+)"|([^\s;&|)]+))`)

func (run bashCall) showed(r *repo, file string) bool {
	dir, absolute := r.root, r.absolute(file)
	if m := changeOfFolder.FindStringSubmatch(run.command); m != nil {
		dir = r.absolute(m[1] + m[2] + m[3])
	}
	relative, _ := filepath.Rel(dir, absolute)
	return run.output != "" && slices.ContainsFunc([]string{relative, absolute}, func(name string) bool {
		return opens(run.command, name) || labelsText(run.output, name, r.nameFromTop(file))
	})
}

var (
	shellWord = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s'";&|<>()]+|[;&|\n]`)

	// What follows one of these, up to the end of its command, is only listed; or is a pattern for any folder.
	listingPrograms = wordSet("ls find wc stat test [")
	beforeProgram   = wordSet("do then else if git xargs")
	globFlags       = wordSet("-g --glob --iglob --include")
)

// opens reports whether a command has a file as an operand, by its name or a glob, at any revision.
func opens(command, file string) bool {
	previous, isListing := "", false
	for _, word := range shellWord.FindAllString(command, -1) {
		if isProgram := previous == "" || startsWithAny(previous, ";&|\n") || beforeProgram[previous]; isProgram {
			isListing = listingPrograms[word]
		}
		operand := strings.Trim(word, `'"`)
		operand = path.Clean(operand[strings.LastIndex(operand, ":")+1:])
		matches, _ := path.Match(operand, file)
		if (matches || operand == file) && !isListing && !globFlags[previous] && !strings.HasSuffix(previous, "=") {
			return true
		}
		previous = word
	}
	return false
}

// labelForms are the ways in which a file's name, written FILE, heads its text in the leads, rg, git grep and head.
var labelForms = anyOf(`
	FILE:\d+-\d+.*\n [\d…]        # FILE:8-15 name\n 8
	(\S+:|\./)?FILE(:\d+:|-\d+-)  # HEAD:FILE:8:text
	(\./)?FILE:[^\d]              # FILE:text
	(\./)?FILE\n *\d+[:\t-]       # FILE\n8:text
	==> (\./)?FILE <==            # ==> FILE <==
`)

// labelsText also takes the file's name from the repository's top, which is how a diff has it.
func labelsText(text, file, fromTop string) bool {
	if strings.Contains(text, "+++ b/"+fromTop+"\n") {
		return true
	}
	if !strings.Contains(text, file) {
		return false
	}
	found, _ := regexp.MatchString(`(?m)^`+strings.ReplaceAll(labelForms, "FILE", regexp.QuoteMeta(file)), text)
	return found
}
