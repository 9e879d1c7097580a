// Completing the end of a path.

package main

import (
	"fmt"
	"testing"
)

const refundView, postView = "def refund():\n    pass\n", "def post():\n    pass\n"

// settled is the verdict once the conversation has shown some files.
func settled(t *testing.T, c *checker, location, symbol, shown string) string {
	isShown := func(path string) bool { return wordSet(shown)[path] }
	return verdict(t, c.withShown(isShown), node{Location: location, Symbol: symbol})
}

func TestPathsAreCompleted(t *testing.T) {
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
		{"views.py:1", "post", "shop/views.py", "blog/views.py:1"},
		{"views.py:1", "refund", "old/shop/views.py blog/views.py", "old/shop/views.py:1"},
		{"list:1-2", "", "", "b/list:1-2"},
		{"list:1-2", "", "a/list", "a/list:1"},

		{"README:1", "", "", "README:1"},
		{"README:1", "", "README docs/README", "README:1"},
		{"README:1", "", "docs/README web/README", "README:1"},
		{"README:1", "", "docs/README", "docs/README:1"},
		{"./README:1", "", "docs/README", "README:1"},
		{"README:3", "", "", "docs/README:3"},

		{"views.py:1", "refund", "", "!give all of it: shop/views.py or old/shop/views.py"},
		{"views.py:1", "", "shop/views.py blog/views.py", "!give all of it: blog/views.py or shop/views.py"},
		{"README:2", "", "", "!docs/README or web/README"},
		{"README:9", "", "", "!the file has only 1 lines"},
		{"session.c:8", "absent", "", `!in src/session.c, "absent" is not in this file`},
		{"views.py:9", "", "blog/views.py", "!in blog/views.py, the file has only 2 lines"},
		{"views.py:1", "absent", "", "!none of the files that end so; give the whole path: blog/views.py or"},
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

func TestACutListingSettlesOnlyWhatWasShown(t *testing.T) {
	c := newChecker(testRepo(t, map[string]string{"shop/views.py": refundView}), quietConsole())
	c.listFiles(t.Context()).complete = false
	contains(t, settled(t, c, "views.py:1", "refund", ""), "!", "give all of it: shop/views.py")
	equal(t, "shown", settled(t, c, "views.py:1", "refund", "shop/views.py"), "shop/views.py:1")
}

func TestManyNamesakes(t *testing.T) {
	files := map[string]string{}
	for i := range maxNamesakesTried + 2 {
		files[fmt.Sprintf("p%d/views.py", i)] = postView
	}
	c := newChecker(testRepo(t, files), quietConsole())
	contains(t, settled(t, c, "views.py:1", "post", ""), "!", "p0/views.py or", "or one of 494 more")
	equal(t, "shown", settled(t, c, "views.py:1", "post", "p77/views.py"), "p77/views.py:1")
}

func TestAWholePathThatWasShownNeedsNoListing(t *testing.T) {
	r := testRepo(t, map[string]string{"shop/views.py": refundView})
	c := newChecker(r, quietConsole()).withShown(func(string) bool { return true })
	equal(t, "false nodes", len(c.verify(t.Context(), []node{{Location: "shop/views.py:1"}})), 0)
	equal(t, "listed", c.listing != nil, false)
}
