// The overview: the tree's languages and folders, with file names where they fit.

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
)

type overviewFolder struct {
	path    string
	total   int      // files at any depth
	main    int      // of those, the ones that are no test, doc or the like
	names   []string // of its own main files, or of all in the root
	passage bool     // it holds one other folder and nothing else
	line    string
}

// overview gives half of its room to folders and the rest to their files' names, the main code first.
func overview(files []listed, budget int) string {
	notes := guidesNote(files, budget/5)

	const longestHeading = len("The main 999 of 99999 folders, each with its number of files:\n")
	text := fmt.Sprintf("%d files: %s. ", len(files), commonExtensions(files))
	budget -= len(text) + longestHeading + len(notes)

	folders := overviewFolders(files)
	var shown []*overviewFolder
	used := 0
	for _, f := range mainFolders(folders) {
		f.line = fmt.Sprintf("%s/ (%d)", f.path, f.total)
		if used+len(f.line)+1 > budget/2 {
			break
		}
		used += len(f.line) + 1
		shown = append(shown, f)
	}
	for _, f := range shown {
		names := " " + strings.Join(f.names, " ")
		if len(f.names) > 0 && len(names) <= (budget-used)*2/3 {
			f.line += names
			used += len(names)
		}
	}

	if len(shown) < len(folders) {
		text += fmt.Sprintf("The main %d of %d folders, each with its number of files:\n", len(shown), len(folders))
	} else {
		text += "Folders, each with its number of files:\n"
	}
	slices.SortFunc(shown, func(a, b *overviewFolder) int { return strings.Compare(a.path, b.path) })
	for _, f := range shown {
		text += f.line + "\n"
	}
	return text + notes
}

// guidesNote names the instruction files that the model was not given.
func guidesNote(files []listed, budget int) string {
	var guides []string
	for _, f := range files {
		if dir, name := path.Split(f.path); dir != "" && (name == "AGENTS.md" || name == "CLAUDE.md") {
			guides = append(guides, f.path)
		}
	}
	return pathsNote("Guides to their folders:", guides, budget)
}

func pathsNote(label string, paths []string, budget int) string {
	if len(paths) == 0 {
		return ""
	}
	note := label + " " + paths[0]
	for i, file := range paths[1:] {
		if len(note)+len(file) > budget {
			return fmt.Sprintf("%s and %d more\n", note, len(paths)-1-i)
		}
		note += " " + file
	}
	return note + "\n"
}

func commonExtensions(files []listed) string {
	const maxShown, maxLength = 6, 12
	counts := map[string]int{}
	for _, f := range files {
		counts[clip(path.Ext(f.path), maxLength)]++
	}
	delete(counts, "")
	extensions := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(extensions, func(a, b string) int { return counts[b] - counts[a] })
	var shown []string
	for _, ext := range extensions[:min(len(extensions), maxShown)] {
		shown = append(shown, fmt.Sprintf("%d %s", counts[ext], ext))
	}
	return strings.Join(shown, ", ")
}

// overviewFolders returns every folder that is more than a passage to another.
func overviewFolders(files []listed) []*overviewFolder {
	byPath := map[string]*overviewFolder{}
	folderAt := func(dir string) *overviewFolder {
		if byPath[dir] == nil {
			byPath[dir] = &overviewFolder{path: dir}
		}
		return byPath[dir]
	}
	for _, file := range files {
		f := folderAt(path.Dir(file.path))
		name := path.Base(file.path)
		isMain := isMainFile(name)
		if name[0] != '.' && (isMain || f.path == ".") {
			f.names = append(f.names, name)
		}
		for ; ; f = folderAt(path.Dir(f.path)) {
			f.total++
			if isMain {
				f.main++
			}
			if f.path == "." {
				break
			}
		}
	}
	for dir, f := range byPath {
		if parent := byPath[path.Dir(dir)]; parent != f && parent.total == f.total {
			parent.passage = true
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(byPath)), func(f *overviewFolder) bool { return f.passage })
}

// mainFolders returns the folders worth a line, the worthiest first.
func mainFolders(folders []*overviewFolder) []*overviewFolder {
	const manyFolders = 40 // among more, those inside tests and the like are left out
	worths := map[*overviewFolder]float64{}
	for _, f := range folders {
		if len(folders) <= manyFolders || !isMinorFolder(path.Dir(f.path)) {
			worths[f] = f.worth()
		}
	}
	return slices.SortedFunc(maps.Keys(worths), func(a, b *overviewFolder) int {
		return cmp.Or(cmp.Compare(worths[b], worths[a]), strings.Compare(a.path, b.path))
	})
}

// worth favours large and shallow folders, and those with many files of their own.
func (f *overviewFolder) worth() float64 {
	const perLevel, perOwnFile, ifMinor = 1.0 / 8, 1.0 / 8, 1.0 / 20
	depth := float64(strings.Count(f.path, "/"))
	worth := float64(f.main)*math.Pow(perLevel, depth) + float64(len(f.names))*perOwnFile
	if isMinorFolder(f.path) {
		worth *= ifMinor
	}
	return worth
}

func isMinorFolder(dir string) bool {
	return dir != "." && (dir[0] == '.' || !isMainFile(dir+"/"))
}
