// Settings: ~/.lmg.json, then the environment, then flags. Nothing comes from the repository.
//
// The room also offers providerAt, for what is known of an endpoint's host.

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strings"
)

// minSecret is the length below which a key is a placeholder: redacting it would mangle ordinary text.
const minSecret = 16

type config struct {
	endpoint string   // as the user wrote it
	url      *url.URL // where requests go
	key      string
	model    string
	extra    fields // merged into each request; a null removes the field
	warnings []string
}

const noEndpoint = `no endpoint is set
  hosted: export LMG_ENDPOINT=https://openrouter.ai/api/v1 LMG_MODEL=MODEL LMG_API_KEY=KEY
  local:  export LMG_ENDPOINT=http://127.0.0.1:11434/v1 LMG_MODEL=MODEL
  or put "endpoint", "model" and "api_key" in ~/.lmg.json; lmg --leads QUESTION needs no model`

// loadConfig returns as much as it could read even with an error, so that the key can be redacted.
func loadConfig(endpointFlag, modelFlag string) (*config, error) {
	c := &config{extra: fields{}}
	fileErr := c.readFile()
	c.endpoint = firstSet(endpointFlag, os.Getenv("LMG_ENDPOINT"), c.endpoint)
	c.model = firstSet(modelFlag, os.Getenv("LMG_MODEL"), c.model)
	c.key = firstSet(os.Getenv("LMG_API_KEY"), c.key)

	var urlErr error
	c.url, urlErr = completionsURL(c.endpoint)
	if urlErr == nil {
		c.key = firstSet(c.key, os.Getenv(providerAt(c.url).keyVariable))
	}
	extraErr := readVariable("LMG_EXTRA_JSON", c.addExtra)
	return c, cmp.Or(fileErr, urlErr, extraErr, checkKey(c.key))
}

// firstSet returns the first value that is not blank, trimmed.
func firstSet(values ...string) string {
	for _, value := range values {
		if trimmed := strings.TrimSpace(value); trimmed != "" {
			return trimmed
		}
	}
	return ""
}

// readVariable passes the variable to set, unless it is blank.
func readVariable(name string, set func(value string) error) error {
	value := strings.TrimSpace(os.Getenv(name))
	if value == "" {
		return nil
	}
	if err := set(value); err != nil {
		return fmt.Errorf("%s %w\n  correct the variable, or unset it", name, err)
	}
	return nil
}

func checkKey(key string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("the API key has a line break or a character that is not ASCII\n" +
			"  paste it again into LMG_API_KEY or ~/.lmg.json")
	}
	return nil
}

func (c *config) addExtra(text string) error {
	var extra fields
	if json.Unmarshal([]byte(text), &extra) != nil || extra == nil {
		return errors.New(`must be a JSON object, such as {"temperature": 0.2}`)
	}
	for _, own := range []string{"model", "messages", "tools", "stream"} {
		if extra[own] != nil {
			return fmt.Errorf("sets %q, which only lmg may set", own)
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
		return nil, errors.New("the endpoint is not an http:// or https:// URL\n" +
			"  set LMG_ENDPOINT or -e to one such as http://127.0.0.1:8080/v1")
	}
	path := cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), "/v1")
	u.RawPath = strings.TrimSuffix(path, "/chat/completions") + "/chat/completions"
	u.Path, err = url.PathUnescape(u.RawPath)
	return u, err
}

// where is the endpoint without the parts that may hold a credential.
func (c *config) where() string { return c.url.Scheme + "://" + c.url.Host + c.url.Path }

func (c *config) secrets() []string {
	if len(c.key) < minSecret {
		return nil
	}
	return []string{c.key}
}
