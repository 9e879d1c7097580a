// The patterns of ignore files: .gitignore's, with the {a,b} that rg adds.

package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type pathPattern struct {
	text              string                // with no ! or final slash; it starts with a slash if it is anchored
	regexp            func() *regexp.Regexp // made when first needed, which for most is never; nil for a broken one
	plain             string                // its longest run with no wildcard, which any match has
	pairs             uint64                // the letterPairs of that
	anchored          bool                  // it matches from the start of the path, and not at any depth
	negated, onlyDirs bool
}

type patternList []pathPattern

// letterPairs is a Bloom filter of the adjacent bytes in a text. It rules out most patterns in one step.
func letterPairs(text string) (pairs uint64) {
	for i := 1; i < len(text); i++ {
		pairs |= 1 << ((text[i-1]*11 + text[i]) % 64)
	}
	return pairs
}

// last returns the last pattern that matches, or nil.
func (list patternList) last(file string, isDir bool) *pathPattern {
	inPath, inName := letterPairs(file), letterPairs(path.Base(file))
	for i := len(list) - 1; i >= 0; i-- {
		p := &list[i]
		mayMatch := p.pairs&^inName == 0 || p.anchored && p.pairs&^inPath == 0
		if mayMatch && p.matches(file, isDir) {
			return p
		}
	}
	return nil
}

func (p *pathPattern) matches(file string, isDir bool) bool {
	if !p.anchored {
		file = path.Base(file)
	}
	return (isDir || !p.onlyDirs) && strings.Contains(file, p.plain) && p.regexp() != nil && p.regexp().MatchString(file)
}

func parsePatterns(text string) (list patternList) {
	for line := range strings.SplitSeq(withLineFeeds(text), "\n") {
		trimmed := strings.TrimRight(line, " \t\u00A0") // git drops only spaces, but rg drops these too
		if trimmed != line && strings.HasSuffix(trimmed, `\`) {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		for _, alternative := range expandBraces(trimmed) {
			list = append(list, parsePattern(alternative))
		}
	}
	return list
}

var (
	globBraces   = regexp.MustCompile(`\{[^{}]*,([^{}]*[^{}\\])?\}`)
	globWildcard = regexp.MustCompile(`/(\*\*/)+|/\*\*$|\\.|\[[!^]?\]?(\[:\w+:\]|\\.|[^\]\\])*\]|\*+|[?[]`)
)

func parsePattern(line string) (p pathPattern) {
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.onlyDirs = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	p.text = line
	line = "/" + strings.TrimPrefix(line, "/") // so that a ** at the start is like any other
	if p.anchored {
		p.text = line
	}
	wildcards := globWildcard.FindAllString(line, -1)
	expression := ""
	for i, plain := range globWildcard.Split(line, -1) {
		expression += regexp.QuoteMeta(plain)
		if i < len(wildcards) {
			expression += wildcardExpression(wildcards[i])
		}
		if plain = strings.Trim(plain, "/"); len(plain) > len(p.plain) {
			p.plain = plain
		}
	}
	p.pairs = letterPairs(p.plain)
	p.regexp = sync.OnceValue(func() *regexp.Regexp {
		compiled, _ := regexp.Compile(`(?s)^` + expression[1:] + `$`)
		return compiled
	})
	return p
}

func wildcardExpression(wildcard string) string {
	switch wildcard[0] {
	case '*':
		return `[^/]*`
	case '?':
		return `[^/]`
	case '[':
		return strings.Replace(wildcard, "[!", "[^", 1)
	case '\\':
		return regexp.QuoteMeta(wildcard[1:])
	}
	if wildcard == "/**" { // what a folder holds, and not the folder
		return `/.+`
	}
	return `/(.*/)?`
}

func expandBraces(line string) []string {
	const maxAlternatives = 64
	lines := []string{line}
	for _, at := range slices.Backward(globBraces.FindAllStringIndex(line, -1)) {
		var expanded []string
		for _, l := range lines {
			for choice := range strings.SplitSeq(line[at[0]+1:at[1]-1], ",") {
				expanded = append(expanded, l[:at[0]]+choice+l[at[1]:])
			}
		}
		if len(expanded) > maxAlternatives {
			break
		}
		lines = expanded
	}
	return lines
}

var patternSyntax = regexp.MustCompile(`[][*?{}\\ ]`)

// literalPattern returns the pattern that matches only this text.
func literalPattern(text string) string { return patternSyntax.ReplaceAllString(text, `\$0`) }

// anchoredText returns the pattern as a path from its folder.
func (p *pathPattern) anchoredText() string {
	text := "**/" + p.text
	if p.anchored {
		text = p.text[len("/"):]
	}
	if p.onlyDirs {
		text += "/"
	}
	return text
}
