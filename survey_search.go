// One exact search, and what it serves: a name's definition, its uses, and the source of a message.

package main

import (
	"bytes"
	"context"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

const (
	maxListedNames = 12
	fewUses        = 12 // lines; more are shown only if uses are wanted
	manyUses       = 60 // and more than these only for the first name, in as many files
	maxSources     = 6  // more lines than this that match a message equally well point nowhere
)

// A mention is a line that has some of the texts that were searched for.
type mention struct {
	file  *surveyFile
	line  int     // its index
	text  string  // or the nearest part of a long line
	terms termSet // which of the texts
}

// search returns the lines that have any of the texts as whole words, in the order of the files.
func (s *survey) search(ctx context.Context, files []*surveyFile, texts []string) []mention {
	const reach = 200 // bytes
	if texts == nil {
		return nil
	}
	q := newQuery(exactTerms(texts))
	found := make([][]mention, len(files))
	s.readEach(ctx, files, func(i int, text []byte) {
		line, counted := 0, 0
		q.scan(text, func(term, at int) {
			breaks := bytes.Count(text[counted:at], []byte("\n"))
			line += breaks
			counted = at
			if breaks > 0 || found[i] == nil { // the first on its line
				start := max(bytes.LastIndexByte(text[:at], '\n')+1, at-reach)
				around, _, _ := strings.Cut(string(text[start:min(at+reach, len(text))]), "\n")
				found[i] = append(found[i], mention{files[i], line, around, 0})
			}
			found[i][len(found[i])-1].terms |= 1 << term
		})
	})
	return slices.Concat(found...)
}

// lead returns the definition around a mention, if its file is outlined.
func (m mention) lead() *lead { return m.file.leadAt(m.line) }

func filesOf(mentions []mention) (files []*surveyFile) {
	for _, m := range mentions {
		files = append(files, m.file)
	}
	return slices.Compact(files)
}

// isCode is false for the kinds of file whose mentions of a name are seldom wanted.
func (f *surveyFile) isCode() bool {
	return f.kinds&(testFile|docFile|generatedFile|translationFile) == 0
}

func (m mention) inCode() bool { return m.file.isCode() }

// A useList has the lines that spell a name. A file's comments and imports are there only if it has no other.
type useList struct {
	name     string
	uses     []mention
	withheld bool // a file with a secret's name has more
}

// followNames points at the definitions of the question's names, and lists their uses and those of the affected ones.
func (s *survey) followNames(ctx context.Context, affected []string) {
	names := filter(slices.Concat(s.names, affected), func(name string) bool { return name != "" })
	names = distinct(names, maxListedNames)
	// Unless uses are wanted, the names are the question's own, and ranking has seen which files have them.
	files := filter(s.files, func(f *surveyFile) bool { return s.wantsUses || f.held&s.exactTerms != 0 })
	all := s.search(ctx, files, names)
	for i, name := range names {
		found := filter(all, func(m mention) bool { return m.terms.has(i) })
		mentions := filter(found, func(m mention) bool { return !isSecretName(m.file.path) })
		if slices.Contains(s.names, name) {
			s.pointAtDefinition(ctx, name, filter(mentions, mention.inCode))
		}
		uses := usesAmong(mentions)
		inCode := filter(uses, mention.inCode)
		if uses != nil && len(inCode) <= s.mostUsesOf(name, i == 0) {
			s.outline(ctx, distinct(filesOf(inCode), manyUses)...)
			s.lists = append(s.lists, useList{name, uses, len(mentions) < len(found)})
		}
	}
}

// usesAmong leaves out comments and imports, but not of a file that has nothing else.
func usesAmong(mentions []mention) []mention {
	hasUse := map[*surveyFile]bool{}
	for _, m := range filter(mentions, mention.isUse) {
		hasUse[m.file] = true
	}
	return filter(mentions, func(m mention) bool { return m.isUse() || !hasUse[m.file] })
}

// mostUsesOf returns how many uses a name may have, and still get a list.
func (s *survey) mostUsesOf(name string, isFirst bool) int {
	// A diff may touch an index or a run, which is also a word of much other code.
	isCommonWord := !slices.Contains(s.names, name) && !isCompound(name)
	switch {
	case !s.wantsUses || isCommonWord:
		return fewUses
	case isFirst:
		return math.MaxInt
	}
	return manyUses
}

// pointAtDefinition makes a clue of a name's best definition, with all its parts, or else of its entry in a table.
func (s *survey) pointAtDefinition(ctx context.Context, name string, mentions []mention) {
	declaring := filter(mentions, func(m mention) bool { return m.declares(name) })
	s.outline(ctx, distinct(filesOf(declaring), manyUses)...)
	if named := filter(s.allLeads(), func(l *lead) bool { return l.name == name && l.file.isCode() }); named != nil {
		s.clues = append(s.clues, filter(named[0].file.leads, func(l *lead) bool {
			return l.name == name && l.owner == named[0].owner
		})...)
		return
	}
	s.pointAt(ctx, distinct(filter(declaring, mention.isEntry), 1))
}

func (m mention) declares(name string) bool {
	isCall := strings.Contains(m.text, name+"(") && !strings.Contains(oneLine(m.text), " "+name) && !endsWithAny(m.text, "{")
	declared, _ := declaredName(strings.TrimSpace(m.text), !isCall)
	return strings.TrimLeft(declared, "$") == name || strings.Contains(m.text, `"`+name+`": {`)
}

var constantLine = regexp.MustCompile(`^\s*` + anyOf(`
	#define (\w+)                                    # #define MAX_AGE 5
	(?:\w+ )*(\w{4,})(?:: [^=]+)? += [-\d"'(\[]      # const maxAge: int = 5
	(?:\S+ )*?([A-Z][A-Z\d_]{3,})(?:: [^=]+)? += \S  # MAX_AGE: Final[Age] = days(5)
`))

// pointAtConstants marks the constants of its own file that a lead uses, since an answer gives their values.
func (s *survey) pointAtConstants(l *lead) {
	if l.name == "" {
		return
	}
	text := l.text()
	for i, line := range l.file.lines {
		match := constantLine.FindStringSubmatch(line)
		isUsed := match != nil && strings.Contains(text, strings.Join(match[1:], ""))
		if isUsed && (mention{file: l.file, line: i}).isEntry() {
			s.point(l.file, i)
		}
	}
}

// isEntry reports whether a line stands by itself, as a constant or a row of a table does.
func (m mention) isEntry() bool {
	l := m.lead()
	return l != nil && (l.name == "" || l.container || l.part || l.header == m.line || !m.inCode())
}

var commentOrImport = regexp.MustCompile(`^\s*` + anyOf(`
	//|#\x20|--\x20                   # // pays back
	/\*[^/]*$                         # /* pays back
	\* [^(]*$                         # * pays back
	(import|from|use|using)\s[^(=]*$  # from pay import pay_back
`))

// isUse is false for a comment, and for an import that does not rename.
func (m mention) isUse() bool {
	return !commentOrImport.MatchString(m.text) || strings.Contains(m.text, " as ")
}

var (
	quotedMessage = regexp.MustCompile(
		`"[^"]+"|“[^”]+”|„[^“]+“|«[^»]+»|「[^」]+」|‘[^’]+’|\x60[^\x60]+ [^\x60]+\x60|\B'.+?'\B`)
	// A word with a digit, or with punctuation inside it, is probably a variable part.
	messageWord = regexp.MustCompile(`[` + unspacedScripts + `\p{Hiragana}]|` + anyOf(`
		\pL[\pL\pM]*(\x27\pL+)?  # can't
		[\pN_]+                  # 30
		\S*[/\\=@]\S*            # /var/log
	`))
	wordPair = regexp.MustCompile(`^[\pL\pM']+[ -]?[\pL\pM']+$`)
)

// wordPairs returns each two words that stand together. By them a message is found though its variable
// parts differ, or though several lines wrote it.
func wordPairs(messages []string) (pairs []string) {
	text := strings.Join(messages, "\n")
	words := messageWord.FindAllStringIndex(text, -1)
	for i := 1; i < len(words); i++ {
		pairs = append(pairs, text[words[i-1][0]:words[i][1]])
	}
	return distinct(filter(pairs, wordPair.MatchString), maxQueryTerms)
}

// followMessages points at the lines that have the most of the pairs, and then of those that are left.
func (s *survey) followMessages(ctx context.Context, pairs []string) {
	const enough = 3 // pairs; or half of a short message
	files := filter(s.files, func(f *surveyFile) bool { return f.kinds&(testFile|docFile) == 0 })
	mentions := s.search(ctx, files, pairs)
	var explained termSet
	shared := func(m mention) float64 { return float64(bits.OnesCount64(uint64(m.terms &^ explained))) }
	for mentions != nil {
		bestFirst(mentions, shared)
		best := mentions[0]
		if shared(best) < min(enough, float64(len(pairs))/2) {
			return
		}
		sources := filter(mentions, func(m mention) bool { return shared(m) == shared(best) && m.inCode() })
		if sources == nil {
			sources = []mention{best} // one translation stands for all
		}
		if len(sources) <= maxSources {
			s.followKey(ctx, sources[0])
			s.pointAt(ctx, sources)
		}
		explained |= best.terms
	}
}

func (s *survey) pointAt(ctx context.Context, mentions []mention) {
	s.outline(ctx, filesOf(mentions)...)
	for _, m := range mentions {
		s.point(m.file, m.line)
	}
}

// followKey points at the code that uses a message's key, if a translation file or a constant only stores it.
func (s *survey) followKey(ctx context.Context, source mention) {
	s.outline(ctx, source.file)
	if !source.isEntry() {
		return
	}
	keys := messageKeys(source.file.lines[:source.line+1])
	mentions := s.search(ctx, filter(s.files, (*surveyFile).isCode), keys)
	for i := range keys {
		uses := filter(mentions, func(m mention) bool { return m.terms.has(i) && m.text != source.text })
		if uses != nil && len(uses) <= maxSources {
			s.pointAt(ctx, uses)
			return
		}
	}
}

var (
	messageKey = regexp.MustCompile(`^\s*` + anyOf(`
		msgid "(.+)"$                            # msgid "Declined"
		<[\w-]+ (?:name|id|key)="([^"]+)"        # <string name="declined">
		(?:[\w<>]+ )*["']?([\w.-]+)["']?\s*[:=]  # "pay.declined": "No."
	`))
	// These keys only say which form of the message follows.
	messageForms = wordSet("message defaultMessage string text value translation zero one two few many other")
)

// messageKeys returns what the code may call the message on the last line: its key under its parent's, and alone.
func messageKeys(lines []string) (keys []string) {
	depth := indentOf(lines[len(lines)-1]) + 1
	for _, line := range slices.Backward(lines) {
		if strings.TrimSpace(line) == "" || indentOf(line) >= depth && !strings.HasPrefix(line, "msgid") {
			continue
		}
		depth = indentOf(line)
		if match := messageKey.FindStringSubmatch(line); match != nil && !messageForms[match[3]] {
			key := strings.Join(match[1:], "")
			if keys != nil {
				return []string{key + "." + keys[0], keys[0]}
			}
			keys = []string{key}
		}
	}
	return keys
}
