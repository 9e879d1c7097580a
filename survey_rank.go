// Ranking by words, with no index: every file by BM25 and its path, and then the definitions of the best files.

package main

import (
	"bytes"
	"context"
	"io"
	"math"
	"math/bits"
	"path"
	"regexp"
	"slices"
	"strings"
)

// What each kind of evidence is worth. A text that has all of the question's words scores about 1.
const (
	rarityWeight         = 0.5  // of a word's inverse document frequency; a common word may still be the subject
	quotedWeight         = 2.5  // of a word in a quoted message
	nameWeight           = 0.25 // of the words in a file's or a definition's name
	folderWeight         = 0.3  // of those in a file's folders
	bestDefinitionWeight = 1.2  // of a file's best definition, beside the whole file
	unnamedWeight        = 0.6  // of loose statements, beside a definition with a name
	minorKindWeight      = 0.35 // of a test, a doc or the like, for each such kind that it is of
)

const (
	maxSurveyed     = 16 * MiB // read of one file
	maxOutlined     = 1 * MiB  // no one edits a larger file, so only a clue has it divided into definitions
	maxSurveyedLine = 2 * KiB  // a longer one is a picture, data or minified code
	outlinedFiles   = 48
)

// fileKinds has a bit for each kind of file that seldom holds an answer: these, and then examples,
// migrations, markup and data.
type fileKinds uint

const (
	testFile fileKinds = 1 << iota
	docFile
	generatedFile
	translationFile
	vendoredFile
)

var (
	// kindsByMark has the extensions, and the words of a path, that mark each kind.
	kindsByMark = kindsByWord(
		`test tests testing testdata testutil testsuite spec specs fixture fixtures mock mocks e2e unittest conftest
		fuzz gtest`,
		"doc docs documentation changelog changes readme website man .md .mdx .rst .txt .adoc .rdoc .1",
		"LICENSE LICENCE COPYING NOTICE generated min pb pb2 .lock .sum .snap .map .golden .svg .png .jpg .ico .woff2",
		"locale locales i18n l10n translations lang .po .pot .xlf .xliff .resx .strings .arb .ftl",
		"vendor vendored third thirdparty deps dist legacy deprecated compat",
		"example examples sample samples demo demos seeds bench benches benchmark benchmarks .example .sample",
		"migration migrations migrate",
		".html .htm .erb .haml .slim .hbs .ejs .twig .jinja .j2 .tmpl .css .scss .less",
		"github LICENSE .json .jsonl .yaml .yml .toml .xml .ini .cfg .properties .csv .po .xlf .lock .svg",
	)
	// kindsByAsker has the words of a question that ask for each.
	kindsByAsker = kindsByWord(
		"test tests testing tested fixture spec specs",
		"doc docs documentation documented readme changelog",
		"license licence generated",
		"translation translations translated locale locales i18n",
		"vendor vendored legacy deprecated compat compatibility",
		"example examples sample demo benchmark benchmarks",
		"migration migrations migrate schema column table",
		"template templates html css style styles button layout",
		"license licence yaml toml ci workflow dependencies dependency",
	)
)

func kindsByWord(lists ...string) map[string]fileKinds {
	kinds := map[string]fileKinds{}
	for i, list := range lists {
		for word := range wordSet(list) {
			kinds[word] |= 1 << i
		}
	}
	return kinds
}

var pathBreaks = strings.NewReplacer("-lock.", " generated ", "Test.", " test ", "Tests.", " test ",
	"node_modules", " vendor ", "/", " ", ".", " ", "-", " ", "_", " ")

func kindsOf(file string) fileKinds {
	kinds := kindsByMark[path.Ext(file)]
	for word := range strings.FieldsSeq(pathBreaks.Replace(file)) {
		kinds |= kindsByMark[word] | kindsByMark[strings.ToLower(word)]
	}
	return kinds
}

// weight is how likely a file is to hold the answer before its text is read, up to 1.
func (kinds fileKinds) weight() float64 {
	return math.Pow(minorKindWeight, float64(bits.OnesCount(uint(kinds))))
}

// A surveyFile is a listed file, and what the survey has learnt of it.
type surveyFile struct {
	termCounts
	path    string
	key     string    // its path, as places are compared with it
	kinds   fileKinds // less those that the question asks for
	readAll bool
	score   float64
	lines   []string // redacted, once it is outlined
	leads   []*lead  // its definitions, in order
}

// readEach calls visit, in parallel, with each file's index and its text, which lasts only for that call.
// It passes over binary files.
func (s *survey) readEach(ctx context.Context, files []*surveyFile, visit func(i int, text []byte)) {
	const sniffed = 32 * KiB
	buffers := make([]bytes.Buffer, workers())
	inParallel(ctx, len(files), func(worker, i int) {
		file, size, err := s.repo.openListed(files[i].path)
		if err != nil {
			return
		}
		defer file.Close()
		data := &buffers[worker]
		data.Reset()
		io.CopyN(data, file, min(size, sniffed))
		if !isUTF16(data.Bytes()) && bytes.IndexByte(data.Bytes(), 0) >= 0 {
			files[i].readAll = true
			return
		}
		io.CopyN(data, file, min(size, maxSurveyed)-sniffed)
		files[i].readAll = int64(data.Len()) == size
		visit(i, decodeText(data.Bytes()))
	})
}

// termCounts is all that BM25 needs to know of a text.
type termCounts struct {
	counts []float64
	size   float64
	held   termSet // in any case, even inside other words
}

func (q *query) count(text []byte) termCounts {
	c := termCounts{counts: make([]float64, len(q.terms)), size: float64(len(text))}
	c.held = q.scan(text, func(term, _ int) { c.counts[term]++ })
	return c
}

