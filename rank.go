// Ranking with no index: every file by its words, then the definitions in the best files.

package main

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"unsafe"
)

const (
	maxSurveyed  = 4 * MiB  // read of one file
	maxGenerated = 64 * KiB // read of one that a program wrote
	poolBytes    = 6 * MiB  // outlined in all
)

var poolFiles = int(W("pool", 48))

// A candidate is a file that holds some of the terms.
type candidate struct {
	listed
	size      int
	generated bool
	defines   uint32 // a bit for each identifier of the question that it seems to define
	counts    *counts
	prior     float64
	score     float64
	pathScore float64
	source    *source
	leads     []*lead
}

// A lead is a definition with its score.
type lead struct {
	definition
	file                  *candidate
	score                 float64
	named                 bool // by the question
	own, nameScore, cover float64
}

type ranker struct {
	*query
	repo  *repo
	idf   [maxTerms]float64
	total float64
}

// read returns a file's text in buf, where it stays only until the next read; "" for a binary or minified file.
func (r *repo) readSource(file listed, buf *[]byte) (text string, generated bool) {
	f, size, err := r.openListed(file)
	if err != nil {
		return "", false
	}
	defer f.Close()
	size = min(size, maxSurveyed)
	data := slices.Grow((*buf)[:0], int(size))[:size]
	*buf = data
	n, _ := io.ReadFull(f, data[:min(size, maxGenerated)])
	start := data[:n]
	wide := utf16Order(start) != nil && start[0] >= 0xFE
	if !wide && (bytes.IndexByte(start, 0) >= 0 || bytes.Count(start, []byte{'\n'}) < n/500) {
		return "", false
	}
	top := start[:min(n, KiB)]
	if generated = bytes.Contains(top, []byte("DO NOT EDIT")) || bytes.Contains(top, []byte("@generated")); !generated {
		more, _ := io.ReadFull(f, data[n:])
		n += more
	}
	if wide {
		return decodeText(data[:n]), generated
	}
	return unsafe.String(unsafe.SliceData(data), n), generated // copying every file would double the survey's time
}

// rankFiles scans the files, and returns those that match, best first.
func (k *ranker) rankFiles(ctx context.Context, files []listed) []*candidate {
	all, buffers := make([]*candidate, len(files)), make([][]byte, workers())
	sizes := make([]int32, len(files))
	inParallel(ctx, len(files), func(worker, i int) {
		text, generated := k.repo.readSource(files[i], &buffers[worker])
		if sizes[i] = int32(len(text)); text == "" {
			return
		}
		var defines uint32
		c := k.count(text, func(term, at int) {
			if defines&(1<<term) == 0 && definesAt(text, at, k.terms[term].word) {
				defines |= 1 << term
			}
		})
		if c != (counts{}) || k.count(files[i].path, nil) != (counts{}) {
			all[i] = &candidate{listed: files[i], size: len(text), generated: generated, defines: defines, counts: new(c)}
		}
	})
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c == nil })

	var read, bytes float64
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
		if k.idf[i] = t.weight * math.Log(1+(read-holders+0.5)/(holders+0.5)); holders == 0 {
			k.idf[i] *= W("absent", 0.5)
		}
		k.idf[i] = math.Pow(k.idf[i], W("idfpow", 1))
		k.total += k.idf[i]
	}
	inParallel(context.Background(), len(all), func(_, i int) {
		c := all[i]
		c.prior = k.prior(c)
		c.pathScore = k.pathScore(c.path)
		c.score = k.bm25(c.counts, float64(c.size)/(bytes/read), W("k1", 2), W("b", 0.5)) + W("path", 0.5)*c.pathScore
		for i := range k.terms {
			if c.defines>>i&1 == 1 {
				c.score += W("defines", 1) * k.idf[i] / k.total / math.Sqrt(definers[i])
			}
		}
	})
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Compare(b.score*b.prior, a.score*a.prior) })
	return all
}

// definesAt guesses from one line whether it defines the name at text[at].
func definesAt(text string, at int, name string) bool {
	from := max(at-200, 0)
	line, _, _ := strings.Cut(prefix(text[from+strings.LastIndexByte(text[from:at], '\n')+1:], 400), "\n")
	code := strings.TrimSpace(line)
	opens := strings.HasSuffix(code, "{") && !strings.Contains(code, "."+name+"(") || indentOf(line) == 0 && !strings.HasSuffix(code, ";")
	declared, _ := declaredName(code, opens)
	return declared == name
}

// bm25 is from 0 to 1. length is the text's, as a multiple of the usual.
func (k *ranker) bm25(c *counts, length, k1, b float64) (score float64) {
	for i := range k.terms {
		n := float64(c[i])
		score += k.idf[i] * n / (n + k1*(1-b+b*length))
	}
	return score / k.total
}

// share is how much of the question a name holds, from 0 to 1.
func (k *ranker) share(c counts) (score float64) {
	for i := range k.terms {
		score += k.idf[i] * float64(min(c[i], 1))
	}
	return score / k.total
}

// fit is share, less for a name that has other words too.
func (k *ranker) fit(name string) float64 {
	c, matched := k.count(name, nil), 0.0
	if c == (counts{}) {
		return 0
	}
	for i, t := range k.terms {
		if !t.whole {
			matched += float64(min(c[i], 1))
		}
	}
	return k.share(c) * (1 - W("fit", 0.5) + W("fit", 0.5)*min(matched/float64(max(countWords(name), 1)), 1))
}

