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
	diffStart = regexp.MustCompile(`(?m)^(?:diff --git |--- .*\n\+\+\+ |@@+ -\d)`)
	// oldMap knows a map in JSON, as text with excerpts, and in Markdown.
	oldMap = regexp.MustCompile(`(?m)"nodes"\s*:\s*\[|^\S+:\d+: .*(?:\n    .*)*\n {4,}\d+  |^\[.+:[\d-]+\]\(.*#L\d`)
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

// placePath takes spaces only in an absolute path after a quote or a bracket, which it includes.
const placePath = `((?:["(]/[^"():\n]*/)?[\pL\pN_.~@+%$!/\\\[\]-]*\pL\d?)`

var (
	// After the path comes a line as most tools, MSVC, Python, PHP, a code link or Erlang writes it.
	writtenPlace = regexp.MustCompile(placePath + `(?:(?:\?[\w=&.-]*)?` +
		`(?::(?:\[| ?\(|L)?|\(|["'\x60]?[,:]?\pZ?(?:on |at )?\(?(?i:lines?):?\pZ|#(?:L|lines?-|n)?|&line=|"\},\{line,)` +
		`(\d{1,7})(?:(?:C\d+)?-L?(\d{1,7}))?)?`)
	lineOfFile = regexp.MustCompile(`(?i:lines?) (\d+(?:-\d+)?) (?:of|in) ["'\x60]?` + placePath)
	// A location in another commit is no place in the working tree.
	atRevision = regexp.MustCompile(`\b[\da-f]{7,40}:[^\s:][^:"\n]*:\d+`)
	// A sentence in a script with no spaces may run into a path.
	runIn = regexp.MustCompile(`([` + unspacedScripts + `\p{Hiragana}])(\w)`)
)

