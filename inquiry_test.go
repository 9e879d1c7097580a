// Reading what was asked: the attachment's kind, its view and its places.

package main

import (
	"fmt"
	"strings"
	"testing"
)

// buildLog has the given lines at their numbers, among lines of no interest.
func buildLog(length int, at map[int]string) string {
	var log strings.Builder
	for number := 1; number <= length; number++ {
		line, given := at[number]
		if !given {
			line = fmt.Sprintf("[%d] Building part_%[1]d.o from the cache", number)
		}
		log.WriteString(line + "\n")
	}
	return log.String()
}

func gitDiff(name, hunks string) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nindex 1a2b3c4..5d6e7f8 100644\n--- a/%[1]s\n+++ b/%[1]s\n", name) + hunks
}

const oneChange = "@@ -8,2 +8,2 @@ class Cart:\n def total():\n-    return 1\n+    return 2\n"

func TestKindsOfAttachment(t *testing.T) {
	t.Parallel()
	m := &codemap{Summary: "It is so.", Status: statusAnswered, Nodes: []node{
		{ID: "a", Location: "a.py:1", Description: "Reads it.", Excerpt: "read()"},
	}}
	diff := gitDiff("a.py", oneChange)
	for want, texts := range map[attachmentKind][]string{
		nothingAttached: {"", " \n\n"},
		attachedDiff: {diff, "commit 34499b88\n\n" + strings.Repeat("    Words.\n", 50) + diff, "See this:\n" + diff,
			"--- Makefile\n+++ Makefile\n" + oneChange},
		attachedMap: {m.encode(), "Earlier:\n" + m.encode() + m.encode(), renderText(m, screen{}), renderMarkdown(m)},
		attachedLog: {"--- expected\n+++ actual\n" + oneChange, buildLog(50, nil) + diff, diff + buildLog(500, nil), `{"data": {"nodes": []}}`,
			`{"nodes": [{"id": "1"}]}`},
	} {
		for _, text := range texts {
			equal(t, text, parseInquiry("Why?", text).kind, want)
		}
	}
}

func TestTypedQuestionStaysWhole(t *testing.T) {
	t.Parallel()
	for _, question := range []string{
		"Why is a.py:12 needed?", "Two things:\n- the cache\n- the queue\nWhere are they?", "In a.py:12 it waits.\nWhy?",
	} {
		asked := parseInquiry(question+"\n", "")
		equal(t, "question", asked.question, question)
		equal(t, "kind", asked.kind, nothingAttached)
	}
}

func TestLinesKeepTheirNumbersInOneStream(t *testing.T) {
	t.Parallel()
	short := parseInquiry("\nWhy does it fail?\n\n  at a.js:2\nError: no\n", "")
	equal(t, "question", short.question, "Why does it fail?")
	equal(t, "view", short.view, "4\t  at a.js:2\n5\tError: no\n")

	fromGh := parseInquiry("Fix this\n"+strings.Repeat("job\tstep\t2026-01-31T10:00:00Z ok\n", 2000), "")
	equal(t, "beside gh's log", fromGh.question, "Fix this")
	equal(t, "the file's first line", splitLines(fromGh.file)[0], "Fix this")

	prose := strings.Repeat("Compiling one more part\n", 20_000)
	for _, stream := range []string{"Why?\n" + prose + "FAILED\n", "\n" + prose + "FAILED\nWhy?\n"} {
		long := parseInquiry(stream, "")
		contains(t, long.question, "Why?")
		equal(t, "the question is short", len(long.question) < KiB, true)
		equal(t, "its last line", splitLines(long.text)[20_001-maxTypedLines], "Compiling one more part")
	}
}

func TestViewOfALongLog(t *testing.T) {
	t.Parallel()
	at := map[int]string{
		1700: "", 1701: "src/a.c:12:3: error: too few arguments", 1702: "10%\r\x1b50%\r100%\r",
		1703: strings.Repeat("wide ", 900), 1704: "test\tRun it\t2026-01-31T10:00:00.1234567Z from gh",
		1200: "a.c:1: note: far from any error",
	}
	for number := 5000; number < 9000; number++ { // which are not loud, or are only repeats
		at[number], at[number+5000] = fmt.Sprintf("test err::error::t%d ... ok", number), fmt.Sprint("ERROR retry ", number)
	}
	a := parseAttachment(buildLog(20_000, at))
	contains(t, a.view, "\n1699\t[1699]", "\n1701\tsrc/a.c:12:3: error", "\n1702\t100%\n", "wide …\n",
		"\n[test Run it]\n1704\tfrom gh\n", "\n20000\t[20000]")
	lacks(t, a.view, "\n1700\t", "far from", "t7000")
	equal(t, "its size", logViewSize <= len(a.view) && len(a.view) < logViewSize+KiB, true)
	equal(t, "places", fmt.Sprint(a.places), "[src/a.c:12]")
}

