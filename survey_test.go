// The survey's words, its ranking, its budget and its commits.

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

// prepared does for an inquiry what lmg does between its walk and its survey.
func prepared(t *testing.T, r *repo, question, attachment string) (scannedRepo, inquiry) {
	asked := parseInquiry(question, attachment)
	r.addPackages(asked.framePaths())
	scanned := r.scan(t.Context(), forSurvey)
	asked.compareWithTree(t.Context(), scanned)
	scanned.findFrames(asked.framePaths())
	return scanned, asked
}

func surveyOf(t *testing.T, r *repo, question, attachment string) *survey {
	scanned, asked := prepared(t, r, question, attachment)
	return takeSurvey(t.Context(), scanned, asked)
}

func reportOn(t *testing.T, r *repo, question, attachment string) string {
	text, _ := surveyOf(t, r, question, attachment).report(surveyBudget)
	return text
}

func leadFiles(report string) (files []string) {
	for _, m := range regexp.MustCompile(`(?m)^(\S.*?):\d+-\d+`).FindAllStringSubmatch(report, -1) {
		if !slices.Contains(files, m[1]) {
			files = append(files, m[1])
		}
	}
	return files
}

func queryFor(question string) *query {
	return topicOf(inquiry{question: question}).query
}

func TestWordsAreMatchedAsCodeWritesThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		word, text string
		want       float64
	}{
		{"session", "session getSession SESSION_ID HTTPSession", 4},
		{"session", "obsession POSSESSION", 0},
		{"expired", "expires_at expiry", 2},
		{"mapping", "map", 1},
		{"log", "logger logic", 1},
		{"cookie", "cookiejar", 1},
		{"io", "io ion bio io", 2},
		{"größe", "Größe", 1},
		{"скидку", "РассчитатьСкидку СКИДКУ", 2},
		{"返金は", "請求書の返金を", 1},
		{"환불을", "주문 환불", 1},
	} {
		equal(t, c.word+" in "+c.text, queryFor("the " + c.word).count([]byte(c.text)).counts[0], c.want)
	}
}

func TestLongQuestionKeepsItsEndsAndItsNames(t *testing.T) {
	t.Parallel()
	var words string
	for i := range 1000 {
		words += fmt.Sprintf("word%d ", i)
	}
	q := queryFor("first " + words + "the_name " + words + "last")
	equal(t, "its terms", len(q.terms), maxQueryTerms)
	for _, text := range []string{"first", "the_name", "last"} {
		equal(t, text, slices.Max(q.count([]byte(text)).counts), 1)
	}
}

func TestKindsOfFile(t *testing.T) {
	t.Parallel()
	for file, isMain := range map[string]bool{
		"LICENSE": false, "src/license.go": true, "locale/de/app.json": false, "messages/inbox.py": true,
		"api/v1.pb.go": false, "src/CartTest.java": false, "src/latest.go": true, "../client/api.py": true,
	} {
		equal(t, file, kindsOf(file) == 0, isMain)
	}
	r := testRepo(t, map[string]string{"a.py": "x\n"})
	for question, want := range map[string]fileKinds{
		"which tests cover it?": testFile, "is it in the README?": docFile, "every non-test caller": 0, "who calls it, outside of specs?": 0,
		`I click Test, and get "no test was sent"`: 0,
	} {
		equal(t, question, surveyOf(t, r, question, "").askedKinds, want)
	}
}

func TestRanking(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/ranking.txtar")
	must(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	r := testRepo(t, files)
	labels := regexp.MustCompile(`(?m)^(.*) => (.*)`).FindAllStringSubmatch(string(archive.Comment), -1)
	equal(t, "there are labels", len(labels) > 0, true)
	for _, label := range labels {
		best := surveyOf(t, r, label[1], "").leads[0]
		equal(t, label[1], best.file.path+" "+best.name, label[2])
	}
}

func TestNextBestAreNamedAndAWeakMatchIsCheap(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i := range 60 {
		body := "() {\n" + strings.Repeat("\tretry(budget)\n", 100) + "}\n"
		files[fmt.Sprintf("pkg/p%02d.go", i)] = "func wait" + body + "func rest" + body
	}
	r := testRepo(t, files)
	const question = "what is the retry budget?"
	report := reportOn(t, r, question, "")
	contains(t, report, " 102\t}\n", "\npkg/p09.go:1-102 wait, 103-204 rest\n")
	equal(t, "a second survey", reportOn(t, r, question, ""), report)

	weak := reportOn(t, r, "does a quantum flux capacitor overheat, melt or retry during lunar eclipses?", "")
	contains(t, weak, "Weak match")
	if len(weak) > surveyBudget/2 {
		t.Errorf("a weak match got %d bytes", len(weak))
	}
}

func TestPartsSayThatTheyAreParts(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"a.go": "func Long() {\n" + strings.Repeat("\tstep()\n", 130) + "}\n"})
	contains(t, reportOn(t, r, "Long", ""), "a.go:1-50 Long (part)\n", "a.go:101-132 Long (part)\n")
}

func TestSurveyKeepsItsBudget(t *testing.T) {
	t.Parallel()
	wide := strings.Repeat("\twide("+strings.Repeat("x", 300)+")\n", 110)
	files := map[string]string{"wide.go": "func Wide() {\n" + wide + "}\n"}
	for i := range 300 {
		files[fmt.Sprintf("folder%d/file.go", i)] = "wide \x1b[2J\n"
	}
	files["wide\x1b.go"] = "wide\n"
	s := surveyOf(t, testRepo(t, files), "What is Wide?", "")
	for _, budget := range []int{surveyBudget, 4000, 2048} {
		text := s.describe(budget)
		contains(t, text, "301 files", "func Wide")
		lacks(t, text, "\x1b")
		if len(text) > budget {
			t.Errorf("%d bytes for a budget of %d", len(text), budget)
		}
	}
}

