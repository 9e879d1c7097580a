// The codemap format: reading it, rendering it, and opening what earlier releases saved.

package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestLooseFinishCostsNoRound(t *testing.T) {
	t.Parallel()
	quoted := func(s string) string { return string(encodeJSON(s)) }
	want, _ := parseFinish([]byte(goodMap))
	for _, arguments := range []string{
		`{"codemap":` + quoted(goodMap) + `}`,
		`{"codemap":` + strings.Replace(goodMap, "["+goodNode+"]", quoted("["+goodNode+"]"), 1) + `}`,
		strings.Replace(goodMap, goodNode, quoted(goodNode), 1),
		strings.Replace(goodMap, `"edges"`, `"status":" Answered","edges"`, 1),
		strings.Replace(goodMap, `"edges":[]`,
			`"edges":null,"status":"","usage":{"input":9},"unverified":[1],"confidence":1`, 1),
		strings.Replace(goodMap, `"id"`, `"excerpt":"made up","reason":"r","ID"`, 1),
	} {
		m, faults := parseFinish([]byte(arguments))
		equal(t, arguments, strings.Join(faults, "")+m.encode(), want.encode())
	}
	m, _ := parseFinish([]byte(strings.Replace(goodMap, `"check"`, "7", 1)))
	equal(t, "a number for an id", m.Nodes[0].ID, "7")
}

// A misspelt keyword compiles silently, so each of the schema's constraints fails once here.
func TestEveryConstraint(t *testing.T) {
	t.Parallel()
	const whole = `{"question":"q","summary":"s","status":"answered",` +
		`"nodes":[{"id":"a","location":"l","symbol":"y","description":"d","excerpt":"e",` +
		`"truncated":true,"hash":"h","copies":7,"copied_elsewhere":false}],` +
		`"edges":[{"from":"a","to":"a","relation":"r"}],` +
		`"unverified":[{"id":"u","location":"m","description":"n","reason":"w"}],` +
		`"usage":{"input":1,"output":2,"cache_read":3,"cache_create":4}}`
	_, faults := validateCodemap(decodeAny([]byte(whole)))
	equal(t, "faults of a whole map", len(faults), 0)
	for _, c := range [][3]string{
		{`"summary":"s",`, ``, "missing properties: 'summary'"},
		{`"s"`, `" "`, "summary: must not be empty"},
		{`"s"`, `[]`, "summary: expected string"},
		{`"answered"`, `"done"`, "status: value must be one of"},
		{`"nodes"`, `"x"`, "missing properties: 'nodes'"},
		{`"edges"`, `"x"`, "missing properties: 'edges'"},
		{`"id":"a",`, ``, "nodes/0: missing properties: 'id'"},
		{`"location":"l",`, ``, "'location'"},
		{`,"description":"d"`, ``, "'description'"},
		{`"id":"a"`, `"id":""`, "nodes/0/id: must not"},
		{`"l"`, `""`, "location: must not"},
		{`"d"`, `""`, "description: must not"},
		{`"y"`, `1`, "symbol: expected string"},
		{`"e"`, `1`, "excerpt: expected string"},
		{`"q"`, `1`, "question: expected string"},
		{`"h"`, `1`, "hash: expected string"},
		{`true`, `1`, "truncated: expected boolean"},
		{`false`, `1`, "copied_elsewhere: expected boolean"},
		{`:7`, `:-1`, "copies: must be >= 0"},
		{`:7`, `:1e10`, "copies: must be <="},
		{`"w"`, `1`, "reason: expected string"},
		{`"from":"a",`, ``, "'from'"},
		{`"to":"a",`, ``, "'to'"},
		{`,"relation":"r"`, ``, "'relation'"},
		{`"from":"a"`, `"from":""`, "from: must not"},
		{`"to":"a"`, `"to":""`, "to: must not"},
		{`"r"`, `""`, "relation: must not"},
		{`,"reason":"w"`, ``, "unverified/0: missing properties: 'reason'"},
		{`"m"`, `""`, "unverified/0/location"},
		{`:1`, `:-1`, "input: must be >= 0"},
		{`:2`, `:-1`, "output: must be"},
		{`:3`, `:-1`, "cache_read: must be"},
		{`:4`, `:-1`, "cache_create: must be"},
		{`:1`, `:1.5`, "expected integer"},
		{`:1`, `:1e30`, "not a plain whole number"},
		{`"status"`, `"x"`, "codemap: additionalProperties"},
		{`"symbol"`, `"x"`, "nodes/0: additionalProperties"},
		{`"relation"`, `"x":1,"relation"`, "edges/0: additionalProperties"},
		{`"input"`, `"x"`, "usage: additionalProperties"},
		{`"to":"a"`, `"to":"u"`, `"u" is not the id of a node`},
		{`"nodes":[`, `"nodes":[{"id":"a"},`, "used twice"},
		{`"nodes":[`, `"nodes":[],"x":[`, "at least one node"},
	} {
		_, faults := validateCodemap(decodeAny([]byte(strings.Replace(whole, c[0], c[1], 1))))
		contains(t, strings.Join(faults, "\n"), c[2])
	}
}

