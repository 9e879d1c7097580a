// Places: the lines that a question, a trace, a link, an old map or a diff points at. They may come from
// another machine or another commit, so a path is matched by its ending, and a diff by its text.

package main

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxNamesakes = 3 // a path that may be more files than this points nowhere

var (
	// A pastedLine belongs to a diff, a trace, a compiler's output, a log or a map.
	pastedLine = regexp.MustCompile(`(?m)^\{".*\}|^(?:[ \t\xA0]+\S|[-+\\{}\[\]>|]|@@|` + "```" +
		`|diff -|index [\da-f]|commit [\da-f]{7}|(?:rename|copy) (?:from|to) |similarity index |Binary files |Only in ` +
		`|(?:new|deleted|old) (?:file )?mode |(?:Index|Author|Date|Caused by|panic|fatal error|warning): ` +
		`|Traceback \(|goroutine \d|Exception in |at \S|#\d|\S+\(.*\)$|\S*(?i:error|exception)\S*: ` +
		`|(?:\w: )?\S+[:(]\d+\S*[:)](?:[ \t]|$)|\d+ +\||\d{4}[-/]\d\d[-/]\d\d|unverified \().*\n?`)
	// askingProse reaches to the end of the last line that asks something.
	askingProse = regexp.MustCompile(`(?im)\A(?s:.*)` +
		`(?:\?(?: |$)|？|^(?:wh(?:o|at|en|ere|ich|y)|how|explain|list|find|trace|review)\b).*\n?`)
	diffStart = regexp.MustCompile(`(?m)^(?:diff --git |\+\+\+ .*\n@@)`)
)

// separate returns what the user typed and what was pasted, even if they came as one stream.
func (asked inquiry) separate() (typed, pasted string) {
	text := asked.question
	lines := pastedLine.FindAllStringIndex(text, -1)
	if asked.attachment != "" || lines == nil || lines[0][1]-lines[0][0] == len(text) {
		return text, asked.attachment
	}
	start, end := lines[0][0], lines[len(lines)-1][1]
	// Prose that asks nothing is a map's summary or a log's last words, if the other end does ask.
	asksFirst, asksLast := askingProse.FindString(text[:start]), askingProse.FindString(text[end:])
	if asksFirst+asksLast != "" {
		start = len(asksFirst)
	}
	if asksFirst != "" && asksLast == "" {
		end = len(text)
	}
	pasted = text[start:end]
	if !diffStart.MatchString(pasted) && writtenPlaces(pasted, false) == nil {
		return text, ""
	}
	return text[:start] + text[end:], pasted
}

const placePath = `([\pL\pN_.~@+%$/\\\[\]-]*\pL\d?)`

var (
	// After the path comes a line as most tools, MSVC, Python, PHP, a code link or Erlang writes it.
	writtenPlace = regexp.MustCompile(placePath + `(?:(?:\?[\w=&.-]*)?` +
		`(?::(?:\[| ?\(|L)?|\(|["'\x60]?[,:]?\pZ?(?:on |at )?\(?(?i:lines?):?\pZ|#(?:L|lines?-|n)?|&line=|"\},\{line,)` +
		`(\d{1,7})(?:(?:C\d+)?-L?(\d{1,7}))?)?`)
	lineOfFile = regexp.MustCompile(`(?i:lines?) (\d+(?:-\d+)?) (?:of|in) ["'\x60]?` + placePath)
	// A sentence in a script with no spaces may run into a path.
	runIn = regexp.MustCompile(`([` + unspacedScripts + `\p{Hiragana}])(\w)`)
)

// writtenPlaces returns whatever is written as a place, whether or not there is such a file, the
// innermost frame first. With bare, a file's name needs no line.
func writtenPlaces(text string, bare bool) (places []location) {
	text = lineOfFile.ReplaceAllString(runIn.ReplaceAllString(text, "$1 $2"), "$2:$1")
	for _, match := range writtenPlace.FindAllStringSubmatch(text, -1) {
		unescaped, _ := url.PathUnescape(match[1])
		file := cmp.Or(unescaped, match[1])
		first, _ := strconv.Atoi(match[2])
		last, _ := strconv.Atoi(match[3])
		if first > 0 || bare && path.Ext(file) != "" {
			places = append(places, location{path: file, first: first, last: max(first, last)})
		}
	}
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(places)
	}
	return places
}

