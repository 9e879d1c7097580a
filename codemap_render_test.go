// The forms of a codemap for people.

package main

import "testing"

func TestTextOnATerminal(t *testing.T) {
	m, _ := parseFinish([]byte(goodMap))
	equal(t, "narrow", renderText(m, 20, false), "Expired sessions get\na 401.\n\nsession.c:8: validate_session:\n    Rejects expired\n    sessions.\n")
	m.Nodes[0].Excerpt = "int validate_session(struct session *s, long now)"
	contains(t, renderText(m, 20, false), "\n    8  int validate…\n")
	contains(t, renderText(m, 80, true), "\x1b[35msession.c:8:\x1b[0m \x1b[1mvalidate_session\x1b[0m: Rejects")
}
