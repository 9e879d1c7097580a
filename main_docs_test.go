// The docs say what the program does, and the source has the layout that DESIGN.md describes.

package main

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	must(t, err)
	return string(data)
}

func pages() []string {
	docs, _ := filepath.Glob("docs/*.md")
	return append(docs, "README.md", "DESIGN.md")
}

func manual(t *testing.T) (text string) {
	for _, page := range pages() {
		text += read(t, page)
	}
	return text
}

func TestLinksLeadSomewhere(t *testing.T) {
	code := regexp.MustCompile("(?s)````.*?````|```.*?```|`[^`\n]*`")
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for _, page := range pages() {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(m[1], filepath.Base(page)))
			headings := strings.NewReplacer(" ", "-", "`", "", ",", "").Replace(strings.ToLower(read(t, target)))
			if m[2] != "" && !strings.Contains(headings, "#-"+m[2]+"\n") {
				t.Errorf("%s links to %s#%s, which is no heading", page, m[1], m[2])
			}
		}
		if page != "README.md" {
			contains(t, read(t, "README.md"), "]("+page+")")
		}
	}
	for room := range floors {
		contains(t, read(t, "DESIGN.md"), fmt.Sprintf("| %d | `%s` |", floors[room], room))
	}
}

func TestDocsExamplesAreCodemaps(t *testing.T) {
	fenced := regexp.MustCompile("(?s)```json\n(\\{\\s*\"question\".*?)```")
	examples := fenced.FindAllStringSubmatch(manual(t)+skillText, -1)
	equal(t, "there are examples", len(examples) > 0, true)
	for _, example := range examples {
		_, faults := validateCodemap(decodeAny([]byte(example[1])))
		equal(t, "faults", strings.Join(faults, "\n"), "")
	}
}

func TestReadmesAnswerQuotesTheSource(t *testing.T) {
	node := regexp.MustCompile(`(?m)^(\S+\.go):\d+: .*\n((?: +\d+  .*\n)+)`).FindStringSubmatch(read(t, "README.md"))
	if node == nil {
		t.Fatal("the README shows no answer")
	}
	excerpt := regexp.MustCompile(`(?m)^ +\d+  `).ReplaceAllString(node[2], "")
	contains(t, oneLine(read(t, node[1])), oneLine(excerpt))
}

func TestEverythingIsDocumented(t *testing.T) {
	docs := manual(t)
	new(options).flags().VisitAll(func(f *flag.Flag) {
		name := "--"[:min(len(f.Name), 2)] + f.Name
		contains(t, helpText, " "+name, name)
		contains(t, docs, "`"+name)
	})
	for _, code := range []int{0, exitLocal, exitRemote, exitTimeout} {
		contains(t, docs, fmt.Sprintf("| %d |", code))
		contains(t, skillText, fmt.Sprintf("| %d |", code))
	}
	for _, p := range providers {
		contains(t, docs, p.host, p.keyVariable)
	}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source := read(t, file)
		for _, m := range regexp.MustCompile(`Getenv\("(\w+)"\)|"(LMG_\w+)"`).FindAllStringSubmatch(source, -1) {
			contains(t, docs, "`"+m[1]+m[2])
		}
	}
}

func TestSkillIsAnAgentSkill(t *testing.T) {
	frontmatter := regexp.MustCompile(`\A---\nname: lmg\ndescription: Use when [^:#\n]{1,1000}\n---\n`)
	if !frontmatter.MatchString(skillText) || len(skillText) >= 5000 {
		t.Errorf("the frontmatter is not plain YAML, or %d bytes is too long", len(skillText))
	}
	ownFlags := regexp.MustCompile(`(?m)^gh [^|]*`).ReplaceAllString(skillText, "")
	for _, m := range regexp.MustCompile(`[ \x60]--([\w-]+)`).FindAllStringSubmatch(ownFlags, -1) {
		equal(t, "--"+m[1]+" exists", new(options).flags().Lookup(m[1]) != nil, true)
	}
}

var floors = map[string]int{
	"main":  7,
	"agent": 6,
	"chat":  5, "sandbox": 5, "survey": 5, "evidence": 5,
	"inquiry": 4,
	"codemap": 3, "repo": 3, "syntax": 3,
	"config": 2, "console": 2,
	"text": 1,
	"list": 0, "embed": 0,
}

func roomOf(file string) string {
	room, _, _ := strings.Cut(strings.TrimSuffix(file, ".go"), "_")
	return room
}

func TestRooms(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "darwin"} {
		for _, fault := range roomFaults(t, system, floors) {
			t.Error(fault)
		}
	}
	flat := map[string]int{}
	contains(t, strings.Join(roomFaults(t, "linux", flat), "\n"), "main.go is in no room", "not on a lower floor")
}

func roomFaults(t *testing.T, system string, floors map[string]int) (faults []string) {
	context := build.Default
	context.GOOS = system
	pkg, err := context.ImportDir(".", 0)
	must(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		must(t, err)
		files = append(files, file)
		if _, known := floors[roomOf(name)]; !known {
			faults = append(faults, name+" is in no room")
		}
		if len(file.Comments) == 0 || file.Comments[0].Pos() > file.Package {
			t.Fatal(name + " does not open with its job")
		}
	}

	// Imports are left unresolved: only the package's own names matter here.
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	own, _ := (&types.Config{Error: func(error) {}}).Check("main", positions, files, info)
	fileOf := func(at token.Pos) string { return positions.Position(at).Filename }

	for use, object := range info.Uses {
		from, to := fileOf(use.Pos()), fileOf(object.Pos())
		if object.Pkg() != own || roomOf(from) == roomOf(to) {
			continue
		}
		if floors[roomOf(to)] >= floors[roomOf(from)] {
			faults = append(faults, from+" uses "+object.Name()+" from "+to+", which is not on a lower floor")
		}
	}
	for name, object := range info.Defs {
		method, _ := object.(*types.Func)
		if method == nil || method.Signature().Recv() == nil {
			continue
		}
		_, typeName, _ := strings.Cut(method.Signature().Recv().Type().String(), "main.")
		receiver := own.Scope().Lookup(typeName)
		if receiver != nil && roomOf(fileOf(receiver.Pos())) != roomOf(fileOf(name.Pos())) {
			faults = append(faults, fileOf(name.Pos())+" adds "+name.Name+" to another room's type")
		}
	}
	return faults
}
