// Ranking every file with no index, by its words and its path.

package main

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
)

// A rankedFile is a file that the survey has read.
type rankedFile struct {
	listed
	counts     termCounts // nil if it holds no term
	kinds      fileKinds
	size       int
	holds      termSet // in full
	defines    termSet // the identifiers of the question that it seems to define
	pathWeight float64
	score      float64
	source     *source // once it is outlined
	leads      []*lead // its definitions, in its own order
}

func newRankedFile(file listed, size int, generated bool) *rankedFile {
	const amalgamated = 1 * MiB // no one edits so large a file
	f := &rankedFile{listed: file, size: size, kinds: kindsOf(file.path)}
	if generated {
		f.kinds[boilerplateFile] = true
	}
	if size > amalgamated {
		f.kinds[vendoredFile] = true
	}
	return f
}

// A ranker holds the work of one survey.
type ranker struct {
	*query
	repo     *repo
	files    []*rankedFile // best first
	tree     treeCounts
	outlined []*rankedFile
	clues    []*lead
	strength float64   // the best definition's match
	weights  []float64 // of the terms; they add up to 1
}

// treeCounts is what BM25 needs to know of all the files.
type treeCounts struct {
	files, bytes      float64
	holders, definers []float64 // how many files hold each term, and define it
}

// rankFiles reads and sorts the files. It shows each text to inspect, which must be safe for concurrent use.
func (k *ranker) rankFiles(ctx context.Context, files []listed, inspect func(*rankedFile, []byte)) {
	k.files = make([]*rankedFile, len(files))
	readers := make([]surveyReader, workers())
	inParallel(ctx, len(files), func(worker, i int) {
		if text, generated := readers[worker].read(k.repo, files[i]); len(text) > 0 {
			k.files[i] = newRankedFile(files[i], len(text), generated)
			k.scanFile(k.files[i], text)
			inspect(k.files[i], text)
		}
	})
	k.files = slices.DeleteFunc(k.files, func(f *rankedFile) bool { return f == nil })
	k.weighTerms()
	for _, f := range k.files {
		if f.counts != nil {
			f.score = k.scoreFile(f)
		}
	}
	slices.SortStableFunc(k.files, func(a, b *rankedFile) int {
		return cmp.Compare(b.score*b.pathWeight, a.score*a.pathWeight)
	})
}

func (k *ranker) scanFile(f *rankedFile, text []byte) {
	counts := k.count(text, func(term, at int) {
		f.holds.add(term)
		t := &k.terms[term]
		if t.identifier && !f.defines.has(term) && lineDefines(lineAround(text, at), t.word) {
			f.defines.add(term)
		}
	})
	for term, n := range k.count([]byte(f.path), func(term, _ int) { f.holds.add(term) }) {
		counts[term] = max(counts[term], min(n, 1))
	}
	if slices.ContainsFunc(counts, func(n float32) bool { return n > 0 }) {
		f.counts = counts
	}
	f.pathWeight = f.kinds.weight(k.asked)
}

func (k *ranker) countTree() treeCounts {
	tree := treeCounts{holders: make([]float64, len(k.terms)), definers: make([]float64, len(k.terms))}
	for _, f := range k.files {
		tree.files++
		tree.bytes += float64(f.size)
		for term, n := range f.counts {
			tree.holders[term] += float64(min(n, 1))
			if f.defines.has(term) {
				tree.definers[term]++
			}
		}
	}
	return tree
}

func (k *ranker) weighTerms() {
	k.tree = k.countTree()
	k.weights = make([]float64, len(k.terms))
	total := 0.0
	for i := range k.terms {
		k.weights[i] = k.weighTerm(k.terms[i], k.tree.holders[i])
		total += k.weights[i]
	}
	for i := range k.weights {
		k.weights[i] /= total
	}
}

// weighTerm gives a rare word more weight, but one that a project uses everywhere is still its subject.
func (k *ranker) weighTerm(t term, holders float64) float64 {
	const unknownWeight = 0.05 // it may yet be inside a longer name
	if holders == 0 && t.next != nil {
		return 0
	}
	if holders == 0 {
		return unknownWeight
	}
	weight := 1 + surveyWeights.Rarity*math.Log(1+(k.tree.files-holders+0.5)/(holders+0.5))
	if t.next != nil {
		weight *= surveyWeights.Pair
	}
	if t.quoted {
		weight *= 1 + surveyWeights.Quoted
	}
	if t.part {
		weight *= 1 - surveyWeights.PartDiscount
	}
	if fillerWords[t.word] || t.project && holders > k.tree.files/10 {
		weight *= 1 - surveyWeights.FillerDiscount
	}
	return weight
}

func (k *ranker) scoreFile(f *rankedFile) float64 {
	score := fileBM25.score(k.weights, f.counts, k.relativeSize(f)) + k.scorePath(f.path)
	for term, weight := range k.weights {
		if f.defines.has(term) {
			score += surveyWeights.Defines * weight / math.Sqrt(k.tree.definers[term])
		}
	}
	return score
}

func (k *ranker) relativeSize(f *rankedFile) float64 {
	return float64(f.size) * k.tree.files / k.tree.bytes
}

// A bm25 says how soon more of one term stops counting, and how much a text's length counts against it.
type bm25 struct{ k1, b float64 }

var (
	fileBM25       = bm25{k1: 1.5, b: 0.35}
	definitionBM25 = bm25{k1: 0.8, b: 0.4}
)

// score takes the text's length as a multiple of the usual.
func (p bm25) score(weights []float64, counts termCounts, length float64) (score float64) {
	for i, weight := range weights {
		n := float64(counts[i])
		score += weight * n / (n + p.k1*(1-p.b+p.b*length))
	}
	return score
}

var indexFileNames = wordSet("index mod __init__ lib main init") // such a file goes by its folder's name

func (k *ranker) scorePath(file string) float64 {
	dir, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	if indexFileNames[name] && dir != "" {
		name = path.Base(dir)
	}
	ofQuestion, ofName := k.overlap(name)
	inFolder, _ := k.overlap(dir)
	w := &surveyWeights
	return w.FileName*ofQuestion*(1+ofName) + w.WholeFileName*ofName*ofName + w.Folder*inFolder
}

// overlap returns how much of the question is in a name, and how much of the name is in the question.
func (k *ranker) overlap(name string) (ofQuestion, ofName float64) {
	small := strings.ToLower(name)
	for i, n := range k.countIn(name) {
		t := &k.terms[i]
		match := float64(min(n, 1))
		isWord := !t.identifier && t.next == nil
		if isWord && len(t.stem) >= 4 && strings.Contains(small, t.stem) {
			match = max(match, surveyWeights.InName)
		}
		ofQuestion += k.weights[i] * match
		if isWord {
			ofName += match
		}
	}
	if ofName > 0 {
		ofName /= float64(max(countWords(name), 1))
	}
	return ofQuestion, min(ofName, 1)
}
