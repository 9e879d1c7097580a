// Counting a question's terms in any text. Every byte of the tree passes through here, so a sieve
// first finds the few places where a term may start, and only those are compared.

package main

import (
	"bytes"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A termSet has a bit for each of a query's terms.
type termSet uint64

func (s termSet) has(term int) bool { return s>>term&1 == 1 }
func (s termSet) size() int         { return bits.OnesCount64(uint64(s)) }
func (s *termSet) add(term int)     { *s |= 1 << term }

const (
	sieveDepth = 4  // bytes at the start of a term
	sieveLane  = 16 // bits for each of them, which the terms share in turn
)

// A termSieve searches by the shift-and method, for the starts of all terms at once.
type termSieve struct {
	lanes   [256]uint64  // for a byte, which terms may have it at each depth
	byFirst [256]termSet // the terms that may start with a byte
}

func newTermSieve(terms []term) (sieve termSieve) {
	for i, t := range terms {
		spellings := []string{t.stem}
		if !t.identifier {
			spellings = append(spellings, strings.ToUpper(t.stem))
		}
		for _, spelling := range spellings {
			sieve.add(i, spelling)
		}
	}
	return sieve
}

func (s *termSieve) add(term int, spelling string) {
	s.byFirst[spelling[0]].add(term)
	for depth := range sieveDepth {
		bit := uint64(1) << (depth*sieveLane + term%sieveLane)
		for c := range s.lanes {
			if depth >= len(spelling) || spelling[depth] == byte(c) {
				s.lanes[c] |= bit
			}
		}
	}
}

// next returns the first place from at where a term may start, or the text's length.
// It is kept out of line so that its loop stays in registers.
//
//go:noinline
func (s *termSieve) next(text []byte, at int) int {
	const firstLane, lastLaneStart = 1<<sieveLane - 1, 1 << ((sieveDepth - 1) * sieveLane)
	lanes := &s.lanes
	var state uint64 // each lane has the terms that fit the last one, two, three and four bytes
	for i, c := range text[at:] {
		state = (state<<sieveLane | firstLane) & lanes[c]
		if state >= lastLaneStart {
			return at + i - (sieveDepth - 1)
		}
	}
	return max(at, len(text)-(sieveDepth-1)) // a short term may stand at the very end
}

// termCounts says how much of each term a text holds.
type termCounts []float32

// count adds up the terms in text. If found is not nil, it is told of each place that has a term
// in full: an identifier as it is written, or a word's stem even inside another word.
func (q *query) count(text []byte, found func(term, at int)) termCounts {
	counts := make(termCounts, len(q.terms))
	for at := q.sieve.next(text, 0); at < len(text); at = q.sieve.next(text, at+1) {
		for terms := q.sieve.byFirst[text[at]]; terms != 0; terms &= terms - 1 {
			i := bits.TrailingZeros64(uint64(terms))
			t := &q.terms[i]
			match := t.match(text, at)
			counts[i] += float32(match)
			if found != nil && (t.identifier && match > 0 || t.startsText(text[at:])) {
				found(i, at)
			}
		}
	}
	return counts
}

func (t *term) startsText(text []byte) bool {
	return !t.identifier && commonPrefixFold(text, t.stem) == len(t.stem)
}

// exactTerms find names or phrases as they are written.
func exactTerms(texts []string) (terms []term) {
	for _, text := range texts {
		terms = append(terms, term{word: text, stem: text, identifier: true})
	}
	return terms
}

// queryOf takes the first maxTerms.
func queryOf(terms []term) *query {
	terms = terms[:min(len(terms), maxTerms)]
	return &query{terms: terms, sieve: newTermSieve(terms)}
}

// A matchedLine is a line that holds some of a query's terms.
type matchedLine struct {
	index int // of the line
	at    int // of its first term, in the text
	terms termSet
}

func (q *query) matchLines(text []byte) (lines []matchedLine) {
	index, counted := 0, 0
	q.count(text, func(term, at int) {
		index += bytes.Count(text[counted:at], []byte{'\n'})
		counted = at
		if len(lines) == 0 || lines[len(lines)-1].index != index {
			lines = append(lines, matchedLine{index: index, at: at})
		}
		lines[len(lines)-1].terms.add(term)
	})
	return lines
}

// countIn is count for a name or a path.
func (q *query) countIn(name string) termCounts { return q.count([]byte(name), nil) }

// match says how well what starts at text[at] stands for the term, from 0 to 1.
func (t *term) match(text []byte, at int) float64 {
	switch {
	case t.identifier && isWordAt(text, at, t.word):
		return 1
	case t.identifier || !startsWordAt(text, at):
		return 0
	case t.next != nil:
		return t.matchPair(text[at:])
	}
	return t.matchWord(text[at:])
}

func (t *term) matchPair(text []byte) float64 {
	rest := text[wordLength(text):]
	if len(rest) > 0 && strings.IndexByte("_- ./", rest[0]) >= 0 {
		rest = rest[1:]
	}
	if second := t.next.matchWord(rest); second > 0 {
		return t.matchWord(text) * second
	}
	return 0
}

// matchWord is match for text that starts with a word.
func (t *term) matchWord(text []byte) float64 {
	const minAffix = 4 // letters; a shorter word is the start of too many others
	word := text[:wordLength(text)]
	same := commonPrefixFold(text, t.word)
	switch {
	case same == len(t.word) && same >= len(word): // it may span words: WebSocket, for "websocket"
		return 1
	case same >= len(t.stem) && len(word) >= len(t.stem):
		if t.takesEnding(strings.ToLower(string(word[len(t.stem):]))) {
			return surveyWeights.Inflected
		}
		if len(t.stem) >= minAffix {
			return surveyWeights.Compound
		}
	case same >= len(word) && len(word) >= minAffix:
		return surveyWeights.Abbreviated
	}
	return 0
}

var termEndings = wordSet(strings.Join(stemEndings, " ") + " d r rs n ns ry")

func (t *term) takesEnding(ending string) bool {
	if ending == "" || ending == "s" {
		return true
	}
	undoubled := strings.TrimPrefix(ending, t.stem[len(t.stem)-1:])
	return len(t.stem) > 2 && (termEndings[ending] || termEndings[undoubled])
}

// commonPrefixFold returns how many bytes of a word in lower case the text starts with, in any case.
func commonPrefixFold(text []byte, word string) int {
	for same, want := range word {
		got, size := utf8.DecodeRune(text)
		if got != want && unicode.ToLower(got) != want {
			return same
		}
		text = text[size:]
	}
	return len(word)
}

// startsWordAt reports whether a word starts at text[at], as in camelCase, HTTPServer and snake_case.
func startsWordAt(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	first, size := utf8.DecodeRune(text[at:])
	switch {
	case unicode.IsLower(before):
		return !unicode.IsLower(first)
	case unicode.IsUpper(before):
		second, _ := utf8.DecodeRune(text[at+size:])
		return !unicode.IsLower(first) && (!unicode.IsUpper(first) || unicode.IsLower(second))
	}
	return true
}

// wordLength returns where the first word of the text ends.
func wordLength(text []byte) int {
	_, end := utf8.DecodeRune(text)
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		if !unicode.IsLetter(r) || startsWordAt(text, end) {
			break
		}
		end += size
	}
	return end
}

func countWords(name string) (words int) {
	text := []byte(name)
	for at, r := range name {
		if unicode.IsLetter(r) && startsWordAt(text, at) {
			words++
		}
	}
	return words
}

func startsUpper(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}
