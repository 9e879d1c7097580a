// One spelling for text that Unicode can write in two ways.
//
// A Mac often stores é as e and an accent, while a model writes it as one character. This is Unicode's
// decomposition (NFD) of letters, without its sorting of marks. evidence_unicode.txt is what this Python
// prints, through `xargs -n 40`:
//
//	import unicodedata as u
//	for c in map(chr, range(0x3100)):
//	    if u.category(c)[0] in "LM" and u.normalize("NFD", c) != c:
//	        print(c, u.normalize("NFD", c))

package main

import (
	"strings"
	"sync"
	"unicode/utf8"
)

var decomposer = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(append(strings.Fields(decompositionTable), hangulDecompositions()...)...)
})

func decompose(text string) string {
	if isOnlyASCII(text) {
		return text
	}
	return decomposer().Replace(text)
}

func isOnlyASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// hangulDecompositions needs no table: the syllables are in the order of their initial, vowel and final.
func hangulDecompositions() (pairs []string) {
	const noFinal = '\u11A7'
	syllable := '\uAC00'
	for initial := '\u1100'; initial <= '\u1112'; initial++ {
		for vowel := '\u1161'; vowel <= '\u1175'; vowel++ {
			for final := noFinal; final <= '\u11C2'; final++ {
				letters := strings.TrimSuffix(string([]rune{initial, vowel, final}), string(noFinal))
				pairs = append(pairs, string(syllable), letters)
				syllable++
			}
		}
	}
	return pairs
}
