// Dividing files into definitions, and scoring those by the question's words.

package main

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	poolFiles    = 32 // outlined for their words, beside any that define a name in the question
	minPoolFiles = 10
	poolBytes    = 3 * MiB
)

// rankDefinitions gives the definitions of the best files their worth by the question's words.
// It returns the best, which is worth 1, or nil if nothing matches.
func (k *ranker) rankDefinitions(ctx context.Context) (best *lead) {
	pool := k.pool()
	k.outline(ctx, pool)
	for _, f := range pool {
		k.scoreDefinitions(f)
		for _, l := range f.leads {
			if best == nil || l.worth > best.worth {
				best = l
			}
		}
	}
	if best == nil || best.worth == 0 {
		return nil
	}
	k.strength = best.match
	k.scaleWorth(1 / best.worth)
	return best
}

func (k *ranker) pool() (pool []*rankedFile) {
	var defined termSet
	size := 0
	for _, f := range k.files {
		fits := len(pool) < minPoolFiles || len(pool) < poolFiles && size+f.size < poolBytes
		if f.counts != nil && (fits || f.defines&^defined != 0) {
			pool = append(pool, f)
			defined |= f.defines
			size += f.size
		}
	}
	return pool
}

// outline divides those of the files that are not yet divided. If ctx ends, some have no leads.
func (k *ranker) outline(ctx context.Context, files []*rankedFile) {
	const maxLines = 60_000
	var fresh []*rankedFile
	for _, f := range files {
		if f.source == nil {
			f.source = newSource(f.path, nil)
			fresh = append(fresh, f)
		}
	}
	k.outlined = append(k.outlined, fresh...)
	inParallel(ctx, len(fresh), func(_, i int) {
		f := fresh[i]
		text, _ := new(surveyReader).read(k.repo, f.listed)
		lines := strings.SplitN(strings.TrimSuffix(string(text), "\n"), "\n", maxLines+1)
		f.source = newSource(f.path, lines[:min(len(lines), maxLines)])
		for _, d := range f.source.outline(ctx) {
			d.container = d.container || d.part && holdsEntries(f.source.lines[d.first:d.last+1])
			f.leads = append(f.leads, &lead{definition: d, file: f})
		}
	})
}

var tableEntry = regexp.MustCompile(`^\s*["'][\w.-]+["']\s*(?::|=>)`)

// holdsEntries tells a stretch of a long table from one of a long function, by its quoted keys.
func holdsEntries(lines []string) bool {
	const linesPerEntry = 8
	others := slices.DeleteFunc(slices.Clone(lines), tableEntry.MatchString)
	return len(lines)-len(others) > len(lines)/linesPerEntry
}

// scoreDefinitions shares a file's score among its definitions.
func (k *ranker) scoreDefinitions(f *rankedFile) {
	// The words of the path chose the file, and say little about where in it to look.
	inFile := *k
	inFile.weights = slices.Clone(k.weights)
	for i, n := range k.countIn(f.path) {
		inFile.weights[i] *= 1 - surveyWeights.PathDiscount*float64(min(n, 1))
	}
	var best, bestInFile float64
	for _, l := range f.leads {
		counts, size := k.measure(l)
		l.match = k.scoreDefinition(l, counts, size)
		l.worth = inFile.scoreDefinition(l, counts, size) + math.SmallestNonzeroFloat32
		best = max(best, l.match)
		bestInFile = max(bestInFile, l.worth)
	}
	score := f.pathWeight * (f.score + surveyWeights.BestDefinition*best)
	for _, l := range f.leads {
		l.worth = score * math.Pow(l.worth/bestInFile, surveyWeights.OwnMatch)
	}
}

// measure counts the terms in a definition and its title, and notes whether the question names it.
func (k *ranker) measure(l *lead) (counts termCounts, size int) {
	body := []byte(strings.Join(l.file.source.lines[l.first:l.last+1], "\n"))
	counts = k.count(body, func(term, at int) {
		if !k.terms[term].identifier {
			return
		}
		name := k.terms[term].word
		itself := l.head && strings.TrimLeft(l.name, "$") == name
		inside := l.isTable() && l.named == "" && entryDefines(lineAround(body, at), name)
		if (itself || inside) && !l.opensNamespace() {
			l.named = name
		}
	})
	for i, n := range k.countIn(l.owner + " " + l.name) {
		counts[i] += min(n, 1)
	}
	return counts, len(body)
}

func (k *ranker) scoreDefinition(l *lead, counts termCounts, size int) float64 {
	const usualSize = 1000
	score := definitionBM25.score(k.weights, counts, float64(size)/usualSize)
	if l.name == "" || l.opensNamespace() {
		score *= 1 - surveyWeights.UnnamedDiscount
	} else {
		ofQuestion, ofName := k.overlap(l.name)
		score += surveyWeights.DefinitionName * ofQuestion * (1 + ofName)
	}
	if firstWord(l.owner) == "tests" { // as Rust keeps them, in the file that they test
		score *= fileKinds{testFile: true}.weight(k.asked)
	}
	return score
}

// leads returns the definitions that are worth anything, the worthiest first.
func (k *ranker) leads() (leads []*lead) {
	for _, f := range k.outlined {
		for _, l := range f.leads {
			if l.worth > 0 {
				leads = append(leads, l)
			}
		}
	}
	return byWorth(leads)
}

// markRelevantLines marks where the best leads have the question's words, so that the rest can be left out:
// the best entries of a table, and the best line of a long function.
func (k *ranker) markRelevantLines() {
	const maxTried, minTableLines, nearBest = 60, 12, 0.6
	leads := k.leads()
	for _, l := range leads[:min(len(leads), maxTried)] {
		if l.length() <= minTableLines || l.isNamed() || l.clue && l.file.isData() {
			continue
		}
		var relevance []float64
		for _, line := range l.file.source.lines[l.first : l.last+1] {
			ofQuestion, _ := k.overlap(line)
			relevance = append(relevance, ofQuestion)
		}
		best := slices.Max(relevance)
		for offset := range relevance {
			switch line := l.first + offset; {
			case relevance[offset] <= best*nearBest:
			case l.isTable():
				l.markStatement(line)
			case relevance[offset] == best && len(l.marks) == 0:
				l.mark(line, line)
			}
		}
	}
}

// confidence grows with the best definition's match, and with how many of the words the tree knows.
func (k *ranker) confidence() float64 {
	return min(max((k.strength*k.knownShare()-weakMatch)/(strongMatch-weakMatch), weakConfidence), 1)
}

// scaleWorth multiplies the worth of every definition.
func (k *ranker) scaleWorth(factor float64) {
	for _, f := range k.outlined {
		for _, l := range f.leads {
			l.worth *= factor
		}
	}
}

// knownShare is the share of the question's words that some file holds.
func (k *ranker) knownShare() float64 {
	var words, known float64
	for i, t := range k.terms {
		if !t.identifier && !t.part && t.next == nil {
			words++
			known += min(k.tree.holders[i], 1)
		}
	}
	if words == 0 {
		return 1
	}
	return known / words
}
