// How --check follows a saved codemap, and what it says of a stale one.

package main

import (
	"os"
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
)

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
	type files = map[string]string
	for name, h := range map[string]savedCase{
		"to another file":  {after: files{"b/c.ts": "\n" + chargePy}, want: "b/c.ts:2-7"},
		"a page quotes it": {after: files{"b.py": chargePy, "map.md": chargePy}, want: "b.py:1-6"},
		"line endings": {
			after: files{"a.py": "\uFEFF" + strings.ReplaceAll(chargePy, "\n", "\r\n")}, want: "a.py:1-6",
		},
		"a stub stays": {
			after: files{"a.py": "def charge(card, amount):\n    return b.charge()\n", "b.py": chargePy},
			want:  "b.py:1-6",
		},
		"an import stays": {
			cite: "a.py:4-5", symbol: "charge",
			after: files{"a.py": "from b import charge\n", "b.py": chargePy}, want: "b.py:4-5",
		},
		"a cut excerpt": {
			before: files{"a.py": longPy}, cite: "a.py:1-102", symbol: "run",
			after: files{"b.py": longPy}, want: "b.py:1-102",
		},
		"an empty excerpt": {
			before: files{"a.py": secretPy}, cite: "a.py:1-2",
			after: files{"b.py": secretPy}, want: "b.py:1-2",
		},
		"the symbol decides": {
			before: files{"b.py": chargeWith("charge", "pay")}, cite: "a.py:5-6", symbol: "charge",
			after: files{"c.py": chargePy}, want: "c.py:5-6",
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
	type files = map[string]string
	const diff = "\n    2 - if amount <= 0:\n    2 + if amount < 0:"
	for name, h := range map[string]savedCase{
		"an edit": {
			after: files{"a.py": editedPy}, want: "have changed\n    charge is now at a.py:1-6" + diff,
		},
		"an edit and a move": {after: files{"a.py": "pass\n", "b.py": editedPy}, want: "may now be at b.py:1-6" + diff},
		"a newer copy":       {after: files{"a.py": editedPy, "v1.py": chargePy}, want: "a copy at v1.py:1-6"},
		"an older copy":      {before: files{"vendor/a.py": chargePy}, want: "a copy at vendor/a.py:1-6"},
		"two matches":        {after: files{"b.py": chargePy, "c.py": chargePy}, want: "a copy at b.py:1-6, c.py:1-6"},
		"one line": {
			cite:  "a.py:2",
			after: files{"a.py": "\n" + editedPy}, want: "are a.py:3\n    2 - if amount <= 0:\n    3 + if amount < 0:",
		},
		"an edit in a moved file": {
			cite: "a.py:2", symbol: "charge",
			after: files{"b/a.py": editedPy}, want: "did you mean b/a.py?\n    charge may now be at b/a.py:1-6" + diff,
		},
		"past the cut": {
			before: files{"a.py": longPy}, cite: "a.py:1-102", symbol: "run",
			after: files{"a.py": strings.Replace(longPy, "charge", "refund", 1)},
			want:  "run is now at a.py:1-102\n    the excerpt is cut at line 59",
		},
		"beside a secret": {
			before: files{"a.py": secretPy}, cite: "a.py:1-2",
			after: files{"a.py": strings.Replace(secretPy, "1)", "2)", 1)}, want: "no copy of the lines",
		},
		"a secret where the line is cut": {
			after: files{"a.py": chargeWith("send(", "send("+strings.Repeat("_", 160)+testKey)}, want: "_[redacted]",
		},
		"a password in a URL": {
			before: files{"a.py": "db()\nurl = 'pg://u:old4pw@h'\n"}, cite: "a.py:1-2",
			after: files{"a.py": "db()\nurl = 'pg://u:new4pw@h'\n"}, want: "the excerpt is cut at line 1",
		},
		"bytes that decode alike": {
			before: files{"a.py": "# \x81\n"}, cite: "a.py:1",
			after: files{"a.py": "# \x8d\n"}, want: "its lines have changed",
		},
		"one of two copies": {
			before: files{"a.py": chargePy + chargePy}, cite: "a.py:7-12", symbol: "charge",
			after: files{"a.py": chargePy + editedPy},
			want:  "at a.py:7-12\n    8 - if amount <= 0:\n    8 + if amount < 0:",
		},
		"one of many copies": {
			before: files{"a.py": strings.Repeat("x += 1\n", 99)}, cite: "a.py:1-3",
			after: files{"a.py": "x += 2\n" + strings.Repeat("x += 1\n", 98)}, want: "a copy of them in the same file",
		},
		"only in unlisted files": {
			after: files{"a.py": "pass\n", ".env": chargePy, "out/a.py": chargePy, ".gitignore": "out\n"},
			want:  "have changed\n    no similar lines were found",
		},
		"a renamed symbol": {
			cite: "a.py:5-6", symbol: "charge",
			after: files{"a.py": chargeWith("charge", "pay")},
			want:  "belong to its symbol\n    the most similar lines are",
		},
	} {
		t.Run(name, func(t *testing.T) { contains(t, h.recite(t), "!the codemap is stale", h.want) })
	}
}

func TestAnEmptyFileIsSavedAndChecked(t *testing.T) {
	r := testRepo(t, map[string]string{"__init__.py": ""})
	n := savedAt(t, r, "__init__.py:1", "")
	equal(t, "cut", n.isCut(), false)
	equal(t, "unchanged", recite(t, r, n), "__init__.py:1")
	writeFiles(t, r.root, map[string]string{"__init__.py": "import a\n"})
	contains(t, recite(t, r, n), "its lines have changed")
}

// A map that was saved on a Mac may spell a file's name otherwise than the clone that checks it.
func TestASavedPathMayBeSpeltEitherWay(t *testing.T) {
	const composed, decomposed = "caf\u00E9.py", "cafe\u0301.py"
	r := testRepo(t, map[string]string{composed: chargePy, "copy.py": chargePy})
	n := savedAt(t, r, composed+":1-6", "charge")
	must(t, os.Rename(r.root+"/"+composed, r.root+"/"+decomposed))
	equal(t, "location", decompose(recite(t, r, n)), decomposed+":1-6")
}

func TestAnExcerptMayBeRespeltButNotItsLines(t *testing.T) {
	r := testRepo(t, map[string]string{"a": "caf\u00E9\n"})
	n := savedAt(t, r, "a:1", "")
	n.Excerpt = "cafe\u0301"
	equal(t, "location", recite(t, r, n), "a:1")
	writeFiles(t, r.root, map[string]string{"a": n.Excerpt})
	contains(t, recite(t, r, n), "its lines have changed")
}

func TestLongReportIsCut(t *testing.T) {
	m := &codemap{Nodes: slices.Repeat([]node{{Location: "gone:1"}}, maxFaults+2)}
	report := newChecker(testRepo(t, nil), quietConsole()).recheck(t.Context(), m).Error()
	equal(t, "nodes listed", strings.Count(report, "no such file"), maxFaults)
	contains(t, report, "102 of 102", "root\n  and 2 more")
}

func TestLongChangeIsCut(t *testing.T) {
	longer := chargeWith("    ledger", strings.Repeat("    wait()\n", 20)+"    ledger")
	h := savedCase{after: map[string]string{"a.py": longer}}
	contains(t, h.recite(t), "\n    12 + wait()\n    … and 12 more")
}

// The hash is saved, so its value is part of the format.
func TestHashNeverChanges(t *testing.T) {
	r := testRepo(t, map[string]string{"a": "a\r\n\n123456789"})
	equal(t, "the length and CRC-32C of one line", savedAt(t, r, "a:3", "").Hash, "0000000ae3069283")
	equal(t, "three lines", savedAt(t, r, "a:1-3", "").Hash, "ba3fe882df62d033")
}

func TestNodeEditedByHand(t *testing.T) {
	r := testRepo(t, map[string]string{"a.py": chargePy})
	n := savedAt(t, r, "a.py:1-6", "charge")
	contains(t, recite(t, r, node{Location: n.Location, Hash: n.Hash, Excerpt: "made up"}), "excerpt is not a copy")
	contains(t, recite(t, r, node{Location: n.Location, Hash: "xyz"}), "hash is not one that lmg wrote")
	contains(t, recite(t, r, node{Location: "a.py:1-999999999", Hash: n.Hash}), "its lines have changed")
	contains(t, recite(t, r, node{Location: "gone.py:0", Hash: n.Hash}), "!")
	contains(t, recite(t, r, node{Location: "gone.py:2-1", Hash: n.Hash}), "!")
	contains(t, recite(t, r, node{Location: "gone.py:2-1", Excerpt: "\n"}), "!")
	contains(t, recite(t, r, node{Location: "b/a.py:1"}), "no such file", "did you mean a.py?")
}

func TestNodeWithNoHash(t *testing.T) {
	r := testRepo(t, map[string]string{"a.py": "pass\n", "b.py": chargePy, "old": "\ncaf\xe9 au lait\n" + testKey})
	start := strings.Join(strings.Split(chargePy, "\n")[:3], "\n")
	equal(t, "another file", recite(t, r, node{Location: "a.py:11-16", Excerpt: start}), "b.py:1-6")
	contains(t, recite(t, r, node{Location: "a.py:6", Excerpt: "    return receipt"}), "!", "a copy at b.py:6")
	equal(t, "a cut line", recite(t, r, node{Location: "old:1", Excerpt: "café" + ellipsis}), "old:2")

	r.secrets.add(testKey)
	m := &codemap{Nodes: []node{{Location: "old:2-3", Excerpt: "café au lait\n" + testKey}}}
	must(t, newChecker(r, quietConsole()).recheck(t.Context(), m))
	equal(t, "a secret is cut off", m.Nodes[0].Excerpt, "café au lait")
	writeFiles(t, r.root, map[string]string{"old": "\ncaf\xe9 au lait\nanother key"})
	contains(t, recite(t, r, m.Nodes[0]), "its lines have changed")
}

func TestRefreshAdvice(t *testing.T) {
	for _, c := range []struct{ question, root, file, want string }{
		{"Why's it $0?", ".", "map.json", `attached:` + "\n" + `  lmg --excerpts 'Why'\''s it $0?' - < map.json`},
		{"-v does what?", "my repo", "a b.json", `lmg --excerpts -C 'my repo' -- '-v does what?' - < 'a b.json'`},
		{"", "", "-", "as map.json, and type your question for QUESTION:\n  lmg --excerpts QUESTION - < map.json"},
	} {
		contains(t, (&staleError{question: c.question}).refreshAdvice(c.root, c.file), c.want)
	}
}

func TestStaleMapTellsOfMissingFiles(t *testing.T) {
	c := newChecker(testRepo(t, map[string]string{"a": "x\n"}), quietConsole())
	for second, want := range map[string]bool{"c:1": true, "a:1": true, "a:9": false} {
		err := c.recheck(t.Context(), &codemap{Nodes: []node{{Location: "b:1"}, {Location: second}}})
		equal(t, second, err.(*staleError).filesMissing, want)
	}
}

func TestExcerptFollowsItsOwnCopy(t *testing.T) {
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
	newChecker(r, quietConsole()).addExcerpts(t.Context(), m)
	return m.Nodes[0]
}
