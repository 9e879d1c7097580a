// Spending the budget, and writing the leads file by file, the best first:
//
//	session.c:8-15 validate_session          a definition
//	 8	int validate_session(session *s) {   its code, with the real line numbers
//	 …                                       lines left out; blank ones go without a mark
//	session.c:3-6 expired, 20-24 drop        the file's next best definitions, with no code

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	maxShownLine    = 240 // bytes
	maxShownTitle   = 80
	maxShownComment = 5 // lines

	wholeLength   = 120 // lines, for a lead that is worth 1; it falls with the cube of the worth
	minWholeWorth = 0.4 // for a lead with no marks to be shown at all
	minPartWorth  = 0.6 // and to be shown in part

	// Shares of the budget.
	overviewShare     = 0.08
	tourOverviewShare = 0.3
	commitsShare      = 0.3
	outlineShare      = 0.12
	touchedShare      = 0.55
	marksShare        = 0.7
	notesShare        = 0.15
)

// A page is the code that has been chosen so far.
type page struct {
	*survey
	lines map[*lead][]int
	code  map[*lead]string // those lines as they are written
	used  int
}

// writeLeads spends the budget in the order of what a model can least do without: the functions that
// a diff touches or a trace passes through, the first lead, the uses, the marked lines, and the other leads by their worth.
func (s *survey) writeLeads(budget int) string {
	p := &page{survey: s, lines: map[*lead][]int{}, code: map[*lead]string{}}
	share := func(part float64) int { return int(part * float64(budget)) }
	for _, l := range filter(s.touched, func(l *lead) bool { return l.name != "" }) {
		p.show(l, l.codeLines(), share(touchedShare))
	}
	if s.leads != nil {
		p.showDeserved(s.leads[0], budget/2)
	}
	notes := s.absentNote()
	for _, list := range s.lists {
		notes += p.showUses(list, share(marksShare), share(notesShare)/len(s.lists))
	}
	if s.confidence == minConfidence {
		notes += "Weak match: the code probably uses other words than the question.\n"
	}
	p.used += len(notes)
	for _, l := range s.clues {
		p.show(l, l.marks, share(marksShare))
	}
	for _, l := range s.leads {
		p.showDeserved(l, share((1-outlineShare)*s.confidence))
	}
	code := p.write(min(share(outlineShare), budget-p.used))
	return wholeLines(printable(code+s.repo.secrets.redact(notes)), budget)
}

// show adds lines to a lead, if the page then stays within limit.
func (p *page) show(l *lead, lines []int, limit int) bool {
	lines = slices.Concat(p.lines[l], lines)
	code := l.write(lines)
	used := p.used + len(code) - len(p.code[l])
	if used <= limit {
		p.used, p.lines[l], p.code[l] = used, lines, code
	}
	return used <= limit
}

// showDeserved shows a lead whole if it deserves its length, and else its best lines; fewer, if they do not fit.
func (p *page) showDeserved(l *lead, limit int) {
	n := int(wholeLength * math.Pow(l.worth, 3) * l.file.kinds.weight())
	if l.name == "" { // its statements stand each by itself
		n /= 4
	}
	isOnlyNamed := l.worth < minWholeWorth || l.worth < minPartWorth && n <= l.last-l.first
	if p.used > limit || isOnlyNamed && l.marks == nil {
		return
	}
	lines := p.bestLines(l)
	for n = min(n, len(lines)); n > 0; n /= 2 {
		fits := p.show(l, lines[:n], limit)
		if fits || l.worth < 1 { // only the best deserve another try
			return
		}
	}
}

// bestLines returns a lead's lines, first those that lie nearest to its marks and to the question's words.
func (s *survey) bestLines(l *lead) []int {
	lines := l.codeLines()
	pull := map[int]float64{}
	for _, line := range lines {
		pull[line] = s.share(s.query.termsIn(l.file.lines[line]))
	}
	for _, line := range l.marks {
		pull[line]++
	}
	// What follows a line says more about it than what comes before.
	for down, up := l.first, l.last; down <= l.last; down, up = down+1, up-1 {
		pull[down] = max(pull[down], 0.9*pull[down-1])
		pull[up] = max(pull[up], 0.8*pull[up+1])
	}
	bestFirst(lines, func(line int) float64 { return pull[line] })
	return lines
}

var commentStart = regexp.MustCompile(`^\s*(?://|/\*|#|--|r?""")`)

// codeLines returns a lead's lines, less blank ones, imports and the ends of long comments and docstrings.
// Any other long string stays, since it may be a query or a template.
func (l *lead) codeLines() (lines []int) {
	run := 0 // lines of the comment so far
	for offset, scanned := range newSource(l.file.path, l.file.lines).scan(l.first, l.last) {
		text := l.file.lines[l.first+offset]
		if strings.TrimSpace(text) == "" || l.isImport(text) {
			continue
		}
		if commentStart.MatchString(text) || run > 0 && scanned.prose {
			run++
		} else {
			run = 0
		}
		// The line that closes a comment stays, so that what follows reads as code.
		if run <= maxShownComment || !scanned.prose || scanned.endsText {
			lines = append(lines, l.first+offset)
		}
	}
	return lines
}

