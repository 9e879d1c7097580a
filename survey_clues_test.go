// What a question points at: places, diffs, old maps, messages and names.

package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// stepsFile has 200 functions of four lines each, so that line 402 is "return x + 1100".
func stepsFile() string {
	var b strings.Builder
	for i := range 200 {
		fmt.Fprintf(&b, "def step_%d(x):\n    return x + %d\n\n\n", i, 1000+i)
	}
	return b.String()
}

func firstLead(report string) string { return regexp.MustCompile(`^.*`).FindString(report) }

// inEachForm asks with the attachment apart, and in one stream before and after the question.
func inEachForm(t *testing.T, r *repo, question, attachment string, check func(report string)) {
	t.Helper()
	check(reportOn(t, r, question, attachment))
	check(reportOn(t, r, attachment+question+"\n", ""))
	check(reportOn(t, r, question+"\n"+attachment, ""))
}

func TestPlacesInEveryForm(t *testing.T) {
	t.Parallel()
	steps := strings.Repeat("\n", 400) + "def step_100(x):\n    return x + 1100\n"
	r := testRepo(t, map[string]string{
		"shop/steps.py": steps, "mall/steps.py": steps, "app/[id]/größe.tsx": steps, "bin/deploy": steps,
		"src/com/shop/Till.java": steps, "src/com/mall/Cart.java": steps, "my docs/a b.py": steps,
	})
	for written, file := range map[string]string{
		`  File "/usr/src/app/shop/steps.py", line 402, in <lambda>`:        "shop/steps.py",
		`  File "C:\app\shop\steps.py", line 402, in step_100`:              "shop/steps.py",
		`  File "/venv/site-packages/shop/steps.py", line 402, in step_100`: "shop/steps.py",
		`  File "/home/me/my docs/a b.py", line 402`:                        "my docs/a b.py",
		"\t/build/shop/steps.py:402 +0x1d":                                  "shop/steps.py",
		"    at run (file:///srv/app/[id]/gr%C3%B6%C3%9Fe.tsx:402:9)":       "app/[id]/größe.tsx",
		"    at http://localhost:5173/shop/steps.py?t=1712:402:9":           "shop/steps.py",
		"\tat com.shop.Till.add(Till.java:402)":                             "src/com/shop/Till.java",
		"File\u00A0\"/app/shop/steps.py\",\u00A0line\u00A0402":              "shop/steps.py",
		"[ERROR] /ci/src/com/mall/Cart.java:[402,9] cannot find symbol":     "src/com/mall/Cart.java",
		`   at Shop.Run() in D:\a\shop\steps.py:line 402`:                   "shop/steps.py",
		`shop\steps.py(402,9): error TS2304: no such name`:                  "shop/steps.py",
		"#0 /var/www/shop/steps.py(402): run()":                             "shop/steps.py",
		"Fatal error: oops in /var/www/shop/steps.py on line 402":           "shop/steps.py",
		"shop/steps.py:402:in 'Steps#step_100'":                             "shop/steps.py",
		"  --> shop/steps.py:402:9":                                         "shop/steps.py",
		"./shop/steps.py:402:9: error: undefined":                           "shop/steps.py",
		"./bin/deploy: line 402: x: command not found":                      "bin/deploy",
		"https://example.com/o/r/blob/main/shop/steps.py?plain=1#L402-L403": "shop/steps.py",
		"https://example.com/o/r/src/main/shop/steps.py#lines-402":          "shop/steps.py",
		"see line 402 of shop/steps.py":                                     "shop/steps.py",
		"请看steps.py:402":                                                    "mall/steps.py",
	} {
		inEachForm(t, r, "Why is this needed?", written+"\n", func(report string) {
			equal(t, written, firstLead(report), file+":401-402 step_100")
			contains(t, report, " 402\t    return x + 1100\n")
		})
	}
	for _, nowhere := range []string{"/venv/site-packages/lib/steps.py:402", "shop/steps.py:9999", "at 10:30",
		"/app/node_modules/p/shop/steps.py:402"} {
		equal(t, nowhere, len(surveyOf(t, r, "Why?", nowhere).clues), 0)
	}
}

func TestInnermostFrameComesFirst(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"steps.py": stepsFile()})
	python := "Traceback (most recent call last):\n  File \"steps.py\", line 2\n" +
		"  File \"steps.py\", line 402\nKeyError: 1\n"
	for _, trace := range []string{python, "Error: x\n    at steps.py:402:1\n    at steps.py:2:1\n"} {
		report := reportOn(t, r, "Why?", trace)
		equal(t, trace, firstLead(report), "steps.py:401-402 step_100")
		contains(t, report, "x + 1000")
	}
}

