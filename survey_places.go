// Places: lines of files, as traces, compilers, code links, diffs and old maps give them.

package main

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A place may come from another machine or another commit, so each of its fields is only a hint.
type place struct {
	location
	symbol  string   // what it lies in
	anchors []string // lines of text that were there, the likeliest first
	context string   // the line that gave it, whose words may tell namesakes apart
}

const placePath = `(?P<path>[\pL\pN_.~@+%$/\\\[\]-]*[\pL\pN_])`

var writtenPath = regexp.MustCompile(placePath)

var placeForms = []*regexp.Regexp{
	regexp.MustCompile(placePath + `(?:\?[\w=&.-]*)?(?:` + strings.Join([]string{
		`:(?:\[| ?\(|L)?`,                       // most tools, Maven, Kotlin
		`\(`,                                    // MSVC, tsc, PHP's frames
		`["']?[,:]? ?(?:on )?\(?(?i:lines?):? `, // Python, C#, PHP, Perl, bash
		`#(?:L|lines?-|n)?`,                     // code links
		`&line=`,                                // Azure's
		`"\},\{line,`,                           // Erlang
	}, "|") + `)(?P<first>\d{1,7})(?:(?:C\d+)?-L?(?P<last>\d{1,7}))?` +
		`(?:(?:, in |:in [` + "`" + `']|: )(?P<symbol>[\pL\pN_$.#]+)(?:[:']|$))?`),
	regexp.MustCompile(`(?i:lines?) (?P<first>\d{1,7})(?:-(?P<last>\d{1,7}))? (?:of|in) [` + "`" + `"']?` + placePath),
}

// writtenPlaces returns whatever is written as a place, whether or not there is such a file.
func writtenPlaces(text string) (places []place) {
	for line := range strings.Lines(text) {
		line = prefix(strings.TrimSpace(line), 2*KiB)
		for _, form := range placeForms {
			for _, match := range form.FindAllStringSubmatch(line, -1) {
				p := place{context: line}
				p.path = match[form.SubexpIndex("path")]
				p.first, _ = strconv.Atoi(match[form.SubexpIndex("first")])
				p.last, _ = strconv.Atoi(match[form.SubexpIndex("last")])
				if i := form.SubexpIndex("symbol"); i >= 0 && !placeSeverities[match[i]] {
					p.symbol = match[i]
				}
				places = append(places, p)
			}
		}
	}
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(places)
	}
	return places
}

// namedFiles returns whatever is written as a file's name, as a place with no line.
func namedFiles(text string) (places []place) {
	for _, written := range writtenPath.FindAllString(text, -1) {
		seen := slices.ContainsFunc(places, func(p place) bool { return p.path == written })
		if path.Ext(written) != "" && !seen && len(places) < maxClueFiles {
			places = append(places, place{location: location{path: written}})
		}
	}
	return places
}

var placeSeverities = wordSet("error warning note info Error Warning")

func codemapPlaces(m *codemap) (places []place) {
	for _, n := range slices.Concat(m.Nodes, m.Unverified) {
		if at, ok := parseLocation(n.Location); ok {
			places = append(places, place{location: at, symbol: n.Symbol})
		}
	}
	return places
}

// ownName returns the last name in Owner.member, Owner::member or Owner#member.
func ownName(symbol string) string {
	return firstWord(symbol[strings.LastIndexAny(symbol, ".:# ")+1:])
}

// settle returns the lines that a place means in an outlined file as it is today, as indexes.
func (p place) settle(f *rankedFile) (first, last int) {
	length := max(p.last-p.first, 0)
	first = p.first - 1
	if at := p.findAnchor(f); at >= 0 {
		return at, at + length
	}
	if name := ownName(p.symbol); name != "" && !f.isAround(name, first, first+length) {
		if i := slices.IndexFunc(f.leads, func(l *lead) bool { return l.name == name }); i >= 0 {
			return f.leads[i].header, f.leads[i].header
		}
		if at := f.nearestLine(first, func(line string) bool { return lineDefines(line, name) }); at >= 0 {
			return at, at
		}
	}
	return first, first + length
}

// findAnchor returns the index of the nearest line that is the likeliest anchor, or -1.
func (p place) findAnchor(f *rankedFile) int {
	for _, anchor := range p.anchors {
		if at := f.nearestLine(p.first-1, func(line string) bool { return strings.TrimSpace(line) == anchor }); at >= 0 {
			return at
		}
	}
	return -1
}

// nearestLine returns the index of the line nearest to near that satisfies is, or -1.
func (f *rankedFile) nearestLine(near int, is func(line string) bool) int {
	var found []int
	for i, line := range f.source.lines {
		if is(line) {
			found = append(found, i)
		}
	}
	if len(found) == 0 {
		return -1
	}
	return slices.MinFunc(found, func(a, b int) int { return cmp.Compare(linesApart(a, near), linesApart(b, near)) })
}

// isAround reports whether the definition of a name, or a member of it, reaches the lines.
func (f *rankedFile) isAround(name string, first, last int) bool {
	return slices.ContainsFunc(f.leadsIn(first, last), func(l *lead) bool {
		return l.name == name || l.isMemberOf(name)
	})
}
