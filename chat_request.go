// What lmg sends: its own headers and fields, and the user's over them.

package main

import (
	"encoding/json"
	"maps"
	"net/http"
)

const (
	fieldEffort        = "reasoning_effort"
	fieldMaxTokens     = "max_tokens"
	fieldStream        = "stream"
	fieldStreamOptions = "stream_options"

	streamWithUsage = `{"include_usage":true}`
)

func (c *client) setHeaders(post *http.Request, cacheKey string) {
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("User-Agent", "lmg")
	host := providerAt(c.url)
	if host.sessionHeader != "" {
		post.Header.Set(host.sessionHeader, cacheKey)
	}
	password, hasPassword := c.url.User.Password()
	switch {
	case c.cfg.key != "":
		post.Header.Set("Authorization", "Bearer "+c.cfg.key)
		if host.keyHeader != "" {
			post.Header.Set(host.keyHeader, c.cfg.key)
		}
	case hasPassword:
		post.SetBasicAuth(c.url.User.Username(), password)
	}
	for name, value := range c.cfg.headers {
		post.Header[name] = nil // which also keeps the transport from adding its own
		if value != nil {
			post.Header.Set(name, *value)
		}
	}
	post.Host = post.Header.Get("Host")
}

func optionalFields(cfg *config) fields {
	optional := fields{"parallel_tool_calls": encodeJSON(true), fieldStream: encodeJSON(false)}
	if string(cfg.extra[fieldStream]) == "true" {
		optional[fieldStreamOptions] = []byte(streamWithUsage)
	}
	host := providerAt(cfg.url)
	maps.Copy(optional, host.body)
	if host.sessionField != "" {
		optional[host.sessionField] = encodeJSON("") // until encode has the key
	}
	return optional
}

func (c *client) encode(req request) []byte {
	settings := maps.Clone(c.optional)
	if field := providerAt(c.url).sessionField; settings[field] != nil {
		settings[field] = encodeJSON(req.cacheKey)
	}
	maps.Copy(settings, c.cfg.extra)
	maps.DeleteFunc(settings, isNullField)

	body := map[string]any{"messages": req.messages, "tools": req.tools}
	if c.cfg.model != "" {
		body["model"] = c.cfg.model
	}
	for field, value := range settings {
		body[field] = value
	}
	return encodeJSON(body)
}

func isNullField(_ string, value json.RawMessage) bool { return string(value) == "null" }

func (c *client) userSet(field string) bool { return c.cfg.extra[field] != nil }
