// Which leads are shown whole within the budget, and how they are written.

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	minLeadFiles = 10
	maxLeads     = 24

	weakLead = 0.28 // of the best lead's worth: below it, a definition gets one line at most

	maxShownLine    = 240 // bytes
	maxShownComment = 8   // lines
)

// listLeads writes the leads, whole as far as they are strong and fit, and else a line each.
// They come best first; or byFile, where the best file is first and its code is in its own order.
func (s *survey) listLeads(budget int, byFile bool) string {
	if len(s.leads) == 0 {
		return ""
	}
	if s.weak && !slices.ContainsFunc(s.leads, func(l *lead) bool { return l.named != "" }) {
		budget = min(budget, surveyBudget/3)
	}
	texts, files := map[*lead]string{}, map[*rankedFile]bool{}
	place := func(l *lead, text string, room int) bool {
		cost := len(text) - len(texts[l])
		if cost <= room {
			texts[l], budget = text, budget-cost
		}
		return cost <= room
	}
	for i, l := range s.leads {
		if (i < maxLeads/2 || !files[l.file] && len(files) < minLeadFiles) && place(l, s.pointer(l), budget) {
			files[l.file] = true
		}
	}
	// The best definition of each name in the question, and the best lead, are shown even if cut.
	var must []*lead
	for _, l := range s.leads {
		if l.named != "" && !slices.ContainsFunc(must, func(m *lead) bool { return m.named == l.named }) {
			must = append(must, l)
		}
	}
	if !slices.Contains(must, s.leads[0]) {
		must = append(must, s.leads[0])
	}
	for i, l := range must {
		if text, room := s.whole(l), budget*2/(len(must)-i+1); !place(l, text, room) && room > 500 {
			place(l, wholeLines(text, room-10)+" "+ellipsis+"\n", room)
		}
	}
	rest := s.worthShowing(must)
	for _, l := range rest {
		if !slices.Contains(must, l) {
			place(l, s.whole(l), budget)
		}
	}

	// What is shown only for its neighbours' sake has no rank.
	order := slices.Concat(s.leads, rest)
	unranked := order[len(s.leads):]
	if byFile {
		unranked = order
	}
	slices.SortStableFunc(unranked, func(a, b *lead) int {
		return cmp.Or(cmp.Compare(b.file.score, a.file.score), strings.Compare(a.file.path, b.file.path), a.first-b.first)
	})
	var b strings.Builder
	for _, l := range order {
		b.WriteString(texts[l])
		delete(texts, l)
	}
	return b.String()
}

// worthShowing returns the definitions that deserve their code, the most for their size first.
// A second round most often reads more of the best file, or what the best leads use and are used by.
func (s *survey) worthShowing(must []*lead) []*lead {
	worth, byName := map[*lead]float64{}, map[string][]*lead{}
	var all []*lead
	for _, c := range s.outlined {
		closeness := math.Pow(c.score/s.leads[0].score, 2)
		for _, l := range c.leads {
			floor := 0.0 // a sizeable definition is worth something for its file alone
			if l.name != "" {
				floor = 0.3 * min(float64(len(l.code()))/15, 1)
				byName[l.name] = append(byName[l.name], l)
			}
			worth[l] = closeness * (floor + (1-floor)*l.match*l.match)
			all = append(all, l)
		}
	}
	for _, l := range must {
		worth[l] = 1
	}
	sortBy := func(value func(*lead) float64) {
		slices.SortStableFunc(all, func(a, b *lead) int { return cmp.Compare(value(b), value(a)) })
	}
	spread := map[*lead]bool{}
	for range 2 {
		sortBy(func(l *lead) float64 { return worth[l] })
		for _, l := range all[:min(len(all), 6)] {
			if !spread[l] {
				spread[l] = true
				for _, other := range l.neighbours(byName) {
					worth[other] += 0.45 * worth[l] * max(1-worth[other], 0)
				}
			}
		}
	}
	all = slices.DeleteFunc(all, func(l *lead) bool { return worth[l] < weakLead || l.last == l.first && l.match < 0.8 })
	sortBy(func(l *lead) float64 { return worth[l] / math.Pow(float64(10+l.last-max(l.header, l.first)), 0.1) })
	return all[:min(len(all), 150)]
}

// neighbours returns a definition's other parts or its members, what it uses and a few of its users.
// Outside its own file, only a call of a distinctive name that has one definition is followed.
func (l *lead) neighbours(byName map[string][]*lead) (near []*lead) {
	for name, called := range l.uses() {
		for _, other := range byName[name] {
			distinctive := len(byName[name]) == 1 && len(name) > 7 && other.file.pathWeight >= l.file.pathWeight
			if other.file == l.file && name != l.name || other.file != l.file && called && distinctive {
				near = append(near, other)
			}
		}
	}
	users := 0
	for _, other := range l.file.leads {
		if l.name == "" || other == l {
			continue
		}
		if other.header == l.header || strings.HasSuffix(" "+other.owner, " "+l.name) {
			near = append(near, other)
		} else if users < 3 && slices.ContainsFunc(other.code(), func(line string) bool { return strings.Contains(line, l.name) }) {
			if _, uses := other.uses()[l.name]; uses {
				near, users = append(near, other), users+1
			}
		}
	}
	return near
}

func (l *lead) code() []string {
	return l.file.source.lines[min(max(l.header, l.first), l.last) : l.last+1]
}

// uses returns the names in a definition's code, and whether a parenthesis ever follows each.
func (l *lead) uses() map[string]bool {
	names := map[string]bool{}
	for _, scanned := range l.file.source.scan(l.last+1-len(l.code()), l.last) {
		line := scanned.code
		for at := 0; at < len(line); at++ {
			word := firstWord(line[at:])
			if at += len(word); word != "" {
				names[word] = names[word] || strings.HasPrefix(line[at:], "(")
			}
		}
	}
	return names
}

func (l *lead) place() string { return fmt.Sprintf("%s:%d-%d", l.file.path, l.first+1, l.last+1) }

func (s *survey) clean(text string, limit int) string {
	return printable(clip(s.secrets.redact(text), limit))
}

func (s *survey) pointer(l *lead) string {
	return l.place() + " " + s.clean(oneLine(prefix(l.file.source.lines[l.header], KiB)), 100) + "\n"
}

// whole leaves out blank lines, which the numbers show, and the end of a long comment or string.
func (s *survey) whole(l *lead) string {
	var b strings.Builder
	title := oneLine(l.owner + " " + l.name)
	if title != "" && l.part {
		title = "part of " + title
	}
	b.WriteString(strings.TrimRight(l.place()+" "+s.clean(title, 100), " ") + "\n")
	prose, maxProse := 0, maxShownComment
	if l.named != "" || slices.Contains(s.leads[:min(len(s.leads), 3)], l) {
		maxProse *= 3
	}
	for offset, scanned := range l.file.source.scan(l.first, l.last) {
		i := l.first + offset
		line := s.clean(l.file.source.lines[i], maxShownLine)
		if strings.TrimSpace(line) == "" {
			continue
		}
		prose++
		if !scanned.prose {
			prose = 0
		}
		// The line that closes a comment stays, so that what follows reads as code.
		if prose <= maxProse || scanned.endsText {
			fmt.Fprintf(&b, " %d\t%s\n", i+1, line)
		} else if prose == maxProse+1 {
			b.WriteString(" " + ellipsis + "\n")
		}
	}
	return b.String()
}
