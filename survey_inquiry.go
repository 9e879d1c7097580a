// Reading an inquiry: what was typed and what was pasted, the clues in both, and what kind of answer is wanted.

package main

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A reading is what an inquiry says, before any file is read.
type reading struct {
	query    *query
	places   []place
	diff     diffChanges
	messages *messageFinder

	wantsUses    bool // who calls this?
	wantsHistory bool // why, or when?
	wantsTour    bool // what is this project?
}

var (
	asksForUses = regexp.MustCompile(`(?i)\b(?:callers?|call ?sites?|usages?` +
		`|(?:who|what)(?: else)? (?:calls|uses|reads|sets|implements|depends)` +
		`|(?:every|all)\b.{0,30}\b(?:places?|uses?|calls?|references)` +
		`|implementations of|(?:classes|types).{0,20} implement` +
		`|where (?:is|are)\b.{0,40}\b(?:called|used|referenced|sent from))\b`)
	asksForHistory = regexp.MustCompile(`(?i)\b(?:when (?:did|was|were)|since when|used to|history` +
		`|who (?:added|changed|wrote)|any ?more|no longer)\b|\bwhen\?`)
	asksWhy        = regexp.MustCompile(`(?i)\bwhy\b`)
	asksForProject = regexp.MustCompile(`(?i)\b(?:(?:main |high.level )?` +
		`(?:parts|components|modules|folders|architecture)` +
		`|project|repo|repository|codebase|this (?:app|application|library|tool|program|service)|overview|tour` +
		`|organi[sz]ed|structured?|laid out|summari[sz]e|describe)\b`)
)

// plainSpaces undoes what copying from a web page or a chat does.
var plainSpaces = strings.NewReplacer("\u00A0", " ")

func (asked inquiry) read(paths pathIndex, projectNames []string) reading {
	asked = inquiry{plainSpaces.Replace(asked.question), plainSpaces.Replace(asked.attachment)}
	typed, pasted := asked.separate()
	r := reading{
		places:    slices.Concat(writtenPlaces(typed), namedFiles(typed)),
		wantsUses: asksForUses.MatchString(typed),
	}
	before, m, after := cutCodemap(pasted)
	if m != nil {
		r.places = append(r.places, codemapPlaces(m)...)
	}
	log := before + after
	r.diff = parseDiff(log)
	if len(r.diff.places)+len(r.diff.gone) > 0 {
		log = ""
	}
	r.places = paths.locate(append(r.places, writtenPlaces(log)...))
	r.diff.places = paths.locate(r.diff.places)
	r.messages = newMessageFinder(typed, log)
	isSymptom := log != "" || len(r.messages.messages) > 0 // then "why" asks for a cause in today's code
	r.wantsHistory = asksForHistory.MatchString(typed) || asksWhy.MatchString(typed) && !isSymptom

	words := withoutPaths(clipQuery(typed), paths)
	r.query = parseQuery(words, projectNames)
	r.wantsTour = pasted == "" && !r.hasPlaces() && asksForTour(words, projectNames)
	switch {
	case r.wantsTour, r.hasPlaces() && !r.query.hasSubject():
		r.query = new(query)
	case !r.query.hasSubject(): // "why?" can only mean what was pasted
		r.query = parseQuery(words+"\n"+withoutPaths(clipQuery(log), paths), projectNames)
	}
	return r
}

func (r *reading) hasPlaces() bool { return len(r.places)+len(r.diff.places)+len(r.diff.gone) > 0 }

// asksForTour reports a question that speaks of the project as a whole, and of nothing else.
func asksForTour(question string, projectNames []string) bool {
	rest := parseQuery(asksForProject.ReplaceAllString(question, " "), projectNames)
	namesProject := slices.ContainsFunc(rest.terms, func(t term) bool { return t.project })
	return (namesProject || asksForProject.MatchString(question)) && !rest.hasSubject()
}

var writtenURL = regexp.MustCompile(`\w+://[!-~]+`)

