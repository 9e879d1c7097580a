// Places: the lines that a question, a frame or a link points at, as each tool writes them.

package main

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxPlaces = 400 // that are followed; each is compared with every path

// A place is as it was written, perhaps on another machine. A frame may also have names, or only those.
type place struct {
	location
	owner, name string
}

// placePath takes spaces only in an absolute path after a quote or a bracket, which it includes.
const placePath = `((?:["(]/[^"():\n]*/)?[\pL\pN_.~@+%$!/\\\[\]-]*\pL\d?)`

// placeForms has what stands between a path and its line.
const placeForms = `
	:L?                                    # app.py:12
	:\[                                    # Cart.java:[12,9]
	: ?\(                                  # Main.hs:(12,1)
	\(                                     # app.ts(12,9)
	["'\x60]?[,:]?\pZ?\(?(?i:lines?):?\pZ  # File "app.py", line 12
	["'\x60]?,?\pZ(?:on|at) lines?\pZ      # in app.php on line 12
	#(?:L|lines?-|n)?                      # blob/main/app.py#L12
	&line=                                 # ?path=/app.py&line=12
	"\},\{line,                            # [{file,"app.erl"},{line,12}]
`

const (
	placeQuery = `(?:\?[\w=&.-]*)?`                    // as in app.js?t=1712:12
	placeLines = `(\d{1,7})(?:(?:C\d+)?-L?(\d{1,7}))?` // 12, 12-15 or 12C3-L15
)

var (
	writtenPlace = regexp.MustCompile(placePath + `(?:` + placeQuery + anyOf(placeForms) + placeLines + `)?`)
	lineOfFile   = regexp.MustCompile(`(?i:lines?) (\d+(?:-\d+)?) (?:of|in) ["'\x60]?` + placePath)
	// A location in another commit, or in another input, is no place in the working tree.
	notInTree = regexp.MustCompile(`(\b[\da-f]{7,40}|<stdin>):[^\s:][^:"\n]*:\d+`)
	// A sentence in a script with no spaces may run into a path.
	runIn = regexp.MustCompile(`([` + unspacedScripts + `\p{Hiragana}])(\w)`)
)

// writtenPlaces returns whatever is written as a place, whether or not there is such a file, the
// innermost frame first. With bare, a file's name needs no line.
func writtenPlaces(text string, bare bool) (places []place) {
	for line := range strings.Lines(text) {
		places = append(places, placesInLine(line, bare)...)
	}
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(places)
	}
	return places
}

func placesInLine(line string, bare bool) (places []place) {
	owner, name := frameNames(line)
	line = notInTree.ReplaceAllString(line, " ")
	line = runIn.ReplaceAllString(line, "$1 $2")
	line = lineOfFile.ReplaceAllString(line, "$2:$1")
	for _, match := range writtenPlace.FindAllStringSubmatch(line, -1) {
		unescaped, _ := url.PathUnescape(match[1])
		file := strings.TrimLeft(cmp.Or(unescaped, match[1]), `"(`)
		file = strings.TrimPrefix(file, "//") // two slashes start a host's name, and three a file URL's path
		first, _ := strconv.Atoi(match[2])
		last, _ := strconv.Atoi(match[3])
		if first > 0 || bare && path.Ext(file) != "" {
			places = append(places, place{location{file, first, max(first, last)}, owner, name})
		}
	}
	if places == nil && owner != "" {
		return []place{{owner: owner, name: name}}
	}
	return places
}

var (
	// namedFrame captures the function of a frame of JavaScript, .NET or the JVM.
	namedFrame = regexp.MustCompile(anyOf(`
		(?:^|\s)at (?:async |new )?([^\s(]+)(?: \[as \w+\])? ?\(  # at Cart.total (/app/a.js:1:2)
		^\s*([\w$.]+)@https?://                                  # total@https://example.com/a.js:1:2
	`))

	// runtimeNames are what a runtime adds to the names in the source.
	runtimeNames = regexp.MustCompile(anyOf(`
		\[.*?\]|\x60\d+                          # Cache\x601.Get[T]
		\b[a-z]__\w+                             # <LoadAsync>d__12
		\.MoveNext$|\.c?ctor$                    # Cart..ctor
		<anonymous>|\b(Object|Function|Module)\. # Object.<anonymous>
		\blambda\$|\$\d+                         # Cart.lambda$total$0
	`))
	frameName = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
)

func frameNames(line string) (owner, name string) {
	match := namedFrame.FindStringSubmatch(line)
	if match == nil {
		return "", ""
	}
	names := append([]string{"", ""}, frameName.FindAllString(runtimeNames.ReplaceAllString(match[1]+match[2], " "), -1)...)
	return names[len(names)-2], names[len(names)-1]
}
