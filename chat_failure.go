// What a failed exchange means, from its status, its headers and its wording.

package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type failureKind int

const (
	failureRefused      failureKind = iota // the request as it stands will not do, and lmg may be able to repair it
	failureTemplate                        // the model's chat template refuses the conversation's shape
	failureTransient                       // waiting may help
	failureBadToolCall                     // the model wrote a bad call, and may do better at once
	failureOverflow                        // the conversation is too long
	failureNoRoute                         // there is nothing at this URL
	failureNeedsStream                     // the model answers only in a stream
	failureOutputLimit                     // thinking used up the reply
	failureUnaffordable                    // the account cannot pay for the longest reply that the request allows
	failureFinal                           // only the user can help
)

const maxEndpointQuote = 600

// A meaning is what lmg can do about a failure, and what the user can.
type meaning struct {
	kind failureKind
	cure string
}

type failure struct {
	meaning
	cause        string // for the user, in the provider's own words
	status       int    // 0 if the endpoint reported no error
	wording      string // what phrases are matched against
	retryAfter   time.Duration
	outputTokens int   // at which the reply was cut
	usage        usage // that was paid for all the same, with that of the attempts before it
}

func newFailure(kind failureKind, cause, cure string) *failure {
	return &failure{meaning: meaning{kind, cure}, cause: cause}
}

func (f *failure) Error() string { return f.cause + "\n  " + f.cure }

// isBadToolCall reports that the model wrote a call which the provider could not read.
func (f *failure) isBadToolCall() bool { return f.kind == failureBadToolCall }

// isOverflow reports that the conversation is too long, given whether a shorter one went through.
func (f *failure) isOverflow(shorterPassed bool) bool {
	unexplained := f.status == http.StatusBadRequest && f.wording == "" // as Cerebras reports it
	return f.kind == failureOverflow || unexplained && shorterPassed
}

// mayBeAboutShape reports that the order of the messages may be what was refused.
func (f *failure) mayBeAboutShape() bool {
	invalid := f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
	return f.kind == failureTemplate || f.kind == failureRefused && invalid
}

// mayHideRefusal is for gateways, which pass a refusal on as a fault of their own, or as finding no route.
func (f *failure) mayHideRefusal() bool {
	return f.kind == failureNoRoute || f.kind == failureTransient && f.status >= http.StatusInternalServerError
}

func (f *failure) mentions(words string) bool { return strings.Contains(f.wording, asWording(words)) }

// isCutShort reports that the response may make no sense only because its end is missing.
func (f *failure) isCutShort() bool {
	return f.status == 0 && (f.kind == failureTransient || f.kind == failureNoRoute)
}

// retrying returns the warning for a transient failure.
func (f *failure) retrying(delay time.Duration) string {
	line := fmt.Sprintf("%s; retrying in %v", f.cause, delay.Round(time.Millisecond))
	switch {
	case f.retryAfter > maxRetryDelay:
		return fmt.Sprintf("%s (it asked for %v)", line, f.retryAfter.Round(time.Second))
	case f.cure != cureLater:
		return fmt.Sprintf("%s (%s)", line, f.cure)
	}
	return line
}

func quoteEndpoint(text string) string {
	return clip(oneLine(prefix(text, maxWording)), maxEndpointQuote)
}

// networkFailure explains an error of the transport, which may be passing on a failure of lmg's own.
func networkFailure(err error) *failure {
	if f, own := errors.AsType[*failure](err); own {
		return f
	}
	f := newFailure(failureTransient, "no reply from the endpoint: "+quoteEndpoint(err.Error()), cureLater)
	f.wording = asWording(err.Error())
	if f.mentions("EOF") {
		f.cause = "the endpoint closed the connection before its reply was complete"
	}
	if m, known := meaningOfPhrases(noResponse, f.wording); known {
		f.meaning = m
	}
	// On macOS a forbidden lookup looks like any other, so Codex's own word is needed.
	if f.kind == failureTransient && f.mentions("dial") && os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") == "1" {
		f.meaning = meaning{failureFinal, cureBlocked}
	}
	return f
}

// classify explains an error that the endpoint reported.
func (e *exchange) classify(report gjson.Result) *failure {
	f := &failure{status: e.status, wording: e.wording(report)}
	answer := fmt.Sprintf("HTTP %d", e.status)
	if e.succeeded() {
		answer = "an error inside " + answer
		f.status = innerStatus(report, e.status)
	}
	message := cmp.Or(errorMessage(report), report.Raw, http.StatusText(e.status))
	if target := e.header.Get("Location"); target != "" && e.status/100 == 3 {
		message = "a redirect to " + target
	}
	f.cause = "the endpoint answered " + answer + ": " + quoteEndpoint(message)
	f.retryAfter = askedDelay(e.header, e.withoutEchoes(prefix(report.Raw, maxWording)))
	f.meaning = meaningOfStatus(f.status, e.header)
	if m, known := meaningOfPhrases(f.status, f.wording); known && !e.rulesOut(m.kind) {
		f.meaning = m
	}
	return f
}

// rulesOut reports that the exchange shows a phrase to be misleading.
func (e *exchange) rulesOut(kind failureKind) bool {
	switch kind {
	case failureTransient:
		return e.header.Get("X-Should-Retry") == "false"
	case failureNeedsStream:
		return gjson.GetBytes(e.sent, fieldStream).Bool()
	}
	return false
}

func meaningOfStatus(status int, header http.Header) meaning {
	shouldRetry := header.Get("X-Should-Retry")
	retry := shouldRetry == "true" || shouldRetry != "false" && isRetriable(status)
	switch {
	case status == http.StatusRequestEntityTooLarge:
		return meaning{failureOverflow, cureOverflow}
	case status == http.StatusPaymentRequired:
		return meaning{failureFinal, cureCredit}
	case retry && slices.Contains(proxyTimeouts, status):
		return meaning{failureTransient, cureSlowReply}
	case retry:
		return meaning{failureTransient, cureLater}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return meaning{failureFinal, cureKey}
	case status == http.StatusProxyAuthRequired:
		return meaning{failureFinal, cureProxy}
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status/100 == 3:
		return meaning{failureNoRoute, cureURL}
	}
	return meaning{failureRefused, cureRequest}
}

var proxyTimeouts = []int{http.StatusGatewayTimeout, 524} // the second is Cloudflare's

func isRetriable(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	}
	return status/100 == 5
}

// errorMessage returns the provider's own message, with the upstream's where a gateway wrapped it.
func errorMessage(report gjson.Result) string {
	if report.Type == gjson.String {
		return report.Str
	}
	own := firstOf(report, "message", "detail").String()
	return strings.TrimSpace(own + " " + report.Get("metadata.raw").String())
}

// innerStatus returns the status that an error inside a successful response names, or else the outer one.
func innerStatus(report gjson.Result, outer int) int {
	if code := report.Get("code").Int(); 400 <= code && code < 600 {
		return int(code)
	}
	return outer
}

// askedDelay returns how long the endpoint asked lmg to wait, or 0.
func askedDelay(header http.Header, wording string) time.Duration {
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	return cmp.Or(
		parseDelay(header.Get("Retry-After-Ms"), time.Millisecond),
		parseDelay(header.Get("Retry-After"), time.Second),
		parseDelay(phraseNumber(wording, phraseRetryDelay), time.Second),
	)
}

func parseDelay(number string, unit time.Duration) time.Duration {
	const maxUnits = 1e9 // more seconds would overflow a Duration
	if n, err := strconv.ParseFloat(number, 64); err == nil && 0 < n && n < maxUnits {
		return time.Duration(n * float64(unit))
	}
	return 0
}
