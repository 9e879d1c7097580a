// The name that a line declares, in any language.

package main

import (
	"slices"
	"strings"
)

var (
	containerKeywords = wordSet(`class struct interface trait impl module mod namespace object enum record protocol
		extension union defmodule defimpl instance describe context`)
	definingKeywords = wordSet("func function def defp defmacro defn defun fn fun sub proc type macro_rules define")
	// typeKeywords may also give the type of something else: struct conn *open(…).
	typeKeywords = wordSet("struct enum union object")
	// namelessKeywords stand before a parenthesis, as a name does.
	namelessKeywords = wordSet("func function const var type decltype")
	controlKeywords  = wordSet(`if else elif elsif unless for foreach while until switch case when match try catch
		except with return yield await throw raise new do go defer assert import from use using require include
		package delete in not and or`)
)

// declaredName returns the name that a trimmed line declares, and whether that may hold other definitions.
// Without a keyword, only a line with a body can declare one.
func declaredName(line string, hasBody bool) (name string, container bool) {
	const maxWidth = 300
	if controlKeywords[firstWord(line)] || strings.HasPrefix(line, "*") {
		return "", false
	}
	h := readLineHead(prefix(line, maxWidth))
	if name, container = h.afterKeyword(hasBody); name != "" {
		return name, container
	}
	if hasBody || strings.HasSuffix(line, "}") {
		return h.beforeDelimiter()
	}
	return "", false
}

// A lineHead is a line divided where its parameters, its value or its body begins.
type lineHead struct {
	words []string // without qualifiers, annotations and type arguments
	rest  string
}

func readLineHead(line string) (h lineHead) {
	line = strings.TrimLeft(line, "(#") // (defun, #define
	for line != "" {
		word := firstWord(line)
		switch {
		case word != "":
			line = h.addWord(word, line[len(word):])
		case line[0] == '@':
			line = skipBrackets(strings.TrimLeftFunc(line[1:], isAnnotationRune))
		case line[0] == '<' || line[0] == '[':
			line = skipBrackets(line)
		case line[0] == '`' && len(h.words) > 0 && h.words[len(h.words)-1] == "fun": // a name with spaces
			word, line, _ = strings.Cut(line[1:], "`")
			h.words = append(h.words, word)
		case strings.HasPrefix(line, "::"):
			line = line[2:]
		case startsWithAny(line, "(=:{;\"'`/#"):
			h.rest = line
			return h
		default:
			line = line[1:]
		}
	}
	return h
}

// addWord takes a word unless it only qualifies the next, and returns what is left to read.
func (h *lineHead) addWord(word, rest string) string {
	afterArguments := rest
	if strings.HasPrefix(rest, "<") {
		afterArguments = skipBrackets(rest)
	}
	switch {
	case strings.HasPrefix(afterArguments, ".") || strings.HasPrefix(afterArguments, "::"):
		return afterArguments
	case word == "func" && strings.HasPrefix(rest, " ("): // a receiver
		rest = skipBrackets(rest[1:])
	case word == "pub" || isMacroName(word) && strings.Contains(skipBrackets(rest), "("): // pub(crate), API(int) f()
		rest = skipBrackets(rest)
	}
	h.words = append(h.words, word)
	return rest
}

// atKeyword returns the keyword of "def name" or "class Name", and the words from that name on.
func (h lineHead) atKeyword() (keyword string, names []string) {
	at := slices.IndexFunc(h.words, isDeclaringKeyword)
	if at < 0 {
		return "", nil
	}
	for at+2 < len(h.words) && containerKeywords[h.words[at+1]] { // enum class Name
		at++
	}
	keyword, names = h.words[at], h.words[at+1:]
	if keyword == "impl" { // impl Trait for Name
		names = names[slices.Index(names, "for")+1:]
	}
	for containerKeywords[keyword] && len(names) > 1 && isMacroName(names[0]) { // class LIB_API Name
		names = names[1:]
	}
	return keyword, names
}

// afterKeyword reads the forms that have a keyword.
func (h lineHead) afterKeyword(hasBody bool) (name string, container bool) {
	keyword, names := h.atKeyword()
	switch {
	case len(names) == 0 && containerKeywords[keyword] && hasBody && startsWithAny(h.rest, `"'`):
		return keyword, true // describe "a title" do
	case len(names) == 0, typeKeywords[keyword] && h.isOfType(names):
		return "", false
	case containerKeywords[keyword] && !hasBody && strings.HasPrefix(h.rest, ";"): // it is defined elsewhere
		return "", false
	}
	return names[0], containerKeywords[keyword]
}

// isOfType reports whether the names are a type's, and then that of a function or variable.
func (h lineHead) isOfType(names []string) bool {
	return len(names) > 1 && startsWithAny(h.rest, "(=")
}

// beforeDelimiter reads the forms "name(", "name =" and "name:".
func (h lineHead) beforeDelimiter() (name string, container bool) {
	if len(h.words) == 0 || !startsWithAny(h.rest, "(=:") {
		return "", false
	}
	name = h.words[len(h.words)-1]
	if namelessKeywords[name] {
		return "", false
	}
	isObject := h.rest[0] == '=' && strings.HasSuffix(h.rest, "= {")
	return name, isObject || containerKeywords[name]
}

func isDeclaringKeyword(word string) bool { return containerKeywords[word] || definingKeywords[word] }

func isMacroName(word string) bool {
	return strings.Contains(word, "_") && word == strings.ToUpper(word)
}

func isAnnotationRune(r rune) bool { return r == '.' || r == ':' || firstWord(string(r)) != "" }

// skipBrackets returns what follows the bracketed text that s starts with, or s if it starts with none.
func skipBrackets(s string) string {
	const openers, closers = "([<", ")]>"
	if !startsWithAny(s, openers) {
		return s
	}
	opener, closer := s[0], closers[strings.IndexByte(openers, s[0])]
	depth := 0
	for at := range len(s) {
		switch s[at] {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return s[at+1:]
		}
	}
	return ""
}
