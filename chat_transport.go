// HTTP: the proxy, certificates, and one POST with its limits. Redirects are not followed.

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
	"net/http/httptrace"
	"net/textproto"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxReply        = 16 * MiB
	maxCertificates = 16 * MiB
	firstMaxSilence = 15 * time.Minute
	afterStreamEnd  = time.Second // for the server to end the response, so that its connection can be used again
	connectTimeout  = 30 * time.Second
	staleWithin     = time.Second // a connection that closes later than this was not stale: it dropped the request
)

func newTransport(endpoint *url.URL) (*http.Transport, error) {
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: endpoint})
	if err != nil { // only under CGI: Go ignores a setting that is not a URL
		return nil, fmt.Errorf("%w\n  %s", err, cureProxySetting)
	}
	transport := &http.Transport{
		Proxy:                  http.ProxyURL(proxy),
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

func proxyRefusal(_ context.Context, _ *url.URL, _ *http.Request, r *http.Response) error {
	if r.StatusCode == http.StatusOK || isRetriable(r.StatusCode) {
		return nil
	}
	cause := fmt.Sprintf("the proxy refused with HTTP %d %s", r.StatusCode, http.StatusText(r.StatusCode))
	return newFailure(failureFinal, cause, cureProxy)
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

// forbiddenNetwork makes a socket and connects it to nothing, so that a sandbox around lmg is
// noticed before any slow work.
func forbiddenNetwork() *failure {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.Close(socket)
	}
	if errors.Is(err, os.ErrPermission) {
		return networkFailure(os.NewSyscallError("socket", err))
	}
	return nil
}

// post returns what came of the response even with a failure, unless that is nothing or too much.
func (c *client) post(ctx context.Context, req request) (*exchange, *failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watch := watchSilence(c.maxSilence, cancel)
	defer watch.timer.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { c.connected.Store(true) },
		Got1xxResponse: func(int, textproto.MIMEHeader) error {
			watch.heard()
			return nil
		},
	})
	body := c.encode(req)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, networkFailure(err)
	}
	resendIfStale(post)
	c.setHeaders(post, req.cacheKey)

	resp, err := c.transport.RoundTrip(post)
	if err != nil {
		return nil, c.lostReply(ctx, err)
	}
	defer resp.Body.Close()
	watch.heard()
	if resp.ContentLength > maxReply {
		return nil, replyTooLarge()
	}
	e := &exchange{sent: body, status: resp.StatusCode, header: resp.Header}
	e.body, err = readUpTo(io.TeeReader(resp.Body, watch), maxReply)
	switch {
	case errors.Is(err, limitError(maxReply)):
		return nil, replyTooLarge()
	case err != nil && !watch.ended:
		return e, c.lostReply(ctx, err)
	}
	return e, nil
}

func replyTooLarge() *failure {
	return newFailure(failureFinal, fmt.Sprintf("the endpoint's reply is %v", limitError(maxReply)), cureURL)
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

var errSilence = errors.New("the endpoint is silent")

// A silenceWatch cancels a request once nothing has been written to it for too long.
type silenceWatch struct {
	timer *time.Timer
	limit time.Duration
	tail  string // of the bytes so far
	ended bool   // a stream's end marker has come
}

func watchSilence(limit time.Duration, cancel context.CancelCauseFunc) *silenceWatch {
	return &silenceWatch{limit: limit, timer: time.AfterFunc(limit, func() { cancel(errSilence) })}
}

func (w *silenceWatch) heard() { w.timer.Reset(w.limit) }

// Write does not wait for a server that holds the response open after the end of its stream.
func (w *silenceWatch) Write(data []byte) (int, error) {
	if w.ended {
		return len(data), nil
	}
	seen := w.tail + string(data)
	w.tail = seen[max(len(seen)-len(streamEnd), 0):]
	// No JSON string has a line break, so this cannot be the model's text.
	w.ended = strings.Contains(seen, streamEnd+"\n") || strings.Contains(seen, streamEnd+"\r")
	if w.ended {
		w.timer.Reset(afterStreamEnd)
	} else {
		w.heard()
	}
	return len(data), nil
}

// resendIfStale lets the transport send req again, without a word, if it meets an idle
// connection that the server has just closed.
func resendIfStale(req *http.Request) {
	req.Header["Idempotency-Key"] = nil // with no value it allows the resending, and is not sent
	began := time.Now()
	getBody := req.GetBody
	req.GetBody = func() (io.ReadCloser, error) {
		if time.Since(began) > staleWithin {
			return nil, io.ErrUnexpectedEOF
		}
		return getBody()
	}
}
