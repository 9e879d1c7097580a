// Patterns as .gitignore writes them, with the {a,b} that rg adds.

package main

import (
	"math/bits"
	"path"
	"regexp"
	"slices"
	"strings"
)

const maxAlternatives = 64 // of one line with braces

type pathPattern struct {
	globs             []string // one for each name of a path
	anchored          bool     // it matches from the start of the path, and not at any depth
	negated, onlyDirs bool
	trigram           string // that it is filed under, if any
}

// A patternSet finds the last pattern that matches a path without trying them all: each is filed
// under three letters that any match must hold.
type patternSet struct {
	patterns  []pathPattern
	byTrigram [][]int32 // a hash table of indexes into patterns; with a map, matching takes half as long again
	unfiled   []int32   // those with no three plain letters in a row
}

func parsePatterns(text string) *patternSet {
	var patterns []pathPattern
	for line := range strings.SplitSeq(text, "\n") {
		trimmed := strings.TrimRight(line, " \t\u00A0") // git drops only spaces, but rg drops these too
		if trimmed != line && strings.HasSuffix(trimmed, `\`) {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		for _, alternative := range expandBraces(trimmed) {
			patterns = append(patterns, parsePattern(alternative))
		}
	}
	return newPatternSet(patterns)
}

var (
	globBraces   = regexp.MustCompile(`\{[^{}]*,([^{}]*[^{}\\])?\}`)
	globWildcard = regexp.MustCompile(`\[(\\.|[^\]\\])*\]|\\.|[*?]`)

	// globClass also matches an escape, so that an escaped [ opens no class.
	globClass        = regexp.MustCompile(`\\.|\[([!^]?)(\]?(?:\[:\w+:\]|\\.|[^\]\\])*)\]`)
	globClassMember  = regexp.MustCompile(`(\\.|[^\]-])(-\\?.)?|.`)
	globNamedClasses = strings.NewReplacer("[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F", "[:alpha:]", "a-zA-Z",
		"[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z", "[:space:]", " \t", "[:blank:]", " \t")
)

// respellClass writes one of git's classes for path.Match, which has no ! and no names, and takes no bare - or ].
func respellClass(class string) string {
	m := globClass.FindStringSubmatch(class)
	negation, members := m[1], m[2]
	if members == "" {
		return class
	}
	members = globClassMember.ReplaceAllStringFunc(globNamedClasses.Replace(members), func(member string) string {
		if member == "-" || member == "]" {
			return `\` + member
		}
		return member
	})
	return "[" + strings.ReplaceAll(negation, "!", "^") + members + "]"
}

func expandBraces(line string) []string {
	lines := []string{""}
	done := 0
	for _, at := range globBraces.FindAllStringIndex(line, -1) {
		choices := strings.Split(line[at[0]+1:at[1]-1], ",")
		if len(lines)*len(choices) > maxAlternatives {
			break
		}
		var longer []string
		for _, start := range lines {
			for _, choice := range choices {
				longer = append(longer, start+line[done:at[0]]+choice)
			}
		}
		lines = longer
		done = at[1]
	}
	for i := range lines {
		lines[i] += line[done:]
	}
	return lines
}

func parsePattern(line string) (p pathPattern) {
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.onlyDirs = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	line = globClass.ReplaceAllStringFunc(line, respellClass)
	p.globs = strings.Split(strings.TrimPrefix(line, "/"), "/")
	if p.anchored && p.globs[len(p.globs)-1] == "**" {
		p.globs = append(p.globs, "*") // a/** is what a holds, and not a itself
	}
	return p
}

func newPatternSet(patterns []pathPattern) *patternSet {
	slots := 8 << bits.Len(uint(len(patterns))) // mostly empty, and a power of two
	s := &patternSet{patterns: patterns, byTrigram: make([][]int32, slots)}
	for i := range patterns {
		p := &patterns[i]
		p.trigram = s.rarestTrigram(p)
		indexes := &s.unfiled
		if p.trigram != "" {
			indexes = s.slot(p.trigram)
		}
		*indexes = append(*indexes, int32(i))
	}
	return s
}

// rarestTrigram returns the three plain letters of a pattern whose slot is emptiest, or "".
func (s *patternSet) rarestTrigram(p *pathPattern) (rarest string) {
	plain := globWildcard.ReplaceAllLiteralString(strings.Join(p.globs, "/"), "/")
	for letters := range strings.SplitSeq(plain, "/") {
		for at := range len(letters) - 2 {
			trigram := letters[at : at+3]
			if rarest == "" || len(*s.slot(trigram)) <= len(*s.slot(rarest)) {
				rarest = trigram
			}
		}
	}
	return rarest
}

// slot is the one for the first three bytes of text.
func (s *patternSet) slot(text string) *[]int32 {
	const scatter = 0x9E3779B97F4A7C15 // Fibonacci hashing
	trigram := uint64(text[0])<<16 | uint64(text[1])<<8 | uint64(text[2])
	return &s.byTrigram[int(trigram*scatter>>40)&(len(s.byTrigram)-1)]
}

// last returns the last pattern that matches, or nil.
func (s *patternSet) last(file string, isDir bool) *pathPattern {
	best := s.lastAmong(s.unfiled, -1, file, 0, isDir)
	for at := range len(file) - 2 {
		if slot := *s.slot(file[at:]); slot != nil {
			best = s.lastAmong(slot, best, file, at, isDir)
		}
	}
	if best < 0 {
		return nil
	}
	return &s.patterns[best]
}

// lastAmong improves on best with the patterns whose trigram stands in file at the given place.
func (s *patternSet) lastAmong(indexes []int32, best int32, file string, at int, isDir bool) int32 {
	for _, i := range slices.Backward(indexes) {
		p := &s.patterns[i]
		if i > best && strings.HasPrefix(file[at:], p.trigram) && p.matches(file, isDir) {
			return i
		}
	}
	return best
}

func (p *pathPattern) matches(file string, isDir bool) bool {
	switch {
	case p.onlyDirs && !isDir:
		return false
	case !p.anchored:
		return matchGlob(p.globs[0], file[strings.LastIndexByte(file, '/')+1:])
	}
	names := make([]string, 0, 16) // on the stack
	for name := range strings.SplitSeq(file, "/") {
		names = append(names, name)
	}
	return matchGlobs(p.globs, names)
}

// matchGlobs backs up only to the latest **, which is enough and never exponential.
func matchGlobs(globs, names []string) bool {
	g, afterStars, resume := 0, -1, 0
	for n := 0; n < len(names); {
		switch {
		case g < len(globs) && globs[g] == "**":
			g++
			afterStars, resume = g, n
		case g < len(globs) && matchGlob(globs[g], names[n]):
			g, n = g+1, n+1
		case afterStars >= 0:
			resume++
			g, n = afterStars, resume
		default:
			return false
		}
	}
	return g == len(globs)
}

func matchGlob(glob, name string) bool {
	if glob == "" || name == "" {
		return false
	}
	// Most globs end in a plain letter, and most names in another.
	if end := glob[len(glob)-1]; isWordByte(end) && end != name[len(name)-1] {
		return false
	}
	ok, _ := path.Match(glob, name)
	return ok
}
