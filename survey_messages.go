// Messages: text that the program printed, quoted in the question or found in a pasted log.
//
// A message is matched by its pairs of neighbouring words, so it is found though its variable parts
// differ, or though several lines wrote it.

package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maxMessages     = 4
	maxMessageLines = 6 // more lines than this that match equally well point nowhere
)

var (
	quotedMessage = regexp.MustCompile(`"([^"]+)"|“([^”]+)”|„([^“]+)“|` +
		`«([^»]+)»|「([^」]+)」|‘([^’]+)’|` +
		"`([^`]+)`" + `|(?:^|\s)'(.+?)'(?:$|[\s.,?:;)])`)
	loggedMessage = regexp.MustCompile(`(?i)(?:error|exception|panic|fatal|warn(?:ing)?)\b[\]:]* +(.+)`)
	// A word with a digit, or with punctuation inside it, is probably a variable part.
	messageWord = regexp.MustCompile(`[` + unspacedScripts + `\p{Hiragana}]` +
		`|\pL[\pL\pM]*(?:'\pL+)?|[\pN_]+|\S*[/\\=@]\S*`)
)

// A messageFinder collects the lines that may have written the messages, as the files are read.
type messageFinder struct {
	messages []termSet // each one's pairs
	pairs    *query
	mu       sync.Mutex
	lines    []mention
}

func newMessageFinder(typed, log string) *messageFinder {
	var texts []string
	for _, match := range quotedMessage.FindAllStringSubmatch(typed, maxMessages) {
		texts = append(texts, strings.Join(match[1:], ""))
	}
	for _, match := range loggedMessage.FindAllStringSubmatch(log, -1) {
		texts = append(texts, match[1])
	}
	m := new(messageFinder)
	var pairs []string
	for _, text := range texts {
		var own termSet
		for _, pair := range wordPairs(prefix(text, KiB)) {
			if !slices.Contains(pairs, pair) && len(pairs) < maxTerms {
				own.add(len(pairs))
				pairs = append(pairs, pair)
			}
		}
		if own != 0 {
			m.messages = append(m.messages, own)
		}
		if len(m.messages) == maxMessages {
			break
		}
	}
	m.pairs = queryOf(exactTerms(pairs))
	return m
}

// messageWords returns the words of the messages that a question quotes, in lower case.
func messageWords(question string) (words []string) {
	for _, message := range quotedMessage.FindAllString(question, maxMessages) {
		if len(wordPairs(message)) > 0 {
			words = append(words, splitIdentifier(strings.ToLower(message))...)
		}
	}
	return words
}

// wordPairs returns each two words that stand together, with the space or hyphen between them.
func wordPairs(text string) (pairs []string) {
	words := messageWord.FindAllStringIndex(text, -1)
	for i := 1; i < len(words); i++ {
		pair := text[words[i-1][0]:words[i][1]]
		between := text[words[i-1][1]:words[i][0]]
		if (between == "" || between == " " || between == "-") && !strings.ContainsAny(pair, `0123456789_/\=@`) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func (m *messageFinder) inspect(f *rankedFile, text []byte) {
	if len(m.messages) == 0 {
		return
	}
	for _, line := range m.pairs.matchLines(text) {
		if slices.ContainsFunc(m.messages, line.terms.echoes) {
			m.mu.Lock()
			m.lines = append(m.lines, mention{file: f, line: line.index, terms: line.terms})
			m.mu.Unlock()
		}
	}
}

// echoes reports whether a line has enough of a message's pairs to be its source.
func (line termSet) echoes(message termSet) bool {
	const enough = 3
	shared := (line & message).size()
	return shared >= enough || 2*shared >= message.size()
}

// sources returns the lines that best explain each message, and then those that explain what is left of it.
func (m *messageFinder) sources(asked fileKinds) (sources []mention) {
	lines := slices.DeleteFunc(m.lines, func(at mention) bool {
		return !at.file.isProduction(asked) && !at.file.kinds[boilerplateFile]
	})
	slices.SortFunc(lines, func(a, b mention) int {
		return cmp.Or(cmp.Compare(b.file.pathWeight, a.file.pathWeight), cmp.Compare(b.file.score, a.file.score),
			strings.Compare(a.file.path, b.file.path), a.line-b.line)
	})
	for _, message := range m.messages {
		for left := message; ; {
			best := bestEchoes(lines, left)
			if len(best) == 0 || !(best[0].terms & left).echoes(message) {
				break
			}
			left &^= best[0].terms
			if len(best) <= maxMessageLines {
				sources = append(sources, best...)
			}
		}
	}
	return sources
}

// bestEchoes returns the lines that have the most of the pairs. One translation stands for all.
func bestEchoes(lines []mention, pairs termSet) (best []mention) {
	most := 1
	translated := false
	for _, at := range lines {
		shared := (at.terms & pairs).size()
		if shared > most {
			most = shared
			best = nil
			translated = false
		}
		if shared < most {
			continue
		}
		translation := at.file.kinds[boilerplateFile]
		if !translation || !translated {
			best = append(best, at)
		}
		translated = translated || translation
	}
	return best
}

var (
	messageKey = regexp.MustCompile(`^\s*(?:msgid "(.+)"$|<[\w-]+ (?:name|id|key)="([^"]+)"` +
		`|(?:[\w<>]+ )*["']?([\w.-]+)["']?\s*(?::|=))`)
	// These keys only say which form of the message follows.
	messageForms = wordSet("message defaultMessage string text value translation zero one two few many other")
)

// messageKeys returns what the code may call the message on a line of a translation file or a table
// of constants: its key under its parent's, and then its key alone.
func messageKeys(lines []string, at int) []string {
	const reach = 400 // lines
	var keys []string
	depth := indentOf(lines[at]) + 1
	for i := at; i >= max(at-reach, 0) && len(keys) < 2; i-- {
		isSibling := indentOf(lines[i]) >= depth && !strings.HasPrefix(lines[i], "msgid")
		if isSibling || strings.TrimSpace(lines[i]) == "" {
			continue
		}
		depth = indentOf(lines[i])
		if match := messageKey.FindStringSubmatch(lines[i]); match != nil && !messageForms[match[3]] {
			keys = append(keys, strings.Join(match[1:], ""))
		}
	}
	if len(keys) == 2 {
		return []string{keys[1] + "." + keys[0], keys[0]}
	}
	return keys
}