func TestDiffsBringTheUsesOfWhatTheyChange(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"shop/pay.py": "import os\n\n\ndef other():\n    pass\n\n\n" +
			"def refund(bill):\n    bill.open = False\n    return 1\n",
		"jobs/run.py": "import ledger\n\n\ndef sweep(row):\n    refund(row)\n\n\ndef old(row):\n    pay_back(row)\n",
		"shop/q.sql":  "select 1;\n",
	})
	const hunk = "@@ -1,2 +1,3 @@\n def refund(bill):\n+    bill.open = False\n     return 1\n" // its lines have moved
	const header = "--- a/shop/pay.py\n+++ b/shop/pay.py\n"
	const comment = "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1 @@\n--- a comment\n select 1;\n"
	for _, c := range [][2]string{
		{"diff --git a/shop/pay.py b/shop/pay.py\nindex 1a..2b\n" + header + hunk, "refund(row)"},
		{"--- old/pay.py\t2024-01-01 10:00\n+++ new/pay.py\t2024-01-02 10:00\n" + hunk, "refund(row)"},
		{strings.ReplaceAll(header+hunk, "\n", " \n"), "refund(row)"},
		{comment + header + hunk, "refund(row)"},
		{header + "@@ -1 +1,2 @@\n def refund(bill):\n+    not_yet_applied()\n", "refund(row)"},
		{header + "@@ -8 +8 @@\n-def pay_back(bill):\n+def refund(bill):\n", "pay_back(row)"},
		{"--- a/gone.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-def pay_back(bill):\n-    pass\n", "pay_back(row)"},
		{"diff --git a/ledger.py b/pay.py\nrename from ledger.py\nrename to pay.py\n", "import ledger"},
	} {
		diff, want := c[0], c[1]
		inEachForm(t, r, "What else must change?", diff, func(report string) { contains(t, report, want) })
	}
}

func TestOldMapPointsAndTheQuestionRanks(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"steps.py": stepsFile(), "pay.py": "def refund(bill):\n    return bill\n",
		"noise.py": "def summary(status, location, symbol):\n    return cookie + header\n",
	})
	m := &codemap{Summary: "The cookie is in the header.", Status: statusAnswered, Nodes: []node{
		{ID: "a", Location: "steps.py:401-402", Symbol: "step_100", Description: "Reads the cookie header."},
	}}
	m.Question = "Where is the cookie?"
	for _, old := range []string{m.encode(), string(encodeJSON(m)), renderText(m, screen{})} {
		inEachForm(t, r, "Where is a bill refunded?", old, func(report string) {
			contains(t, report, "x + 1100", "return bill")
			lacks(t, report, "noise.py")
		})
	}
}

func TestMessagesLeadToTheCodeThatRaisesThem(t *testing.T) {
	t.Parallel()
	const said = "Your card was declined. Try again in 30 minutes."
	const stored = "Your card was declined. Try again in %d minutes."
	raise := func(what string) string { return "def admit(user):\n    if user.broke:\n        raise " + what + "\n" }
	for name, files := range map[string]map[string]string{
		"in the code": {"guard.py": raise(`"` + stored + `"`)},
		"constant":    {"guard.py": raise("ERR_17"), "errors.py": "ERR_16 = 1\nERR_17 = \"" + stored + "\"\n"},
		"flat JSON":   {"guard.py": raise(`t("pay.no")`), "locale/en.json": "{\n \"pay.no\": \"" + stored + "\"\n}\n"},
		"nested YAML": {
			"guard.py": raise(`t("pay.title")`), "other.py": strings.Repeat("title\n", 20),
			"locales/en.yml": "en:\n  pay:\n    title:\n      other: " + stored + "\n",
		},
		"Android": {"guard.py": raise("R.string.nope"), "a.xml": `<string name="nope">` + stored + "</string>\n"},
		"gettext": {"guard.py": raise(`_("Abgelehnt!")`), "en.po": "msgid \"Abgelehnt!\"\nmsgstr \"" + stored + "\"\n"},
	} {
		files["card_declined.py"] = "def card_declined(minutes):\n    return try_again(minutes)\n"
		r := testRepo(t, files)
		equal(t, name, firstLead(reportOn(t, r, "Why do I get “"+said+"”?", "")), "guard.py:1-3 admit")
		equal(t, name+", in a log", firstLead(reportOn(t, r, "Why?", "12:00 ERROR "+said+"\n")), "guard.py:1-3 admit")
	}
}

