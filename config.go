// Settings: ~/.lmg.json, then the environment, then flags. Nothing comes from the repository.
//
// An error never quotes a value, since any value may be a key that was pasted in the wrong place.

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxConfig       = 1 * MiB
	maxQuotedName   = 40 // bytes of a key's or a header's name
	minSecretLength = 16 // a shorter value is a placeholder, and redacting it would mangle ordinary text
)

type config struct {
	endpoint string // as the user wrote it
	key      string
	model    string
	extra    fields                 // merged into each request; a null removes the field
	headers  map[headerName]*string // a nil removes the header
	survey   json.RawMessage        // checked by surveyBudget

	url         *url.URL // where requests go
	fileSecrets []string // still secret when they are overridden or withheld
	withheld    bool     // the file's key or headers belong to another endpoint
	warnings    []string
}

// A headerName is decoded to one spelling, so that the variable's x-tenant replaces the file's X-Tenant.
type headerName string

func (n *headerName) UnmarshalText(text []byte) error {
	*n = headerName(http.CanonicalHeaderKey(string(text)))
	return nil
}

const noEndpointHelp = `no endpoint is set
  hosted: export LMG_ENDPOINT=https://openrouter.ai/api/v1 LMG_MODEL=MODEL LMG_API_KEY=KEY
  local:  export LMG_ENDPOINT=http://127.0.0.1:11434/v1 LMG_MODEL=MODEL
  or put "endpoint", "model" and "api_key" in ~/.lmg.json; lmg --leads QUESTION needs no model`

// loadConfig returns as much as it could read even with an error, so that the secrets can be redacted.
func loadConfig(endpointFlag, modelFlag string) (*config, error) {
	c := new(config)
	fileErr := c.readFile()
	c.fileSecrets = c.secrets()

	fileEndpoint := firstSetting(c.endpoint)
	givenKey := firstSetting(os.Getenv("LMG_API_KEY"))
	c.endpoint = firstSetting(endpointFlag, os.Getenv("LMG_ENDPOINT"), fileEndpoint)
	if fileEndpoint != "" && hostAndPort(fileEndpoint) != hostAndPort(c.endpoint) {
		c.withheld = c.key != "" && givenKey == "" || len(c.headers) > 0
		c.key, c.headers = "", nil
	}

	var urlErr error
	c.url, urlErr = completionsURL(c.endpoint)
	c.key = firstSetting(givenKey, c.key, os.Getenv(providerAt(c.url).keyVariable))
	c.model = firstSetting(modelFlag, os.Getenv("LMG_MODEL"), c.model)
	c.survey = []byte(firstSetting(os.Getenv("LMG_SURVEY"), string(c.survey)))
	extraErr := mergeVariable("LMG_EXTRA_JSON", `{"temperature": 0.2}`, &c.extra)
	headersErr := mergeVariable("LMG_HEADERS_JSON", `{"X-Gateway-Key": "KEY"}`, &c.headers)
	return c, cmp.Or(fileErr, urlErr, extraErr, headersErr, c.check())
}

// firstSetting returns the first value that is not blank, trimmed.
func firstSetting(values ...string) string {
	for _, value := range values {
		if trimmed := strings.TrimSpace(value); trimmed != "" {
			return trimmed
		}
	}
	return ""
}

// mergeVariable decodes a variable's object over the file's, key by key.
func mergeVariable(name, example string, object any) error {
	text := firstSetting(os.Getenv(name), "{}")
	if text[0] != '{' || json.Unmarshal([]byte(text), object) != nil {
		return fmt.Errorf("%s must be a JSON object, such as %s\n  correct the variable, or unset it", name, example)
	}
	return nil
}

