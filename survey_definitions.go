// Ranking the definitions in the best files.

package main

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
)

const (
	poolFiles = 32 // outlined, beside any that define a name in the question
	poolBytes = 3 * MiB
)

// A lead is a definition with its score.
type lead struct {
	definition
	file  *rankedFile
	match float64 // beside the best in its file, from 0 to 1
	score float64
	named string // the identifier of the question that it defines
}

// rankDefinitions outlines the best files, and returns their best definitions, best first.
func (k *ranker) rankDefinitions(ctx context.Context, files []*rankedFile) (leads []*lead) {
	var pool []*rankedFile
	var defined termSet
	bytes := 0
	for _, c := range files {
		if len(pool) < poolFiles && (bytes+c.size < poolBytes || len(pool) < minLeadFiles) || c.defines&^defined != 0 {
			pool, defined, bytes = append(pool, c), defined|c.defines, bytes+c.size
		}
	}
	inParallel(ctx, len(pool), func(_, i int) { k.scoreDefinitions(ctx, pool[i]) })
	for _, c := range pool {
		for i, l := range c.leads {
			// A file's best definition carries the file's score, and each further one less, for variety.
			if i == 0 || l.named != "" || l.match > 0.01 && i < maxLeads {
				l.score = c.score * l.match * math.Pow(0.9, float64(i))
				leads = append(leads, l)
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Compare(b.score, a.score) })
	return leads
}

// scoreDefinitions sorts a file's definitions, and gives the file its final score.
func (k *ranker) scoreDefinitions(ctx context.Context, c *rankedFile) {
	const maxLines = 60_000
	text, _ := new(surveyReader).read(k.repo, c.listed)
	lines := strings.SplitN(strings.TrimSuffix(string(text), "\n"), "\n", maxLines+1)
	c.source = newSource(c.path, lines[:min(len(lines), maxLines)])
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line) + 1
	}

	// The words of the path chose the file, and say little about where in it to look.
	inFile := *k
	inFile.weights = slices.Clone(k.weights)
	for i, n := range k.countIn(c.path) {
		inFile.weights[i] *= 1 - surveyWeights.PathDiscount*float64(min(n, 1))
	}
	var best, bestMatch float64
	for _, d := range c.source.outline(ctx) {
		l, body := &lead{definition: d, file: c}, text[starts[d.first]:starts[d.last+1]-1]
		found := k.measure(l, body)
		l.match = inFile.scoreDefinition(l, found, len(body)) + 1e-9
		best, bestMatch = max(best, k.scoreDefinition(l, found, len(body))), max(bestMatch, l.match)
		c.leads = append(c.leads, l)
	}
	for _, l := range c.leads {
		l.match /= bestMatch
	}
	slices.SortStableFunc(c.leads, func(a, b *lead) int { return cmp.Compare(b.match, a.match) })
	c.score = c.pathWeight * (c.score + surveyWeights.BestDefinition*best)
}

// measure counts the terms in a definition and its title, and notes whether the question names it.
func (k *ranker) measure(l *lead, body []byte) termCounts {
	found := k.count(body, func(term, at int) {
		name := k.terms[term].word
		itself := l.head && strings.TrimLeft(l.name, "$") == name
		inside := (l.name == "" || l.container) && l.named == "" && lineDefines(lineAround(body, at), name) // a constant, a member
		if (itself || inside) && !l.opensNamespace() {
			l.named = name
		}
	})
	for i, n := range k.countIn(l.owner + " " + l.name) {
		found[i] += min(n, 1)
	}
	return found
}

// opensNamespace reports a line that every file of a project may start with.
func (l *lead) opensNamespace() bool {
	word := firstWord(strings.TrimSpace(l.file.source.lines[l.header]))
	return l.last == l.header && (word == "module" || word == "namespace")
}

func (k *ranker) scoreDefinition(l *lead, found termCounts, size int) float64 {
	const usualSize = 1000
	score := definitionBM25.score(k.weights, found, float64(size)/usualSize)
	if l.name == "" || l.opensNamespace() {
		score *= 1 - surveyWeights.UnnamedDiscount
	} else {
		ofQuestion, ofName := k.overlap(l.name)
		score += surveyWeights.DefinitionName * ofQuestion * (1 + ofName)
	}
	if firstWord(l.owner) == "tests" { // as Rust keeps them, in the file that they test
		score *= pathWeight("tests/", k.words)
	}
	return score
}
