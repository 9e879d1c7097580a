// Settings: ~/.lmg.json, then the environment, then flags. Nothing comes from the repository.
//
// The room also offers providerAt, for what is known of an endpoint's host.

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	maxConfig = 1 * MiB
	minKey    = 16 // a shorter key is a placeholder, and redacting it would mangle ordinary text
)

type config struct {
	endpoint, key, model string
	extra                fields
	url                  *url.URL
	warnings             []string
}

const noEndpoint = `no endpoint is set
  hosted: export LMG_ENDPOINT=https://openrouter.ai/api/v1 LMG_MODEL=MODEL LMG_API_KEY=KEY
  local:  export LMG_ENDPOINT=http://127.0.0.1:11434/v1 LMG_MODEL=MODEL
  or put "endpoint", "model" and "api_key" in ~/.lmg.json; lmg --leads QUESTION needs no model`

// loadConfig returns as much as it could read even with an error, so that the key can be redacted.
func loadConfig(endpointFlag, modelFlag string) (*config, error) {
	c := &config{extra: fields{}}
	fileErr := c.readFile()
	set := func(value *string, flag, variable string) {
		*value = cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv(variable)), strings.TrimSpace(*value))
	}
	set(&c.endpoint, endpointFlag, "LMG_ENDPOINT")
	set(&c.model, modelFlag, "LMG_MODEL")
	set(&c.key, "", "LMG_API_KEY")
	var urlErr, extraErr, keyErr error
	if c.url, urlErr = completionsURL(c.endpoint); urlErr == nil && c.key == "" {
		set(&c.key, "", providerAt(c.url).keyVariable)
	}
	if text := strings.TrimSpace(os.Getenv("LMG_EXTRA_JSON")); text != "" {
		if err := c.addExtra([]byte(text)); err != nil {
			extraErr = fmt.Errorf("LMG_EXTRA_JSON %w", err)
		}
	}
	if strings.ContainsFunc(c.key, func(r rune) bool { return r > '~' || unicode.IsControl(r) }) {
		keyErr = errors.New("the API key has a line break or a character that is not ASCII\n  paste it again into LMG_API_KEY or ~/.lmg.json")
	}
	return c, cmp.Or(fileErr, urlErr, extraErr, keyErr)
}

func (c *config) readFile() error {
	home := os.Getenv("HOME")
	if !filepath.IsAbs(home) {
		return nil
	}
	path := filepath.Join(home, ".lmg.json")
	if _, err := os.Lstat(path); err != nil { // or HOME is someone else's, as in many containers
		return nil
	}
	data, err := readNamed(path, maxConfig)
	if err == nil {
		err = c.parse(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n  mend the file, or move it away", path, err)
	}
	return nil
}

func (c *config) parse(data []byte) error {
	if len(bytes.TrimSpace(decodeText(data))) == 0 {
		return nil
	}
	text, err := savedJSON(data)
	if err != nil {
		return err
	}
	file := gjson.ParseBytes(text)
	if !file.IsObject() {
		return errors.New(`line 1: want an object, such as {"model": "NAME"}`)
	}
	texts := map[string]*string{"endpoint": &c.endpoint, "api_key": &c.key, "model": &c.model}
	seen := map[string]bool{}
	file.ForEach(func(key, value gjson.Result) bool {
		name := strings.ToLower(strings.TrimSpace(key.Str))
		switch {
		case name != "extra" && texts[name] == nil:
			if len(c.warnings) < 10 {
				c.warnings = append(c.warnings, fmt.Sprintf("~/.lmg.json: unknown key %q is ignored; the keys are endpoint, api_key, model and extra", clip(key.Str, 40)))
			}
		case seen[name]:
			err = errors.New("is set twice")
		case value.Type == gjson.Null:
		case name == "extra":
			err = c.addExtra([]byte(value.Raw))
		case json.Unmarshal([]byte(value.Raw), texts[name]) != nil:
			err = errors.New("must be a string in double quotes")
		}
		if err != nil {
			err = fmt.Errorf("line %d: %q %w", lineAt(text, key.Index), name, err)
		}
		seen[name] = true
		return err == nil
	})
	return err
}

func (c *config) addExtra(text []byte) error {
	var extra fields
	if json.Unmarshal(text, &extra) != nil || extra == nil {
		return errors.New(`must be a JSON object, such as {"temperature": 0.2}`)
	}
	for _, own := range []string{"model", "messages", "tools", "stream"} {
		if extra[own] != nil {
			return fmt.Errorf("sets %q, which only lmg may set; take it out", own)
		}
	}
	maps.Copy(c.extra, extra)
	return nil
}

// completionsURL accepts the full URL, a base URL or a bare host.
func completionsURL(endpoint string) (*url.URL, error) {
	if endpoint == "" {
		return nil, errors.New(noEndpoint)
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		// The value is not quoted: it may hold a password, or be the key in the wrong place.
		return nil, errors.New("the endpoint is not an http:// or https:// URL\n  set LMG_ENDPOINT or -e to one such as http://127.0.0.1:8080/v1")
	}
	path := cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), "/v1")
	u.RawPath = strings.TrimSuffix(path, "/chat/completions") + "/chat/completions"
	u.Path, err = url.PathUnescape(u.RawPath)
	return u, err
}

// where is the endpoint without the parts that may hold a credential.
func (c *config) where() string { return c.url.Scheme + "://" + c.url.Host + c.url.Path }

func (c *config) secrets() []string {
	if len(c.key) < minKey {
		return nil
	}
	return []string{c.key}
}
