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
		c := new(config)
		must(t, c.parse([]byte(text)))
		equal(t, name, c.model+strings.Join(c.warnings, ""), "café // ,}")
	}
}

func TestConfigErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n/* a\nb */ \"model\": Zsecret}":           "line 3: not JSON",
		"{\n\"model\": “Zsecret”}":                    "line 2: not JSON",
		"{\"model\": \"Zsecret\",\n":                  "line 1: not JSON: unexpected end",
		"\n{\n\"api_key\": [\"Zsecret\"]}":            `line 3: "api_key" has the wrong type`,
		"{\"model\": \"a\",\n\"MODEL\": \"Zsecret\"}": `line 2: "model" is set twice`,
		`{"headers": {"A": ["Zsecret"]}}`:             `line 1: "headers" has the wrong type`,
		`["Zsecret"]`:                                 "want an object",
	} {
		err := new(config).parse([]byte(text))
		if err == nil {
			t.Fatalf("%s was taken", text)
		}
		contains(t, err.Error(), want)
		lacks(t, err.Error(), "Z")
	}
}

func TestConfigInUTF16WithNoBOM(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		err := new(config).parse(inUTF16(`{"model": "m"}`, order))
		contains(t, fmt.Sprint(err), "UTF-16 with no BOM", "save it as UTF-8")
	}
}

// These are the forms that the releases took for each key.
func TestReleasedConfigsOpenWhole(t *testing.T) {
	for _, saved := range []struct{ file, want string }{
		{" \n", "|||{}|{}|77"},
		{`{"endpoint": " http://h ", "API_KEY": " k\n", " model ": "m", "extra": {"seed": 9007199254740993, "n": null}}`,
			`http://h|k|m|{"n":null,"seed":9007199254740993}|{}|77`},
		{`{"endpoint": null, "api_key": "", "extra": "", "headers": " ", "survey": null, "x": 1, "x": 2}`,
			"|||{}|{}|77"},
		{`{"headers": {"x-key": "k\n", "Accept": null, "B": ""}, "survey": "9"}`,
			`|||{}|{"Accept":null,"B":"","X-Key":"k\n"}|9`},
	} {
		configAtHome(t, saved.file)
		c, _ := loadConfig("", "")
		budget, _ := c.surveyBudget(77)
		got := fmt.Sprintf("%s|%s|%s|%s|%s|%d",
			c.endpoint, c.key, c.model, encodeJSON(c.extra), encodeJSON(c.headers), budget)
		equal(t, saved.file, got, saved.want)
		_, err := loadConfig("http://h", "")
		must(t, err)
	}
}

func TestFilesKeyStaysWithItsEndpoint(t *testing.T) {
	const token = "Zq81kfPw03xmTb7Ra2"
	file := func(endpoint string) string {
		return fmt.Sprintf(`{"endpoint": %q, "api_key": %q, "headers": {"X-Token": %q}}`, endpoint, testKey, token)
	}
	for _, c := range []struct {
		inFile, used string
		sent         bool
	}{
		{"https://h/v1", "", true},
		{"https://h/v1", "HTTPS://H:443/other", true},
		{"", "http://any", true},
		{"https://h/v1", "http://h/v1", false},
		{"https://h/v1", "https://h:8443", false},
		{"https://h/v1", "https://h@other", false},
		{"h/v1", "https://other", false},
	} {
		simulated(t, c.inFile+" "+c.used, func(t *testing.T) {
			configAtHome(t, file(c.inFile))
			t.Setenv("LMG_ENDPOINT", c.used)
			cfg, err := loadConfig("", "")
			must(t, err)
			e := &endpoint{steps: []string{"http 401 " + testKey + " " + token}}
			client := clientOf(t, e, cfg)
			client.transport.DialTLSContext = client.transport.DialContext
			said := completeRepairing(t, client).Error()
			equal(t, "key", e.headers[0].Get("Authorization") != "", c.sent)
			equal(t, "header", e.headers[0].Get("X-Token") != "", c.sent)
			equal(t, "the 401 says so", strings.Contains(said, "withheld"), !c.sent)
			lacks(t, said, testKey, token)
		})
	}

	configAtHome(t, file("https://h/v1"))
	t.Setenv("OPENAI_API_KEY", "theirs")
	t.Setenv("LMG_HEADERS_JSON", `{"X-Tenant": "acme"}`)
	cfg, err := loadConfig("https://api.openai.com/v1", "")
	must(t, err)
	equal(t, "what takes their place", cfg.key+string(encodeJSON(cfg.headers)), `theirs{"X-Tenant":"acme"}`)
}

