// JSON as people save it, as models write it, and as lmg prints it.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// fields is a JSON object that someone else owns: its values pass through exactly.
type fields map[string]json.RawMessage

// encodeJSON is json.Marshal without HTML escaping, for values that cannot fail.
func encodeJSON(v any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// escapeControls writes as \uXXXX the characters of JSON text that need it.
func escapeControls(text string, needs func(rune) bool) string {
	var b strings.Builder
	for _, r := range text {
		if needs(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

const jsonString = `"(?:[^"\\]|\\.)*"`

// savedJSON returns the standard JSON in a file that may have any encoding, comments and
// trailing commas. Its error names the line and quotes nothing, since the file may hold a key.
func savedJSON(data []byte) ([]byte, error) {
	text := decodeText(data)
	if json.Valid(text) {
		return text, nil
	}
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		return nil, fmt.Errorf("line %d: %w", lineAt(text, nul), errNotText)
	}
	// Blanking in place keeps the line numbers.
	for _, extra := range []string{`//[^\r\n]*|/\*(?s:.*?)\*/`, `,\s*[}\]]`} {
		text = regexp.MustCompile(jsonString+"|"+extra).ReplaceAllFunc(text, func(m []byte) []byte {
			switch m[0] {
			case '"':
				return m
			case ',':
				return m[1:]
			}
			return append([]byte(" "), bytes.Repeat([]byte("\n"), bytes.Count(m, []byte("\n")))...)
		})
	}
	syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !bad {
		return text, nil
	}
	quoted := regexp.MustCompile(`invalid character '(.|\\.+?)'`)
	cause := quoted.ReplaceAllString(syntax.Error(), "unexpected character")
	return nil, fmt.Errorf("line %d: not JSON: %s", lineAt(text, int(syntax.Offset)-1), cause)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n"))
}

// escapeRawControls escapes the newlines and tabs that a model left raw inside JSON strings.
func escapeRawControls(text string) string {
	var inString, escaped bool
	return escapeControls(text, func(r rune) bool {
		raw := inString && !escaped && r < ' '
		inString = inString != (r == '"' && !escaped)
		escaped = r == '\\' && !escaped
		return raw
	})
}

// str decodes with encoding/json, because gjson silently ends a string at a bad escape.
func (f fields) str(key string) (s string) {
	json.Unmarshal(f[key], &s)
	return s
}