func TestShiftedDiffIsFoundByItsText(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"ci.yml": "on: push\n", "steps.py": stepsFile()})
	const header = "--- a/ci.yml\n+++ b/ci.yml\n@@ -1 +1 @@\n+on: push\n" + // code comes first
		"--- a/steps.py\n+++ b/steps.py\n@@ -1,5 +1,5 @@\n \n def step_100(x):\n"
	for _, change := range []string{"-    return x\n+    return x + 1100\n", "-    return x + 1100\n+    return x\n"} {
		report := reportOn(t, r, "What does this break?", header+change+" \n \n def step_101(x):\n")
		equal(t, change, firstLead(report), "steps.py:401-402 step_100")
		lacks(t, report, "x + 1101")
	}
}

func TestNamedDefinitionIsShownAmongItsUsers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, ext, definition, use string }{
		{"MAX_AGE", "js", "const MAX_AGE = 5;", "f(MAX_AGE);"},
		{"MaxAge", "go", "const (\n\tMaxAge = 5\n)", "f(MaxAge)"},
		{"GetAge", "cs", "class A\n{\n  public int GetAge()\n  {\n    return 5;\n  }\n}", "x.GetAge();"},
		{"get_age", "py", "def get_age():\n    return 5", "get_age()"},
	} {
		files := map[string]string{"z." + c.ext: strings.Repeat("other();\n", 200) + "\n" + c.definition + "\n"}
		user := "function ageLimit() {\n" + strings.Repeat("  "+c.use+"\n", 20) + "}\n"
		for i := range outlinedFiles + 8 {
			files[fmt.Sprintf("age/user%d.%s", i, c.ext)] = user
		}
		report := reportOn(t, testRepo(t, files), "which age limit does "+c.name+" give?", "")
		if !regexp.MustCompile(`(?m)^ 20\d\t.* 5`).MatchString(report) {
			t.Errorf("%s is not shown", c.name)
		}
	}
}

func TestNamedFunctionIsWholeBeforeItsDocstringAndNamesakes(t *testing.T) {
	t.Parallel()
	files := map[string]string{"pay.py": "import pay_kit\n\n\ndef pay_back(bill):\n    \"\"\"Pays.\n" +
		strings.Repeat("    More words.\n", 40) + "    Last words.\n    \"\"\"\n" +
		strings.Repeat("    step(bill)\n", 150) + "    return 4471\n"}
	for i := range 30 {
		files[fmt.Sprintf("pay%d.py", i)] = "def can_pay_back():\n" + strings.Repeat("    pay(back)\n", 30)
	}
	report := reportOn(t, testRepo(t, files), "What does pay_back do?", "")
	contains(t, report, "def pay_back", "return 4471")
	equal(t, "its steps", strings.Count(report, "step(bill)"), 150)
	lacks(t, report, "Last words", "import pay_kit")
}

func TestUsesNameTheFilesThatAreNotShown(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"pay.py": "def pay_back(bill):\n    return 1\n", "tests/a.py": "pay_back(0)\n",
		"made.py":  "# DO NOT EDIT\npay_back(1)\n",
		"wide.py":  "x = [" + strings.Repeat("1, ", maxSurveyedLine) + "pay_back(2)]\n",
		"alias.py": "from pay import pay_back as undo\n\npay_back(3)\n",
	}
	for i := range 30 {
		files[fmt.Sprintf("job%d.py", i)] = "from pay import pay_back\n\n\ndef run():\n" +
			strings.Repeat("    wait()\n", 60) + fmt.Sprintf("    pay_back(%d)\n", 100+i)
	}
	r := testRepo(t, files)
	const question = "Who calls pay_back, outside tests? Or pay_out?"
	s := surveyOf(t, r, question, "")
	note := regexp.MustCompile(`(?m)^Files that have pay_back.*`).FindString
	report, _ := s.report(surveyBudget)
	for i := range 30 {
		contains(t, report, fmt.Sprintf("job%d.py:4-65 run\n", i), fmt.Sprintf("pay_back(%d)\n", 100+i))
	}
	contains(t, report, "pay_back as undo", "In no file, but for ignored ones: pay_out\n")
	contains(t, note(report), ": 35.", "spelling", " tests/a.py", " made.py", " wide.py")
	lacks(t, note(report), "job")

	small, _ := s.report(1000)
	contains(t, note(small), ": 35.", " job", " more")

	writeFiles(t, r.root, map[string]string{"huge.py": strings.Repeat("\n", maxSurveyed) + "pay_back(pay_out)\n"})
	report = reportOn(t, r, question, "")
	contains(t, note(report), "at least 35")
	lacks(t, report, "In no file")
}

