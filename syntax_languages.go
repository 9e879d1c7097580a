// All that lmg knows of each language.

package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

type language struct {
	comment    string // starts a line comment; "//" implies /* */
	quotes     string // the quotes that make strings; a ' outside them is a character or nothing
	longQuotes string // those whose strings may span lines, as any tripled quote's may
	directives bool   // a line that starts with # is the preprocessor's
	heredocs   bool
	regexps    bool // /.../ literals

	// Layout means nothing: a statement goes on until its semicolon, BEGIN and END are brackets, and $$ is a quote.
	freeForm bool

	// In a file of sections, what starts one. A longer match is a lower rank.
	heading *regexp.Regexp
}

var languagesByExtension = map[string]*language{
	"c h cc cpp cxx hh hpp hxx inl ipp tcc cu m mm java kt kts scala swift cs zig proto sol v sv d": {
		comment: "//", quotes: `"`, directives: true,
	},
	"js jsx mjs cjs ts tsx mts cts vue svelte": {comment: "//", quotes: "\"'`", longQuotes: "`", regexps: true},

	"go":                               {comment: "//", quotes: "\"`", longQuotes: "`"},
	"rs":                               {comment: "//", quotes: `"`, longQuotes: `"`},
	"dart groovy gradle css scss less": {comment: "//", quotes: `"'`},
	"php":                              {comment: "//", quotes: `"'`, longQuotes: `"`, heredocs: true},

	"py pyi pyx bzl yaml yml r jl nim cmake mk gd": {comment: "#", quotes: `"'`},

	"rb rake gemspec cr pl pm": {comment: "#", quotes: `"'`, longQuotes: `"`, heredocs: true, regexps: true},
	"sh bash zsh bats":         {comment: "#", quotes: `"'`, longQuotes: `"'`, heredocs: true},
	"ex exs tf hcl nix ps1":    {comment: "#", quotes: `"`, longQuotes: `"`, heredocs: true},
	"sql psql pgsql plsql ddl": {comment: "--", quotes: `"'`, longQuotes: "'", freeForm: true},
	"lua":                      {comment: "--", quotes: `"'`},
	"hs elm adb ads vhd":       {comment: "--", quotes: `"`},
	"lisp el clj cljs scm rkt": {comment: ";", quotes: `"`, longQuotes: `"`},
	"erl hrl tex":              {comment: "%", quotes: `"`},

	"md markdown mdx":          {heading: regexp.MustCompile(`^#+`)},
	"dockerfile containerfile": {heading: regexp.MustCompile(`^(?i)FROM\s`)},
	"ini toml cfg service timer socket desktop editorconfig gitconfig gitmodules": {heading: regexp.MustCompile(`^\[`)},
}

var unknownLanguage = &language{comment: "#", quotes: `"'`, heredocs: true}

// languageOf goes by the extension, and then by the first name of a Dockerfile.dev.
func languageOf(file string) *language {
	names := strings.Split(strings.ToLower(path.Base(file)), ".")
	for extensions, language := range languagesByExtension {
		if slices.Contains(strings.Fields(extensions), names[len(names)-1]) {
			return language
		}
	}
	if strings.HasPrefix(names[0], "dockerfile") {
		return languageOf("dockerfile")
	}
	return unknownLanguage
}