// A bm25 scores the texts of one collection.
type bm25 struct {
	weights   []float64 // of the terms; they add up to 1
	usualSize float64
}

func (q *query) weigh(texts []termCounts) bm25 {
	m := bm25{weights: make([]float64, len(q.terms))}
	n := float64(len(texts))
	for _, text := range texts {
		m.usualSize += (text.size + 1) / n
		for i, count := range text.counts {
			m.weights[i] += min(count, 1)
		}
	}
	total := 0.0
	for i, holders := range m.weights {
		m.weights[i] = 1 + min(holders, 1)*rarityWeight*math.Log((n+1)/(holders+0.5))
		if q.quoted.has(i) {
			m.weights[i] *= quotedWeight
		}
		total += m.weights[i]
	}
	for i := range m.weights {
		m.weights[i] /= total
	}
	return m
}

func (m bm25) score(text termCounts) (score float64) {
	const k1, b = 1.2, 0.4 // how soon more of one term stops counting, and how much length counts against a text
	for i, n := range text.counts {
		score += m.weights[i] * n / (n + k1*(1-b+b*text.size/m.usualSize))
	}
	return score
}

// share returns how much of the question some of its terms are.
func (m bm25) share(terms termSet) (share float64) {
	for i, weight := range m.weights {
		if terms.has(i) {
			share += weight
		}
	}
	return share
}

// scoreName is how much of the question is in a name, and up to three times that if the name has nothing else.
func (s *survey) scoreName(name string) float64 {
	terms := s.query.termsIn(name)
	if terms == 0 {
		return 0
	}
	ofName := float64(bits.OnesCount64(uint64(terms))) / float64(len(splitIdentifier(name)))
	return nameWeight * s.share(terms) * (1 + 2*math.Pow(min(ofName, 1), 2))
}

// rankFiles reads and sorts all the files.
func (s *survey) rankFiles(ctx context.Context) {
	texts := make([]termCounts, len(s.files))
	s.readEach(ctx, s.files, func(i int, text []byte) {
		f := s.files[i]
		f.termCounts = s.query.count(text)
		texts[i] = f.termCounts
		f.kinds = kindsOf(f.path) &^ s.askedKinds
		top := text[:min(len(text), KiB/2)]
		if bytes.Contains(top, []byte("DO NOT EDIT")) || bytes.Contains(top, []byte("@generated")) {
			f.kinds |= generatedFile
		}
	})
	s.bm25 = s.query.weigh(texts)
	for _, f := range s.files {
		if f.held != 0 {
			inPath := s.scoreName(fileStem(f.path)) + folderWeight*s.share(s.query.termsIn(path.Dir(f.path)))
			f.score = f.kinds.weight() * (s.score(f.termCounts) + inPath)
		}
	}
	bestFirst(s.files, func(f *surveyFile) float64 { return f.score })
}

// A lead is a definition, with the reasons to show it.
type lead struct {
	definition
	file  *surveyFile
	match float64 // how well its words answer the question, whatever the file
	worth float64 // in the end 1 for the best match, and more for the first clues
	marks []int   // the lines that something points at
}

// leadAt returns the definition around a line, or nil.
func (f *surveyFile) leadAt(line int) *lead {
	for _, l := range f.leads {
		if l.first <= line && line <= l.last {
			return l
		}
	}
	return nil
}

// outline divides files into scored definitions, unless that was done. If ctx ends, some have none.
// Nor has a tracked file with a secret's name, which the survey reads only so as not to deny what it has.
func (s *survey) outline(ctx context.Context, files ...*surveyFile) {
	files = filter(files, func(f *surveyFile) bool { return f.lines == nil && !isSecretName(f.path) })
	s.readEach(ctx, files, func(i int, text []byte) {
		f := files[i]
		f.held |= s.query.count(text).held // a frame's file has not been ranked
		f.lines = strings.Split(s.repo.secrets.redact(string(text)), "\n")
		for i, line := range f.lines {
			if len(line) > maxSurveyedLine {
				f.lines[i] = ellipsis
			}
		}
		for _, d := range newSource(f.path, f.lines).outline(ctx) {
			f.leads = append(f.leads, &lead{definition: d, file: f})
		}
		s.scoreDefinitions(f)
	})
}

// scoreDefinitions shares a file's score among its definitions.
func (s *survey) scoreDefinitions(f *surveyFile) {
	const usualSize = 1000 // bytes
	best := math.SmallestNonzeroFloat64
	for _, l := range f.leads {
		text := l.owner + " " + l.name + " " + l.text()
		l.match = bm25{s.weights, usualSize}.score(s.query.count([]byte(text))) + s.scoreName(l.name)
		if l.name == "" {
			l.match *= unnamedWeight
		}
		best = max(best, l.match)
	}
	for _, l := range f.leads {
		l.worth = (f.score + f.kinds.weight()*bestDefinitionWeight*best) * math.Sqrt(l.match/best)
	}
}

// text returns a lead's lines, less any imports.
func (l *lead) text() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(l.file.lines[l.first:l.last+1]), l.isImport), "\n")
}

var importLine = regexp.MustCompile(`^\s*` + anyOf(`
	(import|from|use|using|package|require|#include)\s[^(=]*\(?  # from shop import (
	(type )?\w+,                                                 # type Cart,
	\} from .*                                                   # } from "./cart"
	(\w+ )?"[^" ]+"                                              # xunicode "golang.org/x/text"
`) + `$`)

func (l *lead) isImport(line string) bool {
	return l.name+l.owner == "" && importLine.MatchString(line)
}
