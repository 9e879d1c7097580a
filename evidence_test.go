// Locations, paths, revisions and excerpts, held against files.

package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"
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
		{"src/session.c:18-33", "drop", "src/session.c:18-23"},
		{"src/session.c:18-34", "drop", "!only 23 lines"},
		{"src/session.c:4-5", "validate_session", "src/session.c:4-8"},
		{"src/session.c:15", "expired", "src/session.c:12-15"},

		{"src/session.c", "", "src/session.c:1-23"},
		{"`./src/session.c`", "drop", "src/session.c:18-23"},
		{"empty", "", "empty:1"},
		{"empty:1", "", same},
		{"\u00A0src/session.c:\u202F8\u2009-\u200915\u200B", "", whole},
		{whole, "\u00A0", same},
		{"src/session.c", "absent", "!not found"},
		{"empty", "absent", "!not found"},
		{"src", "", "!not a regular file"},
		{"\u00A0", "", "!such as"},
		{"\u3000\v", "", "!such as"},
		{"\u200B", "", "!such as"},
		{"\u2003:1", "", "!such as"},

		{"src/session.c:3-4", "validate_session", "!is on line 8"},
		{"src/session.c:20-22", "validate_session", "!neither in these lines"},
		{whole, "validate", `!"validate" was not found`},
		{"src/session.c:90", "drop", "!only 23 lines"},
		{"empty:2", "", "!only 1 line"},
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
		{".git/config:1", "", "!version control"},
	} {
		got := cite(t, r, node{Location: c[0], Symbol: c[1]})
		equalVerdict(t, c[0]+" "+c[1], got, cmp.Or(c[2], c[0]))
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
		for _, name := range readSymbol(text).names {
			equal(t, "the name is found in itself", name != "" && hasName([]byte(name), name) || !utf8.ValidString(text), true)
		}
	})
}

const refundView, postView = "def refund():\n    pass\n", "def post():\n    pass\n"

// settled is the verdict once the conversation has shown some files.
func settled(t *testing.T, c *checker, location, symbol, shown string) string {
	c.shown = func(path string) bool { return wordSet(shown)[path] }
	return verdict(t, c, node{Location: location, Symbol: symbol})
}

func TestPathsAreCompleted(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"src/session.c": sessionC, "shop/views.py": refundView, "old/shop/views.py": refundView,
		"blog/views.py": postView,
		"README":        "a\n", "docs/README": "a\nb\nc\n", "web/README": "a\nb\n", "a/list": "1\n", "b/list": "1\n2\n",
		"app/.env": "x\n",
	})
	for _, c := range []struct{ location, symbol, shown, want string }{
		{"session.c:8-15", "validate_session", "", "src/session.c:8-15"},
		{"session.c#L4-L5", "validate_session", "", "src/session.c:4-8"},
		{"session.c", "", "", "src/session.c:1-23"},
		{"views.py:1", "post", "", "blog/views.py:1"},
		{"views.py:1", "refund", "old/shop/views.py blog/views.py", "old/shop/views.py:1"},
		{"list:1-2", "", "a/list", "a/list:1"},

		{"README:1", "", "", "README:1"},
		{"README:1", "", "README docs/README", "README:1"},
		{"./README:1", "", "docs/README", "README:1"},
		{"README:1", "", "docs/README web/README", "!shown docs/README, web/README, and not this file"},
		{"README:1", "", "docs/README", "!./README"},
		{"shop/views.py:1", "refund", "old/shop/views.py", "!./shop/views.py"},
		{"README:3", "", "", "!the file has only 1 lines"},

		{"views.py:1", "post", "shop/views.py", "!in shop/views.py"},
		{"views.py:1", "refund", "", "!: shop/views.py, old/shop/views.py"},
		{"views.py:1", "", "shop/views.py blog/views.py", "!: blog/views.py, shop/views.py"},
		{"list:2", "", "", "!a/list, b/list"},
		{"README:9", "", "", "!the file has only 1 lines"},
		{"session.c:8", "absent", "", `!in src/session.c, "absent" was not found`},
		{"views.py:9", "", "blog/views.py", "!in blog/views.py, the file has only 2 lines"},
		{"views.py:1", "absent", "", "!blog/views.py, shop/views.py, old/shop/views.py"},
		{"ssion.c:8", "", "", "!no such file"},
		{"rc/session.c:8", "", "", "!did you mean src/session.c?"},
		{"session.c:9-8", "", "", "!did you mean src/session.c?"},
		{".env:1", "", "app/.env", "!no such file"},
	} {
		got := settled(t, newChecker(r, quietConsole()), c.location, c.symbol, c.shown)
		equalVerdict(t, fmt.Sprint(c), got, c.want)
	}
	contains(t, cite(t, r, node{Location: "session.c:8"}), "!there is no such file; did you mean src/session.c?")
}

