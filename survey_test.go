package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestDeclaredNames(t *testing.T) {
	for line, want := range map[string]string{
		"func (s *Server) Serve(l Listener) error {": "Serve", "type Conn struct {": "Conn", "func Map[T any](s []T) {": "Map",
		"async def fetch(self):": "fetch", "class Flask(App):": "Flask", "def self.parse(text)": "parse", "module Rack": "Rack",
		"pub(crate) async fn spawn<F: Fn(u8)>(f: F)": "spawn", "impl<T> Future for Sleep<T> {": "Sleep", "macro_rules! select {": "select",
		"public static <T> List<T> copyOf(T[] a) {": "copyOf", "static struct conn *conn_new(int fd)": "conn_new", "Box<T>::open(int a) const": "open",
		"class FMT_API file {": "file", "#define CHECK(x) \\": "CHECK", "export const parse = (a) => {": "parse", "res.send = function send(body) {": "send",
		"export default function App() {": "App", "deploy() {": "deploy", "if (ready(a)) {": "", "return new Thing(": "", "@app.route(": "", "// see parse(": "",
	} {
		got, _ := declaredName(line, true)
		equal(t, line, got, want)
	}
}

func outlineOf(file, text string) (parts []string) {
	for _, d := range (&source{syntax: syntaxOf(file), lines: strings.Split(text, "\n")}).outline(context.Background()) {
		parts = append(parts, oneLine(fmt.Sprintf("%d-%d %s %s", d.first+1, d.last+1, d.owner, d.name)))
	}
	return parts
}

func TestOutline(t *testing.T) {
	body := func(indent string, n int) string { return strings.Repeat(indent+"step()\n", n) }
	for _, c := range [][3]string{
		{"a.c", sessionC, "1-1|3-6 expired|8-15 validate_session|17-23 drop"},
		{"a.c", "/* Doc. */\nstatic int\nf(void) {\n}\ntypedef struct {\n int a;\n} pair;\n#define M \\\n 1\n", "1-4 f|5-7 pair|8-9 M"},
		{"a.py", "class A:\n    \"\"\"A class based\n    on B.\"\"\"\n\n    @cached\n    def f(self):\n" + body("        ", 30) + "\n    def g(self): pass\n", "1-3 A|5-36 A f|38-38 A g"},
		{"a.go", "// Long.\nfunc long() {\n" + body("\t", 130) + "}\n", "1-50 long|51-100 long|101-133 long"},
		{"a.h", "template <typename T,\n          ENABLE_IF(T::ok)>\nauto f(T t) -> int {\n  return 1;\n}\n", "1-5 f"},
		{"a.ts", "class Box<\n  T,\n> extends Base {\n  x = 1;\n}\nvar a = 1;\n/**\n * Next.\n */\nfunction g() {\n}\n", "1-5 Box|6-6|7-11 g"},
		{"a.rs", "fn a() {\n}\n/// B.\n#[cfg(all(\n    x,\n))]\nfn b() {\n}\n", "1-2 a|3-8 b"},
		{"a.md", "intro\n# One\ntext\n# Two\nmore", "1-1|2-3 One|4-5 Two"},
	} {
		equal(t, c[0], strings.Join(outlineOf(c[0], c[1]), "|"), c[2])
	}
}

// FuzzOutline holds that any text divides into definitions that are in order and do not overlap.
func FuzzOutline(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/declarations.txtar")
	must(f, err)
	for _, file := range archive.Files {
		f.Add(file.Name, string(file.Data), uint8(0))
		f.Add(file.Name, string(file.Data), uint8(130))
	}
	f.Fuzz(func(t *testing.T, file, text string, padding uint8) {
		lines, next := strings.Split(strings.Replace(text, "INSIDE", strings.Repeat("x\n\t\t", int(padding)), 1), "\n"), 0
		for _, d := range (&source{syntax: syntaxOf(file), lines: lines}).outline(context.Background()) {
			if d.first < next || d.last < d.first || d.last >= len(lines) || d.header < 0 || d.header >= len(lines) {
				t.Fatalf("%+v after line %d of %d", d, next, len(lines))
			}
			next = d.last + 1
		}
		parseQuery(text).count(text, func(_, at int) { definesAt(text, at, "x") })
	})
}

