// The user's request headers. Any of them may be a credential, so an error quotes a name and never a value.

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	validHeaderName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

	// framingHeaders say how the bytes travel, which is the transport's business.
	framingHeaders = wordSet("Accept-Encoding Connection Content-Encoding Content-Length Transfer-Encoding")

	// mediaHeaders hold words that any repository may have.
	mediaHeaders = wordSet("Accept Content-Type")
)

// checkHeaderValue returns an error that lacks its subject.
func checkHeaderValue(value string) error {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("has a line break or another character that is not printable ASCII")
	}
	return nil
}

// addHeaders takes every header that it can, and returns the first error.
func (c *config) addHeaders(text string) error {
	var headers fields
	if json.Unmarshal([]byte(text), &headers) != nil || headers == nil {
		return errors.New(`must be a JSON object, such as {"X-Gateway-Key": "KEY"}`)
	}
	var firstErr error
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		canonical := http.CanonicalHeaderKey(name)
		err := c.setHeader(canonical, headers[name])
		switch {
		case err != nil:
			firstErr = cmp.Or(firstErr, fmt.Errorf("sets %q, %w", quotableHeader(name), err))
		case seen[canonical]:
			firstErr = cmp.Or(firstErr, fmt.Errorf("sets %q twice", quotableHeader(name)))
		}
		seen[canonical] = true
	}
	return firstErr
}

func (c *config) setHeader(name string, text json.RawMessage) error {
	var value *string
	switch {
	case !validHeaderName.MatchString(name):
		return errors.New("which is not a header's name")
	case framingHeaders[name]:
		return errors.New("which only lmg may set")
	case json.Unmarshal(text, &value) != nil:
		return errors.New("whose value must be a string in double quotes, or null")
	}
	if value != nil {
		*value = strings.TrimSpace(*value)
		if err := checkHeaderValue(*value); err != nil {
			return fmt.Errorf("whose value %w", err)
		}
	}
	c.headers[name] = value
	return nil
}

// quotableHeader leaves out the value of a header that was pasted whole as a name.
func quotableHeader(name string) string {
	if end := strings.IndexAny(name, ":="); end >= 0 {
		name = clip(name, end+1)
	}
	return clip(name, maxQuotedName)
}

// headerSecrets returns each value and its parts, since the token of "Bearer TOKEN" may be echoed alone.
func (c *config) headerSecrets() (secrets []string) {
	isSeparator := func(r rune) bool { return strings.ContainsRune(` ,;="`, r) }
	for name, value := range c.headers {
		if value != nil && !mediaHeaders[name] {
			secrets = append(secrets, *value)
			secrets = append(secrets, strings.FieldsFunc(*value, isSeparator)...)
		}
	}
	return secrets
}
