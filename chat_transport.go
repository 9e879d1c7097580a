// HTTP: the proxy, certificates, headers, and one POST with its limits. Redirects are not followed.

package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxReply        = 16 * MiB
	maxCertificates = 16 * MiB
	connectTimeout  = 15 * time.Second
	firstMaxSilence = 15 * time.Minute // a local server sends nothing while it reads the prompt
)

var errSilence = errors.New("the endpoint is silent")

// A response is what came of one POST.
type response struct {
	status int
	header http.Header
	body   []byte

	alternatives bool // the user asked for several choices, so only the first counts
}

func newTransport(endpoint *url.URL) (*http.Transport, error) {
	transport := &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		OnProxyConnectResponse: proxyRefusal,
	}
	// Go reads SSL_CERT_FILE by itself only on Linux, and says nothing when it cannot.
	if file := os.Getenv("SSL_CERT_FILE"); file != "" && endpoint.Scheme == "https" {
		roots, err := trustedRoots(file)
		if err != nil {
			return nil, fmt.Errorf("SSL_CERT_FILE %s: %w\n  point it at a PEM file, or unset it", file, err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return transport, nil
}

// proxyRefusal gives the status, which Go's own error leaves out.
func proxyRefusal(_ context.Context, _ *url.URL, _ *http.Request, r *http.Response) error {
	if r.StatusCode == http.StatusOK {
		return nil
	}
	return errors.New("the proxy refused with HTTP " + r.Status)
}

// trustedRoots returns the system's certificate authorities and the file's.
func trustedRoots(file string) (*x509.CertPool, error) {
	pem, err := readNamed(file, maxCertificates)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(decodeText(pem)) {
		return nil, errors.New("it holds no certificate")
	}
	return roots, nil
}

// post returns what came of the response even with a failure, unless that is nothing or too much.
func (c *client) post(ctx context.Context, req request) (*response, *failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := silenceTimer{time.AfterFunc(c.maxSilence, func() { cancel(errSilence) }), c.maxSilence}
	defer silence.Stop()

	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(c.encode(req)))
	if err != nil {
		return nil, networkFailure(err)
	}
	c.setHeaders(post, req.cacheKey)
	resp, err := c.transport.RoundTrip(post)
	if err != nil {
		return nil, c.lostReply(ctx, err)
	}
	defer resp.Body.Close()

	body, err := readUpTo(io.TeeReader(resp.Body, silence), maxReply)
	got := &response{resp.StatusCode, resp.Header, body, gjson.ParseBytes(c.cfg.extra["n"]).Int() > 1}
	switch {
	case errors.Is(err, limitError(maxReply)):
		return nil, newFailure(failureFinal, "the endpoint's reply is "+err.Error(), cureURL)
	case err != nil:
		return got, c.lostReply(ctx, err)
	}
	return got, nil
}

// A silenceTimer starts again whenever something is written to it.
type silenceTimer struct {
	*time.Timer
	limit time.Duration
}

func (t silenceTimer) Write(data []byte) (int, error) {
	t.Reset(t.limit)
	return len(data), nil
}

// lostReply allows more time after a silence, or a slow model would be cut off at the same point for ever.
func (c *client) lostReply(ctx context.Context, err error) *failure {
	if context.Cause(ctx) != errSilence {
		return networkFailure(err)
	}
	cause := fmt.Sprintf("no reply from the endpoint: %v of silence", c.maxSilence)
	c.maxSilence *= 2
	return newFailure(failureTransient, cause, cureSilence)
}

// setHeaders sets lmg's own headers, and the user's over them.
func (c *client) setHeaders(post *http.Request, cacheKey string) {
	header := post.Header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "lmg")
	// With no value this is not sent, but lets the transport send again when an idle connection proves closed.
	header["Idempotency-Key"] = nil
	if c.provider.sessionHeader != "" {
		header.Set(c.provider.sessionHeader, cacheKey)
	}
	if password, set := c.url.User.Password(); set {
		post.SetBasicAuth(c.url.User.Username(), password)
	}
	if c.cfg.key != "" {
		header.Set("Authorization", "Bearer "+c.cfg.key)
		if c.provider.keyHeader != "" {
			header.Set(c.provider.keyHeader, c.cfg.key)
		}
	}
	for name, value := range c.cfg.headers {
		header[string(name)] = nil // which also keeps the transport from adding its own
		if value != nil {
			header.Set(string(name), strings.TrimSpace(*value))
		}
	}
	post.Host = header.Get("Host")
}