func TestWordsAreMatchedAsCodeWritesThem(t *testing.T) {
	for _, c := range []struct {
		word, text string
		want       float32
	}{
		{"session", "session getSession SESSION_ID HTTPSession", 4}, {"session", "obsession POSSESSION", 0}, {"expired", "expires_at", 0.8},
		{"mapping", "map", 0.8}, {"log", "logger logic", 0.8}, {"configuration", "config", 0.5}, {"cookie", "cookiejar", 0.3}, {"io", "io ion bio io", 2}, {"größe", "Größe", 1},
	} {
		q := parseQuery("the " + c.word)
		equal(t, c.word+" in "+c.text, q.count(c.text, nil)[0], c.want)
	}
	var long []string
	for i := range 3000 {
		long = append(long, fmt.Sprint("word", i))
	}
	q := parseQuery("first " + strings.Join(long, " ") + " last")
	equal(t, "both ends of a long question", fmt.Sprint(len(q.terms), q.terms[0].word, " ", q.terms[maxTerms-1].word), "32first last")
	named := parseQuery(strings.Join(long[:40], " ") + " the_name " + strings.Join(long[40:80], " "))
	equal(t, "an identifier in the middle", slices.ContainsFunc(named.terms, func(t term) bool { return t.word == "the_name" }), true)
	equal(t, "its last term", q.count("at last", nil)[maxTerms-1], 1)
}

func leadsFor(t *testing.T, r *repo, question string) (text string, files []string) {
	text = takeSurvey(t.Context(), r, question).listLeads(surveyBudget, false)
	for _, m := range regexp.MustCompile(`(?m)^(\S.*?):\d+-\d+`).FindAllStringSubmatch(text, -1) {
		if !slices.Contains(files, m[1]) {
			files = append(files, m[1])
		}
	}
	return text, files
}

func TestRanking(t *testing.T) {
	code := "def refresh_token():\n    return token\n"
	r := testRepo(t, map[string]string{"app/z.py": code, "tests/a.py": code, "docs/a.rst": code, "gen.py": "# DO NOT EDIT\n" + code, "app/cache.py": "x = 1\n", "app/other.py": "cache = 1\n"})
	_, files := leadsFor(t, r, "how is the token refreshed")
	equal(t, "source first", files[0], "app/z.py")
	_, files = leadsFor(t, r, "which tests refresh the token")
	equal(t, "tests when asked", files[0], "tests/a.py")
	_, files = leadsFor(t, r, "the caches")
	equal(t, "the name counts", strings.Join(files, " "), "app/cache.py app/other.py")
}

func TestWhatLeadsShow(t *testing.T) {
	files := map[string]string{
		"far.go":  "func obscureHelper() {\n\treturn\n}\n",
		"main.go": strings.Repeat("// Doc.\n", 40) + "func retryBudget() {\n\tnearby()\n\tspendEverything()\n}\n\nfunc nearby() {\n\tcallee++\n}\n\nfunc outer() {\n\tretryBudget()\n}\n",
		"util.go": "// The budget.\n\nfunc spendEverything() {\n\tdistant++\n}\n",
	}
	for i := range 60 {
		files[fmt.Sprintf("pkg/retry%d.go", i)] = "func wait() {\n" + strings.Repeat("\tretry(budget, obscure, helper)\n", 100) + "}\n"
	}
	r := testRepo(t, files)
	text, reached := leadsFor(t, r, "does the retry budget ever use obscureHelper?")
	contains(t, text, " 1\tfunc obscureHelper() {")
	if len(text) > surveyBudget || len(reached) < minFiles {
		t.Errorf("%d bytes reach %d files", len(text), len(reached))
	}
	if weak, _ := leadsFor(t, r, "does a quantum flux capacitor ever retry?"); weak == "" || len(weak) > surveyBudget/3 {
		t.Errorf("a weak match got %d bytes", len(weak))
	}
	again, _ := leadsFor(t, r, "does the retry budget ever use obscureHelper?")
	equal(t, "a second survey", again, text)

	must(t, os.RemoveAll(r.root+"/pkg"))
	text, _ = leadsFor(t, r, "retryBudget")
	contains(t, text, " 24\t// Doc.\n …\n 41\tfunc retryBudget", "callee++", "distant++", "func outer")
}

func TestPartsSayThatTheyAreParts(t *testing.T) {
	text, _ := leadsFor(t, testRepo(t, map[string]string{"a.go": "func Long() {\n" + strings.Repeat("\tstep()\n", 130) + "}\n"}), "Long")
	contains(t, text, "a.go:1-50 part of Long\n", "a.go:101-132 part of Long\n")
}