func TestCluesNearErrorsComeFirst(t *testing.T) {
	t.Parallel()
	for log, want := range map[string]string{
		"a.c:1: note\n\n\nError: x\n  at b.js:2\n  at c.js:3\n":                                  "[b.js:2 c.js:3 a.c:1]",
		"ERROR in request\n  File \"a.py\", line 1\n    f()\n  File \"b.py\", line 2\nTimeout\n": "[b.py:2 a.py:1]",
		`{"pad":"` + strings.Repeat("x ", 900) + `","exc":"Traceback (most recent call last):\n` +
			`  File \"a.py\", line 1\n  File \"b.py\", line 2\nKeyError: 1"}` + "\n" + buildLog(2000, nil): "[b.py:2 a.py:1]",
		string(encodeJSON(map[string]string{"log": `{"stack":["Error: x\n  at a.js:1\n"]}`})): "[a.js:1]",
		`  File "C:\new\t.py", line 2`: `[\new\t.py:2]`,
	} {
		equal(t, clip(log, 80), fmt.Sprint(parseAttachment(log).places), want)
	}
}

func TestEachFormOfAPlace(t *testing.T) {
	for _, form := range readForms(placeForms) {
		places := writtenPlaces(form.example, false)
		equal(t, form.example, len(places) == 1 && places[0].first == 12, true)
	}
}

func TestFramePaths(t *testing.T) {
	t.Parallel()
	const frame = "/env/site-packages/p/a.py"
	m := &codemap{Summary: "See " + frame + ":1.", Status: statusAnswered, Nodes: []node{
		{ID: "a", Location: "../b.py:1", Description: "Reads it.", Excerpt: "# " + frame + ":1"},
		{ID: "b", Location: "<stdin>:c.py:1", Description: "Of another input."},
	}}
	for text, want := range map[string]string{
		`File "` + frame + `", line 3`:                      frame,
		`File "/my env/p/a.py", line 3`:                     "/my env/p/a.py",
		"at f (file:///n/@s/p/a.js:1:2)":                    "/n/@s/p/a.js",
		"\t/mod/!big/p@v1.0.0/a.go:7 +0x1d":                 "/mod/!big/p@v1.0.0/a.go",
		"--- expected\n+++ actual\n-a\n+b\n" + frame + ":3": frame,
		gitDiff("a.py", "@@ -1 +1 @@\n+# "+frame+":1\n"):    "",
		m.encode(): "../b.py", renderText(m, screen{}): "", renderMarkdown(m): "",
	} {
		equal(t, text, strings.Join(parseInquiry("Why?", text).framePaths(), ","), want)
	}
	equal(t, "in the question", fmt.Sprint(parseInquiry("What is in "+frame+"?", "").framePaths()), "["+frame+"]")
}

func TestViewOfADiff(t *testing.T) {
	t.Parallel()
	for hunks, want := range map[string]string{
		oneChange: "8\t def total():\n\t-    return 1\n9\t+    return 2\n",
		"@@ -1,3 +1,3 @@\n a\n\n-b\n\\ No newline at end of file\n+c\n-- \n2.39.5\n": "1\t a\n2\t \n\t-b\n3\t+c\n-- \n2.39.5\n",
		"@@ -1,2 +1 @@\n--- a comment\n select 1;\n":                                 "\t--- a comment\n1\t select 1;\n",
		"@@@ -1,2 -1,2 +5,2 @@@\n  a\n -b\n++c\n":                                    "5\t a\n\t-b\n6\t+c\n",
	} {
		header, _, _ := strings.Cut(hunks, "\n")
		equal(t, "view", parseAttachment(gitDiff("a.py", hunks)).view, gitDiff("a.py", header+"\n"+want))
	}
}

