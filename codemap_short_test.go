// The short notation, and what is kept of a faulty draft.

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func shortMap(nodes, edges []string) []byte {
	return fmt.Appendf(nil, `{"summary":"s","nodes":%s,"edges":%s}`, encodeJSON(nodes), encodeJSON(edges))
}

func TestShortNodes(t *testing.T) {
	for written, want := range map[string]string{ // id|location|symbol|description
		"a.c:8-15 check: Rejects: with 401.":          "check|a.c:8-15|check|Rejects: with 401.",
		"src/a.c:1: The header.":                      "a|src/a.c:1||The header.",
		"src/chat.go#L3: The door.":                   "chat|src/chat.go#L3||The door.",
		".gitignore:3:5: Hides it.":                   "gitignore|.gitignore:3:5||Hides it.",
		"a.c:1-2":                                     "a|a.c:1-2||(none)",
		"a dir/x.cc:1-3 auth::Session::check: Is 1.":  "auth_Session_check|a dir/x.cc:1-3|auth::Session::check|Is 1.",
		"app/(my shop)/[id].ts:2 load: Loads.":        "load|app/(my shop)/[id].ts:2|load|Loads.",
		"a.py:1-2 wait(timeout: int = 1): Waits.":     "wait|a.py:1-2|wait(timeout: int = 1)|Waits.",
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
	m, faults := parseFinish([]byte(`{"summary":"s",
		"nodes":["a.c:1 f: One.", {"id":"f","location":"b.c:1","description":"Two."}, "a.c:9 f: Three."],
		"edges":["1 calls 2", "3 is called by 1.", "2 calls 3 on a 404", "f feeds 1",
			{"from":1,"to":"3","relation":"r"}]}`))
	equal(t, "faults", strings.Join(faults, "\n"), "")
	equal(t, "edges", fmt.Sprint(m.Edges),
		"[{f_2 f calls} {f_3 f_2 is called by} {f f_3 calls on a 404} {f f_2 feeds} {f_2 f_3 r}]")
}

func TestFaultsSpeakInTheFormThatWasWritten(t *testing.T) {
	d := parseDraft(shortMap([]string{"a.c:1 f: One.", "It is in a.c"}, []string{"1 calls 7", "1 2", "1 calls 2"}))
	equal(t, "faults", strings.Join(d.faults, "\n"),
		`node 2, "It is in a.c": write "path:first-last symbol: what it does"
edge 1, "1 calls 7": write "1 calls 2", with the nodes' numbers, which go up to 2; or leave it out
edge 2, "1 2": write "1 calls 2", with the nodes' numbers, which go up to 2; or leave it out`)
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
			equal(t, "nodes and edges", fmt.Sprint(len(d.Nodes), len(d.Edges)), "2 1")
		}
		for _, m := range slices.DeleteFunc(valid, func(m *codemap) bool { return m == nil }) {
			_, faults := validateCodemap(decodeAny(encodeJSON(m)))
			equal(t, "faults", strings.Join(faults, "\n"), "")
		}
	})
}
