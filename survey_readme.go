// What a project says of itself: its name, and the opening of its README.

package main

import (
	"context"
	"path"
	"regexp"
	"strings"
)

func readmeOf(files []listed) string {
	best := ""
	for _, f := range files {
		isReadme := strings.EqualFold(strings.TrimSuffix(f.path, path.Ext(f.path)), "readme")
		if isReadme && (best == "" || f.path < best) {
			best = f.path
		}
	}
	return best
}

var readmeTitle = regexp.MustCompile(`(?m)^# +(\pL+)|^(\pL+).*\n===`)

// projectNames returns the words of the root's name, and the first of the README's title, in lower case.
func projectNames(r *repo, files []listed) []string {
	name := path.Base(r.root)
	if readme := readmeOf(files); readme != "" {
		opening, _ := r.readText(readme, KiB)
		if title := readmeTitle.FindStringSubmatch(opening); title != nil {
			name += " " + title[1] + title[2]
		}
	}
	return splitIdentifier(strings.ToLower(name))
}

// followReadme points at the README's first prose, and not at its badges and pictures.
func (k *ranker) followReadme(ctx context.Context, readme string) {
	room := 2500 // bytes
	f := k.outlinePlaces(ctx, []place{{location: location{path: readme}}})[readme]
	for i := 0; f != nil && i < len(f.source.lines) && room > 0; i++ {
		if line := f.source.lines[i]; !readmeDecoration.MatchString(line) {
			k.point(f, i, i)
			room -= len(line)
		}
	}
}

var readmeDecoration = regexp.MustCompile(`^\s*(?:$|\[?!\[|<.*>$|\[.*\]: |\.\. )`)