func TestUsesOfAClassIncludeItsMembers(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"hasher.py": "class Hasher:\n    def compute_sum(self):\n" + strings.Repeat("        mix()\n", 40),
		"scan.py":   "def scan(tool):\n" + strings.Repeat("    wait()\n", 40) + "    tool.compute_sum()\n",
	})
	contains(t, reportOn(t, r, "Where is Hasher used?", ""), "tool.compute_sum()")
}

func TestOnlyWhatNoFileHasIsAbsent(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"main.py":       "import aiosmtpd\ndef _send_part_now(book):\n    return mail(book)\n",
		"docs/plans.md": "Kindle, one day.\n", "cover.png": "\x00",
	})
	const question = "Does send_part or send_whole mail books and covers to a Kindle by SMTP? Mention Kerberos and LDAP, or Books."
	contains(t, reportOn(t, r, question, ""), "In no file, but for ignored ones: send_whole, Kerberos, LDAP\n")
	writeFiles(t, r.root, map[string]string{".gitignore": "node_modules\n", "node_modules/a/b.js": "send_whole\n"})
	contains(t, reportOn(t, r, question, ""), "dependencies were not searched: send_whole")
}

func TestTrackedSecretFileIsNeitherShownNorDenied(t *testing.T) {
	t.Parallel()
	need(t, "git")
	w := newWorld(t, "echo 'db_pin = 4471\nonly_here = 1' >prod.tfvars; echo 'use(db_pin)' >main.tf; git add .")
	report := reportOn(t, repoAt(t, w.dir+"/repo"), "Who uses db_pin or only_here in prod.tfvars:1?", "")
	contains(t, report, "use(db_pin)", "at least 1")
	lacks(t, report, "4471", "prod.tfvars", "only_here")
}

func TestFramesOutsideTheListing(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		".gitignore": "node_modules\n", "index.js": "function ours() {\n  return 1\n}\n",
		"node_modules/p/index.js": "function parse() {\n  throw 4471\n}\n", "node_modules/p/more.js": "parse(1)\n",
	})
	beside := testRepo(t, map[string]string{"lib/api.py": stepsFile()})
	must(t, r.addFolder(beside.root))
	report := reportOn(t, r, "Why does parse fail?", "    at parse ("+r.root+"/node_modules/p/index.js:2:9)\n")
	contains(t, report, "node_modules/p/index.js:1-3 parse\n", "throw 4471")
	lacks(t, report, "more.js", "ours")

	added := r.nameOf(beside.root + "/lib/api.py")
	for _, written := range []string{beside.root + "/lib/api.py", added, "/srv/lib/api.py"} {
		equal(t, written, firstLead(reportOn(t, r, "Why?", written+":402\n")), added+":401-402 step_100")
	}
	for _, elsewhere := range []string{
		"/app/node_modules/q/index.js:2", "example.com/q@v1.2.0/index.js:2",
		`{"nodes": [{"location": "abc1234:index.js:2"}]}`,
	} {
		equal(t, elsewhere, len(surveyOf(t, r, "Why?", elsewhere).clues), 0)
	}
}

func TestFoundHasNoGuesses(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"pay.py": "def pay_back(old_bill):\n    return 1\n"})
	s := surveyOf(t, r, "Is it pay_back or pay_out?", "")
	contains(t, s.describe(surveyBudget), "pay_out")
	contains(t, s.found(), "pay.py", "old_bill")
	lacks(t, s.found(), "pay_out")
}

func TestFramesAreFollowedByTheirNames(t *testing.T) {
	t.Parallel()
	class := func(name string, number int) string {
		return fmt.Sprintf("class %s {\n%s  public int Total(int id) {\n    return %d;\n  }\n}\n",
			name, strings.Repeat("  void Other() {\n    Total(1);\n  }\n", 20), number)
	}
	r := testRepo(t, map[string]string{"src/Cart.cs": class("Cart", 4471), "src/Till.cs": class("Till", 5582)})
	for _, frame := range []string{
		"   at Shop.Cart.Total(Int32 id)", "   at Shop.Cart.<Total>d__3.MoveNext()", "   at Shop.Cart`1.Total[T](T id)",
		"    at async Cart.Total (/app/dist/main.js:1:4471)", "    at Total (/app/dist/Cart.js:9:1)",
		"    at Cart.Total (/app/node_modules/@shop/core/dist/Cart.js:9:1)",
		"\tat shop.Cart.lambda$Total$0(Unknown Source)", `{"level":"error","stack":"Error: x\n   at Shop.Cart.Total(Int32 id)"}`,
	} {
		clues := surveyOf(t, r, "Why today?", frame+"\n").clues
		equal(t, frame, len(clues) == 1 && strings.Contains(clues[0].text(), "4471"), true)
	}
	for _, foreign := range []string{"   at System.Linq.Total(Int32 id)", "    at Cart.Total (/app/node_modules/x/a.js:1:1)"} {
		equal(t, foreign, len(surveyOf(t, r, "Why today?", foreign).clues), 0)
	}
}

