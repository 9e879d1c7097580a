// All that lmg knows of each language.

package main

import (
	"path"
	"strings"
)

type language struct {
	comment    string // starts a line comment; "//" implies /* */
	quotes     string // the quotes that make strings; a ' outside them is a character or nothing
	longQuotes string // those whose strings may span lines, as any tripled quote's may
	directives bool   // a line that starts with # is the preprocessor's
	heredocs   bool
	regexps    bool   // /.../ literals
	heading    string // in a file of sections, what starts one
}

var languagesByExtension = map[string]*language{
	"c h cc cpp cxx hh hpp hxx inl ipp tcc cu m mm java kt kts scala swift cs zig proto sol v sv d": {
		comment: "//", quotes: `"`, directives: true,
	},
	"js jsx mjs cjs ts tsx mts cts vue svelte": {comment: "//", quotes: "\"'`", longQuotes: "`", regexps: true},

	"go":                               {comment: "//", quotes: "\"`", longQuotes: "`"},
	"rs":                               {comment: "//", quotes: `"`, longQuotes: `"`},
	"dart groovy gradle css scss less": {comment: "//", quotes: `"'`},
	"php":                              {comment: "//", quotes: `"'`, longQuotes: `"`, directives: true, heredocs: true},

	"py pyi pyx bzl yaml yml r jl nim cmake mk gd": {comment: "#", quotes: `"'`},

	"rb rake gemspec cr pl pm": {comment: "#", quotes: `"'`, longQuotes: `"`, heredocs: true, regexps: true},
	"sh bash zsh bats":         {comment: "#", quotes: `"'`, longQuotes: `"'`, heredocs: true},
	"ex exs tf hcl nix ps1":    {comment: "#", quotes: `"`, longQuotes: `"`, heredocs: true},
	"lua sql":                  {comment: "--", quotes: `"'`},
	"hs elm adb ads vhd":       {comment: "--", quotes: `"`},
	"lisp el clj cljs scm rkt": {comment: ";", quotes: `"`, longQuotes: `"`},
	"erl hrl tex":              {comment: "%", quotes: `"`},
	"md markdown mdx":          {heading: "#"},
	"ini toml cfg":             {heading: "["},
}

var unknownLanguage = &language{comment: "#", quotes: `"'`, heredocs: true}

func languageOf(file string) *language {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
	for extensions, language := range languagesByExtension {
		for known := range strings.FieldsSeq(extensions) {
			if known == extension {
				return language
			}
		}
	}
	return unknownLanguage
}
