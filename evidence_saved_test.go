// How --check follows a saved codemap, and what it says of a stale one.

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const chargePy = `def charge(card, amount):
    if amount <= 0:
        raise ValueError(amount)
    receipt = gateway.send(card, amount)
    ledger.record(receipt)
    return receipt
`

// chargeWith returns chargePy after an edit.
func chargeWith(old, new string) string { return strings.Replace(chargePy, old, new, 1) }

var (
	editedPy = chargeWith("<= 0", "< 0")
	longPy   = "def run():\n" + strings.Repeat("    log('"+strings.Repeat("x", 90)+"')\n", 100) + "    charge()\n"
	secretPy = "connect('" + testKey + "')\nretry(1)\n"
	twoCRs   = strings.ReplaceAll(chargePy, "\n", "\r\r\n")
)

func plan(name string, limit int) string {
	return fmt.Sprintf("class %s:\n    def limit(self):\n        return %d\n", name, limit)
}

// A savedCase is a node that is saved, and what then happens to the files.
type savedCase struct {
	before       map[string]string // over a.py with chargePy
	cite, symbol string            // by default, all of charge
	after        map[string]string // with no text, a.py is removed
	want         string
}

// recite returns what --check makes of the node afterwards.
func (h savedCase) recite(t *testing.T) string {
	r := testRepo(t, map[string]string{"a.py": chargePy})
	r.secrets.add(testKey)
	writeFiles(t, r.root, h.before)
	if h.cite == "" {
		h.cite, h.symbol = "a.py:1-6", "charge"
	}
	n := savedAt(t, r, h.cite, h.symbol)
	equal(t, "unchanged", recite(t, r, n), h.cite)
	writeFiles(t, r.root, h.after)
	if h.after["a.py"] == "" {
		must(t, os.Remove(r.root+"/a.py"))
	}
	got := recite(t, r, n)
	lacks(t, got+n.Excerpt, testKey[:8])
	return got
}

func TestMovesAreFollowed(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	for name, h := range map[string]savedCase{
		"line endings": {
			after: files{"a.py": "\uFEFF" + strings.ReplaceAll(chargePy, "\n", "\r\n")}, want: "a.py:1-6",
		},
		"past a namesake": {
			before: files{"a.py": plan("Free", 10) + plan("Pro", 99)}, cite: "a.py:2-3", symbol: "Free.limit",
			after: files{"a.py": plan("Pro", 10) + plan("Free", 10)}, want: "a.py:5-6",
		},
		"a package qualifies it": {
			cite: "a.py:1-6", symbol: "billing.charge", after: files{"a.py": "\n" + chargePy}, want: "a.py:2-7",
		},
		"two CRs end each line": {
			before: files{"a.py": twoCRs}, after: files{"a.py": "\n" + twoCRs}, want: "a.py:2-7",
		},
		"a cut excerpt": {
			before: files{"a.py": longPy}, cite: "a.py:1-102", symbol: "run",
			after: files{"a.py": "\n" + longPy}, want: "a.py:2-103",
		},
		"a blanked excerpt": {
			before: files{"a.py": secretPy}, cite: "a.py:1-2", after: files{"a.py": "\n" + secretPy}, want: "a.py:2-3",
		},
		"the symbol decides": {
			cite: "a.py:5-6", symbol: "charge", after: files{"a.py": chargeWith("charge", "pay") + chargePy},
			want: "a.py:11-12",
		},
		"two copies shift": {
			before: files{"a.py": chargePy + chargePy}, cite: "a.py:7-12",
			after: files{"a.py": "\n" + chargePy + chargePy}, want: "a.py:8-13",
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, "location", h.recite(t), h.want) })
	}
}

