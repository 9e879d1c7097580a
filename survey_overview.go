// The overview: the tree's languages and folders, with file names where they fit.

package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

func overview(files []listed, budget int) string {
	exts, totals, names := map[string]int{}, map[string]int{}, map[string][]string{}
	for _, f := range files {
		dir := path.Dir(f.path)
		exts[clip(path.Ext(f.path), 12)]++
		names[dir] = append(names[dir], path.Base(f.path))
		for totals["."]++; dir != "."; dir = path.Dir(dir) {
			totals[dir]++
		}
	}
	delete(exts, "")
	var kinds []string
	for _, ext := range mostFirst(exts, func(ext string) int { return exts[ext] })[:min(len(exts), 6)] {
		kinds = append(kinds, fmt.Sprintf("%d %s", exts[ext], ext))
	}
	text := fmt.Sprintf("%d files: %s. Folders, with the files under each:\n", len(files), strings.Join(kinds, ", "))
	budget -= len(text)

	// Half of the room is for folders, and the rest for names. Both go to the main code first.
	aside := func(dir string) bool { return dir != "." && (dir[0] == '.' || prior(dir+"/", false, nil) < 1) }
	passage := map[string]bool{} // a folder that holds one other and nothing else
	for dir, n := range totals {
		passage[path.Dir(dir)] = passage[path.Dir(dir)] || dir != "." && totals[path.Dir(dir)] == n
	}
	maps.DeleteFunc(totals, func(dir string, _ int) bool { return passage[dir] })
	folders := len(totals)
	maps.DeleteFunc(totals, func(dir string, _ int) bool { return folders > 40 && aside(path.Dir(dir)) })
	worth := func(dir string) int {
		n := totals[dir]<<20>>(3*strings.Count(dir, "/")) + len(names[dir])<<17
		if aside(dir) {
			n /= 20
		}
		return n
	}
	dirs, lines := mostFirst(totals, worth), map[string]string{}
	for room := budget / 2; len(lines) < len(dirs); {
		dir := dirs[len(lines)]
		line := fmt.Sprintf("%s/ (%d)", dir, totals[dir])
		if room -= len(line) + 1; room < 0 {
			break
		}
		lines[dir], budget = line, budget-len(line)-1
	}
	if len(lines) < folders {
		text, budget = strings.Replace(text, "Folders", fmt.Sprintf("The main %d of %d folders", len(lines), folders), 1), budget-30
	}
	for _, dir := range dirs[:len(lines)] {
		shown := slices.DeleteFunc(names[dir], func(name string) bool { return name[0] == '.' })
		if list := " " + strings.Join(shown, " "); len(shown) > 0 && len(list) <= budget*2/3 {
			lines[dir], budget = lines[dir]+list, budget-len(list)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(lines)) {
		text += lines[dir] + "\n"
	}
	return text
}

func mostFirst(m map[string]int, worth func(string) int) []string {
	keys, worths := slices.Collect(maps.Keys(m)), map[string]int{}
	for _, key := range keys {
		worths[key] = worth(key)
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(worths[b]-worths[a], strings.Compare(a, b)) })
	return keys
}
