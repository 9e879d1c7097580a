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
		equal(t, nowhere, len(takeSurvey(t.Context(), r, inquiry{"Why?", nowhere}).clues), 0)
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
	for _, old := range []string{m.encode(), string(encodeJSON(m)), renderText(m, 0, false)} {
		inEachForm(t, r, "Where is a bill refunded?", old, func(report string) {
			contains(t, report, "x + 1100", "return bill")
			lacks(t, report, "noise.py")
		})
	}
}

func TestTypedQuestionStaysWhole(t *testing.T) {
	t.Parallel()
	for _, question := range []string{
		"Why is a.py:12 needed?", "Two things:\n- the cache\n- the queue\nWhere are they?",
		"In a.py:12 it waits.\nWhy?\n",
	} {
		typed, _ := inquiry{question: question}.separate()
		equal(t, "typed", typed, question)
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
	s := takeSurvey(t.Context(), r, inquiry{question: question})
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
	const question = "Does send_part or send_whole mail books and covers to a Kindle by SMTP, for maintenance?"
	contains(t, reportOn(t, r, question, ""), "In no file, but for ignored ones: send_whole whole maintenance\n")
}

func TestTrackedSecretFileIsNeitherShownNorDenied(t *testing.T) {
	t.Parallel()
	need(t, "git")
	w := newWorld(t, "echo 'db_pin = 4471\nonly_here = 1' >prod.tfvars; echo 'use(db_pin)' >main.tf; git add .")
	report := reportOn(t, repoAt(t, w.dir+"/repo"), "Who uses db_pin or only_here in prod.tfvars:1?", "")
	contains(t, report, "use(db_pin)", "at least 1")
	lacks(t, report, "4471", "prod.tfvars", "only_here")
}

func FuzzInquiry(f *testing.F) {
	f.Add(`why "a b c" in a.py:2 ?`, "--- a/a.py\n+++ b/a.py\n@@ -1 +1,2 @@\n-def f():\n+x\n")
	f.Add(`{"summary":"s","nodes":[{"location":"a.py:1-9","symbol":"f"}]} who calls f_g? größe 退款`, "")
	r := testRepo(f, map[string]string{"a.py": "def f():\n    return f_g('a b c')\n\nX = 1\n", "README.md": "# A\n"})
	f.Fuzz(func(t *testing.T, question, attachment string) {
		asked := inquiry{question, attachment}
		asked.diffNote(r)
		if reduced, _, _ := reduceDiff(attachment, 100); len(reduced) > 100 {
			t.Errorf("a diff of %d bytes", len(reduced))
		}
		s := takeSurvey(t.Context(), r, asked)
		for _, budget := range []int{1, 300, surveyBudget} {
			if report, _ := s.report(budget); len(report) > budget || len(s.describe(budget)) > budget {
				t.Errorf("more than %d bytes", budget)
			}
		}
	})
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
		equal(t, elsewhere, len(takeSurvey(t.Context(), r, inquiry{"Why?", elsewhere}).clues), 0)
	}
}

func TestFramePaths(t *testing.T) {
	t.Parallel()
	const frame = "/env/site-packages/p/a.py"
	m := &codemap{Summary: "It is so.", Status: statusAnswered, Nodes: []node{
		{ID: "a", Location: "a.py:1", Description: "Reads it.", Excerpt: "# " + frame + ":1"},
	}}
	for text, want := range map[string]string{
		`File "` + frame + `", line 3`:                              frame,
		`File "/my env/p/a.py", line 3`:                             "/my env/p/a.py",
		"at f (file:///n/@s/p/a.js:1:2)":                            "/n/@s/p/a.js",
		"\t/mod/!big/p@v1.0.0/a.go:7 +0x1d":                         "/mod/!big/p@v1.0.0/a.go",
		"what is in " + frame + "?":                                 frame,
		"https://example.com/a.js:1 and b.py:2":                     "",
		"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n+# " + frame + ":1\n": "",
		m.encode(): "", renderText(m, 0, false): "", renderMarkdown(m): "",
	} {
		for _, asked := range []inquiry{{text, ""}, {"Why?", text}} {
			equal(t, text, strings.Join(asked.framePaths(), ","), want)
		}
	}
}

func TestDiffNoteNamesWhatIsNotInTheTree(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"src/a.py": "import os\n\ndef f():\n    return 10\n"})
	const header = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1,2 +1,2 @@\n def f():\n"
	for diff, want := range map[string]string{
		header + "-    return 1\n+    return 10\n":                        "",
		header + "-    return 10\n+    return 1\n":                        "src/a.py",
		"--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x = 1\n":            "new.py",
		"--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x = 1\n":            "",
		"--- a/top/src/a.py\n+++ b/top/src/a.py\n@@ -1 +1 @@\n+import os": "",
		strings.ReplaceAll(header+"+\treturn 10\n", "\n", " \n"):          "",
		"ERROR no diff\n": "",
	} {
		_, files, _ := strings.Cut(inquiry{"Why?", diff}.diffNote(r), ", in: ")
		equal(t, diff, strings.TrimSpace(files), want)
	}
}

func TestLargeDiffLosesItsLargestFiles(t *testing.T) {
	t.Parallel()
	file := func(name string, lines int) string {
		return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n", name) +
			strings.Repeat("--- "+name+"\n", lines)
	}
	diff := file("middle", 300) + file("small", 20) + file("large", 900) + "What breaks?\n"
	for limit, want := range map[int]string{len(diff): "", 5000: "large", 1000: "middle large"} {
		reduced, omitted, ok := reduceDiff(diff, limit)
		equal(t, "it fits", ok && len(reduced) <= limit, true)
		equal(t, "omitted", strings.Join(omitted, " "), want)
		equal(t, "notes", strings.Count(reduced, "left out"), len(omitted))
		contains(t, reduced, file("small", 20), "+++ b/large\n", "\nWhat breaks?\n")
	}
	for _, text := range []string{diff, strings.Repeat("a log\n", 100)} {
		_, _, ok := reduceDiff(text, 100)
		equal(t, "it fits in 100 bytes", ok, false)
	}
}

func TestFoundHasNoGuesses(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"pay.py": "def pay_back(old_bill):\n    return 1\n"})
	s := takeSurvey(t.Context(), r, inquiry{question: "Is it pay_back or pay_out?"})
	contains(t, s.describe(surveyBudget), "pay_out")
	contains(t, s.found(), "pay.py", "old_bill")
	lacks(t, s.found(), "pay_out")
}
