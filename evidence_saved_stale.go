// The report on a stale codemap: what became of each node, and the command that asks again.

package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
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
	lines := []string{fmt.Sprintf("the codemap is stale: %d of %d nodes no longer hold", len(stale), len(m.Nodes))}
	shown := stale[:min(len(stale), maxFaults)]
	for i, file := range c.likelyFiles(ctx, shown) {
		n := shown[i]
		n.Reason = n.fault.Error()
		if n.fault == errMissing { // with no more said of it
			n.Reason += suggestPath(n.passage.saved.path, c.listFiles(ctx).files)
		}
		lines = append(lines, n.describeFault())
		for _, line := range c.describeChange(ctx, n, file) {
			lines = append(lines, "  "+line)
		}
	}
	if len(shown) < len(stale) {
		lines = append(lines, fmt.Sprintf("and %d more, past the limit of %d listed", len(stale)-maxFaults, maxFaults))
	}
	hasFile := func(n *savedNode) bool { return !errors.Is(n.fault, errMissing) }
	return &staleError{strings.Join(lines, "\n  "), m.Question, !slices.ContainsFunc(stale, hasFile)}
}

// likelyFiles returns the file in which each node's code now is: its own, unless that has little of it left.
// Then it is the one other that has the node's most telling line, or else the one that has a missing file's name.
func (c *checker) likelyFiles(ctx context.Context, stale []*savedNode) []string {
	ctx, cancel := context.WithTimeout(ctx, followSearchTime)
	defer cancel()
	files := make([]string, len(stale))
	var sought []int
	var passages []passage
	for i, n := range stale {
		files[i] = n.passage.saved.path
		if errors.Is(n.fault, errMissing) {
			files[i] = onlyNamesake(files[i], c.listFiles(ctx).files)
		}
		if !n.isLost() || n.Excerpt == "" {
			continue
		}
		change := c.compare(ctx, n, files[i])
		if change.declarations == nil && !change.mostlyKept() {
			sought = append(sought, i)
			passages = append(passages, excerptPassage(n.passage.saved, []string{tellingLine(n.node)}))
		}
	}
	found, _ := c.searchTree(ctx, passages)
	for i, places := range found {
		if len(places) == 1 {
			files[sought[i]] = places[0].path
		}
	}
	return files
}

func onlyNamesake(missing string, files []listed) string {
	others := func(f listed) bool { return path.Base(f.path) != path.Base(missing) }
	if namesakes := slices.DeleteFunc(slices.Clone(files), others); len(namesakes) == 1 {
		return namesakes[0].path
	}
	return ""
}

// tellingLine returns the line of the excerpt that declares the symbol, or else the longest.
func tellingLine(n *node) string {
	lines := n.excerptLines()
	for _, line := range lines {
		if name, _ := declaredName(strings.TrimSpace(line), true); name != "" && name == readSymbol(n.Symbol).name {
			return line
		}
	}
	return slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })
}

// describeChange says where the node's symbol is in the file, and how the lines there differ from the excerpt.
func (c *checker) describeChange(ctx context.Context, n *savedNode, file string) (lines []string) {
	if file == "" {
		return nil
	}
	change := c.compare(ctx, n, file)
	declarations, inSymbol := change.likelyDeclarations()
	isGuess := file != n.passage.saved.path
	symbol := c.quoteLine(oneLine(n.Symbol))
	switch {
	case declarations != nil && isGuess:
		lines = append(lines, symbol+" may now be at "+listPlaces(declarations))
	case declarations != nil:
		lines = append(lines, symbol+" is now at "+listPlaces(declarations))
	}
	if !n.isLost() {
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
