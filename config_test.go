// The settings, and the file as people save it.

package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// configAtHome makes file the user's config, and unsets lmg's variables.
func configAtHome(t *testing.T, file string) {
	home := t.TempDir()
	writeFiles(t, home, map[string]string{".lmg.json": file})
	t.Setenv("HOME", home)
	for _, name := range strings.Fields("ENDPOINT MODEL API_KEY EXTRA_JSON HEADERS_JSON SURVEY") {
		t.Setenv("LMG_"+name, "")
	}
}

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
		c := newConfig()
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
		err := newConfig().parse([]byte(text))
		if err == nil {
			t.Fatalf("%s was taken", text)
		}
		contains(t, err.Error(), want)
		lacks(t, err.Error(), "Z")
	}
}

func TestConfigInUTF16WithNoBOM(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		err := newConfig().parse(inUTF16(`{"model": "m"}`, order))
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
	configAtHome(t, "")
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENROUTER_API_KEY", "theirs")
	key := func(endpoint string) string {
		c, err := loadConfig(endpoint, "")
		must(t, err)
		return c.key
	}
	equal(t, "its host", key("https://OpenRouter.ai/api/v1"), "theirs")
	for _, other := range []string{
		"https://api.openai.com/v1", "https://openrouter.ai.invalid", "https://openrouter.ai@other.invalid",
		"https://notopenrouter.ai",
	} {
		equal(t, other, key(other), "")
	}
	t.Setenv("LMG_API_KEY", "mine")
	equal(t, "with a key", key("https://openrouter.ai/api/v1"), "mine")
}

func TestSurveySetting(t *testing.T) {
	const unset, refused = 77, -1
	for _, c := range []struct {
		file, variable string
		want           int
	}{
		{``, "", unset},
		{`{"survey": null}`, " ", unset},
		{`{"survey": ""}`, "", unset},
		{`{"survey": " "}`, "", unset},
		{`{"survey": 3000}`, "", 3000},
		{`{"model": 1, "Survey": " 3000"}`, "", 3000},
		{`{"survey": 0}`, "", 0},
		{`{"survey": 3000}`, "0", 0},
		{`{"survey": false}`, "500", 500},
		{`{"survey": false}`, "", refused},
		{`{"survey": -1}`, "", refused},
		{`{"survey": 3000}`, "8k", refused},
		{``, "8.000", refused},
		{``, "99999999999999999999", refused},
	} {
		configAtHome(t, c.file)
		t.Setenv("LMG_SURVEY", c.variable)
		cfg, _ := loadConfig("", "")
		got, err := cfg.surveyBudget(unset)
		if err != nil {
			got = refused
			contains(t, err.Error(), "LMG_SURVEY", "number of bytes", "\n  ")
			_, err = loadConfig("http://h", "")
			contains(t, fmt.Sprint(err), "number of bytes")
		}
		equal(t, c.file+c.variable, got, c.want)
	}
}

func TestBadHeadersAreRefusedByName(t *testing.T) {
	for headers, want := range map[string]string{
		`["Zsecret"]`:                  "must be a JSON object",
		`{"X Key": "Zsecret"}`:         `"X Key", which is not a header's name`,
		`{"X-Key: Zsecret": ""}`:       `"X-Key:…", which is not a header's name`,
		`{"": "Zsecret"}`:              "not a header's name",
		`{"X-Key": "Zsecret\r\nA: b"}`: `"X-Key", whose value has a line break`,
		`{"X-Key": "“Zsecret”"}`:       "not printable ASCII",
		`{"X-Key": "Zsecret\ta"}`:      "not printable ASCII",
		`{"X-Key": ["Zsecret"]}`:       `"X-Key", whose value must be a string`,
		`{"content-length": "1"}`:      `"content-length", which only lmg may set`,
		`{"A": "Zsecret", "a": "b"}`:   `"a" twice`,
	} {
		err := newConfig().addHeaders(headers)
		contains(t, fmt.Sprint(err), want)
		lacks(t, fmt.Sprint(err), "Zsecret")
	}
}

func TestHeaderValuesAreSecrets(t *testing.T) {
	c := newConfig()
	must(t, c.addHeaders(`{"X-Auth": "Bearer token-0123456789abc", "Cookie": "a=1; sid=cookie-0123456789abc",
		"X-Tenant": "acme", "Content-Type": "application/json", "X-Gone": null}`))
	secrets := new(redactor)
	secrets.add(c.secrets()...)
	lacks(t, secrets.redact("bad token-0123456789abc or cookie-0123456789abc"), "0123456789")
	const ordinary = "acme sends a=1 as application/json with a Bearer token"
	equal(t, "ordinary text", secrets.redact(ordinary), ordinary)
}

func TestEndpointsPasswordIsASecret(t *testing.T) {
	configAtHome(t, "")
	c, err := loadConfig("http://user:made%2Fup-0123456789@h", "")
	must(t, err)
	equal(t, "secrets", fmt.Sprint(c.secrets()), "[made/up-0123456789]")
}

func TestURLsThatMayBeWhole(t *testing.T) {
	for endpoint, want := range map[string]bool{
		"http://h": false, "http://h/": false, "http://h/api/v1/": false, "http://h/v1beta?x=1": false,
		"http://h/a/chat/completions": false, "http://h/m/invocations": true, "http://h/v1/chat?x=1": true,
	} {
		equal(t, endpoint, wholeURL(endpoint) != nil, want)
	}
}

// FuzzConfig holds that a file is read or its line is named, and that standard JSON is never altered.
func FuzzConfig(f *testing.F) {
	f.Add([]byte("// c\n{\"model\": \"a\\\"//\", /* b */ \"extra\": {\"x\": [1,],},}"))
	f.Add([]byte(`{"survey": 10, "headers": {"X-Key": "k", "Authorization": null}}`))
	f.Add(inUTF16("\uFEFF{\"endpoint\": \"http://h\"}", binary.LittleEndian))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := newConfig().parse(data); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("no line in %q", err)
		}
		if text := string(decodeText(data)); json.Valid([]byte(text)) {
			got, err := savedJSON([]byte(text + "//"))
			must(t, err)
			equal(t, "with a comment added", strings.TrimSpace(string(got)),
				strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
		}
	})
}
