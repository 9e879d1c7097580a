// One exchange with the endpoint: the request, its connection, and retries.
//
// The room also offers a reply with each call, and a failure: isBadToolCall, isOverflow and mayBeAboutShape.

package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/tidwall/gjson"
)

const (
	maxReply   = 16 * MiB
	maxSilence = 15 * time.Minute
	maxWait    = 30 * time.Second
)

type client struct {
	cfg       *config
	con       *console
	header    http.Header
	optional  fields // what lmg adds to each request unasked, and may drop
	transport *http.Transport
}

// A request is a conversation so far, and the tools on offer.
type request struct {
	messages []json.RawMessage
	tools    json.RawMessage
}

func (r request) toolNames() (names []string) {
	for _, name := range gjson.GetBytes(r.tools, "#.function.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

// newClient asks hosts that need it to cache under cacheKey. If the network is forbidden, its error is a *failure.
func newClient(cfg *config, con *console, cacheKey string) (*client, error) {
	c := &client{cfg: cfg, con: con}
	c.header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"lmg"}}
	c.optional = fields{"parallel_tool_calls": []byte("true")}
	p, session := providerAt(cfg.url), cacheKey
	maps.Copy(c.optional, p.body)
	if p.sessionField != "" {
		c.optional[p.sessionField] = encodeJSON(session)
	}
	if p.sessionHeader != "" {
		c.header.Set(p.sessionHeader, session)
	}
	if cfg.key != "" {
		c.header.Set("Authorization", "Bearer "+cfg.key)
		if p.keyHeader != "" {
			c.header.Set(p.keyHeader, cfg.key)
		}
	} else if password, ok := cfg.url.User.Password(); ok {
		(&http.Request{Header: c.header}).SetBasicAuth(cfg.url.User.Username(), password)
	}

	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: cfg.url})
	if err != nil {
		return nil, errors.New("the proxy setting is not a URL\n  mend HTTPS_PROXY or HTTP_PROXY, or unset it")
	}
	c.transport = &http.Transport{
		Proxy:               http.ProxyURL(proxy),
		DialContext:         (&net.Dialer{Timeout: maxWait}).DialContext,
		TLSHandshakeTimeout: maxWait,
		ForceAttemptHTTP2:   true,
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, r *http.Response) error {
			return proxyRefusal(r.StatusCode)
		},
	}
	// Go reads SSL_CERT_FILE by itself only on Linux, and says nothing when it cannot.
	if file := os.Getenv("SSL_CERT_FILE"); file != "" && cfg.url.Scheme == "https" {
		pem, err := readNamed(file, maxReply)
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("SSL_CERT_FILE %s: %w\n  point it at a PEM file, or unset it", file, cmp.Or(err, errors.New("it holds no certificate")))
		}
		if system, err := x509.SystemCertPool(); err == nil && system.AppendCertsFromPEM(pem) {
			roots = system
		}
		c.transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return c, nil
}

// complete asks for the model's next message, and retries without limit what can recover.
// Its error is a *failure, unless ctx ended.
func (c *client) complete(ctx context.Context, req request) (*reply, error) {
	body := c.encode(req)
	waits := &patience{ExponentialBackOff: backoff.NewExponentialBackOff(backoff.WithInitialInterval(time.Second),
		backoff.WithMultiplier(2), backoff.WithRandomizationFactor(0), backoff.WithMaxInterval(maxWait), backoff.WithMaxElapsedTime(0))}
	var last *failure
	attempt := func() (*reply, error) {
		var r *reply
		switch r, last = c.exchange(ctx, body, req.toolNames()); {
		case last == nil:
			return r, nil
		case last.kind != transient || c.mendable(last) != "":
			return nil, backoff.Permanent(last)
		}
		waits.asked = last.wait
		return nil, last
	}
	return backoff.RetryNotifyWithData(attempt, backoff.WithContext(waits, ctx), func(_ error, wait time.Duration) {
		c.con.warn("%s", last.retrying(wait))
	})
}

// patience backs off exponentially, or for as long as the endpoint asked, up to the same ceiling.
type patience struct {
	*backoff.ExponentialBackOff
	asked time.Duration
}

func (p *patience) NextBackOff() time.Duration {
	return min(max(p.ExponentialBackOff.NextBackOff(), p.asked), maxWait)
}

func (c *client) encode(req request) []byte {
	body := maps.Clone(c.optional)
	maps.Copy(body, c.cfg.extra)
	maps.DeleteFunc(body, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if c.cfg.model != "" {
		body["model"] = encodeJSON(c.cfg.model)
	}
	body["tools"] = req.tools
	// The messages are JSON already, and most of the bytes: they are joined, not encoded again.
	parts := [][]byte{bytes.TrimSuffix(encodeJSON(body), []byte("}")), []byte(`,"messages":[`)}
	for _, m := range req.messages {
		parts = append(parts, m, []byte(","))
	}
	parts[len(parts)-1] = []byte("]}")
	return bytes.Join(parts, nil)
}

func (c *client) exchange(ctx context.Context, body []byte, tools []string) (*reply, *failure) {
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, maxSilence, fmt.Errorf("no reply in %v", maxSilence))
	defer cancel()
	resp, err := c.post(ctx, body)
	var data []byte
	if err == nil {
		defer resp.Body.Close()
		if err = limitError(maxReply); resp.ContentLength <= maxReply {
			data, err = readUpTo(resp.Body, maxReply)
		}
	}
	if err != nil {
		return nil, networkFailure(cmp.Or(context.Cause(ctx), err))
	}
	// The key goes before anything can cut it in two.
	text := strings.ToValidUTF8(c.con.secrets.redact(string(data)), "\uFFFD")
	if f := classify(resp.StatusCode, resp.Header, text); f != nil {
		return nil, f
	}
	r := parseReply(text, tools)
	r.sent, r.took = len(body), time.Since(began)
	return r, nil
}

func (c *client) post(ctx context.Context, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.cfg.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = c.header.Clone()
	return c.transport.RoundTrip(req)
}

const reasoningEffort = "reasoning_effort"

// mendable returns the field that a refusal is about, if lmg has yet to try changing it.
// What the user set stays as it is.
func (c *client) mendable(f *failure) string {
	if f.kind != transient && f.kind != refused {
		return ""
	}
	if c.optional[reasoningEffort] == nil && c.cfg.extra[reasoningEffort] == nil && f.mentions(reasoningEffort) && f.mentions("none") {
		return reasoningEffort
	}
	var field string
	for name := range c.optional {
		if name != reasoningEffort && c.cfg.extra[name] == nil && f.mentions(name) {
			field = max(field, name)
		}
	}
	return field
}

// repair changes, for the rest of the run, the part of the request that f is about.
// It says how, or returns "" if it can do nothing.
func (c *client) repair(f *failure) string {
	field := c.mendable(f)
	if field == "" {
		return ""
	}
	if field == reasoningEffort {
		c.optional[field] = []byte(`"none"`)
		return `adding reasoning_effort "none"`
	}
	delete(c.optional, field)
	return "dropping " + field
}
