// An error's own wording, which is all that phrases are matched against.
//
// It is lower-case words with one space around each, so that per_day, per-day and PerDay are one
// phrase, and a line for each of the error's fields. Validators quote the request back, and a
// question may have any phrase in it, so only the fields that describe an error count, and
// a long run of words that the request also has is left out.

package main

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxWording      = 64 * KiB
	maxWordingDepth = 12
	minEchoedWords  = 12 // a shorter run may be a real error, of which the repository has a copy
)

// errorFields hold an error's message, code and type, or lead to them.
var errorFields = wordSet(`error errors innererror cause metadata raw detail details violations
	message msg text errormessage errordescription title description reason
	code errorcode status type errortype param loc quotaid`)

// wordingWordPattern also matches JSON's escapes, which part words.
var wordingWordPattern = regexp.MustCompile(`\\+(?:[nrt]|u[0-9a-fA-F]{4})|\d+(?:\.\d+)?|[A-Z]*[a-z]+|[A-Z]+|\pL`)

func wordingWords(text string) (words []string) {
	for _, word := range wordingWordPattern.FindAllString(text, -1) {
		if word[0] != '\\' {
			words = append(words, strings.ToLower(word))
		}
	}
	return words
}

// asWording is for text that cannot hold the request.
func asWording(text string) string { return " " + strings.Join(wordingWords(text), " ") + " " }

func (e *exchange) wording(report gjson.Result) string {
	texts := errorTexts{room: maxWording}
	texts.add(report, 0)
	if texts.found == nil { // an unknown shape
		return e.withoutEchoes(prefix(report.Raw, maxWording))
	}
	return e.withoutEchoes(texts.found...)
}

type errorTexts struct {
	found []string
	room  int
}

func (t *errorTexts) add(value gjson.Result, depth int) {
	if wrapped := parseResponse(value.Str); wrapped.IsObject() { // an upstream's error, in a string
		value = wrapped
	}
	if value.Type == gjson.String && value.Str != "" {
		t.found = append(t.found, prefix(value.Str, t.room))
		t.room -= len(value.Str)
	}
	if value.Type != gjson.JSON || depth == maxWordingDepth {
		return
	}
	for key, member := range value.ForEach {
		if t.room <= 0 {
			return
		}
		if value.IsArray() || errorFields[strings.ToLower(strings.ReplaceAll(key.Str, "_", ""))] {
			t.add(member, depth+1)
		}
	}
}

// withoutEchoes returns the wording of the texts.
func (e *exchange) withoutEchoes(texts ...string) string {
	var lines [][]string
	echoed := map[wordingRun]bool{}
	for _, text := range texts {
		words := wordingWords(text)
		lines = append(lines, words)
		for _, run := range wordingRuns(words) {
			echoed[run] = false
		}
	}
	if len(echoed) > 0 {
		for _, run := range wordingRuns(wordingWords(string(e.sent))) {
			if _, inError := echoed[run]; inError {
				echoed[run] = true
			}
		}
	}
	var wording strings.Builder
	for _, words := range lines {
		own := slices.Clone(words)
		for i, run := range wordingRuns(words) {
			if echoed[run] {
				clear(own[i : i+minEchoedWords])
			}
		}
		if len(words) > 0 {
			wording.WriteString(" " + strings.Join(own, " ") + " \n")
		}
	}
	return wording.String()
}

type wordingRun [minEchoedWords]string

func wordingRuns(words []string) iter.Seq2[int, wordingRun] {
	return func(yield func(int, wordingRun) bool) {
		for i := range len(words) - minEchoedWords + 1 {
			if !yield(i, wordingRun(words[i:])) {
				return
			}
		}
	}
}
