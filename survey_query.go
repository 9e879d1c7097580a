// The terms of a question, and finding them in any text. Every byte of the tree passes through here,
// so a sieve first finds the few places where a term may start, and only those are compared.

package main

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A term is the stem of a word, which matches in any case and inflection, or exact text, such as a name.
type term struct {
	word  string // as it was asked
	stem  string
	exact bool
}

func exactTerms(texts []string) (terms []term) {
	for _, text := range texts {
		terms = append(terms, term{text, text, true})
	}
	return terms
}

// A termSet has a bit for each of a query's terms.
type termSet uint64

const maxQueryTerms = 64

func (s termSet) has(term int) bool { return s>>term&1 == 1 }

var stopWords = wordSet(`
	a about across actually after again against all also an and any anything are as at be because been before being
	between both but by can cannot could did do does doesn doing don done during each either else even earth ever
	every everything exactly few for from further get gets go goes going got had has have having here how however i
	if in into is isn it its itself just know let like ll may maybe me might more most much must my no nor not
	nothing now of off on once only onto or other our out over own rather re really same seem seems shall should so
	some someone something still such than that the their them then there these they thing things think this those
	through to too under until up upon us use used uses using ve very via vs want was way we were what when where
	whether which while who whom whose why will with within without would yet you your code codebase repo repository
	please show tell explain find locate located happen happens work works implemented implement implements
	implementation defined logic responsible purpose role specific particular instead versus handled decide decides
	calls called caller callers place places eg etc`)

var (
	identifierWord = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}\pM]+\d*|\p{Lu}+\d*`)
	acronymEnd     = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// Hiragana is grammar, so it only ends a word.
	unspacedRun = regexp.MustCompile(`([` + unspacedScripts + `]+)|\p{Hiragana}+`)
)

// splitIdentifier returns the words of camelCase, HTTPServer and snake_case.
func splitIdentifier(name string) []string {
	return identifierWord.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1)
}

func isCompound(name string) bool { return len(splitIdentifier(name)) > 1 }

// wordsOf returns a text's words in lower case, less the stop words.
// Where a script has no spaces, each pair of characters is one.
func wordsOf(text string) (words []string) {
	for _, run := range unspacedRun.FindAllStringSubmatch(text, -1) {
		characters := []rune(run[1])
		for i := 1; i < len(characters); i++ {
			words = append(words, string(characters[i-1:i+1]))
		}
	}
	for _, word := range splitIdentifier(unspacedRun.ReplaceAllString(text, " ")) {
		if word = strings.ToLower(word); len(word) > 1 && !stopWords[word] {
			words = append(words, word)
		}
	}
	return words
}

// wordEndings has each before any shorter one that it ends in.
const wordEndings = `izations ization ications ication ations ation ating ated ates ate ator ators
	ments ment ities ity ions ion ings ing izers izer izes ized ize ies ied ers er ors or ed es ly al e s y`

var (
	isWordEnding = wordSet(wordEndings + " d r rs n ns ry")

	// doublingEnding captures a stem, and the consonant that an ending doubled, as in "mapping".
	doublingEnding = regexp.MustCompile(`^(.+[aeiou])(gg|mm|nn|pp|rr|tt)(?:ing|ed|ers?)$`)
)

// stemOf takes one English ending off a word. It leaves four letters, or three before the commonest endings.
func stemOf(word string) string {
	if match := doublingEnding.FindStringSubmatch(word); match != nil {
		return match[1] + match[2][:1]
	}
	for ending := range strings.FieldsSeq(wordEndings) {
		if stem, found := strings.CutSuffix(word, ending); found && utf8.RuneCountInString(stem) >= 4 {
			return stem
		}
	}
	for ending := range strings.FieldsSeq("s ing ed") {
		if stem, found := strings.CutSuffix(word, ending); found && utf8.RuneCountInString(stem) == 3 {
			return stem
		}
	}
	return word
}

const (
	sieveDepth = 4  // bytes at the start of a term
	sieveLane  = 16 // bits for each of them, which the terms share in turn
)

// A query looks for the starts of all its terms at once, by the shift-or method.
type query struct {
	terms  []term
	quoted termSet     // those that stand in a message, and so are the program's words and not the user's
	lanes  [256]uint64 // for a byte, which terms may have it at each depth
}

func newQuery(terms []term) *query {
	q := &query{terms: terms}
	for i, t := range terms {
		for _, spelling := range []string{t.stem, strings.ToLower(t.stem), strings.ToUpper(t.stem)} {
			for depth := range sieveDepth {
				for c := range q.lanes {
					if depth >= len(spelling) || spelling[depth] == byte(c) {
						q.lanes[c] |= 1 << (depth*sieveLane + i%sieveLane)
					}
				}
			}
		}
	}
	return q
}

// next returns the first place from at where a term may start, or the text's length.
// It is kept out of line so that its loop stays in registers.
//
//go:noinline
func (q *query) next(text []byte, at int) int {
	const noWholeFit = (1<<sieveLane - 1) << ((sieveDepth - 1) * sieveLane)
	lanes := &q.lanes
	state := ^uint64(0) // each lane has zeros for the terms that fit the last one, two, three and four bytes
	for i, c := range text[at:] {
		state = state<<sieveLane | ^lanes[c]
		if state < noWholeFit { // the top lane has a zero, so some term fits all four bytes
			return at + i - (sieveDepth - 1)
		}
	}
	return max(at, len(text)-(sieveDepth-1)) // a short term may stand at the very end
}

func (q *query) termsIn(text string) (terms termSet) {
	q.scan([]byte(text), func(term, _ int) { terms |= 1 << term })
	return terms
}

// scan calls found for each match. It returns the terms that the text has in any case, even inside other words.
func (q *query) scan(text []byte, found func(term, at int)) (held termSet) {
	for at := q.next(text, 0); at < len(text); at = q.next(text, at+1) {
		for i, t := range q.terms {
			if q.lanes[text[at]]>>(i%sieveLane)&1 == 0 ||
				!bytes.EqualFold(text[at:min(at+len(t.stem), len(text))], []byte(t.stem)) {
				continue
			}
			held |= 1 << i
			if t.matches(text, at) {
				found(i, at)
			}
		}
	}
	return held
}

// matches reports whether the stem at text[at] stands for the term.
func (t term) matches(text []byte, at int) bool {
	const longStem = 5 // bytes; a shorter stem is the start of too many other words
	if t.exact {
		return isWordAt(text, at, t.stem)
	}
	if !startsWordAt(text, at) {
		return false
	}
	if len(t.stem) >= longStem {
		return true
	}
	rest := text[at+len(t.stem):]
	ending := string(rest[:len(rest)-len(bytes.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz"))])
	undoubled := strings.TrimPrefix(ending, t.stem[len(t.stem)-1:])
	return ending == "" || ending == "s" || len(t.stem) > 2 && (isWordEnding[ending] || isWordEnding[undoubled])
}

// startsWordAt reports whether a word starts at text[at], as in camelCase, HTTPServer and snake_case.
func startsWordAt(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	first, size := utf8.DecodeRune(text[at:])
	second, _ := utf8.DecodeRune(text[at+size:])
	if unicode.IsUpper(before) {
		return !unicode.IsLower(first) && (!unicode.IsUpper(first) || unicode.IsLower(second))
	}
	return !unicode.IsLower(before) || !unicode.IsLower(first)
}
