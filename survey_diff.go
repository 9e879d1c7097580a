// What a unified diff changes.

package main

import (
	"regexp"
	"strconv"
	"strings"
)

type diffChanges struct {
	places []place  // each run of changed lines
	gone   []string // the names of the definitions and files that it removes or renames
}

var diffHunkStart = regexp.MustCompile(`^@@+ (?:-\d+(?:,(\d+))? )+\+(\d+)(?:,(\d+))? @@`)

func parseDiff(text string) (changes diffChanges) {
	var file, oldFile string
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		if written, found := strings.CutPrefix(lines[i], "--- "); found {
			oldFile = diffPath(written)
		} else if written, found := strings.CutPrefix(lines[i], "+++ "); found {
			file = diffPath(written)
			if file == "/dev/null" {
				changes.gone = append(changes.gone, fileStem(oldFile))
			}
		} else if written, found := strings.CutPrefix(lines[i], "rename from "); found {
			changes.gone = append(changes.gone, fileStem(diffPath(written)))
		} else if written, found := strings.CutPrefix(lines[i], "rename to "); found {
			changes.places = append(changes.places, place{location: location{path: diffPath(written), first: 1}})
		} else if header := diffHunkStart.FindStringSubmatch(lines[i]); header != nil {
			body := hunkBody(header, lines[i+1:])
			first, _ := strconv.Atoi(header[2])
			changes.addHunk(location{path: file, first: max(first, 1)}, body)
			i += len(body)
		}
	}
	return changes
}

// diffPath drops a path's date and quotes. Its a/ or b/ can stay, since paths are matched by their endings.
func diffPath(written string) string {
	written, _, _ = strings.Cut(written, "\t")
	if unquoted, err := strconv.Unquote(written); err == nil {
		return unquoted
	}
	return strings.TrimSpace(written)
}

// hunkBody goes by the header's counts, since a removed "-- comment" looks like the next file's header.
func hunkBody(header, lines []string) []string {
	count := func(written string) int {
		n, err := strconv.Atoi(written)
		if err != nil {
			return 1
		}
		return n
	}
	before, after := count(header[1]), count(header[3])
	for i, line := range lines {
		sign := prefix(line, 1)
		if before <= 0 && after <= 0 || !strings.Contains(` +-\`, sign) {
			return lines[:i]
		}
		if sign != "+" && sign != `\` {
			before--
		}
		if sign != "-" && sign != `\` {
			after--
		}
	}
	return lines
}

// addHunk adds a place for each changed line that says something. The diff may or may not have been
// applied, so the place is anchored to that line's text, or else to the line of context above it.
func (c *diffChanges) addHunk(at location, body []string) {
	const minAnchor = 4 // bytes; a closing bracket is everywhere
	above := ""
	for _, line := range body {
		sign := prefix(line, 1)
		code := strings.TrimSpace(line[len(sign):])
		changed := sign == "+" || sign == "-"
		if changed && code != "" {
			p := place{location: at}
			for _, anchor := range []string{code, above} {
				if len(anchor) >= minAnchor {
					p.anchors = append(p.anchors, anchor)
				}
			}
			c.places = append(c.places, p)
		}
		if name := nameDefinedBy(line[len(sign):]); sign == "-" && name != "" {
			c.gone = append(c.gone, name)
		}
		if !changed && len(code) >= minAnchor {
			above = code
		}
		if sign != "-" {
			at.first++
		}
	}
}
