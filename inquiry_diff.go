// A unified diff: its files and hunks, and its view, in which the lines of each new file have their numbers.

package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxView = 256 * KiB // of a diff or a map, which is needed whole

type fileDiff struct {
	oldPath, path string // one is empty if the file is added or deleted
	start, end    int    // the indexes of its lines in the attachment
	hunks         []hunk
	isLeftOut     bool // of the view

	// What compareWithTree finds.
	inTree   string // the name of the file there, by its new path or else its old
	isAbsent bool   // there is none by its new path
	lacking  bool   // the working tree lacks its changes
}

type hunk struct {
	header          string
	oldFirst, first int // the number of its first line in the old file, and in the new
	lines           []diffLine
}

type diffLine struct {
	sign byte // plus, minus or space
	text string
}

func (f *fileDiff) name() string { return cmp.Or(f.path, f.oldPath) }

// side returns a hunk's lines in the old file, for a minus, or in the new one, for a plus.
func (h hunk) side(sign byte) (lines []string) {
	for _, l := range h.lines {
		if l.sign == sign || l.sign == ' ' {
			lines = append(lines, l.text)
		}
	}
	return lines
}

// newRange is where a hunk lies in the new file.
func (h hunk) newRange() location {
	return location{first: h.first, last: h.first + len(h.side('+')) - 1}
}

var (
	hunkHeader = regexp.MustCompile(`^(@@+) -(\d{1,9})[-\d, ]*\+(\d{1,9})(?:,(\d{1,9}))? @@`)
	gitHeader  = regexp.MustCompile(`^(diff --(git|cc)|Index:) `)
	gitDetail  = regexp.MustCompile(`^(index|(dis)?similarity|rename|copy|new|old|deleted|Binary files) |^=====`)
)

func parseDiff(lines []string) (files []*fileDiff) {
	for at := 0; at < len(lines); {
		if startsFile(lines[at:]) {
			files = append(files, parseFileDiff(lines, at))
			at = files[len(files)-1].end
		} else {
			at++
		}
	}
	return files
}

func startsFile(lines []string) bool {
	return startsWithAny(lines[0], "dI") && gitHeader.MatchString(lines[0]) || startsWithPaths(lines)
}

// startsWithPaths is false for the "--- expected" and "+++ actual" of a test that failed, which name no file.
func startsWithPaths(lines []string) bool {
	if len(lines) < 2 || !strings.HasPrefix(lines[0], "--- ") || !strings.HasPrefix(lines[1], "+++ ") {
		return false
	}
	return strings.ContainsAny(lines[0]+lines[1], "./\t") || lines[0][len("---"):] == lines[1][len("+++"):]
}

func parseFileDiff(lines []string, start int) *fileDiff {
	f := &fileDiff{start: start}
	at := start
	if gitHeader.MatchString(lines[at]) {
		at++
		for at < len(lines) && gitDetail.MatchString(lines[at]) {
			at++
		}
		f.oldPath, f.path = pathsInGitHeader(lines[start:at])
	}
	if startsWithPaths(lines[at:]) {
		f.oldPath, f.path = diffPaths(lines[at][len("--- "):], lines[at+1][len("+++ "):])
		at += 2
	}
	for at < len(lines) && hunkHeader.MatchString(lines[at]) {
		h, length := parseHunk(lines[at:])
		f.hunks = append(f.hunks, h)
		at += length
	}
	f.end = at
	return f
}

var renamed = regexp.MustCompile(`\nrename from (.*)\nrename to (.*)`)

// pathsInGitHeader is for a file with no hunks, such as a binary one or one that is only renamed.
func pathsInGitHeader(header []string) (oldPath, path string) {
	text := strings.Join(header, "\n")
	if match := renamed.FindStringSubmatch(text); match != nil {
		return unquotePath(match[1]), unquotePath(match[2])
	}
	both, hasBoth := strings.CutPrefix(header[0], "diff --git ")
	if !hasBoth {
		path = unquotePath(gitHeader.ReplaceAllString(header[0], ""))
		return path, path
	}
	oldPath, path = diffPaths(both[:len(both)/2], both[len(both)/2:]) // they are equally long, and may have spaces
	if strings.Contains(text, "\ndeleted file") {
		return oldPath, ""
	}
	return oldPath, path
}

var diffPrefix = regexp.MustCompile(`^[abciwo]/`) // git's, also with diff.mnemonicPrefix

func diffPaths(before, after string) (oldPath, path string) {
	oldPath, path = unquotePath(before), unquotePath(after)
	if oldPath == path { // so they have no prefixes
		return oldPath, path
	}
	return diffPrefix.ReplaceAllString(oldPath, ""), diffPrefix.ReplaceAllString(path, "")
}