func TestFaultsAreBounded(t *testing.T) {
	t.Parallel()
	_, err := parseSaved([]byte(`{"summary":"s","nodes":[`+strings.Repeat("1,", 499)+`1]}`), nil)
	contains(t, err.Error(), "and 400 more")
}

func TestToolSchemaIsPortable(t *testing.T) {
	t.Parallel()
	catalog := string(toolCatalog)
	lacks(t, catalog, "$", "pattern", "additionalProperties", "readOnly", "minimum")
	lacks(t, catalog, `"excerpt"`, `"usage"`, `"unverified"`)
	order := gjson.Get(catalog, "1.function.parameters.properties.codemap.properties.@keys")
	equal(t, "order", order.Raw, `["summary","nodes","edges","status"]`)
	if size := len(systemPrompt) + len(encodeJSON(json.RawMessage(toolCatalog))); size >= 6000 {
		t.Errorf("the prompt and the tools are %d bytes", size)
	}
}

func TestEncodedMapStaysText(t *testing.T) {
	t.Parallel()
	contains(t, (&codemap{Summary: "<a> & \x1b \u009b \u202e"}).encode(), `"<a> & \u001b \u009b \u202e"`)
}

func parseFinish(arguments []byte) (*codemap, []string) {
	d := parseDraft(arguments)
	return d.codemap, d.faults
}

func shortMap(nodes, edges []string) []byte {
	return fmt.Appendf(nil, `{"summary":"s","nodes":%s,"edges":%s}`, encodeJSON(nodes), encodeJSON(edges))
}

