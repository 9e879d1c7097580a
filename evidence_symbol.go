// What a cited symbol stands for in a file.
//
// A symbol is a name or a title. A name may come with qualifiers, keywords and a signature, and only
// the name itself has to be in the file. A title is a phrase, such as a test's, and all its words have to be.

package main

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type citedSymbol struct {
	written string
	name    string   // or the title; empty if there is no symbol
	title   []string // its words, if it is one
}

// symbolKeywords say what kind of thing a symbol is. The file may well say it differently.
var symbolKeywords = wordSet(`func function def fn fun sub proc method constructor macro #define it test describe
	class struct interface trait impl module mod namespace package object enum record union type typedef component
	const var let val field property constant variable table view trigger procedure stage target job
	public private protected internal pub export default static final abstract virtual override async suspend unsafe
	extern inline readonly data new await throws noexcept where mut dyn
	void int char long short unsigned bool float double string str auto
	CREATE OR REPLACE ALTER TABLE VIEW FUNCTION PROCEDURE TRIGGER INDEX GET POST PUT PATCH DELETE`)

// parameterList stands for one, once the brackets in a symbol are folded.
const parameterList = "\x00"

var (
	symbolQuoted = regexp.MustCompile("^([^=\"'`]*)(\"[^\"]+\"|'[^']+'|`[^`]+`)\\s*(?:$|[(),{]|do$)")
	symbolTester = regexp.MustCompile(`(?i)(?:\b[fx]?(?:it|describe)|test|test_case|context|specify|scenario|\.run)` +
		`(?:\..*)?[( ]+$`)

	symbolPointer   = regexp.MustCompile(`\(\*(\w+)\)`)
	symbolBrackets  = regexp.MustCompile(`\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]`)
	symbolQualifier = regexp.MustCompile(`(?:^|@[\w.]+|\bfunc ?|\bpub)\x00 | ?\x00(\??\.|#|::|->)\b|^\x00|@[\w.]+ `)
	symbolHeadEnd   = regexp.MustCompile(`[\x00(={]|: | ::`)

	symbolName     = regexp.MustCompile(`[\pL\pM\pN_]+(?:-\pL[\pL\pM\pN_]*)*`)
	symbolOperator = regexp.MustCompile(`^(?:def |.*[^.][.#:])?([-+*/%<>=!~^&|\[\]@]+)(?:\(.*)?$`)
)

func readSymbol(written string) citedSymbol {
	text := unquoteSymbol(trimBlanks(prefix(written, KiB)))
	s := citedSymbol{written: text}
	if m := symbolOperator.FindStringSubmatch(text); m != nil {
		s.name = m[1]
		return s
	}
	s.name = quotedTitle(text)
	if s.name == "" {
		if name, ok := signatureName(text); ok {
			s.name = name
			return s
		}
		s.name = withoutKeywords(text)
	}
	s.title = titleWords(s.name)
	return s
}

func unquoteSymbol(text string) string {
	for _, quote := range []string{"`", `"`, "'"} {
		if parts := strings.Split(text, quote); len(parts) == 3 && parts[0] == "" && parts[2] == "" {
			return parts[1]
		}
	}
	return text
}

// quotedTitle returns the title in it("…") and its like, or in a Kotlin name between backticks.
func quotedTitle(text string) string {
	m := symbolQuoted.FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	before, quoted := m[1], m[2]
	isName := quoted[0] == '`' && (withoutKeywords(before+quoted) == quoted || strings.HasSuffix(before, "."))
	if !isName && !symbolTester.MatchString(before) {
		return ""
	}
	return quoted[1 : len(quoted)-1]
}

// signatureName returns the one name that the text is about. It is not ok if the text reads as a phrase.
func signatureName(text string) (name string, ok bool) {
	if name := declaredType(text); name != "" {
		return name, true
	}
	head, tail := foldBrackets(text), ""
	if end := symbolHeadEnd.FindStringIndex(head); end != nil {
		head, tail = head[:end[0]], head[end[0]:]
	}
	maxTerms, maxWordsAfter := 1, 1
	if startsWithAny(tail, "("+parameterList) && !strings.HasSuffix(head, " ") {
		maxTerms++ // a return type may stand on either side
		maxWordsAfter++
	}
	terms := symbolTerms(head)
	if len(terms) > maxTerms || countPlainWords(tail) > maxWordsAfter {
		return "", false
	}
	if len(terms) > 0 {
		head = terms[len(terms)-1]
	}
	return cmp.Or(lastNameIn(head), lastNameIn(text), strings.Trim(text, "()"), text), true
}