func TestModuleMayShareItsNameWithAFunction(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"cli.py": "def run(a):\n    return a\n\n\ndef cli():\n    run(\n        1,\n    )\n"})
	equal(t, "location", cite(t, r, node{Location: "cli.py:1-2", Symbol: "cli.run"}), "cli.py:1-2")
}

func TestACutListingSettlesOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	c := newChecker(testRepo(t, map[string]string{"shop/views.py": refundView}), quietConsole())
	c.scan(t.Context()).complete = false
	contains(t, settled(t, c, "views.py:1", "refund", ""), "!", "shop/views.py")
	equal(t, "shown", settled(t, c, "views.py:1", "refund", "shop/views.py"), "shop/views.py:1")
}

func TestAnOpenedPackageHasShortNames(t *testing.T) {
	t.Parallel()
	home := testRepo(t, map[string]string{"r/a.py": "\n", "site-packages/p/views.py": refundView}).root
	r := repoAt(t, home+"/r")
	r.addPackages([]string{home + "/site-packages/p/views.py"})
	got := settled(t, newChecker(r, quietConsole()), "views.py:1-2", "refund", "")
	equal(t, "location", got, "../site-packages/p/views.py:1-2")
}

func TestManyNamesakes(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i := range maxNamesakesTried + 2 {
		files[fmt.Sprintf("p%d/views.py", i)] = postView
	}
	c := newChecker(testRepo(t, files), quietConsole())
	contains(t, settled(t, c, "views.py:1", "post", ""), "!", "p0/views.py", "494 more")
	equal(t, "shown", settled(t, c, "views.py:1", "post", "p77/views.py"), "p77/views.py:1")
}

func TestExcerpts(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"big":  strings.Repeat(strings.Repeat("x", 59)+"\r\n", 500),
		"wide": strings.Repeat("é", 9000) + "\nb\n",
		"old":  "caf\xe9\n\n",
	})
	nodes := []node{{Location: "big:1-400"}, {Location: "wide:1-2"}, {Location: "old:1-2"}}
	newChecker(r, quietConsole()).addExcerpts(t.Context(), &codemap{Nodes: nodes}, callingAgent)
	equal(t, "whole lines", nodes[0].Excerpt, strings.TrimSpace(strings.Repeat(strings.Repeat("x", 59)+"\n", 49)))
	equal(t, "a cut line", nodes[1].Excerpt, strings.Repeat("é", 1498)+ellipsis)
	equal(t, "a short one", nodes[2].Excerpt, "café\n")
	equal(t, "the first two are cut", nodes[0].Truncated && nodes[1].Truncated, true)
	equal(t, "the third is cut", nodes[2].Truncated, false)
	for _, n := range nodes {
		equal(t, "checked again", recite(t, r, n), n.Location)
	}
}

func TestExcerptGoesOnPastASecret(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"a.py": secretPy})
	r.secrets.add(testKey)
	n := savedAt(t, r, "a.py:1-2", "")
	equal(t, "excerpt", n.Excerpt, "connect('[redacted]')\nretry(1)")
	equal(t, "truncated", n.Truncated, false)
	equal(t, "checked", recite(t, r, n), "a.py:1-2")
	equal(t, "checked where the secret is not known", recite(t, repoAt(t, r.root), n), "a.py:1-2")
}

func TestExcerptMayBeginInsideAPrivateKey(t *testing.T) {
	t.Parallel()
	body := strings.Repeat("MIIEmadeUpKeyBodyLine0123456789abcdefghijklmnopqrstuvwxyzABCDEFG\n", 5)
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + body + "-----END RSA PRIVATE KEY-----\nsign()\n"
	r := testRepo(t, map[string]string{"a.txt": key})
	for location, end := range map[string]string{"a.txt:3-4": "", "a.txt:1-2": "", "a.txt:5-8": "\nsign()"} {
		n := savedAt(t, r, location, "")
		lacks(t, n.Excerpt, "madeUp")
		equal(t, location+" is whole", !n.isCut() && strings.HasSuffix(n.Excerpt, end), true)
		equal(t, "checked", recite(t, r, n), location)
	}
}