// pathKey writes a path for comparing. A space breaks it too, since
// in a line of text no one can tell where a path with spaces starts.
var pathKey = strings.NewReplacer(`\`, "/", " ", "/").Replace

// inDependency captures a path from its package on.
var inDependency = regexp.MustCompile(`^(?:.*(?:site-packages|dist-packages|node_modules|/(?:gems|pkg.mod|\.cargo` +
	`|rustc|vendor|lib.python[\d.]+))|/usr/(?:local/)?(?:lib|include|go))(/.*)`)

// locate returns the files that a path may mean, outlined: those that end most like it, and among
// those the one that has no other folders.
func (s *survey) locate(ctx context.Context, written string) (files []*surveyFile) {
	names := strings.Split(pathKey(written), "/")
	needed := 1
	// A library's models.py is not ours, but the project itself may be installed among the libraries.
	if match := inDependency.FindStringSubmatch(pathKey(written)); match != nil {
		needed = max(strings.Count(match[1], "/"), 2)
	}
	for n := 1; n <= len(names) && ctx.Err() == nil; n++ {
		ending := "/" + strings.Join(names[len(names)-n:], "/")
		alike := filter(s.files, func(f *surveyFile) bool { return strings.HasSuffix(f.key, ending) })
		if alike == nil {
			break
		}
		if n >= needed {
			files = alike
			if i := slices.IndexFunc(alike, func(f *surveyFile) bool { return f.key == ending }); i >= 0 {
				files = alike[i : i+1]
			}
		}
	}
	if len(files) > maxNamesakes {
		return nil
	}
	s.outline(ctx, files...)
	return files
}

// point marks a line of an outlined file, and puts its definition among the clues, in the order met.
func (s *survey) point(f *surveyFile, line int) *lead {
	l := f.leadAt(line)
	if l != nil {
		l.marks = append(l.marks, line)
		s.clues = append(s.clues, l)
	}
	return l
}

// followPlaces points at each place. One with no line means its file's best definition.
func (s *survey) followPlaces(ctx context.Context, places []location) {
	for _, p := range places {
		for _, f := range s.locate(ctx, p.path) {
			if p.first == 0 && f.leads != nil {
				s.clues = append(s.clues, worthiest(f.leads))
			}
			for line := p.first - 1; line < min(p.last, len(f.lines)); line++ {
				s.point(f, line)
			}
		}
	}
}

// A hunk is one part of a unified diff.
type hunk struct {
	path  string
	start int      // the index of its first line in the new file
	lines []string // each with its sign
}

var (
	diffHeader  = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ `)
	diffHunk    = regexp.MustCompile(`(?m)^@@+ [^+\n]*\+(\d+).*((?:\n[-+ \\].*)+)`)
	goneFile    = regexp.MustCompile(`(?m)^rename from (.*)|^--- ([^\t\n]*).*\n\+\+\+ /dev/null`)
	removedLine = regexp.MustCompile(`(?m)^-([^-\n].*)`)
)

func parseDiff(text string) (hunks []hunk) {
	for _, part := range diffHeader.Split(text, -1) {
		file := part[:strings.IndexAny(part+"\n", "\t\n")]
		if unquoted, err := strconv.Unquote(file); err == nil {
			file = unquoted
		}
		for _, match := range diffHunk.FindAllStringSubmatch(part, -1) {
			start, _ := strconv.Atoi(match[1])
			hunks = append(hunks, hunk{file, start - 1, strings.Split(match[2][1:], "\n")})
		}
	}
	return hunks
}

// walk follows the hunk through a file from line at. A changed line may be there or not, since the diff
// may not have been applied. It returns how many lines it found, and where the changes lie.
func (h hunk) walk(file []string, at int) (found int, changed []int) {
	for _, line := range h.lines {
		isThere := at < len(file) && file[at] == line[1:]
		if line[0] != ' ' && isThere {
			changed = append(changed, at)
		} else if line[0] != ' ' {
			changed = append(changed, at-1)
		}
		if isThere {
			found++
		}
		if isThere || line[0] == ' ' {
			at++
		}
	}
	return found, changed
}

// align returns the changed lines where the hunk fits a file best, and among equals nearest to where it was.
func (h hunk) align(file []string) (changed []int) {
	best := 0
	for at := range file {
		found, lines := h.walk(file, at)
		if fit := found*len(file) - linesApart(at, h.start); fit > best {
			best, changed = fit, lines
		}
	}
	return changed
}

// followDiff points at the changed lines. It returns the names of what the diff removes, renames or changes.
func (s *survey) followDiff(ctx context.Context, diff string) (names []string) {
	for _, match := range goneFile.FindAllStringSubmatch(diff, -1) {
		names = append(names, fileStem(match[1]+match[2]))
	}
	for _, match := range removedLine.FindAllStringSubmatch(diff, -1) {
		name, _ := declaredName(strings.TrimSpace(match[1]), indentOf(match[1]) == 0 || endsWithAny(match[1], "{"))
		names = append(names, name)
	}
	for _, h := range filter(parseDiff(diff), func(h hunk) bool { return kindsOf(h.path)&generatedFile == 0 }) {
		for _, f := range s.locate(ctx, h.path) {
			for _, line := range h.align(f.lines) {
				if l := s.point(f, line); l != nil && f.isCode() {
					names = append(names, l.name)
				}
			}
		}
	}
	return names
}
