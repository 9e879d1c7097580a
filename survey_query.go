// The terms of a question: its identifiers, and its words with their stems.

package main

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxTerms     = 32
	maxQueryText = 8 * KiB
)

// A term is a word of the question, or a whole identifier in it.
type term struct {
	word       string // in lower case, except for an identifier
	stem       string
	identifier bool // it matches only as it is written
	part       bool // it is in the question only as part of an identifier
}

type query struct {
	terms []term
	words map[string]bool // all of the question's, even those that are no term
	sieve termSieve
}

var queryStopWords = wordSet(`a about across after again against all also an and any are as at be because been before
	being between both but by can cannot could did do does doing done during each either else few for from further get
	gets had has have having here how however i if in into is it its itself just like may me might more most much must
	my no nor not of off on once only onto or other our out over own rather same shall should so some such than that
	the their them then there these they this those through to too under until up upon us use used uses using very via
	vs was we were what when where whether which while who whom whose why will with within without would you your
	code codebase repo repository please show tell explain find locate located happen happens work works implemented
	implement implements implementation defined logic responsible purpose role specific particular instead versus
	e g eg etc s t`)

var (
	// A token keeps the backquote, dot or parenthesis that marks it as code.
	queryToken      = regexp.MustCompile("[`.]?(?:[\\p{Latin}\\p{Cyrillic}\\p{Greek}_0-9]+|\\pL+?\\b|\\pL+)[`(]?")
	queryWord       = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+\d*|\p{Lu}+\d*`)
	queryAcronymEnd = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
)

func parseQuery(question string) *query {
	if len(question) > maxQueryText { // a pasted log, with the question at one end
		question = prefix(question, maxQueryText/2) + " " + question[len(question)-maxQueryText/2:]
	}
	q := &query{words: map[string]bool{}}
	tokens := queryToken.FindAllString(question, -1)
	for i, token := range tokens {
		name := strings.Trim(token, "`.(")
		q.words[strings.ToLower(name)] = true
		alone := len(tokens) == 1 && !queryStopWords[strings.ToLower(name)]
		if alone || looksLikeIdentifier(token, i == 0) {
			q.add(term{word: name, stem: name, identifier: true})
		}
		q.addWords(name)
	}
	q.trim()
	q.sieve = newTermSieve(q.terms)
	return q
}

// looksLikeIdentifier reports whether a token is written as code is, and not as prose is.
func looksLikeIdentifier(token string, opensSentence bool) bool {
	name := strings.Trim(token, "`.(")
	if len(name) <= 2 {
		return false
	}
	if name != token || strings.Contains(name, "_") || len(splitIdentifier(name)) > 1 {
		return true
	}
	capitalised := name != strings.ToLower(name) && name != strings.ToUpper(name)
	return capitalised && !opensSentence && !queryStopWords[strings.ToLower(name)]
}

// splitIdentifier returns the words of camelCase, HTTPServer and snake_case.
func splitIdentifier(name string) []string {
	return queryWord.FindAllString(queryAcronymEnd.ReplaceAllString(name, "$1 $2"), -1)
}

func (q *query) addWords(name string) {
	words := splitIdentifier(name)
	for _, word := range words {
		word = strings.ToLower(word)
		if len(word) > 1 && !queryStopWords[word] {
			q.words[word] = true
			q.add(term{word: word, stem: stemOf(word), part: len(words) > 1})
		}
	}
}

func (q *query) add(t term) {
	i := slices.IndexFunc(q.terms, func(u term) bool { return u.stem == t.stem && u.identifier == t.identifier })
	if i < 0 {
		q.terms = append(q.terms, t)
	} else if !t.part {
		q.terms[i].part = false
	}
}

// trim drops the terms in the middle of a question that has too many, but for some identifiers.
func (q *query) trim() {
	const keptAtStart, maxSpared = maxTerms / 4, maxTerms / 2
	spared := 0
	for len(q.terms) > maxTerms {
		at := keptAtStart + spared
		if q.terms[at].identifier && spared < maxSpared {
			spared++
		} else {
			q.terms = slices.Delete(q.terms, at, at+1)
		}
	}
}

// stemEndings are in the order to try them.
var stemEndings = strings.Fields(`izations ization ications ication ations ation ating ated ates ate ator ators
	ments ment ities ity ions ion ings ing izers izer izes ized ize ies ied ers er ors or ed es ly al e s y`)

// stemOf takes one English ending off a word.
func stemOf(word string) string {
	for _, ending := range stemEndings {
		stem, found := strings.CutSuffix(word, ending)
		if !found || !isStem(stem, ending) {
			continue
		}
		last := stem[len(stem)-1:]
		doubled := len(stem) > 3 && strings.HasSuffix(stem, last+last) && !strings.Contains("lsfz", last)
		if doubled && ending != "s" { // mapping, logger
			return strings.TrimSuffix(stem, last)
		}
		return stem
	}
	return word
}

// isStem reports whether enough is left of a word without its ending.
func isStem(stem, ending string) bool {
	switch ending {
	case "s":
		return len(stem) >= 3 && !strings.HasSuffix(stem, "s")
	case "ing", "ed":
		return len(stem) >= 3
	}
	return len(stem) >= 4
}