func TestNamedDefinitionIsShownAmongItsUsers(t *testing.T) {
	for _, c := range [][4]string{
		{"MAX_AGE", "js", "const MAX_AGE = 5;", "f(MAX_AGE);"},
		{"MaxAge", "go", "const (\n\tMaxAge = 5\n)", "f(MaxAge)"},
		{"GetAge", "cs", "class A\n{\n  public int GetAge()\n  {\n    return 5;\n  }\n}", "x.GetAge();"},
		{"get_age", "py", "def get_age():\n    return 5", "get_age()"},
	} {
		files := map[string]string{"z." + c[1]: strings.Repeat("other();\n", 200) + "\n" + c[2] + "\n"}
		for i := range 80 {
			files[fmt.Sprintf("age/user%d.%s", i, c[1])] = "function ageLimit() {\n" + strings.Repeat("  "+c[3]+"\n", 60) + "}\n"
		}
		text, _ := leadsFor(t, testRepo(t, files), "which age limit does "+c[0]+" give?")
		if !regexp.MustCompile(`(?m)^ 20\d\t.* 5`).MatchString(text) {
			t.Errorf("%s is not shown", c[0])
		}
	}
}

func TestSurveyKeepsItsBudget(t *testing.T) {
	files := map[string]string{"wide.go": "func Wide() {\n" + strings.Repeat("\twide("+strings.Repeat("x", 300)+")\n", 110) + "}\n"}
	for i := range 300 {
		files[fmt.Sprintf("folder%d/sub/wide\x1b%d.go", i%2, i)], files[fmt.Sprintf("folder%d/file.go", i)] = "wide\n", "wide \x1b[2J\n"
	}
	s := takeSurvey(t.Context(), testRepo(t, files), "What is Wide?")
	for _, budget := range []int{surveyBudget, 4000, 2048} {
		text := s.describe([]string{"git"}, budget)
		contains(t, text, "rg is not installed. The history is in git", "301 files: 301 .go. The main", "func Wide")
		lacks(t, text, "\x1b")
		if len(text) > budget {
			t.Errorf("%d bytes for a budget of %d", len(text), budget)
		}
	}
}

func TestSurveySaysWhenItIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	contains(t, takeSurvey(ctx, testRepo(t, map[string]string{"a": "word"}), "word").describe(nil, surveyBudget), "cut short")
}

const ignoreRules = "# c\n*.o\n!keep.o\n/top\nbuild/\ndoc/*.txt\n**/gen/x\na/**/z\nall/**\n!all/kept\n\\#hash\nspace\\ \ntrail  \n[!a-c]?.tmp\n[[:digit:]].n\nv[_-]x\n[bad\n"

func TestIgnoresWhatGitIgnores(t *testing.T) {
	need(t, "git")
	files := map[string]string{".gitignore": ignoreRules, "sub/.gitignore": "\uFEFF!b.o\r\n/local\r\n", "space ": ""}
	for name := range strings.FieldsSeq("a.o keep.o sub/a.o sub/b.o top sub/top build/x sub/build doc/a.txt doc/d/a.txt sub/doc/a.txt gen/x p/q/gen/x a/z a/b/c/z a/zz " +
		"all/x all/kept #hash space trail d1.tmp a1.tmp 1.n x.n v-x vax [bad local sub/local sub/d/local excluded") {
		files[name] = ""
	}
	r := testRepo(t, files)
	git := func(args ...string) []byte {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = r.root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		must(t, err)
		return out
	}
	git("init")
	writeFiles(t, r.root, map[string]string{".git/info/exclude": "excluded\n"})
	found, _ := r.walk(t.Context(), true, isSource)
	var got []string
	for _, f := range found {
		got = append(got, f.path+"\x00")
	}
	slices.Sort(got)
	equal(t, "files", strings.Join(got, ""), string(git("ls-files", "-z", "--others", "--exclude-standard")))
}

// FuzzIgnore holds the matcher to a plain one that tries every way to divide a path.
func FuzzIgnore(f *testing.F) {
	f.Add(ignoreRules, "a/b/c/z")
	f.Add("**/a/**/a/**/b", "a/a/a/a/b")
	var plain func(globs, names []string) bool
	plain = func(globs, names []string) bool {
		if len(globs) > 0 && globs[0] == "**" && len(names) > 0 {
			return plain(globs[1:], names) || plain(globs, names[1:])
		}
		return len(globs)+len(names) == 0 || len(globs) > 0 && len(names) > 0 && matchName(globs[0], names[0]) && plain(globs[1:], names[1:])
	}
	f.Fuzz(func(t *testing.T, rules, file string) {
		names := strings.FieldsFunc(file, func(r rune) bool { return r == '/' })
		for _, r := range parseIgnore(rules) {
			if len(names) > 0 && len(names) < 8 && len(r.globs) < 12 {
				if got := r.matches(names); r.anchored {
					equal(t, fmt.Sprint(r.globs, names), got, plain(r.globs, names))
				}
			}
		}
	})
}