func TestOrdinaryLinesStayWhole(t *testing.T) {
	t.Parallel()
	line := strings.Repeat("x", 150)
	r := testRepo(t, map[string]string{"a": strings.Repeat(line+"\n", 500)})
	m := &codemap{Nodes: slices.Repeat([]node{{Location: "a:1-30"}}, 60)}
	c := newChecker(r, quietConsole())
	c.addExcerpts(t.Context(), m, callingAgent)
	equal(t, "for a caller", m.Nodes[59].Excerpt, line)

	m.Nodes[0] = node{Location: "a:1-500"}
	c.addExcerpts(t.Context(), m, person)
	equal(t, "for a reader", len(m.Nodes[59].excerptLines()), 30)
	equal(t, "the first is cut", m.Nodes[0].Truncated, true)
	equal(t, "the last is cut", m.Nodes[59].Truncated, false)
}

// historyChecker runs git unconfined, in a repository whose branch "next" has other files than its working tree.
func historyChecker(t *testing.T) (c *checker, commit string) {
	need(t, "git")
	r := testRepo(t, map[string]string{
		"src/session.c": "\n\n" + strings.Replace(sessionC, "401", "403", 1),
		"a/views.py":    postView, "b/views.py": postView, "it's $(here).txt": "one\r\ntwo", "huge": "",
		".npmrc": "x\n", "private/deals.py": "x\n",
	})
	must(t, os.Truncate(r.root+"/huge", maxRevisionFile+1))
	git := func(_ context.Context, command string) string {
		cmd := exec.Command("bash", "-c", command)
		cmd.Dir, cmd.Env = r.root, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		out, _ := cmd.Output()
		return string(decodeText(out))
	}
	commit = git(t.Context(), `ln -s huge link; git init -q; git add .
		git -c user.name=t -c user.email=t@example.com commit -qm x; git branch next; git rm -qrf .; git rev-parse next`)
	writeFiles(t, r.root, map[string]string{"src/session.c": sessionC, ".aiignore": "private/\n"})
	c = newChecker(repoAt(t, r.root), quietConsole())
	c.useHistory(git, "")
	return c, commit[:10]
}

func TestCitationsAtARevision(t *testing.T) {
	t.Parallel()
	c, commit := historyChecker(t)
	for _, row := range [][3]string{
		{"next:src/session.c:10-17", "validate_session", commit + ":src/session.c:10-17"},
		{"HEAD~0:./src/session.c", "validate_session", commit + ":src/session.c:10-17"},
		{commit[:7] + ":session.c#L15", "", commit + ":src/session.c:15"},
		{"next:it's $(here).txt:2", "two", commit + ":it's $(here).txt:2"},
		{"next:src/session.c:1-2", "validate_session", "!is on line 10"},
		{"next:views.py:1", "", "!a/views.py, b/views.py"},
		{"next:absent.c:1", "", "!has no such file"},
		{"next:link:1", "", "!has no such file"},
		{"next:src:1", "", "!has no such file"},
		{"next:huge:1", "", "!limit of 8 MiB"},
		{"next:.npmrc:1", "", "!secrets"},
		{"next:deals.py:1", "", "!barred"},
		{"0123456789:src/session.c:1", "", "!git fetch"},
		{"a'; touch ran; ':src/session.c:1", "", "!not a commit"},
		{"--output=ran:src/session.c:1", "", "!no such file"},
	} {
		equalVerdict(t, row[0], verdict(t, c, node{Location: row[0], Symbol: row[1]}), row[2])
	}
	equal(t, "a citation ran a command", exists(c.repo.root+"/ran"), false)
	c.useHistory(nil, "the reason")
	contains(t, verdict(t, c, node{Location: "next:src/session.c:1"}), "!", "the reason")
}

func TestARevisionIsSavedAndNeverMoves(t *testing.T) {
	t.Parallel()
	c, commit := historyChecker(t)
	m := &codemap{Nodes: []node{{Location: "next:session.c:10-17", Symbol: "validate_session"}}}
	equal(t, "false nodes", len(c.verify(t.Context(), m.Nodes)), 0)
	c.addExcerpts(t.Context(), m, callingAgent)
	contains(t, m.Nodes[0].Excerpt, "return 403")
	equal(t, "it cites a revision", m.citesRevision(), true)
	contains(t, renderText(m, screen{}), "\n"+commit+":src/session.c:10: ")
	contains(t, renderMermaid(m), commit+"#58;src/session.c:10-17")
	lacks(t, renderMarkdown(m), "](")

	saved := m.Nodes[0]
	must(t, c.recheck(t.Context(), m))
	equal(t, "checked", m.Nodes[0], saved)
	m.Nodes[0].Location = commit + ":src/session.c:9-16"
	contains(t, fmt.Sprint(c.recheck(t.Context(), m)), "stale")
}

