// Ranking every file with no index, by its words and its path.

package main

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
)

// A rankedFile is a file that holds some of the terms.
type rankedFile struct {
	listed
	counts     termCounts
	size       int
	defines    termSet // the identifiers of the question that it seems to define
	pathWeight float64
	score      float64
	source     *source // once it is outlined
	leads      []*lead
}

type ranker struct {
	*query
	repo    *repo
	known   float64   // the share of the terms that some file holds
	weights []float64 // of the terms; they add up to 1
}

// treeCounts is what BM25 needs to know of all the files.
type treeCounts struct {
	files, bytes      float64
	holders, definers []float64 // how many files hold each term, and define it
}

// rankFiles returns the files that match, best first.
func (k *ranker) rankFiles(ctx context.Context, files []listed) []*rankedFile {
	scanned := make([]*rankedFile, len(files))
	readers := make([]surveyReader, workers())
	inParallel(ctx, len(files), func(worker, i int) { scanned[i] = k.scanFile(&readers[worker], files[i]) })
	scanned = slices.DeleteFunc(scanned, func(f *rankedFile) bool { return f == nil })
	tree := k.countTree(scanned)
	k.weighTerms(tree)

	matched := slices.DeleteFunc(scanned, func(f *rankedFile) bool { return f.counts == nil })
	for _, f := range matched {
		f.score = k.scoreFile(f, tree)
	}
	slices.SortStableFunc(matched, func(a, b *rankedFile) int {
		return cmp.Compare(b.score*b.pathWeight, a.score*a.pathWeight)
	})
	return matched
}

// scanFile returns nil for what is not source, and a file without counts if it holds no term.
func (k *ranker) scanFile(reader *surveyReader, file listed) *rankedFile {
	text, generated := reader.read(k.repo, file)
	if len(text) == 0 {
		return nil
	}
	f := &rankedFile{listed: file, size: len(text)}
	counts := k.count(text, func(term, at int) {
		if !f.defines.has(term) && lineDefines(lineAround(text, at), k.terms[term].word) {
			f.defines.add(term)
		}
	})
	for term, n := range k.countIn(file.path) {
		counts[term] = max(counts[term], min(n, 1))
	}
	if slices.Max(counts) == 0 {
		return f
	}
	f.counts = counts
	f.pathWeight = pathWeight(file.path, k.words)
	if generated {
		f.pathWeight *= 1 - surveyWeights.KindDiscount
	}
	return f
}

func (k *ranker) countTree(files []*rankedFile) treeCounts {
	tree := treeCounts{holders: make([]float64, len(k.terms)), definers: make([]float64, len(k.terms))}
	for _, f := range files {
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

// weighTerms gives a rare word more weight, but one that a project uses everywhere is still its subject.
func (k *ranker) weighTerms(tree treeCounts) {
	const unknownWeight = 0.05 // it may yet be inside a longer name
	k.weights = make([]float64, len(k.terms))
	total := 0.0
	for i, t := range k.terms {
		weight := unknownWeight
		if holders := tree.holders[i]; holders > 0 {
			k.known += 1 / float64(len(k.terms))
			weight = 1 + surveyWeights.Rarity*math.Log(1+(tree.files-holders+0.5)/(holders+0.5))
			if t.part {
				weight *= 1 - surveyWeights.PartDiscount
			}
		}
		k.weights[i] = weight
		total += weight
	}
	for i := range k.weights {
		k.weights[i] /= total
	}
}

func (k *ranker) scoreFile(f *rankedFile, tree treeCounts) float64 {
	score := fileBM25.score(k.weights, f.counts, float64(f.size)*tree.files/tree.bytes) + k.scorePath(f.path)
	for term, weight := range k.weights {
		if f.defines.has(term) {
			score += surveyWeights.Defines * weight / math.Sqrt(tree.definers[term])
		}
	}
	return score
}

// A bm25 says how soon more of one term stops counting, and how much a text's length counts against it.
type bm25 struct{ k1, b float64 }

var (
	fileBM25       = bm25{k1: 2, b: 0.35}
	definitionBM25 = bm25{k1: 1, b: 0.5}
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
		if !t.identifier && len(t.stem) >= 4 && strings.Contains(small, t.stem) {
			match = max(match, surveyWeights.InName)
		}
		ofQuestion += k.weights[i] * match
		if !t.identifier {
			ofName += match
		}
	}
	if ofName > 0 {
		ofName /= float64(max(countWords(name), 1))
	}
	return ofQuestion, min(ofName, 1)
}

// lineAround returns the line that holds text[at], or the nearest part of a long one.
func lineAround(text []byte, at int) string {
	const reach = 200
	before := text[max(at-reach, 0):at]
	after, _, _ := bytes.Cut(text[at:min(at+reach, len(text))], []byte{'\n'})
	return string(before[bytes.LastIndexByte(before, '\n')+1:]) + string(after)
}

// lineDefines guesses from one line whether it defines a name.
func lineDefines(line, name string) bool {
	declared, _ := declaredName(strings.TrimSpace(line), mayHaveBody(line, name))
	return strings.TrimLeft(declared, "$") == name
}

// mayHaveBody reports whether a line's mention of a name is neither a call nor a local assignment.
func mayHaveBody(line, name string) bool {
	code := strings.TrimSpace(line)
	outermost := indentOf(line) == 0
	opens := strings.HasSuffix(code, "{")
	_, after, _ := strings.Cut(code, name)
	if !strings.HasPrefix(strings.TrimSpace(after), "(") {
		return outermost || opens || startsUpper(name)
	}
	if strings.HasSuffix(code, ";") || strings.Contains(code, "."+name) {
		return false
	}
	return outermost || opens || !strings.HasPrefix(code, name)
}
