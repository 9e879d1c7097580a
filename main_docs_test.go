// The docs say what the program does.

package main

import (
	"flag"
	"fmt"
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

func TestDocsExamplesAreCodemaps(t *testing.T) {
	examples := regexp.MustCompile("(?s)```json\n(\\{\\s*\"summary\".*?)```").FindAllStringSubmatch(read(t, "README.md")+read(t, "DESIGN.md")+skillText, -1)
	equal(t, "there are examples", len(examples) > 0, true)
	for _, example := range examples {
		_, faults := validate(decodeAny([]byte(example[1])))
		equal(t, "faults", strings.Join(faults, "\n"), "")
	}
}

func TestEverythingIsDocumented(t *testing.T) {
	readme, design := read(t, "README.md"), read(t, "DESIGN.md")
	new(options).flags().VisitAll(func(f *flag.Flag) {
		name := "--"[:min(len(f.Name), 2)] + f.Name
		contains(t, helpText, " "+name, name)
		contains(t, design, "`"+name)
	})
	for _, code := range []int{0, exitLocal, exitRemote, exitTimeout} {
		contains(t, design, fmt.Sprintf("| %d |", code))
		contains(t, skillText, fmt.Sprintf("| %d |", code))
	}
	for _, p := range providers {
		contains(t, readme, p.host, p.keyVariable)
	}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source := read(t, file)
		equal(t, file+" opens with its job", strings.HasPrefix(source, "// "), true)
		for _, m := range regexp.MustCompile(`Getenv\("(\w+)"\)|"(LMG_\w+)"`).FindAllStringSubmatch(source, -1) {
			contains(t, design, "`"+m[1]+m[2])
		}
	}
}

func TestSkillIsAnAgentSkill(t *testing.T) {
	if !regexp.MustCompile(`\A---\nname: lmg\ndescription: Use when [^:#\n]{1,1000}\n---\n`).MatchString(skillText) || len(skillText) >= 5000 {
		t.Errorf("the frontmatter is not plain YAML, or %d bytes is too long", len(skillText))
	}
	for _, m := range regexp.MustCompile(`[ \x60]--(\w+)`).FindAllStringSubmatch(skillText, -1) {
		equal(t, "--"+m[1]+" exists", new(options).flags().Lookup(m[1]) != nil, true)
	}
}