func (c *config) readFile() error {
	path := filepath.Join(os.Getenv("HOME"), ".lmg.json")
	if _, err := os.Lstat(path); err != nil || !filepath.IsAbs(path) { // in a container, HOME is often unreadable
		return nil
	}
	data, err := readNamed(path, maxConfig)
	if err == nil && len(bytes.TrimSpace(decodeText(data))) > 0 {
		err = c.parse(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n  correct the file, or move it away", path, err)
	}
	return nil
}

// parse decodes one key at a time, so that a fault can name its line and the other keys are still read.
func (c *config) parse(data []byte) error {
	text, err := savedJSON(data)
	if err != nil {
		return err
	}
	file := gjson.ParseBytes(text)
	if !file.IsObject() {
		return errors.New(`line 1: want an object, such as {"model": "NAME"}`)
	}
	settings := map[string]any{
		"endpoint": &c.endpoint, "api_key": &c.key, "model": &c.model,
		"extra": &c.extra, "headers": &c.headers, "survey": &c.survey,
	}
	seen := map[string]bool{}
	for key, value := range file.ForEach {
		name := strings.ToLower(strings.TrimSpace(key.Str))
		line := lineAt(text, key.Index)
		switch {
		case settings[name] == nil:
			c.warnings = append(c.warnings, fmt.Sprintf(unknownKeyWarning, clip(key.Str, maxQuotedName)))
		case seen[name]:
			err = cmp.Or(err, fmt.Errorf("line %d: %q is set twice", line, name))
		case strings.TrimSpace(value.String()) == "": // null and blank strings are unset
		case json.Unmarshal([]byte(value.Raw), settings[name]) != nil:
			err = cmp.Or(err, fmt.Errorf(wrongTypeError, line, name))
		}
		seen[name] = true
	}
	return err
}

const (
	unknownKeyWarning = "~/.lmg.json: unknown key %q is ignored; " +
		"the keys are endpoint, api_key, model, extra, headers and survey"
	wrongTypeError = "line %d: %q has the wrong type: endpoint, api_key and model are strings in double quotes, " +
		"extra is an object, and headers an object of strings"
)

var (
	validHeaderName  = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	validHeaderValue = regexp.MustCompile(`^\s*[ -~]*\s*$`)
	transportHeaders = wordSet("Accept-Encoding Connection Content-Encoding Content-Length Transfer-Encoding")
)

// check refuses what could not be sent.
func (c *config) check() error {
	for _, own := range []string{"model", "messages", "tools"} {
		if c.extra[own] != nil {
			return fmt.Errorf("only lmg may set %q\n  take it out of LMG_EXTRA_JSON, or \"extra\" in ~/.lmg.json", own)
		}
	}
	for header, value := range c.headers {
		name := string(header)
		badValue := value != nil && !validHeaderValue.MatchString(*value)
		if !validHeaderName.MatchString(name) || transportHeaders[name] || badValue {
			name, _, _ = strings.Cut(name, ":") // of a header that was pasted whole as the name
			return fmt.Errorf("the header %q has a bad name, is lmg's to set, or is not printable ASCII\n"+
				`  correct it in LMG_HEADERS_JSON, or "headers" in ~/.lmg.json`, clip(name, maxQuotedName))
		}
	}
	if !validHeaderValue.MatchString(c.key) {
		return errors.New("the API key has a line break or another character that is not printable ASCII\n" +
			"  paste it again into LMG_API_KEY or ~/.lmg.json")
	}
	return nil
}

// surveyBudget returns the survey's budget in bytes; 0 is no survey. It is checked apart from
// the other settings, because --leads needs no other.
func (c *config) surveyBudget(ifUnset int) (int, error) {
	if len(c.survey) == 0 {
		return ifUnset, nil
	}
	budget, err := strconv.ParseUint(strings.Trim(string(c.survey), `" `), 10, 31)
	if err != nil {
		return 0, errors.New(`LMG_SURVEY, or "survey" in ~/.lmg.json, must be a number of bytes` +
			"\n  write one such as 8000, or 0 for no survey")
	}
	return int(budget), nil
}

// headerPart matches each part of a value, since the token of "Bearer TOKEN" may be echoed alone.
var headerPart = regexp.MustCompile(`[^\s,;="]+`)

// secrets returns what lmg must never print, trace or show to the model. A plain header such as
// X-Title is none: its words may well be in the repository.
func (c *config) secrets() []string {
	secrets := append([]string{strings.TrimSpace(c.key)}, c.fileSecrets...)
	if u, err := url.Parse(strings.TrimSpace(c.endpoint)); err == nil {
		password, _ := u.User.Password()
		secrets = append(secrets, password)
	}
	for name, value := range c.headers {
		if value == nil {
			continue
		}
		for _, part := range append(headerPart.FindAllString(*value, -1), strings.TrimSpace(*value)) {
			if soundsSecret(string(name)) || looksRandom(part) {
				secrets = append(secrets, part)
			}
		}
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < minSecretLength })
}
