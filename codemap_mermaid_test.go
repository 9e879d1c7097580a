// Labels that Mermaid shows as they are.

package main

import "testing"

func TestMermaidPhrase(t *testing.T) {
	for text, want := range map[string]string{
		"calls f(x[0]), if a && b | c; 50%": "calls f(x[0]), if a && b | c; 50%",
		`"a" <b> &lt; #1; %%`:               "#34;a#34; #60;b#62; #38;lt; #35;1#59; #37;#37;",
		"calls __init__":                    "calls #95;#95;init#95;#95;",
		"1. one":                            "1#46; one",
		"direction LR, direction up":        "direction#32;LR, direction up",
		"style a:<":                         "style a#58;#60;",
		"$$a$$":                             "$\u200B$a$\u200B$",
	} {
		equal(t, text, mermaidPhrase(text), `"`+want+`"`)
	}
}

func TestMermaidNode(t *testing.T) {
	for place, want := range map[string]string{
		"src/_pytest/_code/a-b.py:1-2": "id<br>src/_pytest/_code/a-b.py:1-2",
		"app/(shop)/[id]/+page.ts:1":   "id<br>app/(shop)/[id]/+page.ts:1",
		"settings/__init__.py:1":       "<br>#10;id<br>settings/__init__.py:1",
	} {
		equal(t, place, mermaidNode(node{ID: "id", Location: place}), `"`+want+`"`)
	}
}