func TestWordyMapGetsShorterExcerpts(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"a": strings.Repeat("\t\t\t\"x\"\n", 2000)})
	for _, question := range []int{0, 3000, maxSavedQuestion} {
		m := &codemap{Question: strings.Repeat("q", question), Summary: strings.Repeat("s", 3000)}
		m.Nodes = slices.Repeat([]node{{Location: "a:1-2000"}}, 8)
		newChecker(r, quietConsole()).addExcerpts(t.Context(), m, callingAgent)
		if size := len(m.encode()); size > mapBudget || size < mapBudget-1000 {
			t.Errorf("with a question of %d bytes, the map has %d", question, size)
		}
	}
}

func TestLatin1GetsOneWarning(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"sjis.c": "a\n\x97L\x8c\xf8\n", "utf8.c": "有効\n"})
	var stderr strings.Builder
	m := &codemap{Nodes: []node{{Location: "sjis.c:1-2"}, {Location: "sjis.c:2"}, {Location: "utf8.c:1"}}}
	newChecker(r, &console{out: &stderr, secrets: r.secrets}).addExcerpts(t.Context(), m, callingAgent)
	contains(t, stderr.String(), "lmg: sjis.c is not UTF-8")
	equal(t, "warnings", strings.Count(stderr.String(), "lmg: "), 1)
}

// citeLongFunctions returns nodes for 20 long functions of Go's source. part says which lines of each are cited.
func citeLongFunctions(b *testing.B, r *repo, part func(location) location) (nodes []node) {
	const file, count = "net/http/transport.go", 20
	c := newChecker(r, quietConsole())
	text, err := os.ReadFile(r.root + "/" + file)
	must(b, err)
	for _, m := range regexp.MustCompile(`(?m)^func \(\w+ \*(\w+)\) (\w+)`).FindAllStringSubmatch(string(text), -1) {
		symbol := m[1] + "." + m[2]
		if d := c.declarationsIn(b.Context(), file, readSymbol(symbol))[0]; d.length() > 15 && len(nodes) < count {
			nodes = append(nodes, node{Location: part(d).String(), Symbol: symbol})
		}
	}
	equal(b, "nodes", len(nodes), count)
	return nodes
}

// BenchmarkEvidence cites the middles of long functions, which is the slow case.
func BenchmarkEvidence(b *testing.B) {
	r := repoAt(b, goSource(b))
	nodes := citeLongFunctions(b, r, func(d location) location { return location{d.path, d.last - 4, d.last - 3} })
	check := func() { equal(b, "false nodes", len(newChecker(r, quietConsole()).verify(b.Context(), nodes)), 0) }
	t := race(9, check, runs(b, r.root, "rg", "-ic", benchQuestions[0][1]))
	b.ReportMetric(t[0]/t[1], "x-rg")
}

// BenchmarkFollow seeks functions that have moved in their files, and whose excerpts are cut.
func BenchmarkFollow(b *testing.B) {
	r := repoAt(b, goSource(b))
	c := newChecker(r, quietConsole())
	cited := citeLongFunctions(b, r, func(d location) location { return d })
	saved := &codemap{Nodes: slices.Clone(cited)}
	c.addExcerpts(b.Context(), saved, callingAgent)
	save := func() { c.addExcerpts(b.Context(), &codemap{Nodes: slices.Clone(cited)}, callingAgent) }
	follow := func() {
		m := &codemap{Nodes: slices.Clone(saved.Nodes)}
		for i := range m.Nodes {
			l := m.Nodes[i].place()
			m.Nodes[i].Location = location{l.path, l.first + 7, l.last + 7}.String()
		}
		must(b, c.recheck(b.Context(), m))
		equal(b, "followed", slices.Equal(m.Nodes, saved.Nodes), true)
	}
	t := race(9, save, follow, runs(b, r.root, "rg", "-ic", benchQuestions[0][1]))
	b.ReportMetric(t[0]/t[2], "save-x-rg")
	b.ReportMetric(t[1]/t[2], "follow-x-rg")
}

func BenchmarkHugeFile(b *testing.B) {
	const size = 100_000_000
	const format = `{"summary":"s","nodes":[{"id":"a","location":"huge.py:%d","symbol":"absent","description":"d"}]}`
	for name, width := range map[string]int{"short-lines": 10, "long-lines": 2000, "one-line": size} {
		b.Run(name, func(b *testing.B) {
			lines := size / width
			r := testRepo(b, map[string]string{
				"huge.py":  "def name():\n" + strings.Repeat(" "+strings.Repeat("x", width-2)+"\n", lines),
				"map.json": fmt.Sprintf(format, lines),
			})
			mib, _ := peak(b, "", r.root, exitLocal, "--check", "map.json")
			b.ReportMetric(mib, "MiB")
		})
	}
}