func TestStaleNodesAreExplained(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	const changed, missing = "its lines have changed", "no such file"
	free := files{"a.py": plan("Free", 10)}
	for name, h := range map[string]savedCase{
		"an edit": {
			after: files{"a.py": "\n" + editedPy},
			want:  "charge is now at a.py:2-7\n    2 - if amount <= 0:\n    3 + if amount < 0:.",
		},
		"an edit in a part": {
			cite: "a.py:4-5", symbol: "charge", after: files{"a.py": "\n\n" + chargeWith("record", "note")},
			want: "a.py:3-8\n    5 - ledger.record(receipt)\n    7 + ledger.note(receipt).",
		},
		"a long insertion": {
			after: files{"a.py": chargeWith("    ledger", strings.Repeat("    wait()\n", 20)+"    ledger")},
			want:  "16 + wait()\n    and 8 more.",
		},
		"past the cut": {
			before: files{"a.py": longPy}, cite: "a.py:1-102", symbol: "run",
			after: files{"a.py": strings.Replace(longPy, "charge", "refund", 1)}, want: "run is now at a.py:1-102.",
		},
		"a secret where the line is cut": {
			after: files{"a.py": chargeWith("send(", "send("+strings.Repeat("_", 160)+testKey)}, want: "_[redacted]",
		},
		"a blanked secret": {
			before: files{"a.py": "url = 'pg://u:old4pw@h'\n"}, cite: "a.py:1",
			after: files{"a.py": "url = 'pg://u:new4pw@h'\n"}, want: changed,
		},
		"bytes that decode alike": {
			before: files{"a.py": "# \x81\n"}, cite: "a.py:1", after: files{"a.py": "# \x8d\n"}, want: changed,
		},
		"an edit in a moved file": {after: files{"b/a.py": editedPy}, want: "did you mean b/a.py?"},
		"a renamed symbol": {
			cite: "a.py:5-6", symbol: "charge", after: files{"a.py": chargeWith("charge", "pay")}, want: changed,
		},

		"deleted, with an older duplicate": {
			before: files{"b.py": chargePy}, after: files{"a.py": "def other():\n    pass\n"}, want: changed,
		},
		"its file is gone, and a namesake has the lines": {
			before: files{"lib/a.py": chargePy}, want: "did you mean lib/a.py?",
		},
		"a new copy": {after: files{"a.py": "\n" + chargePy + chargePy}, want: "may be a copy"},
		"one of two copies": {
			before: files{"a.py": chargePy + chargePy}, cite: "a.py:7-12", symbol: "charge",
			after: files{"a.py": chargePy + editedPy},
			want:  "at a.py:7-12\n    8 - if amount <= 0:\n    8 + if amount < 0:",
		},
		"one of many copies": {
			before: files{"a.py": strings.Repeat("x += 1\n", 99)}, cite: "a.py:1-3",
			after: files{"a.py": "x += 2\n" + strings.Repeat("x += 1\n", 98)}, want: "may be a copy",
		},

		"a namesake, with no owner named": {
			before: free, cite: "a.py:2-3", symbol: "limit",
			after: files{"a.py": plan("Free", 5) + plan("Pro", 10)}, want: "a.py:5-6 may be a copy",
		},
		"moved to a class that its owner may inherit from": {
			before: free, cite: "a.py:2-3", symbol: "Free.limit",
			after: files{"a.py": "class Free(Pro):\n    pass\n" + plan("Pro", 10)}, want: changed,
		},
		"another owner in another file": {
			before: free, cite: "a.py:2-3", symbol: "Free.limit", after: files{"b.py": plan("Pro", 10)}, want: missing,
		},
	} {
		t.Run(name, func(t *testing.T) { contains(t, h.recite(t)+".", "!the codemap is stale", h.want) })
	}
}

func TestAnEmptyFileIsSavedAndChecked(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"__init__.py": ""})
	n := savedAt(t, r, "__init__.py:1", "")
	equal(t, "cut", n.isCut(), false)
	equal(t, "unchanged", recite(t, r, n), "__init__.py:1")
	writeFiles(t, r.root, map[string]string{"__init__.py": "import a\n"})
	contains(t, recite(t, r, n), "its lines have changed")
}

// A map that was saved on a Mac may spell a file's name otherwise than the clone that checks it.
func TestASavedPathMayBeSpeltEitherWay(t *testing.T) {
	t.Parallel()
	const composed, decomposed = "caf\u00E9.py", "cafe\u0301.py"
	r := testRepo(t, map[string]string{composed: chargePy, "copy.py": chargePy})
	n := savedAt(t, r, composed+":1-6", "charge")
	must(t, os.Rename(r.root+"/"+composed, r.root+"/"+decomposed))
	equal(t, "location", decompose(recite(t, r, n)), decomposed+":1-6")
}

func TestAnExcerptMayBeRespeltButNotItsLines(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"a": "caf\u00E9\n"})
	n := savedAt(t, r, "a:1", "")
	n.Excerpt = "cafe\u0301"
	equal(t, "location", recite(t, r, n), "a:1")
	writeFiles(t, r.root, map[string]string{"a": n.Excerpt})
	contains(t, recite(t, r, n), "its lines have changed")
}