func countWords(name string) (n int) {
	for i := range len(name) {
		if isLower(name[i]) && (i == 0 || !isLower(name[i-1]) && !isUpper(name[i-1])) || isUpper(name[i]) && (i == 0 || !isUpper(name[i-1])) {
			n++
		}
	}
	return n
}

var indexNames = wordSet("index mod __init__ lib main init")

func (k *ranker) pathScore(file string) float64 {
	dir, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	if indexNames[name] && dir != "" {
		name = path.Base(dir)
	}
	return k.fit(name) + W("dir", 0.3)*k.share(k.count(dir, nil))
}

// An aside is a kind of file that seldom holds the answer, unless the question has one of its words.
type aside struct {
	names, exts, asked map[string]bool
	weight             float64
}

var asides = []aside{
	{wordSet("test tests testing testdata testutil testsuite spec specs fixture fixtures mock mocks e2e unittest conftest fuzz gtest"), nil, wordSet("test tests testing tested fixture spec specs"), W("test", 0.4)},
	{wordSet("doc docs documentation changelog changes history readme website man"), wordSet(".md .mdx .rst .txt .adoc .rdoc .html .svg .po .1"), wordSet("doc docs documentation documented readme changelog"), W("doc", 0.4)},
	{wordSet("example examples sample samples demo demos bench benches benchmark benchmarks"), nil, wordSet("example examples sample demo benchmark benchmarks"), W("example", 0.4)},
	{wordSet("vendor vendored node_modules third_party thirdparty deps dist legacy deprecated compat"), nil, wordSet("vendor vendored legacy deprecated compat compatibility"), W("vendor", 0.5)},
	{wordSet("github"), wordSet(".json .yaml .yml .toml .xml .ini .cfg .lock .sum .csv .snap .map .golden .css"), wordSet("yaml toml ci workflow dependencies dependency css"), W("config", 0.4)},
}

func (k *ranker) prior(c *candidate) float64 {
	prior, ext := 1.0, path.Ext(c.path)
	words := strings.FieldsFunc(strings.TrimSuffix(c.path, ext), func(r rune) bool { return r == '/' || r == '.' || r == '-' })
	for _, w := range words {
		words = append(words, strings.Split(w, "_")...)
		if strings.HasSuffix(w, "Test") || strings.HasSuffix(w, "Tests") {
			words = append(words, "test")
		}
	}
	for _, a := range asides {
		is := a.exts[ext] || slices.ContainsFunc(words, func(w string) bool { return a.names[strings.ToLower(w)] })
		for w := range a.asked {
			if is && k.words[w] {
				prior *= W("asked", 0.9) / a.weight
				break
			}
		}
		if is {
			prior *= a.weight
		}
	}
	if c.generated {
		prior *= 0.5
	}
	return prior
}

// rankDefinitions outlines the best files, and returns their definitions, best first.
func (k *ranker) rankDefinitions(ctx context.Context, files []*candidate) (leads []*lead) {
	var pool []*candidate
	var defined uint32
	bytes := 0
	for _, c := range files {
		if len(pool) < poolFiles && (bytes+c.size < poolBytes || len(pool) < 10) || c.defines&^defined != 0 {
			pool, defined, bytes = append(pool, c), defined|c.defines, bytes+c.size
		}
	}
	inParallel(ctx, len(pool), func(_, i int) { k.scoreDefinitions(pool[i]) })
	for _, c := range pool {
		if len(c.leads) == 0 {
			continue
		}
		best := c.leads[0].score
		c.score = c.prior * (c.score + W("best", 1)*best)
		for i, l := range c.leads {
			// A file's best definition carries the file's score, and each further one less, for variety.
			if l.score > 0 || i == 0 {
				l.score = c.score * math.Pow((l.score+1e-9)/(best+1e-9), W("ratio", 1)) * math.Pow(W("decay", 0.9), float64(i))
				leads = append(leads, l)
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Compare(b.score, a.score) })
	return leads
}

func (k *ranker) scoreDefinitions(c *candidate) {
	text, _ := k.repo.readSource(c.listed, new([]byte))
	text = strings.TrimSuffix(strings.TrimPrefix(text, "\uFEFF"), "\n")
	c.source = &source{syntax: syntaxOf(c.path), lines: strings.SplitN(text, "\n", 100_000)}
	starts := make([]int, len(c.source.lines)+1)
	for i, line := range c.source.lines {
		starts[i+1], c.source.lines[i] = starts[i]+len(line)+1, strings.TrimSuffix(line, "\r")
	}
	for _, d := range c.source.outline() {
		body := text[starts[d.first] : starts[d.last+1]-1]
		l := &lead{definition: d, file: c}
		counts := k.count(body, nil)
		owner := k.count(d.owner+" "+d.name, nil)
		for i, t := range k.terms {
			counts[i] += WF("owner", 1) * min(owner[i], 1)
			l.named = l.named || t.whole && d.head && d.name == t.word
		}
		l.score = k.bm25(&counts, float64(len(body))/W("deflen", 1000), W("dk1", 1), W("db", 0.5)) + W("name", 0.5)*k.fit(d.name)
		if d.name == "" {
			l.score *= W("loose", 0.7)
		}
		c.leads = append(c.leads, l)
	}
	slices.SortStableFunc(c.leads, func(a, b *lead) int { return cmp.Compare(b.score, a.score) })
}
