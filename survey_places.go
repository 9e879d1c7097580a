// Following places and diffs to the files. They may come from another machine or another commit, so a path is
// matched by its ending, a frame by its names, and a diff by its text.

package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

const (
	maxNamesakes = 3 // a path or a name that may be more files than this points nowhere
	maxHunks     = 400
)

// pathKey writes a path for comparing. A space breaks it too, since
// in a line of text no one can tell where a path with spaces starts.
var pathKey = strings.NewReplacer(`\`, "/", " ", "/").Replace

// libraryPaths capture a path from its package on.
var libraryPaths = compileForms("", `
	.*(?:site-packages|dist-packages|node_modules)(/.*)                      # /app/node_modules/p/a.js
	.*/(?:gems|\.cargo|rustc|vendor|libexec|lib/ruby|lib/python[\d.]+)(/.*)  # /opt/lib/python3.13/json/a.py
	^/usr/(?:local/)?(?:lib|include|go)(/.*)                                  # /usr/local/go/src/net/a.go
	(.*@v\d.*)                                                               # example.com/mux@v1.2.0/a.go
`)

// filesAt returns the files that a path may mean, outlined. One that may be read joins the survey even if
// it is not listed, as a dependency's is not.
func (s *survey) filesAt(ctx context.Context, written string) (files []*surveyFile) {
	if written == "" {
		return nil
	}
	if _, name, err := s.repo.resolve(cmp.Or(s.repo.tree.localFrames[written], written)); err != nil {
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
	if inLibrary := pathInLibrary(written); inLibrary != "" {
		needed = max(strings.Count(inLibrary, "/"), 2)
	}
	for n := 1; n <= len(names) && ctx.Err() == nil; n++ {
		ending := "/" + strings.Join(names[len(names)-n:], "/")
		alike := filter(s.files, func(f *surveyFile) bool { return strings.HasSuffix(f.key, ending) })
		if alike == nil {
			break
		}
		if n < needed {
			continue
		}
		files = alike
		if whole := filter(alike, func(f *surveyFile) bool { return f.key == ending }); whole != nil {
			files = whole
		}
	}
	if len(files) > maxNamesakes {
		return nil
	}
	return files
}

// pathInLibrary returns the shortest ending of a path that starts at a library's own folder, or "" if it is in none.
func pathInLibrary(written string) (shortest string) {
	for _, form := range libraryPaths {
		match := form.FindStringSubmatch(pathKey(written))
		if match != nil && (shortest == "" || len(match[1]) < len(shortest)) {
			shortest = match[1]
		}
	}
	return shortest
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
// It returns the clues that this added.
func (s *survey) followPlaces(ctx context.Context, places []place) []*lead {
	earlier := len(s.clues)
	var lost []place
	for _, p := range distinct(places, maxPlaces) {
		isFound := false
		for _, f := range s.filesAt(ctx, p.path) {
			if p.first == 0 && f.leads != nil {
				s.clues = append(s.clues, worthiest(f.leads))
			}
			for line := p.first - 1; line < min(p.last, len(f.lines)); line++ {
				l := s.point(f, line)
				isFound = isFound || l != nil && strings.Contains(l.text(), p.name)
			}
		}
		// A workspace's own packages are deployed among the libraries, but there a name alone says too little.
		if !isFound && p.name != "" && (p.owner != "" || pathInLibrary(p.path) == "") {
			lost = append(lost, p)
		}
	}
	s.followFrameNames(ctx, distinct(lost, maxQueryTerms/2))
	return s.clues[earlier:]
}

// followFrameNames finds the functions of frames in compiled code, or with no file at all.
func (s *survey) followFrameNames(ctx context.Context, frames []place) {
	var names []string
	for _, frame := range frames {
		names = append(names, frame.name, cmp.Or(frame.owner, frame.name))
	}
	mentions := s.search(ctx, filter(s.files, (*surveyFile).isCode), names)
	for i, frame := range frames {
		withOwner := filesOf(filter(mentions, func(m mention) bool { return m.terms.has(2*i + 1) }))
		found := filter(mentions, func(m mention) bool {
			return m.terms.has(2*i) && m.declares(frame.name) && slices.Contains(withOwner, m.file)
		})
		// A compiler keeps a file's name, and a class's file has its name.
		stem := fileStem(cmp.Or(frame.path, frame.owner))
		inLikeFile := filter(found, func(m mention) bool { return fileStem(m.file.path) == stem })
		if inLikeFile != nil || pathInLibrary(frame.path) != "" {
			found = inLikeFile
		}
		s.outline(ctx, distinct(filesOf(found), outlinedFiles)...)
		found = filter(found, func(m mention) bool { return m.lead() != nil && m.lead().mayBelongTo(frame.owner) })
		if len(found) <= maxNamesakes {
			s.pointAt(ctx, found)
		}
	}
}

// mayBelongTo allows for a short class, which is one lead, and for an owner that is a module.
func (l *lead) mayBelongTo(owner string) bool {
	if l.container {
		return owner == "" || l.name == owner
	}
	return l.owner == "" || strings.HasSuffix(l.owner, owner)
}

// followDiff points at the changed lines. It returns the names of what the diff removes, renames or changes.
func (s *survey) followDiff(ctx context.Context, diff []*fileDiff) (names []string) {
	diff = filter(diff, func(f *fileDiff) bool { return kindsOf(f.name())&generatedFile == 0 })
	bestFirst(diff, func(f *fileDiff) float64 { return kindsOf(f.name()).weight() })
	diff = diff[:min(len(diff), maxPlaces)]
	for _, f := range diff {
		names = append(names, namesRemovedBy(f)...)
	}
	for _, d := range diff {
		for _, f := range s.filesAt(ctx, cmp.Or(d.inTree, d.oldPath)) {
			for _, h := range d.hunks[:min(len(d.hunks), maxHunks)] {
				names = append(names, s.followHunk(ctx, f, h)...)
			}
		}
	}
	return names
}

func (s *survey) followHunk(ctx context.Context, f *surveyFile, h hunk) (names []string) {
	if ctx.Err() != nil {
		return nil
	}
	for _, change := range h.align(f.lines) {
		if l := s.point(f, change.first-1); l != nil && f.isCode() {
			names, s.touched = append(names, l.name), append(s.touched, l)
		}
	}
	return slices.Compact(names)
}

func namesRemovedBy(f *fileDiff) (names []string) {
	if f.oldPath != "" && fileStem(f.oldPath) != fileStem(f.path) {
		names = append(names, fileStem(f.oldPath))
	}
	for _, h := range f.hunks {
		for _, line := range filter(h.lines, func(l diffLine) bool { return l.sign == '-' }) {
			name, _ := declaredName(strings.TrimSpace(line.text), indentOf(line.text) == 0 || endsWithAny(line.text, "{"))
			names = append(names, name)
		}
	}
	return names
}
