// A lead: one definition, what it is worth, and which of its lines stand for it.

package main

import (
	"cmp"
	"slices"
	"strings"
)

// A lead is a definition, with the reasons to show it.
type lead struct {
	definition
	file  *rankedFile
	match float64    // how well its words answer the question, whatever its file
	worth float64    // of showing it whole: 1 for the best match, and more for a clue
	clue  bool       // something says that it is the place to look
	named string     // the identifier of the question that it defines
	needs []leadNeed // what it depends on, once it is among the best
	marks []int      // the lines that something points at, which stand for it where it is not shown whole
}

// byWorth returns the leads sorted, the worthiest first.
func byWorth(leads []*lead) []*lead {
	return slices.SortedStableFunc(slices.Values(leads), func(a, b *lead) int { return cmp.Compare(b.worth, a.worth) })
}

// leadsIn returns the definitions that reach into a range of lines.
func (f *rankedFile) leadsIn(first, last int) []*lead {
	from, _ := slices.BinarySearchFunc(f.leads, first, func(l *lead, line int) int { return l.last - line })
	to := from
	for to < len(f.leads) && f.leads[to].first <= last {
		to++
	}
	return f.leads[from:to]
}

// isTable reports whether it holds declarations that stand each by itself, rather than one body.
func (l *lead) isTable() bool { return l.name == "" || l.container || l.file.isData() }

func (l *lead) isMemberOf(name string) bool { return strings.HasSuffix(" "+l.owner, " "+name) }

// opensNamespace reports a line that every file of a project may start with.
func (l *lead) opensNamespace() bool {
	word := firstWord(strings.TrimSpace(l.file.source.lines[l.header]))
	return l.last == l.header && (word == "module" || word == "namespace")
}

// isNamed reports whether the question names the definition itself, and not just an entry in it.
func (l *lead) isNamed() bool { return l.named != "" && l.named == strings.TrimLeft(l.name, "$") }

func (l *lead) length() int { return l.last - l.first + 1 }

// raise adds to a lead's worth, which never takes it past the best match.
func (l *lead) raise(pull float64) {
	l.worth += pull * max(1-l.worth, 0)
}

func (l *lead) mark(first, last int) {
	for line := first; line <= last; line++ {
		if !slices.Contains(l.marks, line) {
			l.marks = append(l.marks, line)
		}
	}
}

func (l *lead) markStatement(first int) {
	lines := l.statementAt(first)
	l.mark(first, lines[len(lines)-1])
}

// statementAt returns a line, and the first few that are indented under it.
func (l *lead) statementAt(first int) []int {
	const maxLines = 9
	text := l.file.source.lines
	lines := []int{first}
	for i := first + 1; i <= l.last && len(lines) < maxLines && indentOf(text[i]) > indentOf(text[first]); i++ {
		lines = append(lines, i)
	}
	return lines
}

// isShownInPart reports a table in which only the marked entries matter.
func (l *lead) isShownInPart() bool {
	return len(l.marks) > 0 && l.isTable() && !l.isNamed()
}

// gist returns the fewest lines that still say why a lead matters.
func (l *lead) gist() []int {
	const longLines, reach = 30, 6
	switch {
	case l.isShownInPart():
		return l.marks
	case l.length() > longLines && len(l.marks) > 0:
		return l.around(reach)
	}
	return l.due()
}

// due returns the lines that do a lead justice.
func (l *lead) due() []int {
	if l.isShownInPart() {
		return l.around(1)
	}
	return l.around(l.length())
}

// around returns the lines within reach of the marks, or else of the header.
func (l *lead) around(reach int) []int {
	if len(l.marks) == 0 {
		return l.near([]int{max(l.header, l.first)}, reach)
	}
	return l.near(l.marks, reach)
}

func (l *lead) near(marks []int, reach int) (lines []int) {
	for line := l.first; line <= l.last; line++ {
		if slices.ContainsFunc(marks, func(mark int) bool { return mark-reach <= line && line <= mark+reach }) {
			lines = append(lines, line)
		}
	}
	return lines
}
