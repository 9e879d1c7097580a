// What lmg sends, and how that changes when an endpoint refuses it. What the user set never changes.

package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
)

const fieldEffort = "reasoning_effort"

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

func optionalFields(cfg *config, cacheKey string) fields {
	optional := fields{"parallel_tool_calls": encodeJSON(true)}
	host := providerAt(cfg.url)
	maps.Copy(optional, host.body)
	if host.sessionField != "" {
		optional[host.sessionField] = encodeJSON(cacheKey)
	}
	return optional
}

func (c *client) encode(req request) []byte {
	settings := maps.Clone(c.optional)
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

// repair changes, for the rest of the run, the part of the request that f is about.
// It says how, or returns "" if it can do nothing.
func (c *client) repair(f *failure) string {
	switch field := c.refusedField(f); field {
	case "":
		return ""
	case fieldEffort:
		c.optional[field] = encodeJSON("none")
		return `adding reasoning_effort "none"`
	default:
		delete(c.optional, field)
		return "dropping " + field
	}
}

// refusedField returns the field that f is about, if lmg has yet to try changing it.
// Some gateways give such a refusal the status of a passing fault.
func (c *client) refusedField(f *failure) string {
	if f.kind != failureRefused && f.kind != failureTransient {
		return ""
	}
	effortIsUnset := c.optional[fieldEffort] == nil && !c.userSet(fieldEffort)
	if effortIsUnset && f.mentions(fieldEffort) && f.mentions("none") {
		return fieldEffort
	}
	for _, field := range slices.Sorted(maps.Keys(c.optional)) {
		if field != fieldEffort && !c.userSet(field) && f.mentions(field) {
			return field
		}
	}
	return ""
}