func TestShortNodes(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{ // id|location|symbol|description
		"a.c:8-15 check: Rejects: with 401.":          "check|a.c:8-15|check|Rejects: with 401.",
		"src/a.c:1: The header.":                      "a|src/a.c:1||The header.",
		"src/chat.go#L3: The door.":                   "chat|src/chat.go#L3||The door.",
		".gitignore:3:5: Hides it.":                   "gitignore|.gitignore:3:5||Hides it.",
		"a.c:1-2":                                     "a|a.c:1-2||(none)",
		"a dir/x.cc:1-3 auth::Session::check: Is 1.":  "auth_Session_check|a dir/x.cc:1-3|auth::Session::check|Is 1.",
		"app/(my shop)/[id].ts:2 load: Loads.":        "load|app/(my shop)/[id].ts:2|load|Loads.",
		"a.py:1-2 wait(timeout: int = 1): Waits.":     "wait_timeout_int_1|a.py:1-2|wait(timeout: int = 1)|Waits.",
		"a.go:3 (*Store).Get: Gets.":                  "Store_Get|a.go:3|(*Store).Get|Gets.",
		"a.test.ts:1-3 creates a user: Tests it.":     "creates_a_user|a.test.ts:1-3|creates a user|Tests it.",
		"a.rb:4 []=: Sets.":                           "node|a.rb:4|[]=|Sets.",
		"a.c#L8-L15 f: See b.c:3 g: too.":             "f|a.c#L8-L15|f|See b.c:3 g: too.",
		" a.c: 8–15 f: Spaced. ":                      "f|a.c:8–15|f|Spaced.",
		"a.py:1-3 退款：记录退款。":                           "退款|a.py:1-3|退款|记录退款。",
		"a.c:1-2 smile(: Unbalanced.":                 "smile|a.c:1-2|smile(|Unbalanced.",
		"a.c:1-2 check":                               "check|a.c:1-2|check|(none)",
		"a.c:1-2 Rejects them all.":                   "a|a.c:1-2||Rejects them all.",
		"Dockerfile: Builds it; see a.c:12 for why.":  "Dockerfile|Dockerfile||Builds it; see a.c:12 for why.",
		"UserCard.vue UserCard: The whole component.": "UserCard|UserCard.vue|UserCard|The whole component.",
	} {
		m, faults := parseFinish(shortMap([]string{written}, nil))
		n := m.Nodes[0]
		equal(t, written, strings.Join(append(faults, n.ID, n.Location, n.Symbol, n.Description), "|"), want)
	}
}

func TestShortEdgesAndMixedForms(t *testing.T) {
	t.Parallel()
	m, faults := parseFinish([]byte(`{"summary":"s",
		"nodes":["a.c:1 f: One.", {"id":"f","location":"b.c:1","description":"Two."}, "a.c:9 f: Three."],
		"edges":["1 calls 2", "3 is called by 1.", "2 calls 3 on a 404", "f feeds 1", "1 gives 401 to 2", "#1 wakes f_3", "3 ends 1 early",
			{"from":1,"to":"3","relation":"r"}]}`))
	equal(t, "faults", strings.Join(faults, "\n"), "")
	equal(t, "edges", fmt.Sprint(m.Edges),
		"[{f_2 f calls} {f_3 f_2 is called by} {f f_3 calls on a 404} {f f_2 feeds} {f_2 f gives 401 to} "+
			"{f_2 f_3 wakes} {f_3 f_2 ends early} {f_2 f_3 r}]")
}

func TestAnEdgeHasTwoEnds(t *testing.T) {
	nodes := []string{"a.c:1 open: A.", "a.c:2 read: B.", "a.c:3 shut: C."}
	for edge, isRefused := range map[string]bool{
		"1 calls 2 and 3": true, "1 calls 2, 3": true, "1 and 2 call 3": true, "open calls read and shut": true,
		"1 calls 2 on a 404": false, "1 can read from 2": false, "1 checks and calls 2": false,
	} {
		_, faults := parseFinish(shortMap(nodes, []string{edge}))
		equal(t, edge, faults != nil, isRefused)
	}
}

func TestFaultsSpeakInTheFormThatWasWritten(t *testing.T) {
	t.Parallel()
	d := parseDraft(shortMap([]string{"a.c:1 f: One.", "It is in a.c"}, []string{"1 calls 7", "1 2", "1 calls 2"}))
	equal(t, "faults", len(d.faults), 2)
	contains(t, strings.Join(d.faults, "\n"), `edge 1, "1 calls 7"`, `edge 2, "1 2"`)
	equal(t, "a node with no place is left to the evidence check", d.Nodes[1].Location, "It is in a.c")
	equal(t, "evidence", d.describe(node{ID: "f", Reason: "no"}), `node 1, "a.c:1 f": no`)

	_, faults := parseFinish(shortMap(slices.Repeat([]string{"a.c:1 f: One."}, maxDraftItems+1), nil))
	contains(t, faults[0], "the limit is 1000")
}

