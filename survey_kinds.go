// The kinds of file that seldom hold an answer, unless the question asks about them.

package main

import (
	"path"
	"slices"
	"strings"
)

type fileKind struct {
	marks  map[string]bool // the words of a path, and the extensions, that mark it
	askers []string        // the words of a question that ask for it
}

func newFileKind(marks, askers string) fileKind {
	return fileKind{wordSet(marks), strings.Fields(askers)}
}

var minorFileKinds = []fileKind{
	newFileKind(`test tests testing testdata testutil testsuite spec specs fixture fixtures mock mocks e2e unittest
		conftest fuzz gtest`,
		"test tests testing tested fixture spec specs"),
	newFileKind(`doc docs documentation changelog changes history readme website man
		.md .mdx .rst .txt .adoc .rdoc .html .svg .po .1`,
		"doc docs documentation documented readme changelog"),
	newFileKind("example examples sample samples demo demos bench benches benchmark benchmarks",
		"example examples sample demo benchmark benchmarks"),
	newFileKind("vendor vendored node_modules third_party thirdparty deps dist legacy deprecated compat",
		"vendor vendored legacy deprecated compat compatibility"),
	newFileKind("github .json .jsonl .yaml .yml .toml .xml .ini .cfg .lock .sum .csv .snap .map .golden .css",
		"yaml toml ci workflow dependencies dependency css"),
}

// pathWeight is how likely a file is to hold the answer before its text is read, as a factor up to 1.
func pathWeight(file string, questionWords map[string]bool) float64 {
	weight := 1.0
	marks := pathMarks(file)
	for _, kind := range minorFileKinds {
		if !slices.ContainsFunc(marks, func(mark string) bool { return kind.marks[mark] }) {
			continue
		}
		discount := surveyWeights.KindDiscount
		if slices.ContainsFunc(kind.askers, func(word string) bool { return questionWords[word] }) {
			discount *= 1 - surveyWeights.AskedRefund
		}
		weight *= 1 - discount
	}
	return weight
}

// pathMarks returns a path's extension, its names and their words.
func pathMarks(file string) []string {
	ext := path.Ext(file)
	marks := []string{ext}
	isBreak := func(r rune) bool { return r == '/' || r == '.' || r == '-' }
	for name := range strings.FieldsFuncSeq(strings.TrimSuffix(file, ext), isBreak) {
		if strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests") {
			name = "test"
		}
		name = strings.ToLower(name)
		marks = append(marks, name)
		if strings.Contains(name, "_") {
			marks = append(marks, strings.Split(name, "_")...)
		}
	}
	return marks
}
