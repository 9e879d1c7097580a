// What a cited symbol stands for in a file.

package main

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

var (
	symbolBrackets = regexp.MustCompile(`\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]`)
	symbolNames    = regexp.MustCompile(`[\pL\pN_]+(?:-\pL[\pL\pN_]*)*`)
)

// lastNames returns what may stand in the file for a symbol: its last name without qualifiers,
// type arguments and parameters. If a return type follows those, the name before them counts too.
func lastNames(symbol string) (names []string) {
	symbol = strings.TrimSpace(prefix(symbol, KiB))
	outer := symbol
	for next := ""; next != outer; {
		next, outer = outer, symbolBrackets.ReplaceAllStringFunc(outer, func(group string) string {
			return map[byte]string{'(': "\x00"}[group[0]] + " "
		})
	}
	for _, text := range []string{outer, outer[:max(strings.LastIndexByte(outer, 0), 0)], symbol} {
		if runs := symbolNames.FindAllString(text, -1); runs != nil && (text != symbol || names == nil) {
			names = append(names, runs[len(runs)-1])
		}
	}
	// An operator has no letters: Matrix#[]=, <=>.
	if tail := symbol[strings.LastIndexAny(symbol, ".#:")+1:]; tail != "" && !strings.ContainsFunc(tail, unicode.IsLetter) && tail != "()" {
		return []string{tail}
	}
	if names == nil && symbol != "" {
		return []string{symbol}
	}
	return names
}

// hasWord reports whether the word is in the line, and not as part of a longer one.
func hasWord(line []byte, word string) bool {
	for from := 0; ; {
		at := bytes.Index(line[from:], []byte(word))
		if at < 0 {
			return false
		}
		at += from
		end := at + len(word)
		if (at == 0 || !isWordByte(line[at-1]) || !isWordByte(word[0])) && (end == len(line) || !isWordByte(line[end]) || !isWordByte(word[len(word)-1])) {
			return true
		}
		from = at + 1
	}
}
