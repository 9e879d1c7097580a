// Tables of patterns. Each line has one form, and may end in a # and a comment.
// In a table for anyOf, that is an example, which a test holds the form to.

package main

import (
	"regexp"
	"strings"
)

// A form is one line of a table.
type form struct{ pattern, example string }

func readForms(table string) (forms []form) {
	for line := range strings.Lines(strings.TrimSpace(table)) {
		pattern, example, _ := strings.Cut(line, " # ")
		forms = append(forms, form{strings.TrimSpace(pattern), strings.TrimSpace(example)})
	}
	return forms
}

// anyOf returns an expression that matches the first form of a table that fits.
func anyOf(table string) string {
	var patterns []string
	for _, f := range readForms(table) {
		patterns = append(patterns, f.pattern)
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

// compileForms compiles each form by itself, with an ending that they share.
func compileForms(ending, table string) (compiled []*regexp.Regexp) {
	for _, f := range readForms(table) {
		compiled = append(compiled, regexp.MustCompile(f.pattern+ending))
	}
	return compiled
}