// FuzzShortNotation holds that a draft is valid or has faults, and that what is salvaged of it is valid.
func FuzzShortNotation(f *testing.F) {
	f.Add("a.c:8-15 check: Rejects.", "b dir/c.py:1 f(a: b): Waits.", "1 calls 2")
	f.Add("It is in a.c", "a.c:1 退款：记录", "2 calls 7")
	f.Fuzz(func(t *testing.T, first, second, edge string) {
		d := parseDraft(shortMap([]string{first, second}, []string{edge}))
		valid := []*codemap{d.salvage(nil)}
		if len(d.faults) == 0 {
			valid = append(valid, d.codemap)
			equal(t, "nodes", len(d.Nodes), 2)
			equal(t, "edges", len(d.Edges), 1)
		}
		for _, m := range slices.DeleteFunc(valid, func(m *codemap) bool { return m == nil }) {
			_, faults := validateCodemap(decodeAny(encodeJSON(m)))
			equal(t, "faults", strings.Join(faults, "\n"), "")
		}
	})
}

func TestTextOnATerminal(t *testing.T) {
	t.Parallel()
	m, _ := parseFinish([]byte(goodMap))
	equal(t, "narrow", renderText(m, screen{width: 32}),
		"Expired sessions get a 401.\n\nsession.c:8: validate_session:\n    Rejects expired sessions.\n")
	contains(t, renderText(m, screen{width: 80, colour: true}), "\x1b[35msession.c:8:\x1b[0m \x1b[1mvalidate_session:\x1b[0m Rejects")
}

func TestALongMapOnATerminal(t *testing.T) {
	t.Parallel()
	m := &codemap{Summary: "The answer.", Status: statusAnswered}
	m.Nodes = []node{{Location: "a.c:9-10", Excerpt: "\treturn expired(s, now) ? 401 : 0;\n"}}
	equal(t, "a long line", renderText(m, screen{width: 30}),
		"The answer.\n\na.c:9:\n     9  return expired(s, now)\n         ? 401 : 0;\n    10\n")
	m.Nodes = slices.Repeat(m.Nodes, 10)
	equal(t, "the answer ends it", strings.HasSuffix(renderText(m, screen{width: 80}), "\n\nThe answer.\n"), true)
	equal(t, "but starts it in a pipe", strings.HasPrefix(renderText(m, screen{}), "The answer.\n\n"), true)
}

func TestSummaryKeepsItsParagraphsAndLists(t *testing.T) {
	t.Parallel()
	m := &codemap{Status: statusAnswered}
	m.Summary = "In two steps:\r\n1. `read` takes the line\n   - or <b>fails\n2. # stops\nSo it ends.\n\na.c:1: no node\n"
	equal(t, "text", renderText(m, screen{width: 20}),
		"In two steps:\n1. `read` takes the\n   line\n   - or <b>fails\n2. # stops\nSo it ends.\n\n a.c:1: no node\n")
	equal(t, "Markdown", renderMarkdown(m),
		"In two steps:\n\n1. `read` takes the line\n   - or &lt;b&gt;fails\n2. \\# stops\n\nSo it ends.\n\na.c:1: no node\n")
}

func TestAnEmptyDescriptionIsNotShown(t *testing.T) {
	t.Parallel()
	m, _ := parseFinish(shortMap([]string{"a.c:1 f", "a.c:2", "a.c:3 g: g"}, nil))
	equal(t, "text", renderText(m, screen{}), "s\n\na.c:1: f\n\na.c:2:\n\na.c:3: g\n")
	equal(t, "Markdown", renderMarkdown(m), "s\n\n[a.c:1](a.c#L1) `f`\n\n[a.c:2](a.c#L2)\n\n[a.c:3](a.c#L3) `g`\n")
}

