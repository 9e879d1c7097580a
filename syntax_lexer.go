// Just enough of every language to tell code from comments and strings, and to count brackets.

package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A language is all that lmg knows of one.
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

// A scannedLine says whether a line is text for people, which the survey may shorten.
type scannedLine struct {
	prose    bool // it is a comment, or lies inside a long string
	endsText bool // it closes a comment or string that an earlier line opened
}

// scan reads lines first to last. The first must not start inside a comment or string.
func (s *source) scan(first, last int) []scannedLine {
	lines := make([]scannedLine, last-first+1)
	if s.language.heading != nil {
		return lines
	}
	x := lexer{source: s}
	for i := first; i <= last; i++ {
		wasOpen := x.closer != ""
		code := x.scan(i)
		inMacro := s.isDirective(s.trimmed(i)) || strings.HasSuffix(s.lines[i], `\`)
		lines[i-first] = scannedLine{prose: code == "" && !inMacro, endsText: wasOpen && x.closer == ""}
	}
	return lines
}

// A lexer may start on any line of code. It ignores a quote that is not closed on its line,
// unless the language lets such a string span lines.
type lexer struct {
	*source
	depth   int    // of open brackets
	closer  string // ends the open string or comment
	escapes bool   // a backslash in it takes the next character
	resume  int    // the line after a here-document or a macro
}

const blockCommentEnd = "*/"

var (
	heredocStart     = regexp.MustCompile(`^<<<?[-~]?(?: ?['"\\])?([A-Za-z_]\w*)|^<<-? ([A-Z]+)\b`)
	dollarQuote      = regexp.MustCompile(`^\$(?:[A-Za-z_]\w*)?\$`)
	characterLiteral = regexp.MustCompile(`^'(?:\\.[^']{0,9}|[^\\])'`)

	// blockWords takes the next word too where that makes it no bracket: BEGIN TRANSACTION, END IF.
	blockWords = regexp.MustCompile(`^(?i)` + anyOf(`
		BEGIN\s*(;|TRAN\w*)                      # BEGIN TRANSACTION
		(BEGIN|CASE)\b                           # BEGIN
		END\s+(IF|LOOP|WHILE|REPEAT|FOR|CASE)\b  # END IF
		END\b(\s*\$\$)?                          # END $$
	`))
)

// inString reports whether line i, the next to be scanned, starts inside a string.
func (x *lexer) inString(i int) bool {
	return i < x.resume || x.closer != "" && x.closer != blockCommentEnd
}

// scan consumes line i. It returns the line's code, trimmed and with no comment at either end;
// or "" if the line does not start in code.
func (x *lexer) scan(i int) string {
	line := x.trimmed(i)
	switch {
	case i < x.resume:
	case x.closer != "":
		x.code(i, line, x.skipText(line, 0))
	case x.isDirective(line):
		x.resume = i + 1
		for x.resume < len(x.lines) && strings.HasSuffix(x.lines[x.resume-1], `\`) {
			x.resume++
		}
	default:
		return x.code(i, line, 0)
	}
	return ""
}

// code consumes the line from at, and returns the part from its first token to its last.
func (x *lexer) code(i int, line string, at int) string {
	start, end := len(line), 0
	for at < len(line) {
		next := x.skipSpace(line, at)
		if next == at {
			next = x.skipToken(i, line, at)
			start = min(start, at)
			end = next
		}
		at = next
	}
	return line[min(start, end):end]
}

// skipSpace returns the end of the blank or the comment at line[at], or at if there is none.
func (x *lexer) skipSpace(line string, at int) int {
	rest, comment := line[at:], x.language.comment
	startsWord := at == 0 || line[at-1] <= ' '
	switch {
	case rest[0] <= ' ':
		return at + 1
	case strings.HasPrefix(rest, comment) && (comment != "#" || startsWord): // not the shell's $#
		return len(line)
	case (comment == "//" || x.language.freeForm) && strings.HasPrefix(rest, "/*"):
		return x.openText(line, at+2, blockCommentEnd, false)
	}
	return at
}

// skipToken returns the end of the token at line[at].
func (x *lexer) skipToken(i int, line string, at int) int {
	if x.language.freeForm {
		if end := x.skipFreeFormBracket(line, at); end > at {
			return end
		}
	}
	switch line[at] {
	case '(', '[', '{':
		x.depth++
	case ')', ']', '}':
		x.depth = max(x.depth-1, 0)
	case '\\':
		return min(at+2, len(line))
	case '"', '\'', '`':
		return x.skipString(line, at)
	case '/':
		if x.language.regexps && startsRegexp(line, at) {
			return skipQuoted(line, at)
		}
	case '<':
		x.heredoc(i, line[at:])
	}
	return at + max(len(firstWord(line[at:])), 1)
}

// skipFreeFormBracket returns the end of the $$ string or the BEGIN, CASE or END at line[at], or else at.
func (x *lexer) skipFreeFormBracket(line string, at int) int {
	if quote := dollarQuote.FindString(line[at:]); quote != "" {
		return x.openText(line, at+len(quote), quote, false)
	}
	words := blockWords.FindString(line[at:])
	switch strings.ToUpper(oneLine(strings.TrimSuffix(words, "$$"))) { // after END, that is MySQL's delimiter
	case "BEGIN", "CASE":
		x.depth++
	case "END", "END CASE":
		x.depth = max(x.depth-1, 0)
	}
	return at + len(words)
}

func (x *lexer) skipString(line string, at int) int {
	quote := line[at : at+1]
	triple := strings.Repeat(quote, 3)
	switch {
	case !strings.Contains(x.language.quotes, quote):
		return at + max(len(characterLiteral.FindString(line[at:])), 1)
	case strings.HasPrefix(line[at:], triple):
		return x.openText(line, at+len(triple), triple, true)
	case strings.Contains(x.language.longQuotes, quote):
		// Go's `…` and the shell's '…' have no escapes, but JavaScript's `…` has.
		return x.openText(line, at+1, quote, quote == `"` || x.language.regexps)
	}
	return skipQuoted(line, at)
}

// openText starts a string or comment that may span lines, and returns where it ends on this one.
func (x *lexer) openText(line string, at int, closer string, escapes bool) int {
	x.closer, x.escapes = closer, escapes
	return x.skipText(line, at)
}

// skipText returns where the open string or comment ends on the line, or the line's length.
func (x *lexer) skipText(line string, at int) int {
	end, found := findCloser(line, at, x.closer, x.escapes)
	if found {
		x.closer = ""
	}
	return end
}

// skipQuoted returns the end of a literal that must close on its line, or else of just its quote.
func skipQuoted(line string, at int) int {
	if end, found := findCloser(line, at+1, line[at:at+1], true); found {
		return end
	}
	return at + 1
}

func findCloser(line string, at int, closer string, escapes bool) (end int, found bool) {
	for ; at < len(line); at++ {
		if line[at] == closer[0] && strings.HasPrefix(line[at:], closer) {
			return at + len(closer), true
		}
		if line[at] == '\\' && escapes {
			at++
		}
	}
	return len(line), false
}

// startsRegexp tells the slash at line[at] from a division: it follows an operator, or is spaced as an argument.
func startsRegexp(line string, at int) bool {
	before := strings.TrimSpace(line[:at])
	if before == "" || endsWithAny(before, "(,=~:[!&|?{;") {
		return true
	}
	return line[at-1] == ' ' && !strings.HasPrefix(line[at:], "/ ")
}

// heredoc passes over the here-document that the code starts, if its terminator is near.
func (x *lexer) heredoc(i int, code string) {
	const maxLength, maxUnended = 2000, 500
	if !x.language.heredocs || !strings.HasPrefix(code, "<<") || x.unendedHeredocs > maxUnended {
		return
	}
	m := heredocStart.FindStringSubmatch(code)
	if m == nil {
		return
	}
	terminator := m[1] + m[2]
	for at := max(i+1, x.resume); at < min(i+maxLength, len(x.lines)); at++ {
		if strings.Trim(x.lines[at], " \t;,)") == terminator {
			x.resume = at + 1
			return
		}
	}
	x.unendedHeredocs++
}

func (s *source) isDirective(line string) bool {
	return s.language.directives && strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#[") // an attribute
}
