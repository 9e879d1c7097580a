// The report on a stale codemap: what became of each node, and the command that asks again.

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxPlacesListed = 3
	maxChangesShown = 24  // lines, for each node
	maxRunShown     = 8   // old lines in a row, or new ones
	maxChangeWidth  = 200 // bytes
)

// A staleError says which nodes of a saved map no longer hold. Its cure is refreshAdvice.
type staleError struct {
	report       string
	question     string
	filesMissing bool // every stale node's, as when the root is not the map's
}

func (e *staleError) Error() string { return e.report }

// refreshAdvice takes the root and the map's file as the user gave them.
func (e *staleError) refreshAdvice(root, file string) string {
	advice := "for a fresh map, ask again with the old one attached"
	if file == "-" || file == "" {
		file = "map.json"
		advice += ", saved as " + file
	}
	question := e.question
	if question == "" || len(question) > maxSavedQuestion {
		question = "QUESTION"
		advice += ", and type your question for QUESTION"
	}
	words := []string{"lmg", "--excerpts"}
	if root != "" && root != "." {
		words = append(words, "-C", root)
	}
	if strings.HasPrefix(question, "-") {
		words = append(words, "--")
	}
	return fmt.Sprintf("%s:\n  %s - < %s", advice, shellQuote(append(words, question)...), shellQuote(file))
}

func (c *checker) explainStale(ctx context.Context, m *codemap, stale []*savedNode) *staleError {
	faults := make([]string, len(stale)) // those past the limit are only counted
	for i, file := range c.likelyFiles(ctx, stale[:min(len(stale), maxFaults)]) {
		n := stale[i]
		n.Reason = n.fault.Error()
		if n.fault == errMissing { // with no more said of it
			n.Reason += suggestPath(n.passage.saved.path, c.listFiles(ctx).files)
		}
		lines := append([]string{n.describeFault()}, c.describeChange(ctx, n, file)...)
		faults[i] = strings.Join(lines, "\n    ")
	}
	const format = "the codemap is stale: %d of %d nodes no longer hold\n  %s"
	hasFile := func(n *savedNode) bool { return !errors.Is(n.fault, errMissing) }
	return &staleError{
		report:       fmt.Sprintf(format, len(stale), len(m.Nodes), strings.Join(firstFaults(faults), "\n  ")),
		question:     m.Question,
		filesMissing: !slices.ContainsFunc(stale, hasFile),
	}
}

// describeChange says where the node's symbol is in the file, and how the lines there differ from the excerpt.
func (c *checker) describeChange(ctx context.Context, n *savedNode, file string) (lines []string) {
	change := c.compare(ctx, n, file)
	declarations, inSymbol := change.likelyDeclarations()
	if declarations != nil {
		verb := " is now at "
		if file != n.passage.saved.path {
			verb = " may now be at "
		}
		lines = append(lines, c.quoteLine(oneLine(n.Symbol))+verb+listFew(declarations, maxPlacesListed))
	}
	hasNoFile := errors.Is(n.fault, errMissing) && file == n.passage.saved.path
	if !n.isLost() || hasNoFile {
		return lines
	}
	return append(lines, c.describeLines(n, change, inSymbol)...)
}

func (c *checker) describeLines(n *savedNode, change comparison, inSymbol bool) (lines []string) {
	switch {
	case n.Excerpt == "":
		return []string{"the map has no copy of the lines to compare"}
	case !inSymbol && !change.mostlyAlike():
		return []string{"no similar lines were found"}
	case !inSymbol:
		lines = append(lines, "the most similar lines are "+change.place.String())
	}
	first := n.passage.saved.first
	lines = append(lines, c.writeChanges(change.changes(first))...)
	if n.isCut() || len(change.saved) < len(n.excerptLines()) {
		cut := first + len(change.saved) - 1
		lines = append(lines, fmt.Sprintf("the excerpt is cut at line %d, so the rest cannot be compared", cut))
	}
	return lines
}

// writeChanges numbers and marks the first few lines of each of the first few changes.
func (c *checker) writeChanges(changes []changedLine) (lines []string) {
	var shown []changedLine
	var texts []string
	run, digits := 0, 0
	for i, change := range changes {
		if i > 0 && change.mark != changes[i-1].mark {
			run = 0
		}
		run++
		if run <= maxRunShown && len(shown) < maxChangesShown {
			shown = append(shown, change)
			texts = append(texts, c.quoteLine(change.text))
			digits = max(digits, len(strconv.Itoa(change.number)))
		}
	}
	for i, text := range dedentExcerpt(texts) {
		line := fmt.Sprintf("%*d %c %s", digits, shown[i].number, shown[i].mark, text)
		lines = append(lines, strings.TrimRight(line, " "))
	}
	if len(shown) < len(changes) {
		lines = append(lines, fmt.Sprintf("%s and %d more", ellipsis, len(changes)-len(shown)))
	}
	return lines
}

// quoteLine redacts before it cuts, or the start of a secret could be left.
func (c *checker) quoteLine(text string) string {
	return clip(c.repo.secrets.redact(text), maxChangeWidth)
}
