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

func requestHeader(cfg *config, cacheKey string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"lmg"}}
	host := providerAt(cfg.url)
	if host.sessionHeader != "" {
		header.Set(host.sessionHeader, cacheKey)
	}
	password, hasPassword := cfg.url.User.Password()
	switch {
	case cfg.key != "":
		header.Set("Authorization", "Bearer "+cfg.key)
		if host.keyHeader != "" {
			header.Set(host.keyHeader, cfg.key)
		}
	case hasPassword:
		(&http.Request{Header: header}).SetBasicAuth(cfg.url.User.Username(), password)
	}
	for name, value := range cfg.headers {
		header[name] = nil // which also keeps the transport from adding its own
		if value != nil {
			header.Set(name, *value)
		}
	}
	return header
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
	if field := providerAt(c.cfg.url).sessionField; settings[field] != nil {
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