// writtenPlaces returns whatever is written as a place, whether or not there is such a file, the
// innermost frame first. With bare, a file's name needs no line.
func writtenPlaces(text string, bare bool) (places []location) {
	text = atRevision.ReplaceAllString(text, " ")
	text = lineOfFile.ReplaceAllString(runIn.ReplaceAllString(text, "$1 $2"), "$2:$1")
	for _, match := range writtenPlace.FindAllStringSubmatch(text, -1) {
		unescaped, _ := url.PathUnescape(match[1])
		file := strings.TrimLeft(cmp.Or(unescaped, match[1]), `"(`)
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

// framePaths returns the absolute paths in the question and in a trace or a log. A diff or an old map may
// hold anyone's text, so it gives none.
func (asked inquiry) framePaths() (paths []string) {
	for _, text := range []string{asked.question, asked.attachment} {
		if diffStart.MatchString(text) || oldMap.MatchString(text) {
			continue
		}
		for _, p := range writtenPlaces(text, true) {
			// Two slashes start a host's name, and three a file URL's path.
			if file := strings.TrimPrefix(p.path, "//"); path.IsAbs(file) {
				paths = append(paths, file)
			}
		}
	}
	return paths
}

// pathKey writes a path for comparing. A space breaks it too, since
// in a line of text no one can tell where a path with spaces starts.
var pathKey = strings.NewReplacer(`\`, "/", " ", "/").Replace

// inDependency captures a path from its package on.
var inDependency = regexp.MustCompile(`^(?:.*(?:site-packages|dist-packages|node_modules` +
	`|/(?:gems|\.cargo|rustc|vendor|libexec|lib/ruby|lib/python[\d.]+))` +
	`|/usr/(?:local/)?(?:lib|include|go))(/.*)|(.*@v\d.*)`)

// locate returns the files that a path may mean, outlined. One that may be read joins the survey even if
// it is not listed, as a dependency's is not.
func (s *survey) locate(ctx context.Context, written string) (files []*surveyFile) {
	if _, name, err := s.repo.resolve(written); err != nil {
		files = s.endingLike(ctx, written)
	} else if files = filter(s.files, func(f *surveyFile) bool { return f.path == name }); files == nil {
		files = append(files, &surveyFile{path: name, kinds: vendoredFile})
		s.files = append(s.files, files...)
	}
	s.outline(ctx, files...)
	return files
}

// endingLike returns the files that end most like a path, and among those the one that has no other folders.
func (s *survey) endingLike(ctx context.Context, written string) (files []*surveyFile) {
	names := strings.Split(pathKey(written), "/")
	needed := 1
	// A library's models.py is not ours, but the project itself may be installed among the libraries.
	if match := inDependency.FindStringSubmatch(pathKey(written)); match != nil {
		needed = max(strings.Count(match[1]+match[2], "/"), 2)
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
	const maxPlaces = 400 // each is compared with every path
	for _, p := range distinct(places, maxPlaces) {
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
	diffHeader  = regexp.MustCompile(`\n--- (?:a/)?([^\t\n]*\S).*\n\+\+\+ (?:b/)?([^\t\n]*\S).*`)
	diffHunk    = regexp.MustCompile(`\n@@+ [^+\n]*\+(\d+).*((?:\n[-+ \\].*)+)`)
	goneFile    = regexp.MustCompile(`(?m)^rename from (.*)|^--- ([^\t\n]*).*\n\+\+\+ /dev/null`)
	removedLine = regexp.MustCompile(`(?m)^-([^-\n].*)`)
)

// A fileDiff is the text from the end of one file's header to the next header.
type fileDiff struct {
	path       string
	start, end int // in the diff
}

func splitDiff(diff string) (files []fileDiff) {
	diff = "\n" + diff // which makes each index one too large
	end := len(diff)
	for _, at := range slices.Backward(diffHeader.FindAllStringSubmatchIndex(diff, -1)) {
		file := diff[at[4]:at[5]]
		if file == "/dev/null" {
			file = diff[at[2]:at[3]]
		}
		unquoted, _ := strconv.Unquote(file)
		files = append(files, fileDiff{cmp.Or(unquoted, file), at[1] - 1, end - 1})
		end = at[0]
	}
	slices.Reverse(files)
	return files
}

func parseDiff(diff string) (hunks []hunk) {
	for _, file := range splitDiff(diff) {
		for _, match := range diffHunk.FindAllStringSubmatch(diff[file.start:file.end], -1) {
			start, _ := strconv.Atoi(match[1])
			hunks = append(hunks, hunk{file.path, start - 1, strings.Split(match[2][1:], "\n")})
		}
	}
	return hunks
}

// reduceDiff leaves out the changes to a diff's largest files, until it fits. ok is false if that is not enough.
func reduceDiff(text string, limit int) (reduced string, omitted []string, ok bool) {
	const note = "\n[lmg left out the changes to this file, since the diff is too large]"
	files := splitDiff(text)
	for i, file := range files { // what follows the hunks stays: the next commit's message, or the question
		files[i].end = file.start
		for line := range strings.SplitSeq(text[min(file.start+1, file.end):file.end], "\n") {
			if !startsWithAny(line, `@+- \`) {
				break
			}
			files[i].end += 1 + len(line)
		}
	}
	bestFirst(files, func(file fileDiff) float64 { return float64(file.end - file.start) })
	n := 0
	for size := len(text); size > limit; n++ {
		if n == len(files) {
			return "", nil, false
		}
		size += len(note) - (files[n].end - files[n].start)
	}
	bestFirst(files[:n], func(file fileDiff) float64 { return -float64(file.start) })
	var kept []string
	from := 0
	for _, file := range files[:n] {
		kept, from = append(kept, text[from:file.start]), file.end
		omitted = append(omitted, file.path)
	}
	return strings.Join(append(kept, text[from:]), note), omitted, true
}

// diffNote tells the model of the files whose lines in an attached diff are not in the working tree, or is "".
func (asked inquiry) diffNote(r *repo) string {
	_, pasted := asked.separate()
	texts := map[string]string{}
	var unapplied []string
	for _, h := range parseDiff(pasted) {
		// The diff's paths may start at any folder above the file, and in any of the readable ones.
		if texts[h.path] == "" {
			for name := h.path; name != ""; _, name, _ = strings.Cut(name, "/") {
				for _, folder := range r.folders {
					text, _ := r.readText(folder+"/"+name, maxSurveyed)
					texts[h.path] += " " + oneLine(text) + " "
				}
			}
		}
		after := " "
		for _, line := range h.lines {
			if words := oneLine(line[1:]); words != "" && startsWithAny(line, "+ ") {
				after += words + " "
			}
		}
		if !strings.Contains(texts[h.path], after) {
			unapplied = append(unapplied, printable(h.path))
		}
	}
	const label = "The attached diff's new lines are not in the working tree, so only a revision (REV:path:lines) " +
		"can cite them, in:"
	return listNote(label, slices.Compact(unapplied), 2*maxShownLine)
}

// walk follows the hunk through a file from line at. A changed line may be there or not, since the diff
// may not have been applied, and a terminal may have changed its spaces.
// It returns how many lines it found, and where the changes lie.
func (h hunk) walk(file []string, at int) (found int, changed []int) {
	for _, line := range h.lines {
		isThere := at < len(file) && strings.TrimSpace(file[at]) == strings.TrimSpace(line[1:])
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
	hunks := filter(parseDiff(diff), func(h hunk) bool { return kindsOf(h.path)&generatedFile == 0 })
	bestFirst(hunks, func(h hunk) float64 { return kindsOf(h.path).weight() })
	for _, h := range hunks {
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
