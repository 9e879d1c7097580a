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

func (k fileKind) isIn(marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return k.marks[mark] })
}

func (k fileKind) isAskedFor(questionWords map[string]bool) bool {
	return slices.ContainsFunc(k.askers, func(word string) bool { return questionWords[word] })
}

var (
	testFiles = newFileKind(`test tests testing testdata testutil testsuite spec specs fixture fixtures mock mocks
		e2e unittest conftest fuzz gtest`,
		"test tests testing tested fixture spec specs")
	docFiles = newFileKind(`doc docs documentation changelog changes history readme website man
		.md .mdx .rst .txt .adoc .rdoc .1`,
		"doc docs documentation documented readme changelog")
	exampleFiles = newFileKind(`example examples sample samples demo demos seeds bench benches benchmark benchmarks
.example .sample`,
		"example examples sample demo benchmark benchmarks")
	vendoredFiles = newFileKind("vendor vendored node_modules third_party thirdparty deps dist legacy deprecated compat",
		"vendor vendored legacy deprecated compat compatibility")
	migrationFiles = newFileKind("migration migrations migrate",
		"migration migrations migrate schema column table")
	markupFiles = newFileKind(".html .htm .erb .haml .slim .hbs .ejs .twig .jinja .j2 .tmpl .css .scss .less",
		"template templates html css style styles button layout")
	dataFiles = newFileKind("github .json .jsonl .yaml .yml .toml .xml .ini .cfg .properties .csv",
		"yaml toml ci workflow dependencies dependency")

	minorFileKinds = []fileKind{testFiles, docFiles, exampleFiles, vendoredFiles, migrationFiles, markupFiles, dataFiles}

	// Boilerplate is written by programs, lawyers and translators. It holds every word, and decides nothing.
	boilerplateFiles = newFileKind(`LICENSE LICENCE COPYING NOTICE generated pb pb2
		.lock .sum .snap .map .golden .svg .po .pot .xlf .xliff .resx .strings .arb .ftl`,
		"license licence licensed generated translation translations translated locale i18n")
	translationFolders = newFileKind("locale locales i18n l10n translation translations lang langs messages", "")
	languageCodes      = newFileKind("ar cs da de el en es fi fr he hu it ja ko nl pl pt ro ru sv tr uk vi zh", "")

	proseExtensions = wordSet(".md .mdx .rst .txt .adoc .rdoc")
)

// pathWeight is how likely a file is to hold the answer before its text is read, as a factor up to 1.
func pathWeight(file string, generated bool, questionWords map[string]bool) float64 {
	weight := 1.0
	discount := func(kind fileKind, share float64) {
		if kind.isAskedFor(questionWords) {
			share *= 1 - surveyWeights.AskedRefund
		}
		weight *= 1 - share
	}
	marks := pathMarks(file)
	for _, kind := range minorFileKinds {
		if kind.isIn(marks) {
			discount(kind, surveyWeights.KindDiscount)
		}
	}
	if generated || isBoilerplate(marks) {
		discount(boilerplateFiles, surveyWeights.BoilerplateDiscount)
	}
	return weight
}

// isBoilerplate knows a translation by any two of its folder, its language and its format.
func isBoilerplate(marks []string) bool {
	signs := 0
	for _, kind := range []fileKind{translationFolders, languageCodes, dataFiles} {
		if kind.isIn(marks) {
			signs++
		}
	}
	return signs >= 2 || boilerplateFiles.isIn(marks)
}

// isProduction reports whether a name in a file counts as a use of it: the file is no test, prose or
// boilerplate. Tests count if the question asks about them.
func isProduction(file string, questionWords map[string]bool) bool {
	marks := pathMarks(file)
	if testFiles.isIn(marks) && !testFiles.isAskedFor(questionWords) {
		return false
	}
	return !proseExtensions[path.Ext(file)] && !isBoilerplate(marks)
}

// pathMarks returns a path's extension, its names as they are written, and their words in lower case.
func pathMarks(file string) []string {
	ext := path.Ext(file)
	marks := []string{ext}
	isBreak := func(r rune) bool { return r == '/' || r == '.' || r == '-' }
	for name := range strings.FieldsFuncSeq(strings.TrimSuffix(file, ext), isBreak) {
		if strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests") || strings.HasSuffix(file, ".stories"+ext) {
			name = "test"
		}
		marks = append(marks, name)
		marks = append(marks, strings.Split(strings.ToLower(name), "_")...)
	}
	return marks
}
