// The ways to spell a symbol.

package main

import (
	"strings"
	"testing"
)

// holdsAsCited takes no repair for an answer.
func holdsAsCited(t *testing.T, r *repo, location, symbol string) bool {
	return cite(t, r, node{Location: location, Symbol: symbol}) == location
}

// In each spelling only NAME decides, though the file has all the other words.
func TestOnlyTheNameOfASignatureCounts(t *testing.T) {
	for _, spelling := range []string{
		"NAME()", "NAME(...)", "NAME(…)", "NAME (a, b)", "NAME(a, b", "NAME(timeout=1.0)",
		`NAME(sep=")", end="a b c")`, `NAME("hello world")`, "NAME(a)(b)", "NAME<...>", "NAME[T any](s []T) []T",
		"NAME{...}", "NAME...", "NAME:", "NAME?", "`NAME(a)`", "NAME = 30", "NAME: int = 3", "NAME :: Int -> Int",
		"<NAME />", "(NAME)", "[tool.NAME]", "NAME (handler)",
		"async def NAME(self, a: int = 3) -> dict[str, int] | None:", "@app.route('/x') def NAME()",
		"func (s *Server) NAME(f func(a)) (n int, err error)", "(*Server).NAME", "(s *Server) NAME(a)",
		"Server().NAME(a)", "pub(crate) fn NAME<F: Fn(u8) -> bool>(f: F) -> impl Future where F: Send",
		"Server::<T>::NAME", "$this->NAME($a)", "public static <T> List<T> NAME(T[] a) throws IOException, Other",
		"Result Server::NAME(int a) const noexcept override", "void (*NAME)(int)", "static struct conn *NAME(int fd)",
		"export const NAME = async (a) => {", "Server#NAME(a)", "fun String.NAME(a: Int = 1): Unit",
		"type NAME struct", "NAME method", "class NAME(Base):", "class NAME extends Base",
		"impl<T> Future for NAME<T>", "CREATE OR REPLACE FUNCTION app.NAME(a int) RETURNS SETOF users",
		"GET /users/NAME",
	} {
		others := strings.ReplaceAll(spelling, "NAME", " ")
		r := testRepo(t, map[string]string{"a.txt": others + "\nWait\n"})
		for name, want := range map[string]bool{"Wait": true, "Absent": false} {
			symbol := strings.ReplaceAll(spelling, "NAME", name)
			equal(t, symbol, holdsAsCited(t, r, "a.txt:1-2", symbol), want)
		}
	}
}

func TestOperators(t *testing.T) {
	r := testRepo(t, map[string]string{"a.rb": "def []=(k, v)\ndef <=>(other)\noperator==(a)\n"})
	for symbol, want := range map[string]bool{
		"Table#[]=": true, "Table#[]=(k, v)": true, "<=>": true, "def <=>(other)": true, "(<=>)": true,
		"Table::operator==(a)": true, "Table#<<": false, "+": false, "(...)": false,
	} {
		equal(t, symbol, holdsAsCited(t, r, "a.rb:1-3", symbol), want)
	}
}

const titledTests = `describe("UserService", () => {
  it("creates a user", () => {
    const token = expired()
    rejects(user, "an")
    check()
    done()
  })
  test('doesn\'t call save() for a non admin', () => {
  })
  it("works", () => {
  })
})
`

func TestEveryWordOfATitleCounts(t *testing.T) {
	r := testRepo(t, map[string]string{
		"a.ts": titledTests,
		"A.kt": "class UserTest {\n  fun `creates a user`() {\n    make(user)\n  }\n  fun size() = 1\n}\n",
	})
	for _, c := range []struct {
		location      string
		held, refused []string
	}{
		{"a.ts:2-7", []string{
			"creates a user", `"creates a user"`, `it("creates a user")`, "test('Creates a user', () => {",
			"it creates a user", `it "creates a user" do`, "UserService > creates a user",
			"UserService creates a user", `describe("UserService")`,
		}, []string{
			"rejects an expired token for a user", "deletes user", "creates an admin", `it("deletes a user")`,
			`it("fails")`, `it.each([1, 2])("deletes a user")`, "never creates a user", "Billing > creates a user",
			"creates: a new admin user", "check() throws for every user", "`deletes a user`", "works",
			"creates token", "user: rejects tokens",
		}},
		{"a.ts:6", []string{"creates a user", "UserService › creates a user"}, []string{"deletes a user"}},
		{"a.ts:8-9", []string{"doesn't call save() for a non admin"}, []string{"doesn't call save() for a admin"}},
		{"a.ts:10-11", []string{"works", `it("works")`}, []string{"creates a user"}},
		{"A.kt:5", []string{"UserTest size"}, []string{"OtherTest size"}},
		{"A.kt:2-4", []string{
			"`creates a user`", "fun `creates a user`()", "UserTest.`creates a user`", "UserTest creates a user",
		}, []string{
			"`deletes a user`", "fun `deletes user`()", "UserTest.`deletes user`()", "deletes a user()",
		}},
	} {
		for _, symbol := range c.held {
			equal(t, c.location+" "+symbol, holdsAsCited(t, r, c.location, symbol), true)
		}
		for _, symbol := range c.refused {
			equal(t, c.location+" "+symbol, holdsAsCited(t, r, c.location, symbol), false)
		}
	}
}

