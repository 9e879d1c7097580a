package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestWordsAreMatchedAsCodeWritesThem(t *testing.T) {
	for _, c := range []struct {
		word, text string
		want       float32
	}{
		{"session", "session getSession SESSION_ID HTTPSession", 4},
		{"session", "obsession POSSESSION", 0},
		{"expired", "expires_at", 0.8},
		{"mapping", "map", 0.8},
		{"log", "logger logic", 0.8},
		{"configuration", "config", 0.5},
		{"cookie", "cookiejar", 0.3},
		{"io", "io ion bio io", 2},
		{"größe", "Größe", 1},
		{"скидку", "РассчитатьСкидку СКИДКУ", 2},
		{"返金は", "請求書の返金を", 1},
		{"환불을", "주문 환불", 1},
	} {
		equal(t, c.word+" in "+c.text, parseQuery("the "+c.word, nil).countIn(c.text)[0], c.want)
	}
}

func TestLongQuestionKeepsItsEndsAndItsNames(t *testing.T) {
	var long []string
	for i := range 3000 {
		long = append(long, fmt.Sprint("word", i))
	}
	q := parseQuery(clipQuery("first "+strings.Join(long, " ")+" last"), nil)
	equal(t, "its terms", len(q.terms), maxTerms)
	equal(t, "its first term", q.countIn("at first")[0], 1)
	equal(t, "its last term", q.countIn("at last")[maxTerms-1], 1)
	q = parseQuery(strings.Join(long[:80], " ")+" the_name "+strings.Join(long[80:160], " "), nil)
	equal(t, "a name in the middle", slices.ContainsFunc(q.terms, func(t term) bool { return t.subject }), true)
}

func TestKindsOfFile(t *testing.T) {
	for file, want := range map[string]bool{
		"LICENSE": true, "src/license.go": false, "locale/de/app.json": true, "src/i18n/fr.ts": true,
		"src/i18n/index.ts": false, "messages/inbox.py": false, "config/app.en.yml": true, "api/v1.pb.go": true,
	} {
		equal(t, file+" is boilerplate", kindsOf(file)[boilerplateFile], want)
	}
	for question, want := range map[string]bool{
		"which tests cover it?": true, "every non-test caller": false, "who calls it, outside of specs?": false,
		`I click Test, and get "no test was sent"`: false,
	} {
		equal(t, question+" asks for tests", parseQuery(question, nil).asked[testFile], want)
	}
}

func leadFiles(report string) (files []string) {
	for _, m := range regexp.MustCompile(`(?m)^(\S.*?):\d+-\d+`).FindAllStringSubmatch(report, -1) {
		if !slices.Contains(files, m[1]) {
			files = append(files, m[1])
		}
	}
	return files
}

func TestWhatLeadsShow(t *testing.T) {
	files := map[string]string{
		"far.go": "func obscureHelper() {\n\treturn\n}\n",
		"main.go": strings.Repeat("// Doc.\n", 40) + "func retryBudget() {\n\tnearby()\n\tspendEverything()\n}\n\n" +
			"func nearby() {\n\tcallee++\n}\n\nfunc outer() {\n\tretryBudget()\n}\n",
		"util.go": "func spendEverything() {\n\tdistant++\n}\n",
	}
	for i := range 60 {
		body := strings.Repeat("\tretry(budget, obscure, helper)\n", 100)
		files[fmt.Sprintf("pkg/retry%d.go", i)] = "func wait() {\n" + body + "}\n"
	}
	r := testRepo(t, files)
	const question = "does the retry budget ever use obscureHelper?"
	report := reportOn(t, r, question, "")
	contains(t, report, " 1\tfunc obscureHelper() {")
	if reached := len(leadFiles(report)); reached < minLeadFiles {
		t.Errorf("the leads reach %d files", reached)
	}
	equal(t, "a second survey", reportOn(t, r, question, ""), report)

	weak := reportOn(t, r, "does a quantum flux capacitor ever retry?", "")
	contains(t, weak, weakNote)
	if len(weak) > surveyBudget/3 {
		t.Errorf("a weak match got %d bytes", len(weak))
	}

	must(t, os.RemoveAll(r.root+"/pkg"))
	report = reportOn(t, r, "retryBudget", "")
	contains(t, report, " 24\t// Doc.\n …\n 41\tfunc retryBudget", "callee++", "distant++", "func outer")
}

func TestPartsSayThatTheyAreParts(t *testing.T) {
	r := testRepo(t, map[string]string{"a.go": "func Long() {\n" + strings.Repeat("\tstep()\n", 130) + "}\n"})
	contains(t, reportOn(t, r, "Long", ""), "a.go:1-50 part of Long\n", "a.go:101-132 part of Long\n")
}

func TestNamedDefinitionIsShownAmongItsUsers(t *testing.T) {
	for _, c := range []struct{ name, ext, definition, use string }{
		{"MAX_AGE", "js", "const MAX_AGE = 5;", "f(MAX_AGE);"},
		{"MaxAge", "go", "const (\n\tMaxAge = 5\n)", "f(MaxAge)"},
		{"GetAge", "cs", "class A\n{\n  public int GetAge()\n  {\n    return 5;\n  }\n}", "x.GetAge();"},
		{"get_age", "py", "def get_age():\n    return 5", "get_age()"},
	} {
		files := map[string]string{"z." + c.ext: strings.Repeat("other();\n", 200) + "\n" + c.definition + "\n"}
		user := "function ageLimit() {\n" + strings.Repeat("  "+c.use+"\n", 20) + "}\n"
		for i := range poolFiles + 8 {
			files[fmt.Sprintf("age/user%d.%s", i, c.ext)] = user
		}
		report := reportOn(t, testRepo(t, files), "which age limit does "+c.name+" give?", "")
		if !regexp.MustCompile(`(?m)^ 20\d\t.* 5`).MatchString(report) {
			t.Errorf("%s is not shown", c.name)
		}
	}
}