func TestCutIsVisibleInEachForm(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		node
		cut bool
	}{
		"whole":                 {node{Location: "a:1-2", Excerpt: "a\nb"}, false},
		"no excerpt":            {node{Location: "a:1-2"}, false},
		"nothing shown":         {node{Location: "a:1-2", Truncated: true}, true},
		"in a map with no flag": {node{Location: "a:1-2", Excerpt: "a"}, true},
	} {
		m := &codemap{Nodes: []node{c.node}}
		equal(t, name+", as text", strings.Contains(renderText(m, screen{}), "… to line 2"), c.cut)
		equal(t, name+", as Markdown", strings.Contains(renderMarkdown(m), "… to line 2"), c.cut)
	}
}

func TestRedactComesBeforeEscapes(t *testing.T) {
	t.Parallel()
	const key = "_hidden*key*0123456789"
	n := node{ID: key, Location: key + ":1", Symbol: key, Description: key, Excerpt: key, Reason: key}
	m := &codemap{Question: key, Summary: key, Nodes: []node{n}, Unverified: []node{n}, Edges: []edge{{key, key, key}}}
	m.Nodes[0].Location = "team-0123456789abcdef/a.c:1"
	secrets := new(redactor)
	secrets.add(key, "team-0123456789abcdef")
	m.redact(secrets)
	equal(t, "a checked location", m.Nodes[0].Location, "team-0123456789abcdef/a.c:1")
	lacks(t, m.encode()+renderMarkdown(m)+renderText(m, screen{width: 20}), "hidden")
}

func TestMarkdownText(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Plain snake_case (and more), 3 - 2!": "Plain snake_case (and more), 3 - 2!",
		"__init__ *a* `b` ~c~ $d$ \\":         "\\_\\_init\\_\\_ \\*a\\* `b` \\~c\\~ \\$d\\$ \\\\",
		"<img src=x> &amp; ![a](b)":           `&lt;img src=x&gt; &amp;amp; !\[a\](b)`,
		"# one\n\n    two\x1b":                `\# one two�`,
		"12. one":                             `12\. one`,
		"`a<b>_c_` and a stray `":             "`a<b>_c_` and a stray \\`",
		"---":                                 `\---`,
		"@Override fixes #1#2 :tada:":         "`@Override` fixes `#1#2` `:tada:`",
		"See https://a.test/b_c, a@b.test.":   "See `https://a.test/b_c`, `a@b.test`.",
		"std::a::b":                           "`std::a::b`",
	} {
		equal(t, text, markdownText(text), want)
	}
}

func TestMarkdownLink(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"src/a.c:8":                "[src/a.c:8](src/a.c#L8)",
		"(my shop)/[id]/+é.py:1-3": `[(my shop)/\[id\]/+é.py:1-3](%28my%20shop%29/%5Bid%5D/%2B%C3%A9.py#L1-L3)`,
		"javascript:alert(1)?#:1":  "`javascript:alert(1)?#:1`",
		"34499b88:batch.go:66-71":  "`34499b88:batch.go:66-71`",
		`\\host\a:1`:               `[\\\\host\\a:1](%5C%5Chost%5Ca#L1)`,
		".//host/a:1":              `[\.//host/a:1](host/a#L1)`,
		"^[a]:1":                   `[\^\[a\]:1](%5E%5Ba%5D#L1)`,
		"//host/a:1":               "`//host/a:1`",
		"a/../../b:1":              "`a/../../b:1`",
		"[nowhere](x)":             "`[nowhere](x)`",
	} {
		equal(t, text, markdownLink(text), want)
	}
}

func TestMarkdownCodeCannotBeClosed(t *testing.T) {
	t.Parallel()
	m := &codemap{Nodes: []node{{Location: "a.mermaid:1-2", Symbol: "`a b`", Description: "d", Excerpt: "````\n<b>"}}}
	contains(t, renderMarkdown(m), " `` `a b` ``: ", "\n`````\n````\n<b>\n`````\n")
	lacks(t, renderMarkdown(m), "flowchart")
}

