// The terms of a question: its identifiers, and its words with their stems.

package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	maxTerms     = 64 // the bits of a termSet
	maxQueryText = 8 * KiB
)

// A term is a word of the question, or a whole identifier in it.
type term struct {
	word       string // in lower case, except for an identifier
	stem       string
	next       *term // if set, the term is this word with that one directly after it
	identifier bool  // it matches only as it is written
	part       bool  // it is in the question only as part of an identifier
	subject    bool  // an identifier that is surely code, and no owner
	owner      bool  // an identifier that stands before another, as in Owner.member
	quoted     bool  // it stands in a message, so it is the program's word and not the user's
	project    bool  // it is the project's own name
}

type query struct {
	terms []term
	asked fileKinds // that the question asks about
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

// fillerWords are how people talk, but may also be the names of things.
var fillerWords = wordSet(`actually add affect affected anything away back bit break breaks broken bug call called
	caller callers calls cause caused change changed changes changing come comes correct crash decide decides doesn don
	earth end even ever every everything exactly fail failing fails fine fix give given gives go goes going got handled
	isn keep know let list ll long look looks lot make makes many mean means moment need needed needs never new nothing
	now old one ones part people person place places put re really remember review right say says see seem seems
	someone something still sure take takes thing things think time trace try trying two ve walk want way well went
	wrong yet`)

const unspacedScripts = `\p{Han}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`

var (
	// A token keeps the backquote, dot or parenthesis that marks it as code.
	queryToken       = regexp.MustCompile("[`.]?[\\pL\\pM_0-9]+[`(]?")
	queryWord        = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}\pM]+\d*|\p{Lu}+\d*`)
	queryAcronymEnd  = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	inflectedAcronym = regexp.MustCompile(`( \p{Lu}{2,})(?:s|ed|ing)\b`) // "URLs" is English, not a name
	queryOwner       = regexp.MustCompile(`([\pL_0-9]+)(?:\.|#|::|->)[\pL_]`)
	queryExclusion   = regexp.MustCompile(`(?i)\b(?:non-?|(?:outside|except|excluding|ignoring|not in|other than)` +
		`(?: of| for| in)?(?: the)? )(?:tests?|specs?|docs)\b(?: (?:and|or) (?:old )?\w+)?`)
	queryUnspaced = regexp.MustCompile(`[` + unspacedScripts + `]+|\p{Hiragana}+`)
)

// clipQuery keeps the ends of a long text, since its question is at one of them.
func clipQuery(text string) string {
	if len(text) <= maxQueryText {
		return text
	}
	return prefix(text, maxQueryText/2) + " " + text[len(text)-maxQueryText/2:]
}

func parseQuery(question string, projectNames []string) *query {
	q := new(query)
	for _, run := range queryUnspaced.FindAllString(question, -1) {
		q.addUnspaced(run)
	}
	owners := map[string]bool{}
	for _, match := range queryOwner.FindAllStringSubmatch(question, -1) {
		owners[match[1]] = true
	}
	question = queryExclusion.ReplaceAllString(question, " ")
	question = inflectedAcronym.ReplaceAllString(question, "$1")
	q.asked = kindsAskedFor(queryWord.FindAllString(quotedMessage.ReplaceAllString(question, " "), -1))
	tokens := queryToken.FindAllString(queryUnspaced.ReplaceAllString(question, " "), -1)
	for i, token := range tokens {
		name := strings.Trim(token, "`.(")
		plain := queryStopWords[strings.ToLower(name)]
		code := isWrittenAsCode(token) || len(tokens) == 1 && !plain
		if code || i > 0 && !plain && isCapitalised(name) {
			q.add(term{word: name, stem: name, identifier: true, subject: code && !owners[name], owner: owners[name]})
		}
		q.addWords(name)
	}
	q.trim()
	quoted := messageWords(question)
	for i, t := range q.terms {
		q.terms[i].quoted = slices.Contains(quoted, t.word)
		q.terms[i].project = slices.Contains(projectNames, strings.ToLower(t.word))
	}
	q.addPairs(tokens)
	q.sieve = newTermSieve(q.terms)
	return q
}

func (t *term) isSame(u term) bool { return u.stem == t.stem && u.identifier == t.identifier }

// isTopic reports a word that may be what the question is about, by itself.
func (t *term) isTopic() bool {
	return !t.identifier && t.next == nil && !t.part && !t.project && !fillerWords[t.word]
}

// hasSubject reports whether the question is about anything in particular.
func (q *query) hasSubject() bool {
	return slices.ContainsFunc(q.terms, func(t term) bool {
		return t.next == nil && !t.project && !fillerWords[strings.ToLower(t.word)]
	})
}

func isWrittenAsCode(token string) bool {
	name := strings.Trim(token, "`.(")
	return len(name) > 2 && (name != token || isCompound(name))
}

func isCompound(name string) bool {
	return strings.Contains(name, "_") || len(splitIdentifier(name)) > 1
}

func isCapitalised(name string) bool {
	return len(name) > 2 && startsUpper(name) && name != strings.ToUpper(name)
}

// addUnspaced adds each pair of characters, since only a dictionary could tell where the words end.
// Hiragana is grammar.
func (q *query) addUnspaced(run string) {
	characters := []rune(run)
	for i := 1; i < len(characters) && !unicode.Is(unicode.Hiragana, characters[0]); i++ {
		pair := string(characters[i-1 : i+1])
		q.add(term{word: pair, stem: pair})
	}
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
			q.add(term{word: word, stem: stemOf(word), part: len(words) > 1})
		}
	}
}

// addPairs adds each two words that stand together, while there is room: they may be one name in the code.
func (q *query) addPairs(tokens []string) {
	var previous *term
	for _, word := range splitIdentifier(strings.Join(tokens, " ")) {
		word = strings.ToLower(word)
		if len(word) < 2 || queryStopWords[word] {
			previous = nil
			continue
		}
		next := &term{word: word, stem: stemOf(word)}
		if previous != nil && len(q.terms) < maxTerms {
			q.terms = append(q.terms, term{word: previous.word, stem: previous.stem, next: next})
		}
		previous = next
	}
}

func (q *query) add(t term) {
	i := slices.IndexFunc(q.terms, t.isSame)
	if i < 0 {
		q.terms = append(q.terms, t)
		return
	}
	q.terms[i].part = q.terms[i].part && t.part
	q.terms[i].subject = q.terms[i].subject || t.subject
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
