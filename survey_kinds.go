// The kinds of file that seldom hold an answer, unless the question asks about them.

package main

import (
	"path"
	"slices"
	"strings"
)

type fileKind int

const (
	testFile fileKind = iota
	docFile
	exampleFile
	vendoredFile
	migrationFile
	markupFile
	dataFile
	boilerplateFile // written by programs, lawyers and translators: it holds every word, and decides nothing

	// These are only signs of a translation.
	inLocaleFolder
	inLanguage
)

// fileKindWords has the words of a path and the extensions that mark each kind, and the words that ask for it.
var fileKindWords = [...]struct{ marks, askers string }{
	testFile: {
		`test tests testing testdata testutil testsuite spec specs fixture fixtures mock mocks e2e unittest
		conftest fuzz gtest`,
		"test tests testing tested fixture spec specs",
	},
	docFile: {
		"doc docs documentation changelog changes history readme website man .md .mdx .rst .txt .adoc .rdoc .1",
		"doc docs documentation documented readme changelog",
	},
	exampleFile: {
		"example examples sample samples demo demos seeds bench benches benchmark benchmarks .example .sample",
		"example examples sample demo benchmark benchmarks",
	},
	vendoredFile: {
		"vendor vendored node_modules third_party thirdparty deps dist legacy deprecated compat",
		"vendor vendored legacy deprecated compat compatibility",
	},
	migrationFile: {"migration migrations migrate", "migration migrations migrate schema column table"},
	markupFile: {
		".html .htm .erb .haml .slim .hbs .ejs .twig .jinja .j2 .tmpl .css .scss .less",
		"template templates html css style styles button layout",
	},
	dataFile: {
		"github .json .jsonl .yaml .yml .toml .xml .ini .cfg .properties .csv .png .jpg .gif .ico .ttf .woff .woff2",
		"yaml toml ci workflow dependencies dependency",
	},
	boilerplateFile: {
		`LICENSE LICENCE COPYING NOTICE generated pb pb2 .lock .sum .snap .map .golden .svg
		.po .pot .xlf .xliff .resx .strings .arb .ftl`,
		"license licence licensed generated translation translations translated locale i18n",
	},
	inLocaleFolder: {marks: "locale locales i18n l10n translation translations lang langs messages"},
	inLanguage:     {marks: "ar cs da de el en es fi fr he hu it ja ko nl pl pt ro ru sv tr uk vi zh"},
}

var fileKindByMark = func() map[string]fileKind {
	kinds := map[string]fileKind{}
	for kind, words := range fileKindWords {
		for mark := range strings.FieldsSeq(words.marks) {
			kinds[mark] = fileKind(kind)
		}
	}
	return kinds
}()

// fileKinds says which kinds a file is of.
type fileKinds [len(fileKindWords)]bool

// kindsOf goes by a path's extension, its names as they are written, and their words in lower case.
func kindsOf(file string) (kinds fileKinds) {
	note := func(mark string) {
		if kind, found := fileKindByMark[mark]; found {
			kinds[kind] = true
		}
	}
	ext := path.Ext(file)
	note(ext)
	isBreak := func(r rune) bool { return r == '/' || r == '.' || r == '-' }
	for name := range strings.FieldsFuncSeq(strings.TrimSuffix(file, ext), isBreak) {
		note(name)
		for word := range strings.SplitSeq(strings.ToLower(name), "_") {
			note(word)
		}
		if strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests") {
			kinds[testFile] = true
		}
	}
	if strings.HasSuffix(file, ".stories"+ext) {
		kinds[testFile] = true
	}
	if kinds.isTranslation() {
		kinds[boilerplateFile] = true
	}
	return kinds
}

// isTranslation takes any two of a translation's folder, language and format as proof.
func (kinds fileKinds) isTranslation() bool {
	if kinds[dataFile] {
		return kinds[inLocaleFolder] || kinds[inLanguage]
	}
	return kinds[inLocaleFolder] && kinds[inLanguage]
}

// kindsAskedFor returns the kinds that some of a question's words ask about.
func kindsAskedFor(words []string) (asked fileKinds) {
	for kind, known := range fileKindWords {
		askers := wordSet(known.askers)
		asked[kind] = slices.ContainsFunc(words, func(word string) bool { return askers[word] })
	}
	return asked
}

// weight is how likely a file is to hold the answer before its text is read, as a factor up to 1.
func (kinds fileKinds) weight(asked fileKinds) float64 {
	weight := 1.0
	for kind := testFile; kind <= boilerplateFile; kind++ {
		discount := surveyWeights.KindDiscount
		if kind == boilerplateFile {
			discount = surveyWeights.BoilerplateDiscount
		}
		if asked[kind] {
			discount *= 1 - surveyWeights.AskedRefund
		}
		if kinds[kind] {
			weight *= 1 - discount
		}
	}
	return weight
}

// isMainFile is false for tests, docs and the like.
func isMainFile(file string) bool { return kindsOf(file).weight(fileKinds{}) == 1 }

var proseExtensions = wordSet(".md .mdx .rst .txt .adoc .rdoc .1")

// isProduction reports whether a name in a file counts as a use of it. Tests do if they are asked about.
func (f *rankedFile) isProduction(asked fileKinds) bool {
	return (!f.kinds[testFile] || asked[testFile]) && !f.kinds[boilerplateFile] && !f.isProse()
}

func (f *rankedFile) isProse() bool { return proseExtensions[path.Ext(f.path)] }

func (f *rankedFile) isData() bool { return f.kinds[dataFile] || f.kinds[boilerplateFile] }
