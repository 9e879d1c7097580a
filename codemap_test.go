// Reading and validating a codemap.

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestLooseFinishCostsNoRound(t *testing.T) {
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
	_, err := parseSaved([]byte(`{"summary":"s","nodes":[`+strings.Repeat("1,", 499)+`1]}`), nil)
	contains(t, err.Error(), "and 400 more")
}

func TestToolSchemaIsPortable(t *testing.T) {
	catalog := string(toolCatalog)
	lacks(t, catalog, "$", "pattern", "additionalProperties", "readOnly", "minimum")
	lacks(t, catalog, `"excerpt"`, `"usage"`, `"unverified"`)
	order := gjson.Get(catalog, "1.function.parameters.properties.codemap.properties.@keys")
	equal(t, "order", order.Raw, `["summary","nodes","edges","status"]`)
	if size := len(systemPrompt) + len(encodeJSON(json.RawMessage(toolCatalog))); size >= 5000 {
		t.Errorf("the prompt and the tools are %d bytes", size)
	}
}

func TestEncodedMapStaysText(t *testing.T) {
	contains(t, (&codemap{Summary: "<a> & \x1b \u009b \u202e"}).encode(), `"<a> & \u001b \u009b \u202e"`)
}

func parseFinish(arguments []byte) (*codemap, []string) {
	d := parseDraft(arguments)
	return d.codemap, d.faults
}
