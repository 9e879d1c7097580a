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
		{"session", "session getSession SESSION_ID HTTPSession", 4}, {"session", "obsession POSSESSION", 0}, {"expired", "expires_at", 0.8},
		{"mapping", "map", 0.8}, {"log", "logger logic", 0.8}, {"configuration", "config", 0.5}, {"cookie", "cookiejar", 0.3}, {"io", "io ion bio io", 2}, {"größe", "Größe", 1},
	} {
		q := parseQuery("the "+c.word, nil)
		equal(t, c.word+" in "+c.text, q.countIn(c.text)[0], c.want)
	}
	var long []string
	for i := range 3000 {
		long = append(long, fmt.Sprint("word", i))
	}
	q := parseQuery("first "+strings.Join(long, " ")+" last", nil)
	equal(t, "both ends of a long question", fmt.Sprint(len(q.terms), q.terms[0].word, " ", q.terms[maxTerms-1].word), fmt.Sprint(maxTerms, "first last"))
	named := parseQuery(strings.Join(long[:40], " ")+" the_name "+strings.Join(long[40:80], " "), nil)
	equal(t, "an identifier in the middle", slices.ContainsFunc(named.terms, func(t term) bool { return t.word == "the_name" }), true)
	equal(t, "its last term", q.countIn("at last")[maxTerms-1], 1)
}

func leadsFor(t *testing.T, r *repo, question string) (text string, files []string) {
	text, _ = takeSurvey(t.Context(), r, inquiry{question: question}).report(surveyBudget)
	for _, m := range regexp.MustCompile(`(?m)^(\S.*?):\d+-\d+`).FindAllStringSubmatch(text, -1) {
		if !slices.Contains(files, m[1]) {
			files = append(files, m[1])
		}
	}
	return text, files
}

func TestRanking(t *testing.T) {
	code := "def refresh_token():\n    return token\n"
	r := testRepo(t, map[string]string{"app/z.py": code, "tests/a.py": code, "docs/a.rst": code, "gen.py": "# DO NOT EDIT\n" + code, "app/cache.py": "x = cache\n", "app/a.py": "x = cache\n"})
	_, files := leadsFor(t, r, "how is the token refreshed")
	equal(t, "source first", files[0], "app/z.py")
	_, files = leadsFor(t, r, "which tests refresh the token")
	equal(t, "tests when asked", files[0], "tests/a.py")
	_, files = leadsFor(t, r, "the caches")
	equal(t, "the name counts", strings.Join(files, " "), "app/cache.py app/a.py")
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
	if len(text) > surveyBudget || len(reached) < minLeadFiles {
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

func TestSurveySaysWhenItIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	contains(t, takeSurvey(ctx, testRepo(t, map[string]string{"a": "word"}), inquiry{question: "word"}).describe(surveyBudget), "cut short")
}

// FuzzQuery holds that no question or text makes the count read out of bounds.
func FuzzQuery(f *testing.F) {
	f.Add("validate_session größe", sessionC)
	f.Fuzz(func(t *testing.T, question, text string) {
		parseQuery(question, nil).count([]byte(text), func(_, at int) { lineDefines(lineAround([]byte(text), at), "x") })
	})
}
