// How a citation is written: its location and its symbol.

package main

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

type location struct {
	path        string
	first, last int
}

func (l location) String() string {
	if l.first == l.last {
		return fmt.Sprintf("%s:%d", l.path, l.first)
	}
	return fmt.Sprintf("%s:%d-%d", l.path, l.first, l.last)
}

// spelling returns the text as it was written if that is a proper form of l, and otherwise l's own.
func (l location) spelling(written string) string {
	if written == fmt.Sprintf("%s:%d-%d", l.path, l.first, l.last) {
		return written
	}
	return l.String()
}

var (
	linesSuffix  = regexp.MustCompile(`(?s)^(.*?)(?:: *L?|#L?| +\(?lines? +)(\d{1,9})(?: *(?:\p{Pd}|−|\.\.) *L?(\d{1,9}))?\)?$`)
	columnSuffix = regexp.MustCompile(`(:\d+):\d+$`)
)

func parseLocation(text string) (location, bool) {
	m := linesSuffix.FindStringSubmatch(strings.Trim(text, " \t\n`"))
	if m == nil || m[1] == "" {
		return location{}, false
	}
	l := location{path: m[1]}
	l.first, _ = strconv.Atoi(m[2])
	if l.last = l.first; m[3] != "" {
		l.last, _ = strconv.Atoi(m[3])
	}
	return l, true
}

// readings returns what the text may mean, the plainest first: a path may itself end in a colon
// and a number, or hold a backslash.
func readings(text string) (all []location) {
	for _, t := range []string{text, columnSuffix.ReplaceAllString(text, "$1"), strings.ReplaceAll(text, `\`, "/")} {
		if l, ok := parseLocation(t); ok {
			all = append(all, l)
		}
	}
	return all
}

var (
	bracketed = regexp.MustCompile(`\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]`)
	nameRuns  = regexp.MustCompile(`[\pL\pN_]+(?:-\pL[\pL\pN_]*)*`)
)

// lastNames returns what may stand in the file for a symbol: its last name without qualifiers,
// type arguments and parameters. If a return type follows those, the name before them counts too.
func lastNames(symbol string) (names []string) {
	symbol = strings.TrimSpace(prefix(symbol, KiB))
	bare := symbol
	for next := ""; next != bare; {
		next, bare = bare, bracketed.ReplaceAllStringFunc(bare, func(group string) string {
			return map[byte]string{'(': "\x00"}[group[0]] + " "
		})
	}
	for _, text := range []string{bare, bare[:max(strings.LastIndexByte(bare, 0), 0)], symbol} {
		if runs := nameRuns.FindAllString(text, -1); runs != nil && (text != symbol || names == nil) {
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
