// How a location is written.

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

// cites reports whether any node's path satisfies is.
func (m *codemap) cites(is func(path string) bool) bool {
	return slices.ContainsFunc(m.Nodes, func(n node) bool {
		l, _ := parseLocation(n.Location)
		return is(l.path)
	})
}
