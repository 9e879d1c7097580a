// ~/.lmg.json: one object, as people save it. An error names the line and quotes no value, which may be a key.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxConfig         = 1 * MiB
	maxConfigWarnings = 10
	maxQuotedName     = 40

	configKeys = "endpoint, api_key, model, extra, headers and survey"
)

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
		return fmt.Errorf("%s: %w\n  correct the file, or move it away", path, err)
	}
	return nil
}

// parse takes every key that it can, and returns the first error.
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
	var firstErr error
	seen := map[string]bool{}
	for key, value := range file.ForEach {
		name := strings.ToLower(strings.TrimSpace(key.Str))
		set := c.setter(name)
		var err error
		switch {
		case set == nil:
			c.warnOfKey(key.Str)
		case seen[name]:
			err = errors.New("is set twice")
		case strings.TrimSpace(value.String()) != "": // null and blank strings are unset
			err = set(value.Raw)
		}
		seen[name] = true
		if err != nil && firstErr == nil {
			firstErr = fmt.Errorf("line %d: %q %w", lineAt(text, key.Index), name, err)
		}
	}
	return firstErr
}

// setter returns what takes the JSON value of a key, or nil for an unknown key.
func (c *config) setter(key string) func(value string) error {
	switch key {
	case "endpoint":
		return stringSetter(&c.endpoint)
	case "api_key":
		return stringSetter(&c.key)
	case "model":
		return stringSetter(&c.model)
	case "extra":
		return c.addExtra
	case "headers":
		return c.addHeaders
	case "survey":
		return c.setSurvey
	}
	return nil
}

func stringSetter(setting *string) func(value string) error {
	return func(value string) error {
		if json.Unmarshal([]byte(value), setting) != nil {
			return errors.New("must be a string in double quotes")
		}
		return nil
	}
}

func (c *config) warnOfKey(key string) {
	if len(c.warnings) < maxConfigWarnings {
		const format = "~/.lmg.json: unknown key %q is ignored; the keys are " + configKeys
		c.warnings = append(c.warnings, fmt.Sprintf(format, clip(key, maxQuotedName)))
	}
}