// withoutPaths drops links, and leaves of a file's path only the words of its name.
func withoutPaths(text string, paths pathIndex) string {
	return writtenPath.ReplaceAllStringFunc(writtenURL.ReplaceAllString(text, " "), func(written string) string {
		name := path.Base(paths.normalise(written))
		if paths.namesakes(name) == nil || path.Ext(name) == "" {
			return written
		}
		return strings.Join(splitIdentifier(fileStem(name)), " ")
	})
}

var (
	// A pastedLine belongs to a diff, a trace, a compiler's output, a log or a rendered map.
	pastedLine = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`[ \t]+\S|[-+\\{}\[\]>|]|@@|` + "```",
		`diff -|index [\da-f]|commit [\da-f]{7}|(?:rename|copy) (?:from|to) |similarity index |Binary files |Only in `,
		`(?:new|deleted|old) (?:file )?mode |(?:Index|Author|Date|Caused by|panic|fatal error|warning): `,
		`Traceback \(|goroutine \d|Exception in |at \S|#\d|\S+\(.*\)$|\S*(?i:error|exception)\S*: `,
		`(?:\w: )?\S+[:(]\d+\S*[:)](?:\s|$)|\d+ +\||\d{4}[-/]\d\d[-/]\d\d|unverified \(`,
	}, "|") + `)`)
	askingLine = regexp.MustCompile(`(?i)\?(?:\s|$)|？` +
		`|^(?:wh(?:o|at|en|ere|ich|y)|how|explain|list|find|trace|review)\b`)
)

// separate returns what the user typed and what was pasted, even if they came as one stream.
func (asked inquiry) separate() (typed, pasted string) {
	if asked.attachment != "" {
		return asked.question, asked.attachment
	}
	before, m, after := cutCodemap(asked.question)
	if m != nil {
		return before + "\n" + after, asked.question[len(before) : len(asked.question)-len(after)]
	}
	lines := strings.SplitAfter(asked.question, "\n")
	first, end := pastedLines(lines)
	pasted = strings.Join(lines[first:end], "")
	isDiff := strings.Contains(pasted, "\n@@ ") || strings.Contains(pasted, "diff --git ")
	if len(lines) == 1 || !isDiff && len(writtenPlaces(pasted)) == 0 {
		return asked.question, ""
	}
	return strings.Join(slices.Concat(lines[:first], lines[end:]), ""), pasted
}

// pastedLines returns the range between the prose at either end. If some of that prose asks something,
// what lies between it and the range is pasted too, as a map's summary and a log's last words are.
func pastedLines(lines []string) (first, end int) {
	isPasted := func(line string) bool { return pastedLine.MatchString(strings.TrimSuffix(prefix(line, KiB), "\n")) }
	first = slices.IndexFunc(lines, isPasted)
	if first < 0 {
		return 0, 0
	}
	end = len(lines)
	for !isPasted(lines[end-1]) {
		end--
	}
	asksFirst := slices.ContainsFunc(lines[:first], askingLine.MatchString)
	asksLast := slices.ContainsFunc(lines[end:], askingLine.MatchString)
	if !asksFirst && !asksLast {
		return first, end
	}
	for first > 0 && !askingLine.MatchString(lines[first-1]) {
		first--
	}
	if !asksLast {
		end = len(lines)
	}
	return first, end
}

var codemapStart = regexp.MustCompile(`\{\s*"(?:question|summary|status|nodes|edges|usage)"\s*:`)

// cutCodemap finds a map in JSON. It may be of any release, so it is not validated.
func cutCodemap(text string) (before string, m *codemap, after string) {
	start := codemapStart.FindStringIndex(text)
	if start == nil {
		return text, nil, ""
	}
	decoder := json.NewDecoder(strings.NewReader(text[start[0]:]))
	m = new(codemap)
	decoder.Decode(m) // a field of another type costs that field alone
	if m.Summary == "" && len(m.Nodes) == 0 {
		return text, nil, ""
	}
	return text[:start[0]], m, text[start[0]+int(decoder.InputOffset()):]
}