func TestLongReportIsCut(t *testing.T) {
	t.Parallel()
	m := &codemap{Nodes: slices.Repeat([]node{{Location: "gone:1"}}, maxFaults+2)}
	report := newChecker(testRepo(t, nil), quietConsole()).recheck(t.Context(), m).Error()
	equal(t, "nodes listed", strings.Count(report, "no such file"), maxFaults)
	contains(t, report, "102 of 102", "root\n  and 2 more")
}

func TestNodeEditedByHand(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"a.py": chargePy})
	n := savedAt(t, r, "a.py:1-6", "charge")
	contains(t, recite(t, r, node{Location: n.Location, Hash: n.Hash, Excerpt: "made up"}), "excerpt is not a copy")
	contains(t, recite(t, r, node{Location: n.Location, Hash: "xyz"}), "stale")
	contains(t, recite(t, r, node{Location: "a.py:1-999999999", Hash: n.Hash}), "its lines have changed")
	contains(t, recite(t, r, node{Location: "gone.py:0", Hash: n.Hash}), "!")
	contains(t, recite(t, r, node{Location: "gone.py:2-1", Hash: n.Hash}), "!")
	contains(t, recite(t, r, node{Location: "gone.py:2-1", Excerpt: "\n"}), "!")
	contains(t, recite(t, r, node{Location: "b/a.py:1"}), "no such file", "did you mean a.py?")
}

func TestNodeWithNoHash(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"old": "\ncaf\xe9 au lait\n" + testKey})
	equal(t, "a cut line", recite(t, r, node{Location: "old:1", Excerpt: "café" + ellipsis}), "old:2")

	r.secrets.add(testKey)
	m := &codemap{Nodes: []node{{Location: "old:2-3", Excerpt: "café au lait\n" + testKey}}}
	must(t, newChecker(r, quietConsole()).recheck(t.Context(), m))
	m.redact(r.secrets)
	equal(t, "once blanked", recite(t, r, m.Nodes[0]), "old:2-3")
	writeFiles(t, r.root, map[string]string{"old": "\ncaf\xe9 au lait\nanother key"})
	contains(t, recite(t, r, m.Nodes[0]), "its lines have changed")
}

func TestExcerptFollowsItsOwnCopy(t *testing.T) {
	t.Parallel()
	twin := func(name string) string {
		return "def " + name + "():\n" + strings.Repeat("    pass\n", 5) + "    return 1\n"
	}
	r := testRepo(t, map[string]string{"a.py": twin("inserted") + twin("mine") + twin("other")})
	equal(t, "location", recite(t, r, node{Location: "a.py:7", Symbol: "mine", Excerpt: "    return 1"}), "a.py:14")

	nodes := []node{
		{Location: "a.py:9", Symbol: "inserted", Excerpt: "    pass"},
		{Location: "a.py:2", Symbol: "mine", Excerpt: "    return 1\n"},
	}
	equal(t, "stale", newChecker(r, quietConsole()).recheck(t.Context(), &codemap{Nodes: nodes}), nil)
	equal(t, "locations", nodes[0].Location+" "+nodes[1].Location, "a.py:6 a.py:14")
}

// recite returns the location as --check would print it, or "!" and the error.
func recite(t *testing.T, r *repo, n node) string {
	m := &codemap{Nodes: []node{n}}
	if err := newChecker(r, quietConsole()).recheck(t.Context(), m); err != nil {
		return "!" + err.Error()
	}
	return m.Nodes[0].Location
}

// savedAt returns a node as --excerpts saves it.
func savedAt(t testing.TB, r *repo, location, symbol string) node {
	m := &codemap{Nodes: []node{{Location: location, Symbol: symbol}}}
	newChecker(r, quietConsole()).addExcerpts(t.Context(), m, callingAgent)
	return m.Nodes[0]
}

// A randomTree is three files of so few different lines that short ranges have copies.
type randomTree struct {
	*rand.Rand
	repo  *repo
	files map[string][]string
}

var randomNames = []string{"a.c", "b.c", "lib/c.c"}

func (tree *randomTree) shuffle(t *testing.T) {
	vocabulary := []string{"", "}", "\treturn 0;", "\tif (err)", "caf\xe9();", "key = " + testKey}
	tree.files = map[string][]string{}
	for _, name := range randomNames {
		for range 30 {
			line := vocabulary[tree.IntN(len(vocabulary))]
			if tree.IntN(4) == 0 {
				line = fmt.Sprintf("step_%d();", tree.IntN(1000))
			}
			tree.files[name] = append(tree.files[name], line)
		}
	}
	tree.write(t)
}

