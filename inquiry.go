// What the user asked, as a typed value: the question, and what came with it.
//
// An attachment is a file. The model is shown a view of it, and can search and cite all of it, so its lines keep
// the numbers that they have in stdin.

package main

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"
)

const maxQuestion = 256 * KiB

type inquiry struct {
	question string // as it was typed, without what was pasted around it
	attachment

	givenQuestion, givenAttachment string
}

type attachmentKind int

const (
	nothingAttached attachmentKind = iota
	attachedLog                    // or a trace, or any other text
	attachedDiff
	attachedMap // an earlier answer
)

type attachment struct {
	kind      attachmentKind
	file      string // all of stdin, for commands and citations
	text      string // the same, with any typed lines left empty
	view      string
	isPartial bool // the view leaves something out

	places   []place     // the likeliest first
	messages []string    // a log's errors, in the same order
	diff     []*fileDiff // a diff's files, or git's diffs in a log
	nodes    []node      // a map's, if it is in JSON
}

func parseInquiry(question, attached string) inquiry {
	asked := inquiry{question: strings.TrimSpace(question), givenQuestion: question, givenAttachment: attached}
	if !isBlank(attached) {
		asked.attachment = parseAttachment(attached)
		asked.file = attached
		return asked
	}
	typed, pasted := separate(question)
	found := parseAttachment(pasted)
	if found.kind == nothingAttached {
		return asked
	}
	if found.kind != attachedLog || found.places != nil || found.isPartial { // or else it was only a list, or the like
		asked.question, asked.attachment = strings.TrimSpace(typed), found
		asked.file = question
	}
	return asked
}

// redacted starts again from what was given, since no redactor knows a piece of a secret.
func (asked inquiry) redacted(secrets *redactor) inquiry {
	question, attached := secrets.redact(asked.givenQuestion), secrets.redact(asked.givenAttachment)
	if question == asked.givenQuestion && attached == asked.givenAttachment {
		return asked
	}
	return parseInquiry(question, attached)
}

func parseAttachment(text string) attachment {
	if isBlank(text) {
		return attachment{}
	}
	if nodes := nodesOfMaps(text); nodes != nil || len(text) <= logViewSize && renderedMap.MatchString(text) {
		return parseMap(text, nodes)
	}
	lines := splitLines(text)
	files := parseDiff(lines)
	if isMostlyDiff(lines, files) {
		return viewDiff(text, lines, files)
	}
	log := viewLog(text, lines)
	// It may be a pull request with a long description, whose changes the working tree lacks.
	log.diff = filter(files, func(f *fileDiff) bool { return gitHeader.MatchString(lines[f.start]) })
	return log
}

// framePaths returns the paths that may open the installed packages that they lie in. A diff, and a map's
// prose, may be anyone's text, so they give none.
func (asked inquiry) framePaths() (paths []string) {
	places := writtenPlaces(asked.question, true)
	if asked.kind == attachedLog || asked.nodes != nil {
		places = append(places, asked.places...)
	}
	for _, p := range places {
		if p.path != "" {
			paths = append(paths, p.path)
		}
	}
	return distinct(paths, maxPlaces)
}

var renderedMap = regexp.MustCompile(`(?m)^` + anyOf(`
	\S+:\d+: .*(?:\n    .*)*\n {4,}\d+\x20\x20   # a.go:8: Reads it.\n    8  read()
	\[.+:[\d-]+\]\(.*#L\d                        # [a.go:8](a.go#L8)
	\x60.+:[\d-]+\x60[: ].*\n\n\x60{3}        # \x60../a.go:8\x60: Reads it.\n\n\x60\x60\x60
`))

// nodesOfMaps returns the nodes of the codemaps that a text starts with, after any words of introduction.
// It is nil if there is no map.
func nodesOfMaps(text string) (nodes []node) {
	start := max(strings.Index("\n"+prefix(text, KiB), "\n{"), 0)
	maps := json.NewDecoder(strings.NewReader(text[start:]))
	for {
		var m codemap
		if maps.Decode(&m) != nil || m.Nodes == nil || m.Summary == "" {
			return nodes
		}
		nodes = append(m.Nodes, nodes...) // the latest answer first
	}
}

func parseMap(text string, nodes []node) attachment {
	a := attachment{kind: attachedMap, text: text, nodes: nodes, view: prefix(text, maxView)}
	a.isPartial = a.view != text
	if nodes == nil {
		a.places = writtenPlaces(text, false)
	}
	for _, n := range nodes {
		if !n.atRevision() && !n.inAttachment() {
			l := n.place()
			l.path = path.Clean(l.path)
			a.places = append(a.places, place{location: l})
		}
	}
	return a
}
