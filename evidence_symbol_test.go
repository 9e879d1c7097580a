// The ways to spell a symbol, and the declarations that it may name.

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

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
	t.Parallel()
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

// holdsAsCited takes no repair for an answer.
func holdsAsCited(t *testing.T, r *repo, location, symbol string) bool {
	return cite(t, r, node{Location: location, Symbol: symbol}) == location
}

// In each spelling only NAME decides, though the file has all the other words.
func TestOnlyTheNameOfASignatureCounts(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{
		"NAME()", "NAME(...)", "NAME(…)", "NAME (a, b)", "NAME(a, b", "NAME(timeout=1.0)",
		`NAME(sep=")", end="a b c")`, `NAME("hello world")`, "NAME(a)(b)", "NAME<...>", "NAME[T any](s []T) []T",
		"NAME{...}", "NAME...", "NAME:", "NAME?", "`NAME(a)`", "NAME = 30", "NAME: int = 3", "NAME :: Int -> Int",
		"<NAME />", "(NAME)", "[tool.NAME]", "NAME (handler)",
		"async def NAME(self, a: int = 3) -> dict[str, int] | None:", "@app.route('/x') def NAME()",
		"func (s *Server) NAME(f func(a)) (n int, err error)", "(*Server).NAME", "(s *Server) NAME(a)",
		"Server().NAME(a)", "pub(crate) fn NAME<F: Fn(u8) -> bool>(f: F) -> impl Future where F: Send",
		"Server::<T>::NAME", "$this->NAME($a)", "public static <T> List<T> NAME(T[] a) throws IOException, Other",
		"Result Server::NAME(int a) const noexcept override", "static struct conn *NAME(int fd)",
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
	t.Parallel()
	r := testRepo(t, map[string]string{"a.rb": "class Table; def []=(k, v)\ndef <=>(other)\noperator==(a)\n"})
	for symbol, want := range map[string]bool{
		"Table#[]=": true, "Table#[]=(k, v)": true, "[]=": true, "<=>": true, "def <=>(other)": true,
		"Table::operator==(a)": true, "List#<<": false, "+": false, "(...)": false,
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
	t.Parallel()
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
			"`deletes a user`", "works",
		}},
		{"a.ts:6", []string{"creates a user", "UserService › creates a user"}, []string{"deletes a user"}},
		{"a.ts:8-9", []string{"doesn't call save() for a non admin"}, []string{"doesn't call load() for a non admin"}},
		{"a.ts:10-11", []string{"works", `it("works")`}, []string{"creates a user"}},
		{"A.kt:5", []string{"UserTest size"}, []string{"OtherTest size"}},
		{"A.kt:2-4", []string{
			"`creates a user`", "fun `creates a user`()", "UserTest.`creates a user`", "UserTest creates a user",
		}, []string{
			"`deletes a user`", "fun `deletes user`()", "UserTest.`deletes user`()",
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

func TestANamesakeIsNotTheSymbol(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"a.py": "class Free:\n  def limit(self):\n    return 1\nclass Pro(Free):\n  def limit(self):\n    return 2\n" +
			"def use(plan):\n  plan.limit(\n    3)\nclass Trial(Pro):\n  pass\n",
		"a.cc": "int Free<T>::\nlimit() {\n  return 1;\n}\nint Pro::limit() {\n  return 2;\n}\n",
		"a.go": "func (f *Free) limit() int {\n\treturn 1\n}\nfunc (p *Pro[T]) limit(f Free) int {\n\treturn 2\n}\n",
	})
	for cited, want := range map[string]bool{
		"a.py:2-3 Free.limit": true, "a.py:6 Pro.limit": true, "a.py:6 limit": true, "a.py:1-6 Free.limit": true,
		"a.py:6 Trial.limit":  true, // it inherits it
		"a.py:8-9 Free.limit": true, // a call
		"a.py:6 Free.limit":   false, "a.py:2-3 Pro#limit": false, "a.py:6 Gone.limit": false,
		"a.cc:3 Free::limit": true, "a.cc:6 Pro::limit": true, "a.cc:6 Free::limit": false,
		"a.go:2 (*Free).limit": true, "a.go:5 Pro.limit": true, "a.go:5 func (f *Free) limit() int": false,
	} {
		location, symbol, _ := strings.Cut(cited, " ")
		equal(t, cited, holdsAsCited(t, r, location, symbol), want)
	}
}

func TestDecoratorsAndCommentsBelongToTheirDefinition(t *testing.T) {
	t.Parallel()
	option := "@option(\n    'port',\n    default=80,\n)\n"
	r := testRepo(t, map[string]string{
		"cli.py": "limit = 1\n\n" + strings.Repeat(option, 3) + "def serve():\n    pass\n\ndef stop():\n    serve()\n",
		"a.go":   "package a\n\n" + strings.Repeat("// More.\n", 8) + "func Serve() {\n}\n",
	})
	for _, c := range []struct {
		location, symbol string
		holds            bool
	}{
		{"cli.py:3-6", "serve", true},
		{"cli.py:5", "cli.serve", true},
		{"a.go:3-4", "Serve", true},
		{"cli.py:3-6", "stop", false},
		{"cli.py:3-6", "Other.serve", false},
		{"cli.py:1", "serve", false},
		{"a.go:1", "Serve", false},
	} {
		equal(t, c.location+" "+c.symbol, holdsAsCited(t, r, c.location, c.symbol), c.holds)
	}
}

func TestASymbolWithNoLinesIsItsDeclaration(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"a.py": "# limit is below\nMAX = 3\n" + plan("Free", 10) + plan("Pro", 99) + "print(MAX)\n",
		"a.ts": titledTests,
	})
	for cited, want := range map[string]string{
		"a.py MAX": "a.py:2", "a.py Free": "a.py:3-5", "a.py Pro.limit": "a.py:7-8", "a.py limit": "a.py:4-8",
		"a.py print": "a.py:1-9", "a.ts creates a user": "a.ts:2-7",
	} {
		file, symbol, _ := strings.Cut(cited, " ")
		equal(t, cited, cite(t, r, node{Location: file, Symbol: symbol}), want)
	}
}