func unquotePath(written string) string {
	written, _, _ = strings.Cut(written, "\t") // a time may follow
	written = strings.TrimSpace(written)
	if written == "/dev/null" {
		return ""
	}
	unquoted, _ := strconv.Unquote(written)
	return cmp.Or(unquoted, written)
}

// parseHunk goes by the lines' signs, and by the header's count only where they leave doubt: diffs get edited.
func parseHunk(lines []string) (h hunk, length int) {
	header := hunkHeader.FindStringSubmatch(lines[0])
	h.header = lines[0]
	h.oldFirst, _ = strconv.Atoi(header[2])
	h.first, _ = strconv.Atoi(header[3])
	toCome, _ := strconv.Atoi(cmp.Or(header[4], "1")) // lines of the new file
	columns := len(header[1]) - 1                     // a merge has a sign for each parent
	for length = 1; length < len(lines); length++ {
		line := lines[length]
		signs := prefix(line, columns)
		isStrippedContext, isSignature := line == "" && toCome > 0, line == "-- " && toCome <= 0
		if !startsWithAny(line, `+- \`) && !isStrippedContext || isSignature || startsWithPaths(lines[length:]) {
			break
		}
		sign := cmp.Or(strings.TrimSpace(signs), " ")[0]
		if sign != '\\' { // as in "\ No newline at end of file"
			h.lines = append(h.lines, diffLine{sign, strings.TrimPrefix(line[len(signs):], "\uFEFF")})
		}
		if sign == '+' || sign == ' ' {
			toCome--
		}
	}
	return h, length
}

var commitHeader = regexp.MustCompile(`^(commit|From) [\da-f]{7}`)

// isMostlyDiff is false for a log in which some tool printed a diff.
func isMostlyDiff(lines []string, files []*fileDiff) bool {
	if files == nil {
		return false
	}
	inFiles := 0
	for _, f := range files {
		inFiles += f.end - f.start
	}
	first := slices.IndexFunc(lines, func(line string) bool { return !isBlank(line) })
	const maxMessage = 300 // lines
	startsAsOne := files[0].start == first || commitHeader.MatchString(lines[first])
	prose := len(lines) - first - inFiles
	return prose < inFiles || startsAsOne && prose < maxMessage
}

// A diffPart is a file's diff as it is shown, or the prose before one.
type diffPart struct {
	text string
	file *fileDiff
}

// viewDiff leaves out the largest parts until the rest fit.
func viewDiff(text string, lines []string, files []*fileDiff) attachment {
	var parts []*diffPart
	var prose []string
	addProse := func(lines []string) {
		if text := strings.Trim(strings.Join(lines, "\n"), "\n"); text != "" {
			parts, prose = append(parts, &diffPart{text: text + "\n"}), append(prose, text)
		}
	}
	from := 0
	for _, f := range files {
		addProse(lines[from:f.start])
		parts, from = append(parts, &diffPart{f.write(lines), f}), f.end
	}
	addProse(lines[from:])

	a := attachment{kind: attachedDiff, text: text, diff: files}
	a.places = writtenPlaces(prefix(strings.Join(prose, "\n"), maxClueLines), false)
	size := 0
	smallestFirst := slices.Clone(parts)
	bestFirst(smallestFirst, func(p *diffPart) float64 { return -float64(len(p.text)) })
	for _, p := range smallestFirst {
		size += len(p.text)
		if size > maxView {
			p.text, a.isPartial = "", true
		}
	}
	var view strings.Builder
	for _, p := range parts {
		view.WriteString(p.text)
		if p.file != nil {
			p.file.isLeftOut = p.text == ""
		}
	}
	a.view = view.String()
	return a
}

func (f *fileDiff) write(lines []string) string {
	var text strings.Builder
	for _, line := range lines[f.start:f.end] {
		if hunkHeader.MatchString(line) {
			break
		}
		text.WriteString(line + "\n")
	}
	for _, h := range f.hunks {
		text.WriteString(h.header + "\n")
		number := h.first
		for _, l := range h.lines {
			if l.sign == '-' {
				fmt.Fprintf(&text, "\t-%s\n", l.text)
				continue
			}
			text.WriteString(numbered(number, string(l.sign)+l.text))
			number++
		}
	}
	return text.String()
}

// diffNames returns the names of the files that satisfy keep.
func (a attachment) diffNames(keep func(*fileDiff) bool) (names []string) {
	for _, f := range filter(a.diff, keep) {
		names = append(names, printable(f.name()))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a attachment) filesLeftOut() []string {
	return a.diffNames(func(f *fileDiff) bool { return f.isLeftOut })
}