func TestAFileNamesItsComponent(t *testing.T) {
	const gap = "\n\n\n\n\n"
	for _, c := range []struct {
		file, text, symbol string
		want               bool
	}{
		{"UserCard.vue", "<div/>\n", "UserCard", true},
		{"UserCard.vue", "<div/>" + gap + "name: 'UserCard',\n", "<UserCard>", true},
		{"user-card.svelte", "<div/>\n", "UserCard component", true},
		{"user-card.component.html", "<div/>\n", "UserCardComponent", true},
		{"UserCard/index.tsx", "export default () => null\n", "UserCard", true},
		{"app/billing/__init__.py", "pass\n", "app.billing", true},
		{"config.yml", "a: 1\n", "config.yml", true},
		{"UserCard.vue", "<div/>\n", "Card", false},
		{"UserCard.vue", "<div/>\n", "UserCard.save", false},
		{"parse.go", "package a\n", "parse()", false},
		{"parse.go", "package a" + gap + "func Parse() {\n}\n", "Parse", false},
	} {
		r := testRepo(t, map[string]string{c.file: c.text})
		equal(t, c.file+" "+c.symbol, holdsAsCited(t, r, c.file+":1", c.symbol), c.want)
	}
}

// unicodeTwins are the same words, composed and decomposed.
var unicodeTwins = [][2]string{
	{"caf\u00E9", "cafe\u0301"},
	{"vi\u1EC7t", "vie\u0323\u0302t"},
	{"мо\u0439", "мои\u0306"},
	{"\u30C7ータ", "\u30C6\u3099ータ"},
	{"\u0BAA\u0BCAன", "\u0BAA\u0BC6\u0BBEன"},
	{"\uAC00\uD7A3", "\u1100\u1161\u1112\u1175\u11C2"},
	{"\uD55C\uAD6D\uC5B4", "\u1112\u1161\u11AB\u1100\u116E\u11A8\u110B\u1165"},
}

func TestNamesInAnyEncoding(t *testing.T) {
	r := testRepo(t, map[string]string{"a.py": "def gr\xF6\xDFe(x):\n  a\n  b\n  c\n  d\n  caf\xE9s\n# 调用wait函数\n"})
	for symbol, want := range map[string]bool{"größe": true, "grüße": false, "café": false} {
		equal(t, symbol, holdsAsCited(t, r, "a.py:6", symbol), want)
	}
	equal(t, "between Chinese words", holdsAsCited(t, r, "a.py:7", "wait"), true)

	for _, twins := range unicodeTwins {
		for i, saved := range twins {
			cited := twins[1-i]
			r := testRepo(t, map[string]string{saved + "/" + saved + "s.py": "def " + saved + "():\n"})
			got := cite(t, r, node{Location: cited + "/" + cited + "s.py:1", Symbol: cited})
			equal(t, "the location", decompose(got), twins[1]+"/"+twins[1]+"s.py:1")
			equal(t, "it is on disk", exists(r.root+"/"+strings.TrimSuffix(got, ":1")), true)
		}
	}
	r = testRepo(t, map[string]string{"cafe\u0301.py": "x\n"})
	contains(t, cite(t, r, node{Location: "caf\u00E8.py:1"}), "!there is no such file")
	contains(t, cite(t, r, node{Location: "lib/caf\u00E9.py:1"}), "did you mean cafe\u0301.py?")
}