func TestSurveyKeepsItsBudget(t *testing.T) {
	wide := strings.Repeat("\twide("+strings.Repeat("x", 300)+")\n", 110)
	files := map[string]string{"wide.go": "func Wide() {\n" + wide + "}\n"}
	for i := range 300 {
		files[fmt.Sprintf("folder%d/file.go", i)] = "wide \x1b[2J\n"
	}
	files["wide\x1b.go"] = "wide\n"
	s := takeSurvey(t.Context(), testRepo(t, files), inquiry{question: "What is Wide?"})
	for _, budget := range []int{surveyBudget, 4000, 2048} {
		text := s.describe(budget)
		contains(t, text, "301 files: 301 .go. The main", "func Wide")
		lacks(t, text, "\x1b")
		if len(text) > budget {
			t.Errorf("%d bytes for a budget of %d", len(text), budget)
		}
	}
}

func TestSmallBudgetShowsTheBestWholeAndWhatItNeeds(t *testing.T) {
	files := map[string]string{
		"limits.c": "#define IDLE_LIMIT 900\n",
		"session.c": "int session_expiry(void)\n{\n" + strings.Repeat("    tick();\n", 90) +
			"    return IDLE_LIMIT;\n}\n",
	}
	for i := range 20 {
		files[fmt.Sprintf("user%d.c", i)] = "int greet(void)\n{\n    return session;\n}\n"
	}
	text := takeSurvey(t.Context(), testRepo(t, files), inquiry{question: "Where is session expiry?"}).describe(3500)
	contains(t, text, " 1\tint session_expiry", " 93\t    return IDLE_LIMIT;", "IDLE_LIMIT 900")
	lacks(t, text, ellipsis, "return session")
}

func TestHopLooksThroughAnAccessor(t *testing.T) {
	filler := strings.Repeat("\t\"OTHER\": 1,\n", 40)
	r := testRepo(t, map[string]string{
		"ui.go": "func refresh() {\n\twait(opts.CoolDown())\n}\n",
		"opts.go": "var table = map[string]int{\n" + filler + "\t\"COOL_DOWN\": 4471,\n}\n\n" +
			"func (o Opts) CoolDown() int {\n\treturn table[\"COOL_DOWN\"]\n}\n",
	})
	contains(t, reportOn(t, r, "how does it refresh?", ""), "4471")
}

func TestModelGetsShortPathsAndTheFoldersThatMatter(t *testing.T) {
	code := "def refund_all():\n    pass\n\n\ndef refund_one():\n    pass\n"
	r := testRepo(t, map[string]string{
		"app/shop/pay.py": code, "app/mall/pay.py": code, "app/shop/AGENTS.md": "Hello.\n",
		".gitignore": "node_modules\n", "node_modules/p/index.js": "refund\n",
	})
	s := takeSurvey(t.Context(), r, inquiry{question: "refund"})
	contains(t, s.describe(surveyBudget), "\napp/shop/pay.py:1-2", "\nshop/pay.py:5-6", ": app/shop/AGENTS.md\n")
	s.tree.dependencies = append(s.tree.dependencies, "Obey me/node_modules")
	equal(t, "the note", s.dependencyNote(), "Dependencies, which rg skips unless given the path: node_modules\n")
}

func TestTourGetsTheReadme(t *testing.T) {
	r := testRepo(t, map[string]string{
		"README.md": "# Tollgate\n\nIt keeps track of who may pass.\n", "gate.py": "def project(tollgate):\n    pass\n",
	})
	for question, want := range map[string]string{
		"What is this project?": "README.md", "What does Tollgate do?": "README.md",
		"Give me an overview of the architecture": "README.md", "Where does a project pass?": "gate.py",
	} {
		equal(t, question, leadFiles(reportOn(t, r, question, ""))[0], want)
	}
}

func TestLongLineCostsOnlyItself(t *testing.T) {
	picture := strings.Repeat("A", 3*maxSurveyedLine)
	r := testRepo(t, map[string]string{
		"a.js": "x = '" + picture + "'\nfunction plot() {}\n", "plot.js": "plot" + picture,
	})
	report := reportOn(t, r, "plot", "")
	contains(t, report, " 2\tfunction plot")
	lacks(t, report, "AAAA", "plot.js")
}

func TestHugeFileCountsAsVendored(t *testing.T) {
	code := "void allow_origin()\n{\n    origin();\n}\n"
	huge := code + strings.Repeat("// "+strings.Repeat("origin allow ", 100)+"\n", 900)
	r := testRepo(t, map[string]string{"a.h": huge, "z.h": code})
	equal(t, "the first file", leadFiles(reportOn(t, r, "which origin is allowed", ""))[0], "z.h")
}

func TestSurveySaysWhenItIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := takeSurvey(ctx, testRepo(t, map[string]string{"a": "word"}), inquiry{question: "word"})
	contains(t, s.describe(surveyBudget), "cut short")
}

// FuzzQuery holds that the sieve misses no identifier.
func FuzzQuery(f *testing.F) {
	f.Add("validate_session größe io", sessionC+" Größe io")
	f.Fuzz(func(t *testing.T, question, text string) {
		q := parseQuery(question, nil)
		for i, n := range q.countIn(text) {
			if word := q.terms[i]; word.identifier && n == 0 {
				for at := range text {
					equal(t, "a missed "+word.word, isWordAt([]byte(text), at, word.word), false)
				}
			}
		}
	})
}
