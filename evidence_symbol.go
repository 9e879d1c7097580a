// Holding a citation's lines and symbol against its file.
//
// A symbol is a name or a title. A name may come with qualifiers, keywords and a signature, and only the
// name itself has to be in the lines or around them. A title is a phrase, such as a test's, and all its
// words have to be.

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	maxLineDrift    = 3        // lines by which a range may miss its symbol and be repaired
	maxOvershoot    = 10       // lines past the file's end; a range with more was written about other lines
	symbolReach     = 15_000   // lines on each side of a range in which its symbol is sought
	maxBytesKept    = 16 * MiB // of those lines, to bound memory
	maxWidthKept    = 800      // bytes of each
	maxDeclarations = 100      // of one name in one file; finding where each ends takes time
)

type citedSymbol struct {
	names   []string // the name, or a title's words in lower case; none if there is no symbol
	isTitle bool
	isCall  bool   // it was written with a parenthesis
	owner   string // the qualifier before the name: Plan in Plan.limit

	hasMoved bool // since it was saved, so doubt no longer favours it
}

func (s citedSymbol) moved() citedSymbol {
	s.hasMoved = true
	return s
}

func (s citedSymbol) withoutOwner() citedSymbol {
	s.owner = ""
	return s
}

// symbolKeywords say what kind of thing a symbol is. The file may well say it differently.
var symbolKeywords = wordSet(`func function def fn fun sub proc method constructor macro #define it test describe
	class struct interface trait impl module mod namespace package object enum record union type typedef component
	const var let val field property constant variable table view trigger procedure stage target job
	public private protected internal pub export default static final abstract virtual override async suspend unsafe
	extern inline readonly data new await throws noexcept where mut dyn extends implements self this
	void int char long short unsigned bool float double string str auto
	CREATE OR REPLACE ALTER TABLE VIEW FUNCTION PROCEDURE TRIGGER INDEX GET POST PUT PATCH DELETE`)

var (
	symbolName = regexp.MustCompile(`[\pL\pM\pN_]+(?:-\pL[\pL\pM\pN_]*)*`)

	// symbolQuoted captures a test's title.
	symbolQuoted = regexp.MustCompile(`(?i)` + anyOf(`
		\b[fx]?(?:it|describe)(?:\.[^"']*)?[( ]+["'](.+)["']        # it.each(rows)("pays back")
		(?:test|test_case|\.run)(?:\.[^"']*)?[( ]+["'](.+)["']      # t.run("pays back")
		(?:context|specify|scenario)(?:\.[^"']*)?[( ]+["'](.+)["']  # context "when idle"
		(?:fun |\.)\x60(.+)\x60                                     # fun \x60pays back\x60
	`))

	// symbolReceiver captures a receiver, which becomes a qualifier.
	symbolReceiver = regexp.MustCompile(anyOf(`
		^(?:func ?)?\((?:\w+ )?\*?(\w+)\)[. ]+\b  # func (s *Server) Start
		(\w+)\(\)\.\b                             # Server().start
	`))
	// Type arguments, decorators and pub(crate).
	symbolClutter = regexp.MustCompile(anyOf(`
		\b(::)?<(->|[^<>]|<[^<>]*>)*>  # parse::<Vec<T>>
		\b(::)?\[[^\]]*\]              # List[int]
		^@[\w.]+(\(.*?\))?\x20         # @app.get("/") index
		^pub\(\w+\)                    # pub(crate) fn run
	`))
	// Parameters, a value, a body or a type.
	symbolTail = regexp.MustCompile(`(?s)(?:[(={]|: | ::).*`)
)

// readSymbol takes the last name before a parenthesis, or the only name that is no keyword, or else all the words.
func readSymbol(written string) citedSymbol {
	text := trimBlanks(prefix(written, KiB))
	if text == "" || strings.Contains(text, redactedMark) {
		return citedSymbol{}
	}
	if m := symbolQuoted.FindStringSubmatch(text); m != nil {
		return citedSymbol{names: titleWords(strings.Join(m[1:], "")), isTitle: true}
	}
	text = symbolReceiver.ReplaceAllString(symbolClutter.ReplaceAllString(text, ""), "$1$2.")
	tail := symbolTail.FindString(text)
	s := citedSymbol{isCall: strings.HasPrefix(tail, "(")}
	head := strings.TrimSuffix(text, tail)
	terms := slices.DeleteFunc(strings.Fields(head), func(term string) bool {
		return symbolKeywords[term] || !symbolName.MatchString(term)
	})
	if len(terms) > 1 && !s.isCall {
		return citedSymbol{names: titleWords(strings.Join(terms, " ")), isTitle: true}
	}
	if len(terms) > 0 {
		head = terms[len(terms)-1]
	}
	names := symbolName.FindAllString(head, -1)
	if names == nil { // as in (name), or an operator
		names = []string{cmp.Or(symbolName.FindString(text), text)}
	}
	last := len(names) - 1
	s.names = names[last:]
	if last > 0 && !symbolKeywords[names[last-1]] {
		s.owner = names[last-1]
	}
	return s
}

func titleWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(decompose(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
}

// hasName reports whether a line, in whatever encoding, has the name as a whole word.
func hasName(line []byte, name string) bool {
	if !isOnlyASCII(name) {
		line, name = []byte(decompose(string(decodeText(line)))), decompose(name)
	}
	for from := 0; ; from++ {
		at := bytes.Index(line[from:], []byte(name))
		if at < 0 {
			return false
		}
		from += at
		if isWordAt(line, from, name) {
			return true
		}
	}
}

// checkLines returns the location with its end inside the file, and widened if it just missed the symbol.
// A symbol with no lines means its declaration.
func (c *checker) checkLines(ctx context.Context, l location, symbol citedSymbol) (location, error) {
	s, err := c.searchSymbol(ctx, l, symbol)
	if err != nil {
		return l, err
	}
	if l.first > s.lastLine || l.last > s.lastLine+maxOvershoot && !l.isWholeFile() {
		return l, fmt.Errorf("the file has only %d lines", s.lastLine)
	}
	if l.isWholeFile() {
		l = s.narrow(l)
	}
	l.last = min(l.last, s.lastLine)
	if s.namesFile() {
		return l, nil
	}
	widened := l
	for _, name := range s.names {
		line, err := s.find(ctx, name, l)
		if err != nil {
			return l, err
		}
		widened.first, widened.last = min(widened.first, line), max(widened.last, line)
	}
	if s.owner != "" && s.isNamesake(l) {
		return l, fmt.Errorf("%q is declared here, but not in %q; name its owner, or none", s.names[0], s.owner)
	}
	return widened, nil
}

// A symbolSearch is the lines near a range, and which of them have a symbol.
type symbolSearch struct {
	citedSymbol
	file     string
	name     string // the file's, with no revision
	lines    []string
	offset   int              // the number of lines[0]
	lastLine int              // of the file, unless that is out of reach
	hits     map[string][]int // for each name and the owner, the indexes of the lines that have it
}

func (c *checker) searchSymbol(ctx context.Context, l location, symbol citedSymbol) (s *symbolSearch, err error) {
	s = &symbolSearch{citedSymbol: symbol, file: l.path, offset: max(l.first-symbolReach, 1), hits: map[string][]int{}}
	s.name = l.path[strings.LastIndex(l.path, ":")+1:]
	sought := wordSet(strings.Join(s.names, " ") + " " + s.owner)
	kept := 0
	s.lastLine, err = c.scanRange(ctx, location{l.path, s.offset, l.last + symbolReach}, func(_ int, line []byte) bool {
		if len(sought) == 0 || kept > maxBytesKept {
			return true
		}
		var words []string
		if s.isTitle {
			words = titleWords(string(decodeText(line)))
		}
		for name := range sought {
			if slices.Contains(words, name) || hasName(line, name) {
				s.hits[name] = append(s.hits[name], len(s.lines))
			}
		}
		line = line[:min(len(line), maxWidthKept)]
		s.lines = append(s.lines, string(line))
		kept += len(line) + 64 // with what a growing slice spends on it
		return true
	})
	return s, err
}

// narrow returns the part of a file that declares the symbol. Of several declarations it takes all that have
// a body, so as not to guess.
func (s *symbolSearch) narrow(file location) location {
	own, _ := s.declarations()
	bodies := slices.DeleteFunc(slices.Clone(own), func(d location) bool { return d.length() == 1 })
	switch {
	case len(bodies) > 0:
		return location{file.path, bodies[0].first, max(bodies[0].last, bodies[len(bodies)-1].last)}
	case own != nil:
		return own[0]
	}
	return file
}

// find returns a line of the range if the name is in it or declared around it, or else a line just outside that has it.
func (s *symbolSearch) find(ctx context.Context, name string, l location) (int, error) {
	var numbers []int
	for _, i := range s.hits[name] {
		numbers = append(numbers, s.offset+i)
	}
	if numbers == nil {
		const cure = "give a name from these lines or the declaration around them, or no symbol"
		return 0, fmt.Errorf("%q was not found in this file; %s", clip(name, 100), cure)
	}
	distance := func(number int) int { return max(l.first-number, number-l.last, 0) }
	nearest := slices.MinFunc(numbers, func(a, b int) int { return distance(a) - distance(b) })
	switch {
	case distance(nearest) == 0 || newSource(s.name, s.lines).encloses(s.hits[name], l.first-s.offset):
		return l.first, nil
	case distance(nearest) <= maxLineDrift:
		return nearest, nil
	case s.isInPreamble(ctx, name, l.first-s.offset):
		return l.first, nil
	}
	return 0, fmt.Errorf("%q is neither in these lines nor declared around them; it is on line %s",
		clip(name, 100), listFew(numbers, few))
}

// isInPreamble reports whether lines[i] is among the comments and decorators of a definition of the name,
// which the leads show as part of it.
func (s *symbolSearch) isInPreamble(ctx context.Context, name string, i int) bool {
	return slices.ContainsFunc(newSource(s.name, s.lines).outline(ctx), func(d definition) bool {
		isOwn := s.owner == "" || s.ownerIsModule() || slices.Contains(strings.Fields(d.owner), s.owner)
		return d.name == name && isOwn && d.first <= i && i < d.header
	})
}

// folderEntries are the files that go by their folder's name.
var folderEntries = wordSet("index __init__ mod init page +page")

// namesFile reports whether the symbol is a component or module with no name but its file's, as UserCard is in
// user-card.vue.
func (s *symbolSearch) namesFile() bool {
	file := path.Base(s.name)
	if folderEntries[fileStem(file)] {
		file = path.Base(path.Dir(s.name))
	}
	letters := func(text string) string { return strings.Join(titleWords(text), "") }
	stem, _, _ := strings.Cut(file, ".")
	name := strings.Join(s.names, "")
	isFileName := letters(name) == letters(stem) || letters(name) == letters(fileStem(file)) || s.owner+"."+name == file
	return isFileName && letters(name) != "" && !s.isCall && s.declarationsOf(name) == nil
}

// isNamesake reports whether the range is in another owner's member of the same name. That may be the member
// that the owner inherits, if the file mentions the owner and declares none of its own.
func (s *symbolSearch) isNamesake(l location) bool {
	own, namesakes := s.declarations()
	mentioned := s.hits[s.owner] != nil || strings.Contains(strings.ToLower(s.file), strings.ToLower(s.owner))
	mayInherit := own == nil && mentioned && !s.hasMoved
	return !mayInherit && slices.ContainsFunc(namesakes, l.overlaps) && !slices.ContainsFunc(own, l.overlaps)
}

// declarations divides those of the symbol's name into its own and its namesakes, which belong to another owner.
func (s *symbolSearch) declarations() (own, namesakes []location) {
	if len(s.names) == 0 {
		return nil, nil
	}
	owners := s.declarationsOf(s.owner)
	var topLevel []location
	for _, d := range s.declarationsOf(s.names[0]) {
		switch header := s.headerOf(d); {
		case s.owner == "" || slices.ContainsFunc(owners, d.overlaps) || s.hasOwnerAsReceiver(header):
			own = append(own, d)
		case indentOf(header) > 0 || readSymbol(header).owner != "": // a member of something else
			namesakes = append(namesakes, d)
		default:
			topLevel = append(topLevel, d)
		}
	}
	// In pay.refund, pay may be the package of a top-level refund, unless it is a class with a refund of its own.
	if ownerMayBePackage := own == nil || s.ownerIsModule(); ownerMayBePackage {
		return slices.SortedFunc(slices.Values(append(own, topLevel...)), inOrder), namesakes
	}
	return own, append(namesakes, topLevel...)
}

// headerOf returns a declaration's first line, after any C++ owner that has a line of its own.
func (s *symbolSearch) headerOf(d location) string {
	i := d.first - s.offset
	if i > 0 && strings.HasSuffix(s.lines[i-1], "::") {
		return s.lines[i-1] + s.lines[i]
	}
	return s.lines[i]
}

// hasOwnerAsReceiver is true of "func (p *Plan) limit(" and "int Plan::limit(".
func (s *symbolSearch) hasOwnerAsReceiver(header string) bool {
	beforeName, _, _ := strings.Cut(header, s.names[0]+"(")
	return hasName([]byte(beforeName), s.owner)
}

// ownerIsModule reports whether the qualifier is the name of the file or of its folder.
func (s *symbolSearch) ownerIsModule() bool {
	return s.owner == fileStem(s.name) || s.owner == path.Base(path.Dir(s.name))
}

func inOrder(a, b location) int { return a.first - b.first }

// declarationsOf returns the lines of each definition of a name, and of each assignment to it.
func (s *symbolSearch) declarationsOf(name string) (found []location) {
	source := newSource(s.name, s.lines)
	for _, i := range s.hits[name] {
		line := strings.TrimSpace(string(decodeText([]byte(s.lines[i]))))
		if !s.mayDeclare(line, name) || len(found) == maxDeclarations {
			continue
		}
		last := source.extent(i, len(s.lines))
		byKeyword, _ := declaredName(line, false)
		if byKeyword == name || !looksLikeUse(line, name, last > i) {
			found = append(found, location{s.file, s.offset + i, s.offset + last})
		}
	}
	return found
}

// mayDeclare takes a title to be declared by a line that has all its words.
func (s *symbolSearch) mayDeclare(line, name string) bool {
	if s.isTitle {
		words := titleWords(line)
		return !slices.ContainsFunc(s.names, func(word string) bool { return !slices.Contains(words, word) })
	}
	declared, _ := declaredName(line, true)
	return declared == name
}

func looksLikeUse(line, name string, hasBody bool) bool {
	isMember := strings.Contains(line, "."+name) || strings.Contains(line, "->"+name)
	isCall := strings.Contains(line, name+"(")
	isArgument := strings.HasSuffix(line, ",")
	return isMember || !hasBody && (isCall || isArgument)
}