func TestLargeDiffLosesItsLargestFiles(t *testing.T) {
	t.Parallel()
	file := func(name string, lines int) string {
		return gitDiff(name, "@@ -1 +1 @@\n"+strings.Repeat("+"+name+"\n", lines))
	}
	a := parseAttachment(file("middle", 15_000) + file("small", 20) + file("large", 18_000) + "What breaks?\n")
	equal(t, "left out", fmt.Sprint(a.filesLeftOut()), "[large]")
	contains(t, a.view, "15000\t+middle", "20\t+small", "\nWhat breaks?\n")

	a = parseAttachment(strings.Repeat(file("same", 5), 5000))
	equal(t, "thousands fit", a.isPartial && len(a.view) <= maxView && len(a.view) > maxView-KiB, true)
}

func TestWhetherTheTreeHasADiff(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"src/a.py": "import os\n\ndef f():\n    return 10\n", "new.py": "y = 1\n",
		"twins.py": "no\nyes\n", "bom.cs": "\uFEFFa\nc\n"})
	change := func(lines string) string { return gitDiff("src/a.py", "@@ -1,2 +1,2 @@\n def f():\n"+lines) }
	applied, unapplied := change("-    return 1\n+    return 10\n"), change("-    return 10\n+    return 1\n")
	for diff, lacking := range map[string]string{
		applied: "", unapplied: "src/a.py", applied + unapplied: "src/a.py",
		applied + change("-    return 0\n+    return 1\n"):                        "",
		change("-    return 1\n+    return 10\n     edited since\n"):              "",
		gitDiff("twins.py", "@@ -1 +1 @@\n-no\n+yes\n"):                           "twins.py",
		gitDiff("bom.cs", "@@ -1,2 +1,2 @@\n \uFEFFa\n-b\n+c\n"):                  "",
		"diff --git a/x.py a/x.py\n--- a/x.py\n+++ a/x.py\n@@ -1 +1 @@\n-b\n+c\n": "a/x.py",
		"diff --git a/new.py b/b c.py\nrename from new.py\nrename to b c.py\n":    "b c.py",
		"--- a/new.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-y = 1\n":                    "new.py",
		"--- /dev/null\n+++ b/src/a.py\n@@ -0,0 +1 @@\n+def f():\n":               "",
		"diff --git a/gone.png b/gone.png\ndeleted file mode 100644\n":            "",
		"--- /dev/null\n+++ b/src/a.py\n@@ -0,0 +1 @@\n+    return 1\n" + applied: "",
		strings.Repeat("Words about it.\n", 30) + unapplied:                       "src/a.py",
		strings.ReplaceAll(applied, "    ", "\t"):                                 "",
		strings.ReplaceAll(applied, "/src", "/top/src"):                           "",
		change("-    return 10\n"):                                                "src/a.py",
		change("-    return 10\n+        return 10\n"):                            "src/a.py",
		"--- /dev/null\n+++ b/b/new.py\n@@ -0,0 +1 @@\n+y = 1\n":                  "b/new.py",
		"--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x = 1\n":                    "",
	} {
		_, asked := prepared(t, r, "Why?", diff)
		equal(t, diff, strings.Join(asked.filesLacking(), " "), lacking)
	}
}

