// How --check follows a saved codemap, and what it says of a stale one.

package main

import (
	"os"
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

func TestRecheck(t *testing.T) {
	type files = map[string]string
	const gone = "" // as a file's text
	edited := strings.Replace(chargePy, "<= 0", "< 0", 1)
	long := "def run():\n" + strings.Repeat("    log('"+strings.Repeat("x", 90)+"')\n", 100) + "    charge()\n"
	secret := "connect('" + testKey + "')\nretry(1)\n"
	for name, c := range map[string]struct {
		before, after files // beside a.py with chargePy
		cite          string
		symbol        string
		want          []string // the location, or "!" and parts of the report
	}{
		"another file": {nil, files{"a.py": gone, "b/c.ts": "\n" + chargePy}, "a.py:1-6", "charge", []string{"b/c.ts:2-7"}},
		"old file stays": {nil, files{"a.py": "from b import charge\n", "b.py": chargePy}, "a.py:4-5", "charge",
			[]string{"b.py:4-5"}},
		"a stub stays": {nil, files{"a.py": "def charge(card, amount):\n    return b.charge()\n", "b.py": chargePy},
			"a.py:1-6", "charge", []string{"b.py:1-6"}},
		"cut excerpt":   {files{"a.py": long}, files{"a.py": gone, "b.py": long}, "a.py:1-102", "run", []string{"b.py:1-102"}},
		"empty excerpt": {files{"a.py": secret}, files{"a.py": gone, "b.py": secret}, "a.py:1-2", "", []string{"b.py:1-2"}},
		"line endings": {nil, files{"a.py": "\uFEFF" + strings.ReplaceAll(chargePy, "\n", "\r\n")}, "a.py:1-6", "",
			[]string{"a.py:1-6"}},
		"a page quotes it": {nil, files{"a.py": gone, "b.py": chargePy, "map.md": chargePy}, "a.py:1-6", "charge",
			[]string{"b.py:1-6"}},
		"the symbol decides": {files{"b.py": strings.Replace(chargePy, "charge", "pay", 1)},
			files{"a.py": gone, "c.py": chargePy}, "a.py:5-6", "charge", []string{"c.py:5-6"}},
		"twins shift": {files{"a.py": chargePy + chargePy}, files{"a.py": "\n" + chargePy + chargePy}, "a.py:7-12", "charge",
			[]string{"a.py:8-13"}},

		"edit": {nil, files{"a.py": "\n\n" + edited}, "a.py:1-6", "charge", []string{"!",
			"a.py:1-6: its lines have changed\n    charge is now at a.py:3-8\n    2 - if amount <= 0:\n    4 + if amount < 0:"}},
		"edit of one line": {nil, files{"a.py": "\n" + edited}, "a.py:2", "",
			[]string{"!", "similar lines are a.py:3\n    2 - if amount <= 0:\n    3 + if amount < 0:"}},
		"edit and move": {nil, files{"a.py": "pass\n", "b.py": edited}, "a.py:1-6", "charge",
			[]string{"!", "charge may now be at b.py:1-6", "2 + if amount < 0:"}},
		"edit in a moved file": {nil, files{"a.py": gone, "b/a.py": edited}, "a.py:2", "charge",
			[]string{"!", "no such file\n    charge may now be at b/a.py:1-6", "2 + if amount < 0:"}},
		"edit past the cut": {files{"a.py": long}, files{"a.py": strings.Replace(long, "charge", "refund", 1)}, "a.py:1-102",
			"run", []string{"!", "run is now at a.py:1-102\n    the rest, from where the excerpt is cut at line 59"}},
		"edit beside a secret": {files{"a.py": secret}, files{"a.py": strings.Replace(secret, "1)", "2)", 1)}, "a.py:1-2", "",
			[]string{"!", "no copy of the lines"}},
		"a secret comes in": {nil, files{"a.py": strings.Replace(chargePy, "send(", "send("+strings.Repeat("_", 160)+testKey, 1)},
			"a.py:1-6", "charge", []string{"!", "_[redacted]"}},
		"edit of undecodable bytes": {files{"a.py": "# \x81\n"}, files{"a.py": "# \x8d\n"}, "a.py:1", "", []string{"!"}},
		"edit of one twin": {files{"a.py": chargePy + chargePy}, files{"a.py": chargePy + edited}, "a.py:7-12", "charge",
			[]string{"!", "a copy of them in the same file", "8 + if amount < 0:"}},
		"removed, with an older copy": {files{"vendor/a.py": chargePy}, files{"a.py": gone}, "a.py:1-6", "charge",
			[]string{"!", "a copy at vendor/a.py:1-6"}},
		"edit, with a newer copy": {nil, files{"a.py": edited, "v1.py": chargePy}, "a.py:1-6", "charge",
			[]string{"!", "a copy at v1.py:1-6", "2 + if amount < 0:"}},
		"two matches": {nil, files{"a.py": gone, "b.py": chargePy, "c.py": chargePy}, "a.py:1-6", "charge",
			[]string{"!", "b.py:1-6, c.py:1-6"}},
		"only in hidden files": {nil, files{"a.py": "pass\n", ".env": chargePy, "out/a.py": chargePy, ".gitignore": "out\n"},
			"a.py:1-6", "charge", []string{"!", "little of its code is left in a.py"}},
		"renamed": {nil, files{"a.py": strings.Replace(chargePy, "charge", "pay", 1)}, "a.py:5-6", "charge",
			[]string{"!", "no longer belong to its symbol", "a.py:5-6"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := testRepo(t, files{"a.py": chargePy})
			r.secrets.add(testKey)
			writeFiles(t, r.root, c.before)
			n := savedAt(t, r, c.cite, c.symbol)
			equal(t, "unchanged", recite(t, r, n), c.cite)
			writeFiles(t, r.root, c.after)
			if text, named := c.after["a.py"]; named && text == gone {
				must(t, os.Remove(r.root+"/a.py"))
			}
			got := recite(t, r, n)
			if c.want[0] != "!" {
				equal(t, "location", got, c.want[0])
			}
			contains(t, got, c.want...)
			lacks(t, got+n.Excerpt, testKey[:8])
		})
	}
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
		{"", "", "-", "saved as map.json, and type your question for QUESTION:\n  lmg --excerpts QUESTION - < map.json"},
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

	nodes := []node{{Location: "a.py:9", Symbol: "inserted", Excerpt: "    pass"}, {Location: "a.py:2", Symbol: "mine", Excerpt: "    return 1\n"}}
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