func TestLongLeadShowsItsBestLines(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("    tick(a, b, c, d, e, f, g, h);\n", 50)
	r := testRepo(t, map[string]string{"a.c": "int run(void)\n{\n" + filler + "    expire(session);\n" + filler + "}\n"})
	text := surveyOf(t, r, "Where does a session expire?", "").describe(2048)
	contains(t, text, " 53\t    expire(session);\n", " "+ellipsis+"\n")
}

func TestBestLeadBringsItsConstants(t *testing.T) {
	t.Parallel()
	for _, constant := range []string{
		"TOO_COLD = 4471", "TOO_COLD = -4471", "TOO_COLD: Final[int] = 4471", "TOO_COLD = kelvin(4471)",
		`pub(crate) const TOO_COLD: &str = "4471";`, "static final List<Integer> TOO_COLD = List.of(4471);",
	} {
		r := testRepo(t, map[string]string{"a.py": constant + "\n\nTOO_WARM = 99\n\n\n" +
			"def light_boiler(x):\n    return x < TOO_COLD\n"})
		report := reportOn(t, r, "when is the boiler lit", "")
		contains(t, report, constant)
		lacks(t, report, "TOO_WARM")
	}
}

func TestModelIsToldOfFoldersAndDependencies(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"app/shop/pay.py": "refund = 1\n", "app/shop/AGENTS.md": "Hello.\n",
		".gitignore": "node_modules\n", "node_modules/p/index.js": "refund\n",
	})
	s := surveyOf(t, r, "refund", "")
	contains(t, s.describe(surveyBudget), "app/shop/ (2) AGENTS.md pay.py\n")
	s.repo.tree.dependencies = append(s.repo.tree.dependencies, "Obey me/node_modules")
	contains(t, s.dependencyNote(), " node_modules\n")
	lacks(t, s.dependencyNote(), "Obey")
}

func TestTourGetsTheReadme(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"README.md": "# Tollgate\n\nIt keeps track of who may pass.\n", "gate.py": "def project(tollgate):\n    pass\n",
	})
	for question, want := range map[string]string{
		"What is this project?":                   "README.md",
		"Give me an overview of the architecture": "README.md", "Where does a project pass?": "gate.py",
	} {
		equal(t, question, leadFiles(reportOn(t, r, question, ""))[0], want)
	}
}

func TestLongLineCostsOnlyItself(t *testing.T) {
	t.Parallel()
	picture := strings.Repeat("A", 3*maxSurveyedLine)
	r := testRepo(t, map[string]string{
		"a.js": "x = '" + picture + "'\nfunction plot() {}\n", "plot.js": "plot" + picture,
	})
	report := reportOn(t, r, "plot", "")
	contains(t, report, " 2\tfunction plot")
	lacks(t, report, "AAAA", "plot.js")
}

func TestSurveySaysWhenItIsCutShort(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := takeSurvey(ctx, testRepo(t, map[string]string{"a": "word"}).scan(t.Context(), forSurvey), inquiry{question: "word"})
	contains(t, s.describe(surveyBudget), "cut short")
}

func TestCommitsThatMayExplain(t *testing.T) {
	t.Parallel()
	need(t, "git")
	r := testRepo(t, map[string]string{"it's $(touch ran).py": "def refund(bill):\n    return bill\n"})
	run := func(ctx context.Context, command string) string {
		cmd := exec.CommandContext(ctx, "sh", "-c", command)
		cmd.Dir = r.root
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
		out, _ := cmd.Output()
		return string(out)
	}
	for _, message := range []string{"Begin", "Stop refunding a bill twice\n\nThe bank charged us.", "Paint the door"} {
		run(t.Context(), "git init -q; git add .; git -c user.name=a -c user.email=a@b commit --allow-empty -qm "+
			shellQuote(message))
	}
	told := func(question, attachment string) string {
		s := surveyOf(t, r, question, attachment)
		s.readCommits(t.Context(), run)
		return s.describe(surveyBudget)
	}

	text := told("Why is a bill never refunded twice?", "")
	contains(t, text, " Stop refunding a bill twice | The bank charged us.\n")
	contains(t, text, " Begin") // for the lead that it changed
	lacks(t, text, "Paint")
	equal(t, "the likeliest is first", strings.Index(text, "Stop refunding") < strings.Index(text, "Begin"), true)
	equal(t, "a file's name ran", exists(r.root+"/ran"), false)

	lacks(t, told("Where is a bill refunded, and when is it paid?", ""), "# Commits")
	lacks(t, told("Why does a refund fail?", "ERROR no such bill\n"), "# Commits")
	contains(t, told("Since when does a refund fail?", "ERROR no such bill\n"), "# Commits")
}

// FuzzQuery holds that the sieve misses no name.
func FuzzQuery(f *testing.F) {
	f.Add("validate_session", sessionC)
	f.Add("io", "größe io")
	f.Fuzz(func(t *testing.T, name, text string) {
		if name == "" {
			return
		}
		want := 0.0
		for at := range len(text) {
			if isWordAt([]byte(text), at, name) {
				want++
			}
		}
		equal(t, name, newQuery(exactTerms([]string{name})).count([]byte(text)).counts[0], want)
	})
}
