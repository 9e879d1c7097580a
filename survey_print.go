// How leads are written: a line with the place and the name, and under it the code with its real numbers.

package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxShownLine      = 240 // bytes
	maxShownParagraph = 720
	maxShownTitle     = 100
	maxShownComment   = 8 // lines
)

// ranked writes the page best first.
func (p *leadPage) ranked() string {
	var b strings.Builder
	for _, l := range p.chosen() {
		b.WriteString(p.writeLead(l, l.file.path, p.lines[l]))
	}
	return b.String() + p.notes
}

// byFile writes the best file first, and its code in its own order. After a file's first lead, it
// gives as little of the path as a citation needs.
func (p *leadPage) byFile() string {
	var b strings.Builder
	written := map[*rankedFile]bool{}
	for _, best := range p.chosen() {
		f := best.file
		if written[f] {
			continue
		}
		written[f] = true
		path := f.path
		for _, l := range f.leads {
			if lines, chosen := p.lines[l]; chosen {
				b.WriteString(p.writeLead(l, path, lines))
				path = p.paths.shortest(f.path)
			}
		}
	}
	return b.String() + p.notes
}

func (p *leadPage) chosen() []*lead {
	return slices.DeleteFunc(slices.Clone(p.leads), func(l *lead) bool { return p.size[l] == 0 })
}

func (s *survey) clean(text string, limit int) string {
	return printable(clip(s.secrets.redact(text), limit))
}

// writeLead leaves out blank lines, which the numbers show, and the end of a long comment or string.
// An ellipsis stands for any other line that is left out.
func (s *survey) writeLead(l *lead, path string, lines []int) string {
	var b strings.Builder
	b.WriteString(l.place(path))
	if title := l.title(len(lines) > 0); title != "" {
		b.WriteString(" " + s.clean(title, maxShownTitle))
	}
	b.WriteString("\n")
	if len(lines) == 0 {
		return b.String()
	}
	text := l.file.source.lines
	margin := commonIndent(text, lines)
	wordy := l.wordyLines()
	width := maxShownLine
	if l.file.isProse() {
		width = maxShownParagraph
	}
	leftOut := false
	for i := lines[0]; i <= l.last; i++ {
		switch {
		case strings.TrimSpace(text[i]) == "":
		case slices.Contains(lines, i) && (!wordy[i] || len(lines) < maxShownComment || slices.Contains(l.marks, i)):
			fmt.Fprintf(&b, " %d\t%s\n", i+1, s.clean(strings.TrimPrefix(text[i], margin), width))
			leftOut = false
		case !leftOut && len(lines) > 1:
			b.WriteString(" " + ellipsis + "\n")
			leftOut = true
		}
	}
	return b.String()
}

func (l *lead) place(path string) string { return fmt.Sprintf("%s:%d-%d", path, l.first+1, l.last+1) }

// title is a lead's name. One that has neither name nor code goes by its first line.
func (l *lead) title(hasCode bool) string {
	title := oneLine(l.owner + " " + l.name)
	switch {
	case title == "" && !hasCode:
		return clip(oneLine(l.file.source.lines[l.header]), maxShownTitle/2)
	case title != "" && l.part:
		return "part of " + title
	}
	return title
}

// wordyLines returns the lines that are too far into a comment or string.
func (l *lead) wordyLines() map[int]bool {
	limit := maxShownComment
	if l.clue || l.worth > 0.9 {
		limit *= 3
	}
	wordy := map[int]bool{}
	run := 0
	for offset, scanned := range l.file.source.scan(l.first, l.last) {
		if !scanned.prose {
			run = 0
		} else if strings.TrimSpace(l.file.source.lines[l.first+offset]) != "" {
			run++
		}
		// The line that closes a comment stays, so that what follows reads as code.
		wordy[l.first+offset] = run > limit && !scanned.endsText
	}
	return wordy
}

// commonIndent returns the spaces and tabs that some lines of a text all start with.
func commonIndent(text []string, lines []int) string {
	var indents []string
	for _, i := range lines {
		if code := strings.TrimLeft(text[i], " \t"); code != "" {
			indents = append(indents, strings.TrimSuffix(text[i], code))
		}
	}
	if len(indents) == 0 {
		return ""
	}
	return slices.Min(indents)
}