// showUses returns a note that counts the files with a name, and names those that have a use not shown.
func (p *page) showUses(list useList, limit, noteLimit int) string {
	var missed []mention
	for _, m := range list.uses {
		if !p.showUse(m, list.name, limit) {
			missed = append(missed, m)
		}
	}
	unshown := filesOf(missed)
	bestFirst(unshown, func(f *surveyFile) float64 { return f.kinds.weight() })
	var paths []string
	for _, f := range unshown {
		paths = append(paths, f.path)
	}
	var doubt string
	if !p.readAll || list.withheld {
		doubt = "at least "
	}
	exceptions := "."
	if paths != nil {
		exceptions = ", except in: " + listWithin(paths, noteLimit)
	}
	return fmt.Sprintf("Files that have %s, by spelling (an alias is missed): %s%d. Its uses there are shown%s\n",
		list.name, doubt, len(filesOf(list.uses)), exceptions)
}

// showUse reports whether the name can now be seen on its line.
func (p *page) showUse(m mention, name string, limit int) bool {
	if m.lead() == nil || !m.inCode() || !strings.Contains(prefix(m.file.lines[m.line], maxShownLine), name) {
		return false
	}
	return p.show(m.lead(), []int{m.line}, limit)
}

// absentNote has the question's names that no file has: wrong guesses, or a false premise.
func (s *survey) absentNote() string {
	var held termSet
	for _, f := range s.files {
		held |= f.held | s.query.count([]byte(f.path)).held
	}
	var absent []string
	for i, t := range s.query.terms {
		if !held.has(i) && s.readAll && s.named[t.word] != "" {
			absent = append(absent, s.named[t.word])
		}
	}
	label := "In no file, but for ignored ones: "
	switch {
	case absent == nil:
		return ""
	case s.repo.tree.dependencies != nil || s.repo.tree.packageFiles != nil:
		label = "In no file of the project's own, but dependencies were not searched: "
	}
	return label + listFew(distinct(absent, maxQueryTerms), maxListedNames) + "\n"
}

// write gives each file's code, its best lead first, and then names its next best while there is room.
func (p *page) write(room int) (text string) {
	const (
		pointedFiles = 10   // are named however little they are worth
		minNameWorth = 0.25 // for any other name
		maxNames     = 4    // in one file
	)
	for rank, best := range p.bestOfFiles() {
		f := best.file
		text += p.code[best]
		for _, l := range f.leads {
			if l != best {
				text += p.code[l]
			}
		}
		var titles []string
		for _, l := range p.leads {
			isNamed := l.worth >= minNameWorth && l.name != "" || l == best && rank < pointedFiles
			if l.file == f && p.code[l] == "" && isNamed {
				titles = append(titles, l.title())
			}
		}
		line := f.path + ":" + strings.Join(distinct(titles, maxNames), ", ") + "\n"
		if titles != nil && len(line) <= room {
			text += line
			room -= len(line)
		}
	}
	return text
}

// title is a lead's lines and its name.
func (l *lead) title() string {
	title := oneLine(fmt.Sprint(l.first+1, "-", l.last+1, " ", l.owner, " ", l.name))
	if l.part {
		title += " (part)"
	}
	return clip(title, maxShownTitle)
}

// write drops the first line's indentation. An ellipsis stands for any lines that are left out.
func (l *lead) write(lines []int) string {
	text := l.file.lines
	margin := strings.TrimSuffix(text[l.first], strings.TrimLeft(text[l.first], " \t"))
	code := l.file.path + ":" + l.title() + "\n"
	for i := l.first; i <= l.last; i++ {
		const gap = " " + ellipsis + "\n"
		if slices.Contains(lines, i) {
			code += fmt.Sprintf(" %d\t%s\n", i+1, clip(strings.TrimPrefix(text[i], margin), maxShownLine))
		} else if strings.TrimSpace(text[i]) != "" && !strings.HasSuffix(code, gap) {
			code += gap
		}
	}
	return code
}

// overview lists the folders with the most code of their own, and their files' names where there are few.
func overview(files []string, budget int) string {
	names := map[string][]string{}
	worth := map[string]float64{}
	for _, file := range files {
		dir, name := path.Split(file)
		names[dir] = append(names[dir], name)
		worth[dir] += math.Pow(kindsOf(file).weight(), 3) / float64(1+strings.Count(dir, "/"))
	}
	text := fmt.Sprintf("%d files in %d folders, the main ones first:\n", len(files), len(names))
	dirs := slices.Sorted(maps.Keys(names))
	bestFirst(dirs, func(dir string) float64 { return worth[dir] })
	for _, dir := range distinct(dirs, budget/8) {
		own := " " + strings.Join(names[dir], " ")
		if len(own) > 3*budget/(len(dirs)+3) {
			own = ""
		}
		text += fmt.Sprintf("%s (%d)%s\n", cmp.Or(dir, "./"), len(names[dir]), own)
	}
	return wholeLines(text, budget)
}