func TestMermaidText(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"calls validate_session(), in src/a-b.c": "calls validate_session(), in src/a-b.c",
		`"a" <b> &lt; #1; %%`:                    "#34;a#34; #60;b#62; #38;lt#59; #35;1#59; #37;#37;",
		"__init__.py":                            "#95;#95;init#95;#95;.py",
		"1. 退款":                                  "#49;#46; 退款",
		"direction LR":                           "#100;#105;#114;#101;#99;#116;#105;#111;#110;#32;LR",
		"$$a$$ fa:fa-x\n`b`":                     "#36;#36;a#36;#36; fa#58;fa-x #96;b#96;",
	} {
		equal(t, text, mermaidText(text), want)
	}
	long := node{ID: "id", Location: strings.Repeat("a", 300) + ":8-15"}
	equal(t, "a long path", mermaidNode(long), "id\n"+strings.Repeat("a", maxMermaidLine)+"#8230;:8-15")
}

// The hash is saved, so its value is part of the format.
func TestHashNeverChanges(t *testing.T) {
	t.Parallel()
	r := testRepo(t, map[string]string{"a": "a\r\n\n123456789"})
	equal(t, "the length and CRC-32C of one line", savedAt(t, r, "a:3", "").Hash, "0000000ae3069283")
	equal(t, "three lines", savedAt(t, r, "a:1-3", "").Hash, "ba3fe882df62d033")
}

// The releases of the two formats wrote the maps in testdata/maps, of these files.
func TestReleasedMapsOpenWhole(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"latin1.py":  "def gr\xf6\xdfe():\n    # \x93caf\xe9\x94 \x80 \x81 and é\n    pass\n",
		"crlf.py":    "def a():\r\n    pass\r\n",
		"twocrs.py":  "def b():\r\r\n    pass\r\r\n",
		"wide.ps1":   string(inUTF16("\uFEFFfunction Undo-It {\r\n  1\r\n}\r\n", binary.LittleEndian)),
		"min.js":     strings.Repeat("x=1;", 2000) + "\n",
		"long.py":    "def run():\n" + strings.Repeat("    log(\"a line of a long function\")\n", 100),
		"plans.py":   plan("Free", 10) + plan("Pro", 10),
		"a.test.ts":  "describe(\"Users\", () => {\n  it(\"creates one\", () => {\n    make()\n  })\n})\n",
		"broker.yml": "url: amqp://app:devpass1@rabbit\nretries: 7\n",
	}
	for _, name := range []string{"format1", "format2"} {
		r, saved := testRepo(t, files), read(t, "testdata/maps/"+name+".json")
		m, err := parseSaved([]byte(saved), func(key string) { t.Errorf("stray key %q", key) })
		must(t, err)
		check := func() error { return newChecker(r, quietConsole()).recheck(t.Context(), m) }
		must(t, check())
		unhashed := regexp.MustCompile(`,\s*"hash": "\w+"`) // a node whose password is blanked gains one
		equal(t, name, unhashed.ReplaceAllString(m.encode(), ""), unhashed.ReplaceAllString(saved, ""))

		m.redact(r.secrets)
		lacks(t, m.encode(), "devpass1")
		writeFiles(t, r.root, map[string]string{"latin1.py": "\n" + files["latin1.py"], "plans.py": "\n" + files["plans.py"]})
		must(t, check())
		contains(t, m.encode(), "latin1.py:2-4", "plans.py:6-7")
		writeFiles(t, r.root, map[string]string{"crlf.py": "def a():\r\n    fail\r\n"})
		contains(t, fmt.Sprint(check()), "1 of 9 nodes")
	}
}

func TestAnIDIsNeverANumber(t *testing.T) {
	d := parseDraft([]byte(`{"summary": "s", "nodes": ["2.sql:1: First.", "b.sql:1: Second."], "edges": ["1 precedes 2"]}`))
	equal(t, "edge", d.Edges[0], edge{"node_2", "b", "precedes"})
}
