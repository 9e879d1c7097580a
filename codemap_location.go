// How a location is written.

package main

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type location struct {
	path        string
	first, last int
}

// endOfFile is the last line of a location that was written with no lines.
const endOfFile = math.MaxInt32

func (l location) isWholeFile() bool { return l.last == endOfFile }

func (l location) isRange() bool { return 1 <= l.first && l.first <= l.last }

func (l location) length() int { return l.last - l.first + 1 }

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
	locationLines = regexp.MustCompile(`(?s)^(.*?)(?::\pZ*L?|#L?|\pZ+\(?lines?\pZ+)(\d{1,9})` +
		`(?:\pZ*(?:\p{Pd}|−|\.\.)\pZ*L?(\d{1,9}))?\)?$`)
	locationColumn = regexp.MustCompile(`(:\d+):\d+$`)
)

func parseLocation(text string) (location, bool) {
	m := locationLines.FindStringSubmatch(trimLocation(text))
	if m == nil || m[1] == "" {
		return location{}, false
	}
	l := location{path: m[1]}
	l.first, _ = strconv.Atoi(m[2])
	l.last = l.first
	if m[3] != "" {
		l.last, _ = strconv.Atoi(m[3])
	}
	return l, true
}

// locationReadings returns what the text may mean, the plainest first: a path may itself end in a colon
// and a number, or hold a backslash. A path alone means the whole file.
func locationReadings(text string) (all []location) {
	slashed := strings.ReplaceAll(text, `\`, "/")
	for _, t := range []string{text, withoutColumn(text), slashed, withoutColumn(slashed)} {
		if l, ok := parseLocation(t); ok && !slices.Contains(all, l) {
			all = append(all, l)
		}
	}
	if trimLocation(text) != "" {
		all = append(all, location{trimLocation(text), 1, endOfFile}, location{trimLocation(slashed), 1, endOfFile})
	}
	return slices.Compact(all)
}

func withoutColumn(text string) string { return locationColumn.ReplaceAllString(text, "$1") }

func trimLocation(text string) string { return trimBlanks(strings.Trim(trimBlanks(text), "`")) }

// trimBlanks also trims the characters that have no width.
func trimBlanks(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cf) })
}

// fileStem is a file's name without its extension. A name such as .gitignore has none.
func fileStem(file string) string {
	name := path.Base(file)
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name)
}