// declaredType returns the name in "class Name extends Other" and its like.
func declaredType(text string) string {
	name, container := declaredName(text, true)
	first, _ := utf8.DecodeRuneInString(name)
	if container && symbolKeywords[firstWord(text)] && unicode.IsUpper(first) {
		return name
	}
	return ""
}

// foldBrackets drops what is in brackets. Of a parenthesis it leaves a mark, unless that is a qualifier's.
func foldBrackets(text string) string {
	text = strings.NewReplacer(" ->", " →", " =>", " →").Replace(text)
	text = symbolPointer.ReplaceAllString(text, "$1")
	for symbolBrackets.MatchString(text) {
		text = symbolBrackets.ReplaceAllStringFunc(text, func(group string) string {
			if group[0] == '(' {
				return parameterList
			}
			return ""
		})
	}
	return symbolQualifier.ReplaceAllString(text, "$1")
}

// symbolTerms returns the parts of the text that are neither keywords nor punctuation.
func symbolTerms(text string) []string {
	return slices.DeleteFunc(strings.Fields(text), func(field string) bool {
		return symbolKeywords[field] || !symbolName.MatchString(field)
	})
}

// countPlainWords tells the rest of a title from a type or a value, which has few.
func countPlainWords(text string) (n int) {
	for _, term := range symbolTerms(text) {
		if strings.TrimFunc(term, unicode.IsLower) == "" {
			n++
		}
	}
	return n
}

// lastNameIn prefers a name to a number.
func lastNameIn(text string) (last string) {
	for _, name := range symbolName.FindAllString(text, -1) {
		if last == "" || strings.TrimFunc(name, unicode.IsNumber) != "" {
			last = name
		}
	}
	return last
}

// withoutKeywords drops those at the start, but not a GET, by which one title may differ from the next.
func withoutKeywords(text string) string {
	for {
		word, rest, more := strings.Cut(text, " ")
		if !more || !symbolKeywords[word] || word != strings.ToLower(word) {
			return text
		}
		text = rest
	}
}

func titleWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(decompose(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
}

// isIn reports whether one line of a file, in whatever encoding, has the symbol.
func (s citedSymbol) isIn(line []byte) bool {
	switch {
	case len(s.title) > 0:
		return wordsInLine(s.title, line) == len(s.title)
	case isOnlyASCII(s.name):
		return hasWord(line, s.name)
	}
	return hasWord([]byte(decompose(string(decodeText(line)))), decompose(s.name))
}

// wordsInLine returns how many of the words, from the first, stand together in the line.
func wordsInLine(words []string, line []byte) (most int) {
	have := titleWords(string(decodeText(line)))
	for start := range have {
		n := 0
		for n < len(words) && start+n < len(have) && words[n] == have[start+n] {
			n++
		}
		most = max(most, n)
	}
	return most
}

// folderEntries are the files that go by their folder's name.
var folderEntries = wordSet("index __init__ mod init page +page")

// namesFile reports whether the symbol is the file's own name, as UserCard is that of user-card.vue.
func (s citedSymbol) namesFile(file string) bool {
	if strings.Contains(s.written, "(") { // a function has to be in the file
		return false
	}
	stem, _, _ := strings.Cut(path.Base(file), ".")
	if folderEntries[stem] {
		stem = path.Base(path.Dir(file))
	}
	letters := func(text string) string { return strings.Join(titleWords(text), "") }
	names := []string{letters(stem), letters(fileStem(file)), letters(path.Base(file))}
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && (name == letters(s.name) || name == letters(s.written))
	})
}

// hasWord reports whether the word is anywhere in the line.
func hasWord(line []byte, word string) bool {
	for from := 0; ; from++ {
		at := bytes.Index(line[from:], []byte(word))
		if at < 0 {
			return false
		}
		from += at
		if isWordAt(line, from, word) {
			return true
		}
	}
}
