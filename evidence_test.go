// Locations and symbols, held against files.

package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
)

// verdict returns the location as lmg would print it, or "!" and the reason.
func verdict(t *testing.T, c *checker, n node) string {
	nodes := []node{n}
	if unverified := c.verify(t.Context(), nodes); unverified != nil {
		return "!" + unverified[0].Reason
	}
	return nodes[0].Location
}

func cite(t *testing.T, r *repo, n node) string { return verdict(t, newChecker(r, quietConsole()), n) }

// equalVerdict wants a whole location, or "!" and some words of the reason.
func equalVerdict(t *testing.T, what, got, want string) {
	t.Helper()
	if words, refused := strings.CutPrefix(want, "!"); refused {
		contains(t, got, "!", words)
	} else {
		equal(t, what, got, want)
	}
}

func TestCitations(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"src/session.c": sessionC,
		"a dir/é:1":     "one\r\ntwo",
		"empty":         "",
		"wide.cs":       string(inUTF16("\uFEFFa\r\nclass Wide {}\r\n", binary.LittleEndian)),
		"long":          strings.Repeat("x", 3*MiB) + "\nname\n",

		".env": "x\n", ".env.example": "x\n", ".gitignore": "\n", ".git/config": "x\n",
	})
	outside := testRepo(t, map[string]string{"x.c": "x\n"}).root
	links := map[string]string{
		"out.c": outside + "/x.c", "in.c": r.root + "/src/session.c", "secret": ".env", "loop": "loop",
	}
	for link, to := range links {
		must(t, os.Symlink(to, r.root+"/"+link))
	}
	must(t, os.Symlink(r.root, outside+"/alias"))
	must(t, syscall.Mkfifo(r.root+"/fifo", 0o600))
	must(t, os.WriteFile(r.root+"/huge", nil, 0o600))
	must(t, os.Truncate(r.root+"/huge", maxFile+1))

	const same, whole = "", "src/session.c:8-15"
	for _, c := range [][3]string{
		{whole, "validate_session", same},
		{"src/session.c:8-8", "", same},
		{"src/session.c:13", "validate_session", same},
		{"src/session.c:12", "expired", same},
		{whole, "auth::Session<T>::validate_session()", same},
		{whole, "(*Store).validate_session", same},
		{whole, "Session#validate_session", same},
		{whole, "func (s *S) validate_session(f func(a)) error", same},
		{"a dir/é:1:2", "two", same},
		{"in.c:8", "validate_session", same},
		{"wide.cs:2", "Wide", same},
		{"long:2", "name", same},
		{".env.example:1", "", same},

		{"./src//session.c:8-15", "", whole},
		{r.root + "/src/session.c:8-15", "", whole},
		{outside + "/alias/src/session.c:8-15", "", whole},
		{"src/session.c#L8-L15", "", whole},
		{"src/session.c:8–15", "", whole},
		{"`src/session.c: L8 - 15`", "", whole},
		{`src\session.c:8..15`, "", whole},
		{"src/session.c (lines 8-15)", "", whole},
		{"src/session.c:8:5", "", "src/session.c:8"},
		{`src\session.c:8:5`, "", "src/session.c:8"},
		{"src/session.c:18-99", "drop", "src/session.c:18-23"},
		{"src/session.c:4-5", "validate_session", "src/session.c:4-8"},
		{"src/session.c:15", "expired", "src/session.c:12-15"},

		{"src/session.c", "", "src/session.c:1-23"},
		{"`./src/session.c`", "drop", "src/session.c:1-23"},
		{"empty", "", "empty:1"},
		{"empty:1", "", same},
		{"\u00A0src/session.c:\u202F8\u2009-\u200915\u200B", "", whole},
		{whole, "\u00A0", same},
		{"src/session.c", "absent", "!not in this file"},
		{"empty", "absent", "!not in this file"},
		{"src", "", "!not a regular file"},
		{"\u00A0", "", "!such as"},
		{"\u3000\v", "", "!such as"},
		{"\u200B", "", "!such as"},
		{"\u2003:1", "", "!such as"},

		{"src/session.c:3-4", "validate_session", `!"validate_session" is on line 8`},
		{"src/session.c:20-22", "validate_session", "!neither in these lines"},
		{whole, "validate", `!"validate" is not in this file`},
		{"src/session.c:90", "drop", `!only 23 lines; "drop" is on line 18`},
		{"empty:1-2", "", "!only 0 lines"},
		{"src/session.c:0-3", "", "!count from 1"},
		{"src/session.c:15-8", "", "!first comes before"},
		{"8-15", "", "!such as"},
		{"lib/session.c:1", "", "!did you mean src/session.c?"},
		{"src/Session.cpp:1", "", "!did you mean src/session.c?"},
		{"nothing.c:1", "", "!no such file"},
		{".eslintrc:1", "", "!no such file; give a path"},
		{"src:1", "", "!not a regular file"},
		{"fifo:1", "", "!not a regular file"},
		{"loop:1", "", "!no such file"},
		{"huge:1", "", "!limit of 256 MiB"},
		{"../x.c:1", "", "!outside"},
		{outside + "/x.c:1", "", "!outside"},
		{"out.c:1", "", "!outside"},
		{".env:1", "", "!hidden"},
		{"secret:1", "", "!hidden"},
		{".git/config:1", "", "!hidden"},
	} {
		got := cite(t, r, node{Location: c[0], Symbol: c[1]})
		equalVerdict(t, c[0]+" "+c[1], got, cmp.Or(c[2], c[0]))
	}
}

func declarations(t *testing.T) (*repo, []txtar.File) {
	archive, err := txtar.ParseFile("testdata/declarations.txtar")
	must(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return testRepo(t, files), archive.Files
}

func TestEnclosingDeclarations(t *testing.T) {
	r, files := declarations(t)
	for _, f := range files {
		marks := 0
		for i, line := range strings.Split(string(f.Data), "\n") {
			at := fmt.Sprintf("%s:%d", f.Name, i+1)
			inside := strings.Contains(line, "INSIDE")
			if inside || strings.Contains(line, "BEYOND") {
				equal(t, at+" is in target", cite(t, r, node{Location: at, Symbol: "target"}) == at, inside)
				marks++
			}
		}
		equal(t, f.Name+" has both marks", marks >= 2, true)
	}
}

// FuzzLocation holds that what lmg writes reads back the same, and that a symbol always has a name.
func FuzzLocation(f *testing.F) {
	for _, seed := range []string{
		"a.c:1-2", "a:1:2", "a#L1–L2", "a (lines 1-2)", "(*T[K]).f(x) error", `it("a b")`, "A#[]=(k)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range locationReadings(text) {
			again, ok := parseLocation(l.String())
			if !l.isWholeFile() && (!ok || again != l) {
				t.Errorf("%q reads back as %q", l, again)
			}
		}
		if s := readSymbol(text); s.name != "" && utf8.ValidString(text) {
			equal(t, "the name is found in itself", s.isIn([]byte(s.name)), true)
		}
	})
}
