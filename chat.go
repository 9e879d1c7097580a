// The endpoint: a client asks it for the model's next message, and retries what can recover.
// The room is handed the messages and the tools, and knows no repository.
//
// The files, in the order of one round:
//
//	chat_request, chat_transport    what is sent, and how
//	chat_stream, chat_delta         events, if those come, become one document
//	chat_response, chat_usage       the document becomes a reply or a failure, with its cost
//	chat_reply, chat_leaked         a reply's calls, and its echo
//	chat_failure, chat_wording      what a failure means; chat_phrases has all that providers say
//	chat_repair                     what is sent differently next time
//
// It also offers:
//   - repair, which changes the request after a refusal
//   - failure, the error of an exchange: isBadToolCall, isOverflow and mayBeAboutShape

package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	firstRetryDelay = time.Second
	maxRetryDelay   = 30 * time.Second
)

// A client holds one conversation with one endpoint. It is not safe for concurrent use.
type client struct {
	cfg       *config
	con       *console
	transport *http.Transport
	url       *url.URL
	optional  fields // what lmg adds to each request unasked, and may change

	wholeURL     *url.URL // to try if url does not exist
	routeFailure *failure // that led to trying it; nil once a reply has come
	capFailure   *failure // that led to changing max_tokens; nil once a reply has come

	maxSilence time.Duration
	connected  atomic.Bool // at any time in the run
	truncation truncationWatch
}

// A request is a conversation so far, and the tools on offer.
type request struct {
	messages []json.RawMessage
	tools    json.RawMessage
	cacheKey string // for the hosts that cache only when asked
}

// A reply is the model's next message.
type reply struct {
	echo   json.RawMessage // as it goes into the history; nil for an empty message
	calls  []call
	cutOff bool  // by the output limit
	usage  usage // with that of any failed attempts before it
	took   time.Duration

	fromOllama bool
}

// A call is one use of a tool, which may not exist.
type call struct {
	id, name  string
	arguments []byte // a JSON object, or nil if the model wrote something else
}

// retriesEnded is the error of a context that ended while the endpoint was failing.
type retriesEnded struct {
	error // the context's
	last  *failure
}

func (e retriesEnded) Unwrap() error { return e.error }

// newClient sends nothing. If the network is forbidden, the error is a *failure.
func newClient(cfg *config, con *console) (*client, error) {
	transport, err := newTransport(cfg.url)
	if err != nil {
		return nil, err
	}
	if f := forbiddenNetwork(); f != nil {
		return nil, f
	}
	return &client{
		cfg:        cfg,
		con:        con,
		transport:  transport,
		url:        cfg.url,
		wholeURL:   cfg.wholeURL,
		maxSilence: firstMaxSilence,
		optional:   optionalFields(cfg),
	}, nil
}

// complete asks for the model's next message, and retries without limit what can recover.
// Its error is a *failure, unless ctx ended: then it is ctx's, in a retriesEnded if a failure is to blame.
func (c *client) complete(ctx context.Context, req request) (*reply, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	delays := retryDelays()
	var spent usage
	var last *failure
	for {
		r, f := c.attempt(ctx, req)
		if f == nil {
			c.keepRepairs()
			r.usage.add(spent)
			return r, nil
		}
		if ctx.Err() != nil {
			return nil, c.ended(ctx, last)
		}
		spent.add(f.usage)
		if f.kind != failureTransient || c.refusedField(f) != "" {
			c.truncation.forget()
			f = c.reconsider(f)
			f.usage = spent
			return nil, f
		}

		last = f
		last.usage = spent
		delay := min(max(delays.NextBackOff(), f.retryAfter), maxRetryDelay)
		c.con.warn("%s", f.retrying(delay))
		c.transport.CloseIdleConnections() // a new one may lead to a healthier server
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, c.ended(ctx, last)
		}
	}
}

func (c *client) ended(ctx context.Context, last *failure) error {
	switch {
	case last != nil:
		return retriesEnded{ctx.Err(), last}
	case !c.connected.Load():
		unreachable := newFailure(failureTransient, "no connection to the endpoint was made", cureUnreachable)
		return retriesEnded{ctx.Err(), unreachable}
	}
	return ctx.Err()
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
func (c *client) attempt(ctx context.Context, req request) (*reply, *failure) {
	began := time.Now()
	e, lost := c.post(ctx, req)
	if e == nil {
		return nil, lost
	}
	r, f := e.read(c.con.secrets)
	switch {
	case f == nil: // a connection that breaks after the last word has lost nothing
		r.took = time.Since(began)
		c.watchTruncation(len(e.sent), r)
		return r, nil
	case lost != nil && f.isCutShort():
		return nil, lost
	}
	return nil, f
}
