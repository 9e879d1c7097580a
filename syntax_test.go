// Names, outlines and extents.

package main

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestDeclaredNames(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"func (s *Server) Serve(l Listener) error {":       "Serve",
		"type Conn struct {":                               "Conn",
		"func Map[T any](s []T) {":                         "Map",
		"async def fetch(self):":                           "fetch",
		"class Flask(App):":                                "Flask",
		"def self.parse(text)":                             "parse",
		"module Rack":                                      "Rack",
		"pub(crate) async fn spawn<F: Fn(u8)>(f: F)":       "spawn",
		"impl<T> Future for Sleep<T> {":                    "Sleep",
		"macro_rules! select {":                            "select",
		"public static <T> List<T> copyOf(T[] a) {":        "copyOf",
		"static struct conn *conn_new(int fd)":             "conn_new",
		"Box<T>::open(int a) const":                        "open",
		"class FMT_API file {":                             "file",
		"#define CHECK(x) \\":                              "CHECK",
		"export const parse = (a) => {":                    "parse",
		"res.send = function send(body) {":                 "send",
		"export default function App() {":                  "App",
		"override suspend fun <T> Repo<T>.load(id: Int) {": "load",
		"enum class Kind {":                                "Kind",
		"API_FUNC(int) open(int a)":                        "open",
		"@Input() set value(v: string) {":                  "value",
		"public object Convert(int a)":                     "Convert",
		"(defun walk (a)":                                  "walk",
		"deploy() {":                                       "deploy",
		"if (ready(a)) {":                                  "",
		"return new Thing(":                                "",
		"@app.route(":                                      "",
		"// see parse(":                                    "",
	} {
		got, _ := declaredName(line, true)
		equal(t, line, got, want)
	}
}

func outlineOf(file, text string) (parts []string) {
	for _, d := range newSource(file, strings.Split(text, "\n")).outline(context.Background()) {
		parts = append(parts, oneLine(fmt.Sprintf("%d-%d %s %s", d.first+1, d.last+1, d.owner, d.name)))
	}
	return parts
}

func TestOutline(t *testing.T) {
	t.Parallel()
	body := func(indent string, n int) string { return strings.Repeat(indent+"step()\n", n) }
	for _, c := range [][3]string{
		{"a.c", sessionC, "1-1|3-6 expired|8-15 validate_session|17-23 drop"},
		{
			"a.c", "/* Doc. */\nstatic int\nf(void) {\n}\ntypedef struct {\n int a;\n} pair;\n#define M \\\n 1\n",
			"1-4 f|5-7 pair|8-9 M",
		},
		{
			"a.py",
			"class A:\n    \"\"\"A class based\n    on B.\"\"\"\n\n    @cached\n    def f(self):\n" +
				body("        ", 30) + "\n    def g(self): pass\n",
			"1-3 A|5-36 A f|38-38 A g",
		},
		{"a.go", "// Long.\nfunc long() {\n" + body("\t", 130) + "}\n", "1-50 long|51-100 long|101-133 long"},
		{"a.h", "template <typename T,\n          ENABLE_IF(T::ok)>\nauto f(T t) -> int {\n  return 1;\n}\n", "1-5 f"},
		{
			"a.ts",
			"class Box<\n  T,\n> extends Base {\n  x = 1;\n}\nvar a = 1;\n/**\n * Next.\n */\nfunction g() {\n}\n",
			"1-5 Box|6-6|7-11 g",
		},
		{"a.rs", "fn a() {\n}\n/// B.\n#[cfg(all(\n    x,\n))]\nfn b() {\n}\n", "1-2 a|3-8 b"},
		{"a.cs", "[Fact(Skip = 1)]\npublic void Runs()\n{\n}\n", "1-4 Runs"},
		{"a.py", "@patch('a')\ndef f():\n    post(\n        {},\n    )\ndef g():\n    pass\n", "1-5 f|6-7 g"},
		{"a.kt", "@Test\nfun `creates a user`() {\n}\n", "1-3 creates a user"},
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
		text = strings.Replace(text, "INSIDE", strings.Repeat("x\n\t\t", int(padding)), 1)
		lines := strings.Split(text, "\n")
		next := 0
		for _, d := range newSource(file, lines).outline(context.Background()) {
			if d.first < next || d.last < d.first || d.last >= len(lines) || d.header < 0 || d.header >= len(lines) {
				t.Fatalf("%+v after line %d of %d", d, next, len(lines))
			}
			next = d.last + 1
		}
	})
}
