// The settings, and the file as people save it.

package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const plain = "{\n  \"model\": \"café // ,}\"\n}\n"
	for name, text := range map[string]string{
		"BOM":         "\uFEFF" + plain,
		"CRLF":        strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":      string(inUTF16("\uFEFF"+plain, binary.LittleEndian)),
		"Latin-1":     strings.Replace(plain, "é", "\xe9", 1),
		"letter case": strings.Replace(plain, "model", "Model", 1),
		"comments":    "// it's \"mine\n{/* a\nb */\"model\": \"café // ,}\", // c\n \"api_key\": null, }",
	} {
		c := &config{extra: fields{}}
		must(t, c.parse([]byte(text)))
		equal(t, name, c.model+strings.Join(c.warnings, ""), "café // ,}")
	}
	equal(t, "Windows quotes", string(decodeText([]byte("\x93a\x94 \x80"))), "“a” €")
}

func TestConfigErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n/* a\nb */ \"model\": Zsecret}":           "line 3: not JSON",
		"{\n\"model\": “Zsecret”}":                    "line 2: not JSON",
		"{\"model\": \"Zsecret\",\n":                  "line 1: not JSON: unexpected end",
		"\n{\n\"api_key\": [\"Zsecret\"]}":            `line 3: "api_key" must be a string`,
		"{\"model\": \"a\",\n\"MODEL\": \"Zsecret\"}": `line 2: "model" is set twice`,
		`{"extra": {"tools": []}}`:                    `"extra" sets "tools"`,
		`["Zsecret"]`:                                 "want an object",
	} {
		err := (&config{extra: fields{}}).parse([]byte(text))
		if err == nil {
			t.Fatalf("%s was taken", text)
		}
		contains(t, err.Error(), want)
		lacks(t, err.Error(), "Z")
	}
}

func TestConfigInUTF16WithNoBOM(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		err := (&config{extra: fields{}}).parse(inUTF16(`{"model": "m"}`, order))
		contains(t, fmt.Sprint(err), "UTF-16 with no BOM", "save it as UTF-8")
	}
}

func TestEndpointSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"http://h":                           "http://h/v1/chat/completions",
		"HTTP://h:8080//":                    "http://h:8080/v1/chat/completions",
		"https://h/a%2Fb/v1/?version=2":      "https://h/a%2Fb/v1/chat/completions?version=2",
		"https://h/chat/completions/":        "https://h/chat/completions",
		"http://[::1]:1/v1/chat/completions": "http://[::1]:1/v1/chat/completions",
	} {
		u, err := completionsURL(text)
		must(t, err)
		equal(t, text, u.String(), want)
	}
}

func TestProvidersKeyGoesOnlyToItsHost(t *testing.T) {
	for _, name := range []string{"HOME", "LMG_API_KEY", "LMG_EXTRA_JSON", "OPENAI_API_KEY"} {
		t.Setenv(name, "")
	}
	t.Setenv("OPENROUTER_API_KEY", "theirs")
	key := func(endpoint string) string {
		c, err := loadConfig(endpoint, "")
		must(t, err)
		return c.key
	}
	equal(t, "its host", key("https://OpenRouter.ai/api/v1"), "theirs")
	for _, other := range []string{"https://api.openai.com/v1", "https://openrouter.ai.invalid", "https://openrouter.ai@other.invalid", "https://notopenrouter.ai"} {
		equal(t, other, key(other), "")
	}
	t.Setenv("LMG_API_KEY", "mine")
	equal(t, "with a key", key("https://openrouter.ai/api/v1"), "mine")
}

// FuzzConfig holds that a file is read or its line is named, and that standard JSON is never altered.
func FuzzConfig(f *testing.F) {
	f.Add([]byte("// c\n{\"model\": \"a\\\"//\", /* b */ \"extra\": {\"x\": [1,],},}"))
	f.Add(inUTF16("\uFEFF{\"endpoint\": \"http://h\"}", binary.LittleEndian))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := (&config{extra: fields{}}).parse(data); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("no line in %q", err)
		}
		if text := string(decodeText(data)); json.Valid([]byte(text)) {
			got, err := savedJSON([]byte(text + "//"))
			must(t, err)
			equal(t, "with a comment added", strings.TrimSpace(string(got)), strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
		}
	})
}