func (tree *randomTree) write(t *testing.T) {
	for name, lines := range tree.files {
		writeFiles(t, tree.repo.root, map[string]string{name: strings.Join(lines, "\n") + "\n"})
	}
}

// count is the brute-force search.
func (tree *randomTree) count(run []string) (n int) {
	for _, lines := range tree.files {
		for i := range len(lines) - len(run) + 1 {
			if slices.Equal(lines[i:i+len(run)], run) {
				n++
			}
		}
	}
	return n
}

// forRandomRanges saves lines [from, to) of a.c, and lets check change the tree. It says whether the case counted.
func forRandomRanges(t *testing.T, check func(tree *randomTree, saved node, from, to int) bool) {
	tree := &randomTree{Rand: rand.New(rand.NewPCG(14, 1)), repo: testRepo(t, nil)}
	tree.repo.secrets.add(testKey)
	counted := 0
	for range 100 {
		tree.shuffle(t)
		from := tree.IntN(20)
		to := from + 1 + tree.IntN(1+tree.IntN(10))
		if check(tree, savedAt(t, tree.repo, location{"a.c", from + 1, to}.String(), ""), from, to) {
			counted++
		}
	}
	equal(t, "enough cases counted", counted >= 40, true)
}

func TestAnyEditInARangeIsStale(t *testing.T) {
	t.Parallel()
	copied := 0
	forRandomRanges(t, func(tree *randomTree, saved node, from, to int) bool {
		lines := tree.files["a.c"]
		run := slices.Clone(lines[from:to])
		before := tree.count(run)
		at := from + tree.IntN(to-from)
		switch edit := tree.IntN(5); {
		case edit == 0:
			lines = slices.Delete(lines, at, at+1)
		case edit == 1 && at > from:
			lines = slices.Insert(lines, at, "inserted")
		case edit == 2 && at > from:
			lines[at], lines[from] = lines[from], lines[at]
		case edit == 3:
			lines[at] = " " + lines[at]
		default:
			lines[at] += ";"
		}
		tree.files["a.c"] = append(slices.Repeat([]string{"above"}, tree.IntN(3)), lines...)
		// Among repeated lines, an edit may spell the same run anew, or slide a copy into its place.
		if tree.count(run) >= before || slices.Equal(tree.files["a.c"][from:to], run) {
			return false
		}
		copied += min(tree.count(run), 1)
		if tree.IntN(2) == 0 { // a copy that is newer than the map
			tree.files["b.c"] = slices.Insert(tree.files["b.c"], tree.IntN(30), run...)
		}
		tree.write(t)
		contains(t, recite(t, tree.repo, saved), "!the codemap is stale")
		return true
	})
	equal(t, "some had copies", copied > 5, true)
}

func TestRangeMovedWholeIsFollowed(t *testing.T) {
	t.Parallel()
	forRandomRanges(t, func(tree *randomTree, saved node, from, to int) bool {
		run := slices.Clone(tree.files["a.c"][from:to])
		before := tree.count(run)
		tree.files["a.c"] = slices.Delete(tree.files["a.c"], from, to)
		at := tree.IntN(len(tree.files["a.c"]) + 1)
		tree.files["a.c"] = slices.Insert(tree.files["a.c"], at, run...)
		if before != 1 || tree.count(run) != 1 {
			return false
		}
		tree.write(t)
		equal(t, saved.Location, recite(t, tree.repo, saved), location{"a.c", at + 1, at + len(run)}.String())
		return true
	})
}