func TestCitationsOfTheAttachment(t *testing.T) {
	t.Parallel()
	const old = "def early():\n    return 0\n\n\ndef total(items):\n    a()\n    b()\n    c()\n    return sum(items)\n"
	r := testRepo(t, map[string]string{"shop/cart.py": old, "lib/tax.py": "x = 1\n"})
	log := "\n" + buildLog(300, map[int]string{1: "=== RUN TestCart", 9: "no route to host"})
	diff := gitDiff("shop/cart.py", "@@ -8,2 +28,2 @@\n     c()\n-    return sum(items)\n+    return 0\n") +
		"--- /dev/null\n+++ b/shop/tax.py\n@@ -0,0 +1 @@\n+x = 20\n"
	twoCommits := diff + strings.ReplaceAll(diff, "return 0", "return 1")
	renamed := strings.ReplaceAll(diff, "b/shop/cart", "b/shop/till")
	oldMap := `{"summary": "s", "nodes": []}`
	for _, c := range []struct{ attached, cited, excerpt, fault string }{
		{attached: log, cited: "<stdin>:10 TestCart: Lost.", excerpt: "no route to host"},
		{attached: log, cited: "<stdin>:290 TestCart: Lost.", fault: "neither in these lines"},
		{attached: log, cited: "<stdin>:1", fault: "empty"},
		{attached: log, cited: "<stdin>:302", fault: "only 301 lines"},
		{attached: log, cited: "<stdin>:9-8", fault: "the first comes before"},
		{attached: log, cited: "<stdin>", fault: "a colon and its lines"},
		{attached: "", cited: "<stdin>:1", fault: "nothing is attached"},
		{attached: oldMap, cited: "<stdin>:1", fault: "earlier answer"},

		{attached: diff, cited: "<stdin>:cart.py:28-29 total: Zero.", excerpt: "    c()\n    return 0"},
		{attached: diff, cited: "<stdin>:cart.py:28-29 subtotal: Zero.", fault: "subtotal"},
		{attached: diff, cited: "<stdin>:cart.py:27-29", fault: "one hunk: <stdin>:shop/cart.py:28-29"},
		{attached: diff, cited: "<stdin>:till.py:1", fault: "no new lines"},
		{attached: twoCommits, cited: "<stdin>:cart.py:29", fault: "several"},
		{attached: twoCommits, cited: "<stdin>:cart.py:28", excerpt: "    c()"},

		{attached: diff, cited: "shop/cart.py:29", fault: "<stdin>:shop/cart.py"},
		{attached: renamed, cited: "cart.py:9", fault: "<stdin>:shop/till.py"},
		{attached: renamed, cited: "shop/till.py:9", fault: "only the diff has"},
		{attached: renamed, cited: "<stdin>:b/shop/till.py:29", excerpt: "    return 0"},
		{attached: diff, cited: "cart.py:9", fault: "<stdin>:shop/cart.py"},
		{attached: diff, cited: "cart.py total: Whole.", fault: "./shop/cart.py"},
		{attached: diff, cited: "tax.py:1", fault: "only the diff has shop/tax.py"},
		{attached: diff, cited: "cart.py:1-2 early: Untouched.", excerpt: "def early():\n    return 0"},
		{attached: diff, cited: "./shop/cart.py:9", excerpt: "    return sum(items)"},
	} {
		scanned, asked := prepared(t, r, "Why?", c.attached)
		evidence := newFinishChecker(scanned, quietConsole(), asked.attachment, func(file string) bool { return file == "shop/cart.py" })
		m := &codemap{Nodes: []node{parseShortNode(c.cited)}}
		if unverified := evidence.verify(t.Context(), m.Nodes); unverified != nil {
			equal(t, c.cited+": "+unverified[0].Reason, c.fault != "" && strings.Contains(unverified[0].Reason, c.fault), true)
			continue
		}
		evidence.addExcerpts(t.Context(), m, callingAgent)
		equal(t, c.cited, m.Nodes[0].Excerpt, c.excerpt)
	}
}

func FuzzInquiry(f *testing.F) {
	f.Add(`why "a b c" in a.py:2 ?`, gitDiff("a.py", oneChange))
	f.Add("Why?\n  at A.f (a.js:1:2)\n"+`{"e":"Error: a b\n File \"a.py\", line 2"}`, "")
	f.Add("Who calls f_g? größe 退款", `{"summary":"s","nodes":[{"location":"a.py:1-9","symbol":"f"}]}`)
	r := testRepo(f, map[string]string{"a.py": "def f():\n    return f_g('a b c')\n\nX = 1\n", "README.md": "# A\n"})
	f.Fuzz(func(t *testing.T, question, attachment string) {
		scanned, asked := prepared(t, r, question, attachment)
		newFinishChecker(scanned, quietConsole(), asked.attachment, func(string) bool { return false }).
			verify(t.Context(), []node{{Location: "<stdin>:a.py:8-9"}, {Location: "<stdin>:2"}, {Location: "a.py:1-2"}})
		s := takeSurvey(t.Context(), scanned, asked)
		for _, budget := range []int{1, 300, surveyBudget} {
			if report, _ := s.report(budget); len(report) > budget || len(s.describe(budget)) > budget {
				t.Errorf("more than %d bytes", budget)
			}
		}
	})
}
