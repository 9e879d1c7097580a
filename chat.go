// The endpoint: a client asks it for the model's next message, and retries what can recover.
// The room is handed the messages and the tools, and knows no repository.
//
// It also offers:
//   - repair, which changes the request after a refusal
//   - failure, the error of an exchange: isBadToolCall, isOverflow and mayBeAboutShape

package main

import (
	"context"
	"encoding/json"
	"net/http"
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
	transport  *http.Transport
	header     http.Header
	optional   fields // what lmg adds to each request unasked, and may change
	truncation truncationWatch
}

// A request is a conversation so far, and the tools on offer.
type request struct {
	messages []json.RawMessage
	tools    json.RawMessage
}

// A reply is the model's next message.
type reply struct {
	echo   json.RawMessage // as it goes into the history; nil for an empty message
	calls  []call
	cutOff bool // by the output limit
	usage  usage
	took   time.Duration

	fromOllama bool

	ollama bool // unset, and about to go
	sent   int  // the same
}

// A call is one use of a tool, which may not exist.
type call struct {
	id, name  string
	arguments []byte // a JSON object, or nil if the model wrote something else
}

// newClient sends nothing. Hosts that need it will be asked to cache under cacheKey.
// If the network is forbidden, the error is a *failure.
func newClient(cfg *config, con *console, cacheKey string) (*client, error) {
	transport, err := newTransport(cfg.url)
	if err != nil {
		return nil, err
	}
	if f := forbiddenNetwork(); f != nil {
		return nil, f
	}
	return &client{
		cfg:       cfg,
		con:       con,
		transport: transport,
		header:    requestHeader(cfg, cacheKey),
		optional:  optionalFields(cfg, cacheKey),
	}, nil
}

// complete asks for the model's next message, and retries without limit what can recover.
// Its error is a *failure, unless ctx ended.
func (c *client) complete(ctx context.Context, req request) (*reply, error) {
	body := c.encode(req)
	delays := retryDelays()
	for {
		r, f := c.attempt(ctx, body)
		if f == nil {
			c.watchTruncation(len(body), r)
			return r, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if f.kind != failureTransient || c.refusedField(f) != "" {
			c.truncation.forget()
			return nil, f
		}

		delay := min(max(delays.NextBackOff(), f.retryAfter), maxRetryDelay)
		c.con.warn("%s", f.retrying(delay))
		c.transport.CloseIdleConnections() // a new one may lead to a healthier server
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// retryDelays doubles up to the ceiling, with no jitter and no end.
func retryDelays() backoff.BackOff {
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(firstRetryDelay),
		backoff.WithMultiplier(2),
		backoff.WithRandomizationFactor(0),
		backoff.WithMaxInterval(maxRetryDelay),
		backoff.WithMaxElapsedTime(0),
	)
}

// attempt sends the request once.
func (c *client) attempt(ctx context.Context, body []byte) (*reply, *failure) {
	began := time.Now()
	e, err := c.post(ctx, body)
	if err != nil {
		return nil, networkFailure(err)
	}
	r, f := e.read(c.con.secrets)
	if f != nil {
		return nil, f
	}
	r.took = time.Since(began)
	return r, nil
}
