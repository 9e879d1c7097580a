// Text at lmg's edges: reading it as people save it, and writing it so that it stays text.
//
// This file cuts and cleans strings. The room also offers:
//   - reading: readUpTo, readNamed, limitError, withoutPath and unlessCancelled; decodeText, utf16Order and errNotText
//   - JSON: fields and str, encodeJSON, savedJSON, lineAt, escapeControls and escapeRawControls
//   - the redactor: add, addEnvFile, redact and redactKnown; soundsSecret, looksRandom and minTokenLength

package main

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// isControl reports whether a terminal would act on r instead of showing it.
func isControl(r rune) bool {
	return r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// printable replaces every control character but tab and newline.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

// oneLine joins the words of s with single spaces.
func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// prefix returns at most n bytes of s, ending between characters.
func prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

const ellipsis = "…"

// clip is prefix, with a mark where it cut.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return prefix(s, n) + ellipsis
}

// wholeLines returns the lines of s that fit in n bytes.
func wholeLines(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:strings.LastIndexByte(s[:max(n, 0)], '\n')+1]
}

// fairShare returns the largest cap under which all sizes together fit the budget.
func fairShare(sizes []int, budget int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := budget / (len(sizes) - i); size > share {
			return max(share, 0)
		}
		budget -= size
	}
	return slices.Max(append(sizes, 0))
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

// isWordAt reports whether a word starts at text[at], and not as part of a longer one.
func isWordAt(text []byte, at int, word string) bool {
	rest, found := bytes.CutPrefix(text[at:], []byte(word))
	if !found {
		return false
	}
	before, _ := utf8.DecodeLastRune(text[:at])
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	after, _ := utf8.DecodeRune(rest)
	return !(continuesWord(before) && continuesWord(first)) && !(continuesWord(last) && continuesWord(after))
}

// continuesWord is false for scripts that have no case, since some put no space between words.
func continuesWord(r rune) bool {
	return r == '_' || unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// wordSet makes a set of the words in a list.
func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var plainShellWord = regexp.MustCompile(`^[\w./:=-]+$`)

// shellQuote writes words so that a shell reads them back unchanged.
func shellQuote(words ...string) string {
	var quoted []string
	for _, word := range words {
		if !plainShellWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

func linesApart(a, b int) int { return max(a-b, b-a) }

// decompose gives text one spelling (NFD): a Mac often stores é as e and an accent, and a model writes one character.
func decompose(text string) string { return norm.NFD.String(text) }

func isOnlyASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
