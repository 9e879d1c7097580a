// The topic of an inquiry: the terms that rank the files, and the names and messages to look up.

package main

import (
	"regexp"
	"slices"
	"strings"
)

type topic struct {
	query    *query
	names    []string          // whose definitions and uses are wanted
	messages []string          // that are quoted or logged
	named    map[string]string // the terms' words that are plainly names, each as it was written

	exactTerms   termSet
	askedKinds   fileKinds // that the question asks about
	wantsUses    bool      // who calls this?
	wantsHistory bool      // why, or when?
}

func topicOf(asked inquiry) (t topic) {
	t.messages = slices.Concat(quotedMessage.FindAllString(asked.question, -1), asked.messages)
	t.wantsUses = asksForUses.MatchString(asked.question) || asked.kind == attachedDiff
	// Beside a symptom, "why" asks for a cause in today's code.
	isSymptom := asked.kind == attachedLog || t.messages != nil
	t.wantsHistory = asksWhen.MatchString(asked.question) || asksWhy.MatchString(asked.question) && !isSymptom

	subject := subjectOf(asked, t.messages)
	t.names = slices.Concat(namesIn(subject, hyphenatedName), namesIn(hyphenatedName.ReplaceAllString(subject, " "), codeName))
	t.names = distinct(t.names, maxListedNames)
	t.named = namedTerms(subject, t.names)
	exact := distinct(slices.Concat(t.names, namesIn(subject, capitalisedName)), maxListedNames)
	if t.wantsUses && t.names == nil { // a word that only has a capital will have to do
		t.names = exact
	}

	t.exactTerms = 1<<len(exact) - 1 // they come first
	t.query = newQuery(distinct(append(exactTerms(exact), wordTerms(subject)...), maxQueryTerms))
	t.query.quoted = t.query.termsIn(strings.Join(t.messages, " "))
	for _, word := range splitIdentifier(quotedMessage.ReplaceAllString(subject, " ")) {
		if word == strings.ToUpper(word) { // README asks for one, but Test may be a button's label
			word = strings.ToLower(word)
		}
		t.askedKinds |= kindsByAsker[word]
	}
	return t
}

// wordTerms takes a long text's end first, since its question may be at either.
func wordTerms(subject string) (terms []term) {
	const head, tail = 8 * KiB, 200
	_, end, _ := strings.Cut(subject[max(len(subject)-tail, 0):], " ")
	for _, word := range wordsOf(end + " " + prefix(subject, head)) {
		terms = append(terms, term{word, stemOf(word), false})
	}
	return terms
}

var (
	// A codeName is in backquotes, called, a member, or written as no English word is.
	codeName = regexp.MustCompile(anyOf(`
		\x60\w{3,}[\x60(]                        # \x60expire\x60
		\w{3,}\(                                 # expire()
		\b(\.|#|::|->)[a-zA-Z_]\w{2,}            # session.expire
		^\w{3,}$                                 # expire
		\w*([a-zA-Z\d]_|_[a-zA-Z])\w*            # max_age
		\w*([a-z\d][A-Z]|[A-Z]{2}[a-z]{3})\w*    # JWTValidator
	`))
	// As in CSS, Lisp and Helm, such a name is one only in backquotes.
	hyphenatedName  = regexp.MustCompile("`[\\w.*/-]*\\w-[\\w.*/!?>-]+`")
	capitalisedName = regexp.MustCompile(`(?:\b|,) [A-Z][a-z]{2,}\b`)
	capitalisedWord = regexp.MustCompile(`\p{Lu}[\pL\d]+`)
	sentenceStart   = regexp.MustCompile(`(?m)(^|[.?!:]\s)\s*\p{Lu}\p{Ll}+`)
)

// namedTerms returns the terms' words that were written as code or with a capital, each as it was written.
func namedTerms(subject string, names []string) map[string]string {
	named := map[string]string{}
	for _, name := range names {
		named[name] = name
	}
	prose := codeName.ReplaceAllString(sentenceStart.ReplaceAllString(subject, " "), " ")
	for _, word := range capitalisedWord.FindAllString(prose, -1) {
		named[strings.ToLower(word)] = word
	}
	return named
}

// namesIn returns the matches of a pattern, without the marks around them.
func namesIn(text string, pattern *regexp.Regexp) (names []string) {
	for _, match := range pattern.FindAllString(text, -1) {
		names = append(names, strings.Trim(match, "`(.#:->, "))
	}
	return names
}
