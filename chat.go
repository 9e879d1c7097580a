// The endpoint: a client asks it for the model's next message, retries what waiting can mend, and changes
// its own part of a request that was refused. It is handed the messages and the tools, and knows no repository.

package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	firstRetryDelay = time.Second
	maxRetryDelay   = 30 * time.Second
)

// A client holds one conversation with one endpoint. It is not safe for concurrent use.
type client struct {
	cfg        *config
	con        *console
	provider   provider
	transport  *http.Transport
	maxSilence time.Duration
	counts     tokenCounts

	changed  fields // by repairs; a null removes the field
	unsigned bool   // the model's thinking is no longer sent back
	url      *url.URL
	wholeURL *url.URL // to try if url does not exist, until a reply has come
	noRoute  *failure // that led to trying it
}

// A request is a conversation so far, and the tools on offer.
type request struct {
	messages []json.RawMessage
	tools    json.RawMessage
	cacheKey string // for the hosts that cache only when asked
}

// retriesEnded is the error of a context that ended while the endpoint was failing.
type retriesEnded struct {
	error // the context's
	last  *failure
}

func (e retriesEnded) Unwrap() error { return e.error }

// newClient sends nothing.
func newClient(cfg *config, con *console) (*client, error) {
	transport, err := newTransport(cfg.url)
	return &client{
		cfg:        cfg,
		con:        con,
		provider:   providerAt(cfg.url),
		transport:  transport,
		maxSilence: firstMaxSilence,
		changed:    fields{},
		url:        cfg.url,
		wholeURL:   cfg.wholeURL(),
	}, err
}

// complete asks for the model's next message, and retries without limit what can recover.
// Its error is a *failure, unless ctx ended: then it is ctx's, in a retriesEnded if a failure is to blame.
func (c *client) complete(ctx context.Context, req request) (*reply, error) {
	delays := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(firstRetryDelay),
		backoff.WithMultiplier(2),
		backoff.WithRandomizationFactor(0),
		backoff.WithMaxInterval(maxRetryDelay),
		backoff.WithMaxElapsedTime(0),
	)
	var spent usage
	var last *failure
	for ctx.Err() == nil {
		r, f := c.attempt(ctx, req)
		if f == nil {
			c.wholeURL, c.noRoute = nil, nil
			r.usage.add(spent)
			return r, nil
		}
		if ctx.Err() != nil {
			break
		}
		f.usage.add(spent)
		if f.kind != failureTransient {
			return nil, c.explain(f)
		}

		last, spent = f, f.usage
		delay := min(max(delays.NextBackOff(), f.retryAfter), maxRetryDelay)
		c.con.note("%s", f.retrying(delay))
		c.transport.CloseIdleConnections() // a new one may lead to a healthier server
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	if last != nil {
		return nil, retriesEnded{ctx.Err(), last}
	}
	return nil, ctx.Err()
}

// attempt sends the request once. A reply that comes with a failure is not to be used.
func (c *client) attempt(ctx context.Context, req request) (*reply, *failure) {
	began := time.Now()
	resp, lost := c.post(ctx, req)
	if resp == nil {
		return nil, lost
	}
	r, f := resp.read(req.tools, c.con.secrets)
	switch {
	case f == nil: // a connection that breaks after the last word has lost nothing
		r.took = time.Since(began)
		return r, c.counts.truncation(req, r, c.con)
	case lost != nil && f.status == noStatus:
		return nil, lost
	}
	return nil, f
}

// explain corrects a failure that lmg itself brought about, by withholding a key or by trying a second URL.
func (c *client) explain(f *failure) *failure {
	if f.kind == failureNoRoute && c.noRoute != nil {
		f = c.noRoute
	}
	if f.cure == cureKey && c.cfg.withheld {
		f.cure = cureWithheld
	}
	return f
}

// settings returns the fields beside the model, the messages and the tools: lmg's own, then its
// repairs, then the user's.
func (c *client) settings(cacheKey string) fields {
	settings := objectFields(`{"parallel_tool_calls": true, "stream": false}`)
	maps.Copy(settings, objectFields(c.provider.body))
	if c.cfg.extra["max_completion_tokens"] != nil { // its other name
		delete(settings, "max_tokens")
	}
	if c.provider.sessionField != "" {
		settings[c.provider.sessionField] = encodeJSON(cacheKey)
	}
	maps.Copy(settings, c.changed)
	maps.Copy(settings, c.cfg.extra)
	if string(settings["stream"]) == "true" && settings["stream_options"] == nil {
		settings["stream_options"] = []byte(`{"include_usage": true}`)
	}
	maps.DeleteFunc(settings, isNullField)
	return settings
}

// encode splices the messages in, since encoding them again would copy a long history several times a round.
func (c *client) encode(req request) []byte {
	rest := c.settings(req.cacheKey)
	rest["tools"] = req.tools
	if c.cfg.model != "" {
		rest["model"] = encodeJSON(c.cfg.model)
	}
	parts := [][]byte{[]byte(`{"messages":[`)}
	for _, m := range req.messages {
		if c.unsigned {
			m = withoutThinking(m)
		}
		parts = append(parts, m, []byte(","))
	}
	parts[len(parts)-1] = []byte("],")
	return slices.Concat(append(parts, encodeJSON(rest)[len("{"):])...)
}

// repair changes, for the rest of the run, the part of the request that f is about, and says how.
func (c *client) repair(f *failure) (what string, ok bool) {
	switch {
	case f.kind == failureNoRoute && c.wholeURL != nil:
		c.url, c.wholeURL, c.noRoute = c.wholeURL, nil, f
		return "trying the URL as it was given", true
	case f.kind == failureNeedsStream && c.change("stream", "true"):
		return "asking for a stream", true
	case f.kind == failureSignature && !c.unsigned:
		c.unsigned = true
		return "leaving out the model's thinking", true
	case f.kind != failureRefused:
		return "", false
	case f.mentions("reasoning_effort") && f.mentions("none") && c.change("reasoning_effort", `"none"`):
		return `adding reasoning_effort "none"`, true
	}
	// Backwards, so that stream_options is found before stream.
	for _, field := range slices.Backward(slices.Sorted(maps.Keys(c.settings("")))) {
		if f.mentions(field) && c.change(field, "null") {
			return "dropping " + field, true
		}
	}
	return "", false
}

// change sets a field to a JSON value, unless the user or an earlier repair has set it.
func (c *client) change(field, value string) bool {
	if c.cfg.extra[field] != nil || c.changed[field] != nil {
		return false
	}
	c.changed[field] = []byte(value)
	return true
}
