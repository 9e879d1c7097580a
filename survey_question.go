// What a question is about, and what kind of answer it wants.

package main

import (
	"cmp"
	"regexp"
	"strings"
)

const readmeOpenings = "README.md:1-50 README.rst:1-50 README:1-50" // for a question about the whole project

// anyPhrase matches the forms of a table as whole words, in any case.
func anyPhrase(table string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b` + anyOf(table) + `\b`)
}

var (
	asksForUses = anyPhrase(`
		callers?|call ?sites?|usages?                                       # list its callers
		(who|what)( else)? (calls|uses|reads|sets|implements|depends)       # who else calls it
		(every|all)\b.{0,30}\b(places?|uses?|calls?|references)             # every place that locks
		implementations of|(classes|types).{0,20} implement                 # which types implement Store
		where (is|are)\b.{0,40}\b(called|used|referenced|sent from)         # where is it used
	`)
	asksWhen = regexp.MustCompile(`(?i)\b` + anyOf(`
		(when (did|was|were)|since when)\b      # when was it added
		when\?                                  # added when?
		who (added|changed|wrote)\b             # who wrote it
		(history|used to|any ?more|no longer)\b # it used to wait
	`))
	asksWhy     = anyPhrase(`why`)
	asksForTour = anyPhrase(`
		(main |high.level )?(parts|components|modules|folders|architecture)  # the main parts
		project|repo|repository|codebase                                     # what is this repo
		this (app|application|library|tool|program|service)                  # what does this tool do
		(give me an? )?overview|tour|summari[sz]e|describe                   # give me an overview
		organi[sz]ed|structured?|laid out                                    # how is it laid out
	`)

	// notSubject has links and extensions, and leftOutKinds the kinds of file that a question sets aside.
	notSubject = regexp.MustCompile(`(?i)` + anyOf(`
		\w+://[!-~]+                                               # https://example.com/a
		\.([a-z]{1,2}|[jt]sx|cpp|java|php|json|ya?ml)\b(:[\d-]+)?  # app.py:12
	`))
	leftOutKinds = regexp.MustCompile(`(?i)\b` + anyOf(`
		non-?                                                # non-test
		(outside|except|excluding)( of| for| in)?( the)?\x20     # except for the tests
		(ignoring|not in|other than)( of| for| in)?( the)?\x20   # not in docs or examples
	`) + `(tests?|specs?|docs)\b( (and|or) (old )?\w+)?`)

	// aboutPaste has the words that, beside a diff or a trace, only refer to it.
	aboutPaste = anyPhrase(`
		(chang|break|broke|fail|crash|wrong|need|caus|fix|bug|affect)\w{0,3}   # what fails
		(diff|review|patch|merg|branch|regress)\w{0,4}                         # before merging
		main|master|PR|pull request|safe|ready                                 # is this PR ready
	`)

	// refersBack has the words by which a follow-up means the earlier answer.
	refersBack = anyPhrase(`it|its|that|this|those|these|they|them`)
)

func isTour(question string) bool {
	return asksForTour.MatchString(question) && wordsOf(asksForTour.ReplaceAllString(question, " ")) == nil
}

// subjectOf returns the text whose words rank the files.
func subjectOf(asked inquiry, messages []string) string {
	if isTour(asked.question) {
		return ""
	}
	// Such a name may have what looks like an extension, or a word about a paste.
	names := hyphenatedName.FindAllString(asked.question, -1)
	subject := asked.question
	for _, unwanted := range []*regexp.Regexp{hyphenatedName, notSubject, leftOutKinds} {
		subject = unwanted.ReplaceAllString(subject, " ")
	}
	if asked.kind != nothingAttached {
		subject = aboutPaste.ReplaceAllString(subject, " ")
	}
	subject = strings.Join(append(names, subject), " ")
	switch {
	case asked.kind == attachedMap && leansOnEarlierAnswer(subject):
		for _, n := range asked.nodes {
			subject += " `" + lastName.FindString(n.Symbol) + "`"
		}
	case asked.kind == attachedLog && wordsOf(subject) == nil: // "why?" can only mean what was pasted
		subject = cmp.Or(strings.Join(messages, "\n"), asked.view)
	}
	return subject
}

var lastName = regexp.MustCompile(`\w+[?!]?$`)

// leansOnEarlierAnswer is true of "And is that tested?", and false of "What about refunds?".
func leansOnEarlierAnswer(subject string) bool {
	own := filter(wordsOf(subject), func(word string) bool { return kindsByAsker[word] == 0 })
	return len(own) == 0 || len(own) == 1 && refersBack.MatchString(subject)
}
