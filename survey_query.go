// A question's words, and a fast count of them in any text.

package main

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

const maxTerms = 32

// A term is a word of the question, or a whole identifier in it.
type term struct {
	word  string // in lower case, except for an identifier
	stem  string
	whole bool // an identifier: it matches only as it is written
	part  bool // it is in the question only as part of an identifier
}

type query struct {
	terms []term
	words map[string]bool // all of the question's, even those that are no term
	// sieve finds where a term may start. Each byte has four lanes of 16 bits, one lane for each of a
	// term's first four bytes and one bit for every sixteenth term; a clear bit means that it fits.
	sieve [256]uint64
}

var stopWords = wordSet(`a about across after again against all also an and any are as at be because been before being between both but by can
	cannot could did do does doing done during each either else few for from further get gets had has have having here how however i if in into is it its itself
	just like may me might more most much must my no nor not of off on once only onto or other our out over own rather same shall should so some such than that
	the their them then there these they this those through to too under until up upon us use used uses using very via vs was we were what when where whether which while who whom whose
	why will with within without would you your
	code codebase repo repository please show tell explain find locate located happen happens work works implemented implement implements implementation defined
	logic responsible purpose role specific particular instead versus e g eg etc s t`)

var (
	questionWord = regexp.MustCompile("[`.]?(?:[\\p{Latin}\\p{Cyrillic}\\p{Greek}_0-9]+|\\pL+?\\b|\\pL+)[`(]?")
	wordPart     = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+\d*|\p{Lu}+\d*`)
	acronymEnd   = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
)

func parseQuery(question string) *query {
	q := &query{words: map[string]bool{}}
	if len(question) > 8*KiB { // a pasted log or codemap, with the question at one end
		question = prefix(question, 4*KiB) + " " + question[len(question)-4*KiB:]
	}
	add := func(t term) {
		if i := slices.IndexFunc(q.terms, func(u term) bool { return u.stem == t.stem && u.whole == t.whole }); i < 0 {
			q.terms = append(q.terms, t)
		} else {
			q.terms[i].part = q.terms[i].part && t.part
		}
	}
	tokens := questionWord.FindAllString(question, -1)
	for i, token := range tokens {
		name := strings.Trim(token, "`.(")
		parts := wordPart.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1)
		lower := strings.ToLower(name)
		q.words[lower] = true
		capital := name != lower && name != strings.ToUpper(name) && i > 0
		if len(tokens) == 1 && !stopWords[lower] || len(name) > 2 && (len(parts) > 1 || strings.Contains(name, "_") || name != token || capital && !stopWords[lower]) {
			add(term{word: name, stem: name, whole: true})
		}
		for _, part := range parts {
			if part = strings.ToLower(part); len(part) > 1 && !stopWords[part] {
				q.words[part] = true
				add(term{word: part, stem: stem(part), part: len(parts) > 1})
			}
		}
	}
	// Of too many, those in the middle go, but for a few identifiers.
	for spared := 0; len(q.terms) > maxTerms; {
		if at := maxTerms/4 + spared; q.terms[at].whole && spared < maxTerms/2 {
			spared++
		} else {
			q.terms = slices.Delete(q.terms, at, at+1)
		}
	}
	for c := range q.sieve {
		q.sieve[c] = ^uint64(0)
		for i, t := range q.terms {
			for at := range 4 {
				if at >= len(t.stem) || t.stem[at] == byte(c) || !t.whole && t.stem[at] == lower(byte(c)) {
					q.sieve[c] &^= 1 << (16*at + i%16)
				}
			}
		}
	}
	return q
}

// endings are in the order to try them.
var endings = strings.Fields("izations ization ications ication ations ation ating ated ates ate ator ators ments ment ities ity ions ion ings ing izers izer izes ized ize ies ied ers er ors or ed es ly al e s y")

var isEnding = wordSet(strings.Join(endings, " ") + " d r rs n ns ry")

func stem(word string) string {
	for _, ending := range endings {
		rest, ok := strings.CutSuffix(word, ending)
		if !ok || len(rest) < 3 || len(rest) < 4 && ending != "s" && ending != "ing" && ending != "ed" || ending == "s" && strings.HasSuffix(rest, "s") {
			continue
		}
		if n := len(rest); n > 3 && rest[n-1] == rest[n-2] && !strings.Contains("lsfz", rest[n-1:]) && ending != "s" {
			return rest[:n-1] // mapping, logger
		}
		return rest
	}
	return word
}

func lower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}

func isUpper(c byte) bool { return c-'A' < 26 }
func isLower(c byte) bool { return c-'a' < 26 || c >= 0x80 }

// counts says how much of each term a text holds.
type counts [maxTerms]float32

// count adds up the terms in text, and tells exact where it finds an identifier.
func (q *query) count(text string, exact func(term, at int)) (c counts) {
	const lastLane = 0xffff << 48
	state := ^uint64(0)
	found := func(at int) {
		for fits := ^uint16(state >> 48); fits != 0; fits &= fits - 1 {
			for i := bits.TrailingZeros16(fits); i < len(q.terms); i += 16 {
				n := q.terms[i].match(text, at)
				if c[i] += n; n > 0 && q.terms[i].whole && exact != nil {
					exact(i, at)
				}
			}
		}
	}
	for at := 0; ; at++ {
		if at, state = q.skip(text, at, state); at == len(text) {
			break
		}
		found(at - 3)
	}
	for at := len(text) - 3; at < len(text); at++ { // a short term at the very end
		if state = state<<16 | q.sieve[0]; state < lastLane && at >= 0 {
			found(at)
		}
	}
	return c
}

// skip is the inner loop, kept apart so that it stays in registers. It stops three bytes into a possible term.
//
//go:noinline
func (q *query) skip(text string, at int, state uint64) (int, uint64) {
	sieve := &q.sieve
	for ; uint(at) < uint(len(text)); at++ {
		if state = state<<16 | sieve[text[at]]; state < 0xffff<<48 {
			break
		}
	}
	return at, state
}

// match says how well the word that starts at text[at] stands for the term, from 0 to 1.
func (t *term) match(text string, at int) float32 {
	if t.whole {
		end := at + len(t.word)
		if strings.HasPrefix(text[at:], t.word) && (at == 0 || !isWordByte(text[at-1])) && (end == len(text) || !isWordByte(text[end])) {
			return 1
		}
		return 0
	}
	// Words are split as in camelCase, HTTPServer and snake_case.
	startsLower := func(i int) bool { return i < len(text) && isLower(text[i]) }
	if at > 0 && text[at] < 0x80 && (isLower(text[at-1]) && !isUpper(text[at]) || isUpper(text[at-1]) && !(isUpper(text[at]) && startsLower(at+1))) {
		return 0
	}
	end := at + 1
	for shouting := !startsLower(end); end < len(text) && (startsLower(end) || shouting && isUpper(text[end]) && !startsLower(end+1)); {
		end++
	}
	same := 0
	for same < len(t.word) && at+same < len(text) && lower(text[at+same]) == t.word[same] {
		same++
	}
	switch word := text[at:end]; {
	case same == len(t.word) && same >= len(word):
		return 1
	case same >= len(t.stem) && len(word) >= len(t.stem):
		rest := strings.ToLower(word[len(t.stem):])
		if rest == "" || rest == "s" || len(t.stem) > 2 && (isEnding[rest] || rest[0] == t.stem[len(t.stem)-1] && isEnding[rest[1:]]) {
			return 0.8
		}
		if len(t.stem) >= 4 {
			return 0.3 // setcookie
		}
	case same >= len(word) && len(word) >= 4:
		return 0.5 // config, auth
	}
	return 0
}
