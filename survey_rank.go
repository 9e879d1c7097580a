// Ranking every file with no index, by its words and its path.
// Each kind of evidence is scaled to lie between 0 and 1 before it is weighted.

package main

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
)

// A candidate is a file that holds some of the terms.
type candidate struct {
	listed
	counts  counts
	size    int
	defines uint32 // a bit for each identifier of the question that it seems to define
	prior   float64
	score   float64
	source  *source // once it is outlined
	leads   []*lead
}

type ranker struct {
	*query
	repo    *repo
	known   float64           // the share of the terms that some file holds
	weights [maxTerms]float64 // of the terms; they add up to 1
}

// rankFiles scans the files, and returns those that match, best first.
func (k *ranker) rankFiles(ctx context.Context, files []listed) []*candidate {
	all, sizes, buffers := make([]*candidate, len(files)), make([]int, len(files)), make([][]byte, workers())
	inParallel(ctx, len(files), func(worker, i int) {
		text, generated := readSource(k.repo, files[i], &buffers[worker])
		var defines uint32
		found := k.count(text, func(term, at int) {
			if defines&(1<<term) == 0 && definesAt(text, at, k.terms[term].word) {
				defines |= 1 << term
			}
		})
		for term, n := range k.count(files[i].path, nil) {
			found[term] = max(found[term], min(n, 1))
		}
		if sizes[i] = len(text); text != "" && found != (counts{}) {
			all[i] = &candidate{listed: files[i], counts: found, size: len(text), defines: defines, prior: prior(files[i].path, generated, k.words)}
		}
	})
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c == nil })

	var read, bytes, total float64
	for _, size := range sizes {
		read, bytes = read+float64(min(size, 1)), bytes+float64(size)
	}
	var definers [maxTerms]float64
	for i, t := range k.terms {
		holders := 0.0
		for _, c := range all {
			holders += float64(min(c.counts[i], 1))
			definers[i] += float64(c.defines >> i & 1)
		}
		// A rare word counts for more, but one that a project uses everywhere is still its subject.
		if k.weights[i] = 2 + math.Log(1+(read-holders+0.5)/(holders+0.5)); holders == 0 {
			k.weights[i] = 0.1 // it may be inside a longer name
		} else if t.part {
			k.weights[i] *= 0.6
		}
		total, k.known = total+k.weights[i], k.known+min(math.Ceil(holders), 1)/float64(len(k.terms))
	}
	for i := range k.terms {
		k.weights[i] /= total
	}
	for _, c := range all {
		c.score = k.bm25(&c.counts, float64(c.size)*read/bytes, 2, 0.35) + k.pathScore(c.path)
		for i := range k.terms {
			if c.defines>>i&1 == 1 {
				c.score += k.weights[i] / math.Sqrt(definers[i])
			}
		}
	}
	slices.SortFunc(all, func(a, b *candidate) int {
		if order := cmp.Compare(b.score*b.prior, a.score*a.prior); order != 0 {
			return order
		}
		return strings.Compare(a.path, b.path)
	})
	return all
}

// definesAt guesses from one line whether it defines the name at text[at].
func definesAt(text string, at int, name string) bool {
	from := max(at-200, 0)
	line, _, _ := strings.Cut(prefix(text[from+strings.LastIndexByte(text[from:at], '\n')+1:], 400), "\n")
	code := strings.TrimSpace(line)
	_, after, _ := strings.Cut(code, name)
	stands := indentOf(line) == 0 || isUpper(name[0]) || strings.HasSuffix(code, "{") // as an assignment that is not a local one
	if strings.HasPrefix(strings.TrimSpace(after), "(") {
		call := strings.HasSuffix(code, ";") || strings.Contains(code, "."+name) || strings.HasPrefix(code, name) && indentOf(line) > 0 && !strings.HasSuffix(code, "{")
		stands = !call
	}
	declared, _ := declaredName(code, stands)
	return strings.TrimLeft(declared, "$") == name
}

// bm25 takes the text's length as a multiple of the usual.
func (k *ranker) bm25(c *counts, length, k1, b float64) (score float64) {
	for i := range k.terms {
		n := float64(c[i])
		score += k.weights[i] * n / (n + k1*(1-b+b*length))
	}
	return score
}

// overlap returns how much of the question is in a name, and how much of the name is in the question.
func (k *ranker) overlap(name string) (ofQuestion, ofName float64) {
	found, small := k.count(name, nil), strings.ToLower(name)
	for i, t := range k.terms {
		if found[i] < 0.7 && len(t.stem) >= 4 && !t.whole && strings.Contains(small, t.stem) { // threadpool.c
			found[i] = 0.7
		}
		if ofQuestion += k.weights[i] * float64(min(found[i], 1)); !t.whole {
			ofName += float64(min(found[i], 1))
		}
	}
	words := 0
	for i := range len(name) {
		if afterUpper := i > 0 && isUpper(name[i-1]); !afterUpper && (isUpper(name[i]) || isLower(name[i]) && (i == 0 || !isLower(name[i-1]))) {
			words++
		}
	}
	return ofQuestion, min(ofName/float64(max(words, 1)), 1)
}

var indexNames = wordSet("index mod __init__ lib main init") // such a file goes by its folder's name

func (k *ranker) pathScore(file string) float64 {
	dir, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	if indexNames[name] && dir != "" {
		name = path.Base(dir)
	}
	ofQuestion, ofName := k.overlap(name)
	inDir, _ := k.overlap(dir)
	return 0.25*ofQuestion*(1+ofName) + 0.2*ofName*ofName + 0.3*inDir
}
