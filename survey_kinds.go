// The kinds of file that seldom hold an answer, unless the question asks about them.

package main

import (
	"path"
	"strings"
)

// Each aside is the words of a path, or the extensions, that mark a kind; and the words that ask for it.
var asides = []struct{ marks, asked string }{
	{"test tests testing testdata testutil testsuite spec specs fixture fixtures mock mocks e2e unittest conftest fuzz gtest", "test tests testing tested fixture spec specs"},
	{"doc docs documentation changelog changes history readme website man .md .mdx .rst .txt .adoc .rdoc .html .svg .po .1", "doc docs documentation documented readme changelog"},
	{"example examples sample samples demo demos bench benches benchmark benchmarks", "example examples sample demo benchmark benchmarks"},
	{"vendor vendored node_modules third_party thirdparty deps dist legacy deprecated compat", "vendor vendored legacy deprecated compat compatibility"},
	{"github .json .jsonl .yaml .yml .toml .xml .ini .cfg .lock .sum .csv .snap .map .golden .css", "yaml toml ci workflow dependencies dependency css"},
}

// asideMarks has a bit for each aside that a word marks.
var asideMarks = func() map[string]uint {
	marks := map[string]uint{}
	for i, a := range asides {
		for word := range strings.FieldsSeq(a.marks) {
			marks[word] |= 1 << i
		}
	}
	return marks
}()

// prior is how likely a file is to hold the answer before its text is read, as a factor up to 1.
func prior(file string, generated bool, questionWords map[string]bool) float64 {
	ext := path.Ext(file)
	kinds := asideMarks[ext]
	for name := range strings.FieldsFuncSeq(strings.TrimSuffix(file, ext), func(r rune) bool { return r == '/' || r == '.' || r == '-' }) {
		if strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests") {
			name = "test"
		}
		name = strings.ToLower(name)
		kinds |= asideMarks[name]
		for word := range strings.SplitSeq(name, "_") {
			kinds |= asideMarks[word]
		}
	}
	factor := 1.0
	if generated {
		factor = 0.5
	}
	for i, a := range asides {
		if kinds>>i&1 == 0 {
			continue
		}
		penalty := 0.5
		for word := range strings.FieldsSeq(a.asked) {
			if questionWords[word] {
				penalty = 0.9
			}
		}
		factor *= penalty
	}
	return factor
}