func TestFramesFromElsewhereFindThePackageHere(t *testing.T) {
	t.Parallel()
	const code = "def parse():\n    refuse(4471)\n"
	for frame, file := range map[string]string{
		"/app/node_modules/router/dist/a.js":                    "node_modules/router/dist/a.js",
		"/app/node_modules/.pnpm/@s+p@2/node_modules/@s/p/a.js": "node_modules/.pnpm/@s+p@1/node_modules/@s/p/a.js",
		"/srv/web/node_modules/router/a.js":                     "web/node_modules/router/a.js",
		"/usr/lib/python3/dist-packages/router/a.py":            ".venv/lib/python3.13/site-packages/router/a.py",
		`C:\env\Lib\site-packages\router\a.py`:                  ".venv/lib/python3.13/site-packages/router/a.py",
		"/usr/local/bundle/gems/rack-test-2.0.1/lib/a.rb":       "vendor/bundle/ruby/3.3.0/gems/rack-test-2.1.0/lib/a.rb",
		"/var/www/vendor/acme/router/a.php":                     "vendor/acme/router/a.php",
	} {
		r := testRepo(t, map[string]string{file: code, ".gitignore": "node_modules\n.venv\nvendor\ndist\n", "dist/a.js": ""})
		contains(t, reportOn(t, r, "Why?", frame+":2\n"), file+":1-2 parse", "4471")
		report := r.scan(t.Context(), forSurvey).findFrames([]string{frame})
		equal(t, frame+": packages reported", len(report.installed), 1)
		equal(t, frame+": other warnings", len(report.ignored)+len(report.absent), 0)
	}
}

func TestReviewShowsTouchedFunctionsWholeAndNoStrayWords(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"tool.py": "def merge_main(branch):\n    return stray_4471\n",
		"jobs.py": "def sweep():\n    pay_9(1)\n",
	}
	var diff string
	for i := range 10 {
		files[fmt.Sprint("pay", i, ".py")] = fmt.Sprintf("def pay_%d(bill):\n    start()\n%s    return %d\n",
			i, strings.Repeat("    w()\n", 70), 5500+i)
		diff += fmt.Sprintf("--- a/pay%d.py\n+++ b/pay%[1]d.py\n@@ -2 +2,2 @@\n     start()\n+    merge(main)\n", i)
	}
	report := reportOn(t, testRepo(t, files), "Can I merge this branch into main?", diff)
	contains(t, report, "return 5500", "return 5509", "pay_9(1)")
	lacks(t, report, "stray_4471")
}

func TestNameWithHyphens(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"order-row-open", "my-chart.fullname", "row-open?", "shop.io/order-row"} {
		files := map[string]string{"z.tpl": strings.Repeat("x\n", 60) + "(" + name + " 4471)\n"}
		for i := range 20 {
			files[fmt.Sprint(i, ".ts")] = "function openOrderRow(chart) {\n" + strings.Repeat("  order.open(row.fullname)\n", 40) + "}\n"
		}
		contains(t, reportOn(t, testRepo(t, files), "Where is `"+name+"` used?", ""), "4471", "Files that have "+name+", ")
	}
}

func TestFollowUpWithHardlyAnyWordsIsRankedByTheOldMap(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{
		"pay.py":            "class Till:\n    def pay_back(self):\n        return 1\n",
		"tests/test_pay.py": "def test_twice():\n    till.pay_back(4471)\n",
		"tests/test_tax.py": "def test_tested():\n    assert tax(5582)\n",
	})
	const old = `{"summary": "s", "nodes": [{"location": "pay.py:2-3", "symbol": "Till.pay_back"}]}`
	contains(t, reportOn(t, r, "And is that tested?", old), "4471")
	for question, want := range map[string]bool{
		"And is that tested?": true, "Which tests cover it?": true, "Are there tests for tax?": false, "Is tax tested?": false,
	} {
		equal(t, question, strings.Contains(reportOn(t, r, question, old), "Files that have pay_back"), want)
	}
}