// After the save a method is moved, and perhaps edited. Copies and namesakes of its old text then appear anywhere.
func TestOnlyTheOwnersMethodIsFollowed(t *testing.T) {
	t.Parallel()
	types := map[string]string{ // four lines each, of which the third is the method's body
		".py": "class %s:\n    def limit(self):\n        return %d\n\n",
		".ts": "class %s {\n  limit() {\n    return %d\n}}\n",
		".go": "\nfunc (p *%s) limit() int {\n\treturn %d\n}\n",
	}
	rng, outcomes := rand.New(rand.NewPCG(3, 4)), map[bool]int{}
	for range 150 {
		ext := []string{".py", ".ts", ".go"}[rng.IntN(3)]
		r := testRepo(t, map[string]string{"a" + ext: fmt.Sprintf(types[ext], "Free", 10)})
		saved := savedAt(t, r, "a"+ext+":3", "Free.limit")

		edited, limit := rng.IntN(2) == 0, 10
		if edited {
			limit = 5
		}
		own := fmt.Sprintf(types[ext], "Free", limit)
		blocks := []string{own}
		for i := range rng.IntN(4) {
			blocks = slices.Insert(blocks, rng.IntN(len(blocks)+1), fmt.Sprintf(types[ext], fmt.Sprint("Pro", i), 10))
		}
		writeFiles(t, r.root, map[string]string{
			"a" + ext: strings.Join(blocks, ""), "b" + ext: fmt.Sprintf(types[ext], "Free", 10),
		})

		got := recite(t, r, saved)
		if edited {
			contains(t, got, "!the codemap is stale")
		} else {
			equal(t, fmt.Sprint(blocks), got, fmt.Sprintf("a%s:%d", ext, 3+4*slices.Index(blocks, own)))
		}
		outcomes[edited]++
	}
	equal(t, "both outcomes", min(outcomes[true], outcomes[false]) > 40, true)
}

// A recipeRepo is a repository in which the page's first commands have saved a map.
type recipeRepo struct {
	*testing.T
	page, root, url string
}

func newRecipeRepo(t *testing.T) *recipeRepo {
	needSandbox(t)
	_, url := serve(t, "finish")
	k := &recipeRepo{t, read(t, "docs/codemap.md"), testRepo(t, nil).root, url}
	k.setCode(0, "401")
	k.follow("Saved maps", true)
	return k
}

// setCode shifts the cited function down, and sets what it returns.
func (k *recipeRepo) setCode(shift int, status string) {
	code := strings.Repeat("\n", shift) + strings.Replace(sessionC, "401", status, 1)
	writeFiles(k, k.root, map[string]string{"session.c": code})
}

func (k *recipeRepo) run(script string, succeeds bool) string {
	k.Helper()
	cmd, _ := program(k, "sh", k.url, k.root, "-ec", script)
	out, err := cmd.CombinedOutput()
	equal(k, script+" succeeds, with\n"+string(out), err == nil, succeeds)
	return string(out)
}

// follow runs the first commands under a heading, and returns the map's file.
func (k *recipeRepo) follow(heading string, succeeds bool) string {
	k.Helper()
	m := regexp.MustCompile("(?s)# " + heading + "\n.*?```sh\n(.*?)```").FindStringSubmatch(k.page)
	if m == nil {
		k.Fatal("the page has no recipe " + heading)
	}
	k.run(m[1], succeeds)
	return read(k.T, k.root+"/map.json")
}

func TestRecipesForShiftedLines(t *testing.T) {
	t.Parallel()
	const ci, update = "Fail CI when lines have shifted", "Update the file"
	k := newRecipeRepo(t)
	k.follow(ci, true)
	k.setCode(40, "401")
	k.follow(ci, false)
	updated := k.follow(update, true)
	contains(t, updated, "session.c:48-55")
	k.follow(ci, true)
	k.setCode(40, "403")
	k.follow(ci, false)
	equal(t, "a stale map is kept", k.follow(update, false), updated)
}

func TestRecipesForAStaleMap(t *testing.T) {
	t.Parallel()
	k := newRecipeRepo(t)
	k.setCode(40, "403")
	report := k.run("lmg --check map.json", false)
	contains(t, k.page, "```\n"+report+"```")

	k.setCode(0, "403")
	advice := regexp.MustCompile(`(?m)^  lmg .*`).FindString(report)
	contains(t, k.run(advice, true), "return 403")
	contains(t, k.follow("Refresh a stale map", true), "return 403", `"question": "Where is session expiry handled?"`)
	k.run("lmg --check map.json", true)
}

func TestRecipeForAnOldMap(t *testing.T) {
	t.Parallel()
	k := newRecipeRepo(t)
	old := `{"summary": "s", "nodes": [{"id": "a", "location": "session.c:9-15", "description": "d", "excerpt": "{"}]}`
	must(t, os.WriteFile(k.root+"/map.json", []byte(old), 0o644))
	k.follow("Upgrade a map that has no hashes", true)
	k.setCode(0, "403")
	k.run("lmg --check map.json", false)
}