func TestAFileNamesItsComponent(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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

// A repaired location passes; checking twice changes nothing; inserted text moves a location by just that much.
func TestEvidenceProperties(t *testing.T) {
	t.Parallel()
	r, files := declarations(t)
	rng, passed, repaired := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 300 {
		f := files[rng.IntN(len(files))]
		lines := slices.Collect(strings.Lines(string(f.Data)))
		first := 1 + rng.IntN(len(lines))
		written := fmt.Sprintf([]string{"%s:%d-%d", "./%s#L%d-L%d"}[rng.IntN(2)], f.Name, first, first+rng.IntN(9))
		nodes := []node{{Location: written, Symbol: []string{"target", "INSIDE", ""}[rng.IntN(3)]}}
		if newChecker(r, quietConsole()).verify(t.Context(), nodes) != nil {
			continue
		}
		passed++
		if nodes[0].Location != written {
			repaired++
		}
		equal(t, written+" checked twice", recite(t, r, nodes[0]), nodes[0].Location)
		newChecker(r, quietConsole()).addExcerpts(t.Context(), &codemap{Nodes: nodes}, callingAgent)
		equal(t, written+" with its excerpt", recite(t, r, nodes[0]), nodes[0].Location)

		// Text that stands twice in the file can be followed only to the nearer copy.
		excerpt := nodes[0].Excerpt
		if strings.TrimSpace(excerpt) != "" && strings.Count("\n"+string(f.Data), "\n"+excerpt+"\n") == 1 {
			l, _ := parseLocation(nodes[0].Location)
			by := 1 + rng.IntN(50)
			writeFiles(t, r.root, map[string]string{f.Name: strings.Repeat("new\n", by) + string(f.Data)})
			equal(t, written+" moved", recite(t, r, nodes[0]), location{l.path, l.first + by, l.last + by}.String())
			writeFiles(t, r.root, map[string]string{f.Name: string(f.Data)})
		}
	}
	if repaired < 20 || passed-repaired < 20 {
		t.Errorf("only %d passed, %d of them repaired", passed, repaired)
	}
}
