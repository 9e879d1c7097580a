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
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// minSecretLength is the length below which redacting a value would mangle ordinary text.
const minSecretLength = 16

type config struct {
	endpoint string   // as the user wrote it
	url      *url.URL // where requests go
	wholeURL *url.URL // the endpoint itself, if it may have been complete already
	key      string
	model    string
	extra    fields             // merged into each request; a null removes the field
	headers  map[string]*string // by canonical name; a nil removes the header
	survey   string             // as the user wrote it, valid or not
	warnings []string
}

const noEndpointHelp = `no endpoint is set
  hosted: export LMG_ENDPOINT=https://openrouter.ai/api/v1 LMG_MODEL=MODEL LMG_API_KEY=KEY
  local:  export LMG_ENDPOINT=http://127.0.0.1:11434/v1 LMG_MODEL=MODEL
  or put "endpoint", "model" and "api_key" in ~/.lmg.json; lmg --leads QUESTION needs no model`

func newConfig() *config { return &config{extra: fields{}, headers: map[string]*string{}} }

// loadConfig returns as much as it could read even with an error, so that the secrets can be redacted.
func loadConfig(endpointFlag, modelFlag string) (*config, error) {
	c := newConfig()
	fileErr := c.readFile()
	c.endpoint = firstSetting(endpointFlag, os.Getenv("LMG_ENDPOINT"), c.endpoint)
	c.model = firstSetting(modelFlag, os.Getenv("LMG_MODEL"), c.model)
	c.key = firstSetting(os.Getenv("LMG_API_KEY"), c.key)

	var urlErr error
	c.url, urlErr = completionsURL(c.endpoint)
	if urlErr == nil {
		c.key = firstSetting(c.key, os.Getenv(providerAt(c.url).keyVariable))
		c.wholeURL = wholeURL(c.endpoint)
	}
	extraErr := readSettingVariable("LMG_EXTRA_JSON", c.addExtra)
	headersErr := readSettingVariable("LMG_HEADERS_JSON", c.addHeaders)
	surveyErr := readSettingVariable("LMG_SURVEY", c.setSurvey)
	return c, cmp.Or(fileErr, urlErr, extraErr, headersErr, surveyErr, checkAPIKey(c.key))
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

// readSettingVariable passes the variable to set, unless it is blank.
func readSettingVariable(name string, set func(value string) error) error {
	value := strings.TrimSpace(os.Getenv(name))
	if value == "" {
		return nil
	}
	if err := set(value); err != nil {
		return fmt.Errorf("%s %w\n  correct the variable, or unset it", name, err)
	}
	return nil
}

func checkAPIKey(key string) error {
	if err := checkHeaderValue(key); err != nil {
		return fmt.Errorf("the API key %w\n  paste it again into LMG_API_KEY or ~/.lmg.json", err)
	}
	return nil
}

func (c *config) addExtra(text string) error {
	var extra fields
	if json.Unmarshal([]byte(text), &extra) != nil || extra == nil {
		return errors.New(`must be a JSON object, such as {"temperature": 0.2}`)
	}
	for _, own := range []string{"model", "messages", "tools"} {
		if extra[own] != nil {
			return fmt.Errorf("sets %q, which only lmg may set", own)
		}
	}
	maps.Copy(c.extra, extra)
	return nil
}

func (c *config) setSurvey(text string) error {
	c.survey = text
	_, err := parseSurveyBudget(text)
	return err
}

// parseSurveyBudget takes a number, in quotes or not.
func parseSurveyBudget(text string) (int, error) {
	budget, err := strconv.ParseUint(strings.Trim(text, `" `), 10, 31)
	if err != nil {
		return 0, errors.New("must be a number of bytes, such as 8000, or 0 for no survey")
	}
	return int(budget), nil
}

// surveyBudget returns the survey's budget in bytes; 0 is no survey. Its error is about this setting
// alone, for the modes that need no other.
func (c *config) surveyBudget(ifUnset int) (int, error) {
	if c.survey == "" {
		return ifUnset, nil
	}
	budget, err := parseSurveyBudget(c.survey)
	if err != nil {
		return 0, fmt.Errorf("LMG_SURVEY, or \"survey\" in ~/.lmg.json, %w\n  correct it, or remove it", err)
	}
	return budget, nil
}

// completionsURL accepts the full URL, a base URL or a bare host.
func completionsURL(endpoint string) (*url.URL, error) {
	if endpoint == "" {
		return nil, errors.New(noEndpointHelp)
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

// baseOrCompletions matches the paths that leave no doubt: none, /v1 and its like, and /chat/completions.
var baseOrCompletions = regexp.MustCompile(`(^|/v\d\w*|/chat/completions)/*$`)

// wholeURL returns the endpoint if it may be a gateway's own route, such as …/invocations, or else nil.
func wholeURL(endpoint string) *url.URL {
	u, err := url.Parse(endpoint)
	if err != nil || baseOrCompletions.MatchString(u.Path) {
		return nil
	}
	return u
}

// where is the endpoint without the parts that may hold a credential.
func (c *config) where() string { return c.url.Scheme + "://" + c.url.Host + c.url.Path }

// secrets returns what lmg must never print, trace or show to the model.
func (c *config) secrets() []string {
	secrets := append(c.headerSecrets(), c.key)
	if c.url != nil {
		password, _ := c.url.User.Password()
		secrets = append(secrets, password)
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < minSecretLength })
}