func TestBadHeadersAreRefusedByName(t *testing.T) {
	configAtHome(t, "")
	for headers, want := range map[string]string{
		`["Zsecret"]`:                  "must be a JSON object",
		`null`:                         "must be a JSON object",
		`{"X-Key": ["Zsecret"]}`:       "must be a JSON object",
		`{"X Key": "Zsecret"}`:         `"X Key"`,
		`{"X-Key: Zsecret": ""}`:       `"X-Key"`,
		`{"X-Key": "Zsecret\r\nA: b"}`: `"X-Key"`,
		`{"X-Key": "“Zsecret”"}`:       `"X-Key"`,
		`{"content-length": "1"}`:      `"Content-Length"`,
	} {
		t.Setenv("LMG_HEADERS_JSON", headers)
		_, err := loadConfig("http://h", "")
		contains(t, fmt.Sprint(err), want, "LMG_HEADERS_JSON")
		lacks(t, fmt.Sprint(err), "Zsecret")
	}
}

func TestOnlyCredentialsAreSecrets(t *testing.T) {
	configAtHome(t, `{"headers": {"Authorization": "Bearer correct-horse-battery",
		"Cookie": "a=1; sid=cookie-0123456789abc",
		"X-Upstream": "Basic Zq81kfPw03xmTb7Ra2", "X-Title": "payments-service-api", "X-Key": "short",
		"HTTP-Referer": "https://example.com/acme/payments", "Content-Type": "application/json"}}`)
	c, err := loadConfig("http://user:made%2Fup-0123456789@h", "")
	must(t, err)
	secrets := new(redactor)
	secrets.add(c.secrets()...)
	for _, secret := range []string{
		"correct-horse-battery", "cookie-0123456789abc", "Zq81kfPw03xmTb7Ra2", "made/up-0123456789",
	} {
		equal(t, secret, secrets.redact(secret), redactedMark)
	}
	const ordinary = "payments-service-api/a.py sends a=1 as short application/json to https://example.com/acme/payments"
	equal(t, "ordinary text", secrets.redact(ordinary), ordinary)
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

func TestURLsThatMayBeWhole(t *testing.T) {
	for endpoint, want := range map[string]bool{
		"http://h": false, "http://h/": false, "http://h/api/v1/": false, "http://h/v1beta?x=1": false,
		"http://h/a/chat/completions": false, "http://h/m/invocations": true, "http://h/v1/chat?x=1": true,
	} {
		equal(t, endpoint, (&config{endpoint: endpoint}).wholeURL() != nil, want)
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
		}
		equal(t, c.file+c.variable, got, c.want)
	}
}

// FuzzConfig holds that a file is read or its line is named, and that standard JSON is never altered.
func FuzzConfig(f *testing.F) {
	f.Add([]byte("// c\n{\"model\": \"a\\\"//\", /* b */ \"extra\": {\"x\": [1,],},}"))
	f.Add([]byte(`{"survey": 10, "headers": {"X-Key": "k", "Authorization": null}}`))
	f.Add(inUTF16("\uFEFF{\"endpoint\": \"http://h\"}", binary.LittleEndian))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := new(config).parse(data); err != nil && !strings.HasPrefix(err.Error(), "line ") {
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
