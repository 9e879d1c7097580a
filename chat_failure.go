// What a failed request means, from its status, its headers and its wording.

package main

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type failureKind int

const (
	failureRefused     failureKind = iota // the request as it stands will not do, and lmg may be able to repair it
	failureTemplate                       // the model's chat template refuses the conversation's shape
	failureTransient                      // waiting may help
	failureBadToolCall                    // the model wrote a bad call, and may do better at once
	failureOverflow                       // the conversation is too long
	failureNoRoute                        // there is nothing at this URL
	failureNeedsStream                    // the model answers only in a stream
	failureSignature                      // the model's thinking was signed for tools or messages that have since changed
	failureFinal                          // only the user can help
)

const (
	noStatus         = 0   // the endpoint reported no error
	maxEndpointQuote = 600 // bytes of an error that are shown and matched; what follows is often the request
)

type failure struct {
	kind       failureKind
	cause      string // for the user, in the provider's own words
	cure       string
	status     int
	wording    string // what phrases are matched against
	retryAfter time.Duration
	usage      usage // that was paid for all the same, with that of the attempts before it
}

func newFailure(kind failureKind, cause, cure string) *failure {
	return &failure{kind: kind, cause: cause, cure: cure}
}

func (f *failure) Error() string { return f.cause + "\n  " + f.cure }

// isBadToolCall reports that the model wrote a call which the provider could not read.
func (f *failure) isBadToolCall() bool { return f.kind == failureBadToolCall }

// isOverflow reports that the conversation is too long, given whether a shorter one went through.
func (f *failure) isOverflow(shorterPassed bool) bool {
	unexplained := f.status == http.StatusBadRequest && f.wording == asWording("") // as Cerebras reports it
	return f.kind == failureOverflow || unexplained && shorterPassed
}

// mayBeAboutShape reports that the order of the messages may be what was refused.
func (f *failure) mayBeAboutShape() bool {
	invalid := f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
	return f.kind == failureTemplate || f.kind == failureRefused && invalid
}

func (f *failure) mentions(words string) bool { return strings.Contains(f.wording, asWording(words)) }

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

func quoteEndpoint(text string) string { return clip(oneLine(prefix(text, 64*KiB)), maxEndpointQuote) }

var (
	webPage   = regexp.MustCompile(`(?i)^(<[?!][^>]*>\s*)*<(!doctype html|html|head|title|body|h1)\b`)
	pageTitle = regexp.MustCompile(`(?is)<(?:title|h1)[^>]*>([^<]+)`)
)

// quoteBody gives only the title of a web page.
func quoteBody(body string) string {
	if !webPage.MatchString(body) {
		return quoteEndpoint(body)
	}
	if m := pageTitle.FindStringSubmatch(body); m != nil {
		return `a web page, "` + quoteEndpoint(html.UnescapeString(m[1])) + `"`
	}
	return "a web page"
}

var wordingWord = regexp.MustCompile(`\d+(?:\.\d+)?|[A-Z]*[a-z]+|[A-Z]+|\pL`)

// asWording returns lower-case words with a space around each, so that per_day, per-day and PerDay are one phrase.
func asWording(text string) string {
	return " " + strings.ToLower(strings.Join(wordingWord.FindAllString(text, -1), " ")) + " "
}

// networkFailure explains an error of the transport.
func networkFailure(err error) *failure {
	f := &failure{cause: "no reply from the endpoint: " + quoteEndpoint(err.Error()), wording: asWording(err.Error())}
	f.kind, f.cure = lookUpPhrases(noStatus, f.wording)
	// On macOS a forbidden lookup looks like any other, so Codex's own word is needed.
	if f.mentions("dial") && os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") == "1" {
		f.kind, f.cure = failureFinal, cureBlocked
	}
	return f
}

// reportedError returns the part of a document, or of a stream's chunk, that says it is an error.
func reportedError(doc gjson.Result) gjson.Result {
	wrapped := firstOf(doc, "error", "choices.0.error")
	hasMessage := doc.Get("message").Str != "" || firstOf(doc, "detail", "message.detail").Exists()
	if !wrapped.Exists() && hasMessage && !doc.Get("choices").Exists() {
		return doc
	}
	return wrapped
}

// Paths into an error.
const (
	validatorFaults = "detail.#(type)#.[loc,msg,type]" // pydantic's, without the input that each quotes
	errorCodes      = "[code,type,status,param,metadata.error_type,details.#.violations.#.quotaId]"
)

// failure explains an error that the endpoint reported in body. The report is missing if its shape is unknown.
//
// Only the error's own message and codes count, because other fields may quote the request, and a
// question may have any phrase in it.
func (resp *response) failure(report gjson.Result, body string) *failure {
	complaint := firstOf(report, "message."+validatorFaults, validatorFaults, "message", "detail")
	upstream := report.Get("metadata.raw").String() // where OpenRouter puts the real cause
	message := quoteEndpoint(cmp.Or(complaint.String(), report.String(), body) + " " + upstream)
	f := &failure{status: resp.status, wording: asWording(message + report.Get(errorCodes).Raw)}
	if webPage.MatchString(body) { // a gateway's or a firewall's, so only its status means anything
		message, f.wording = quoteBody(body), asWording(webPageWording)
	}

	answer := fmt.Sprintf("HTTP %d", resp.status)
	if resp.status/100 == 2 {
		answer = "an error inside " + answer
		if code := int(report.Get("code").Int()); 400 <= code && code < 600 {
			f.status = code
		}
	}
	if resp.status/100 == 3 {
		message = "a redirect to " + quoteEndpoint(resp.header.Get("Location"))
	}
	f.cause = "the endpoint answered " + answer + ": " + cmp.Or(message, http.StatusText(resp.status))
	f.retryAfter = askedDelay(resp.header, report)

	f.kind, f.cure = lookUpPhrases(f.status, f.wording)
	switch shouldRetry := resp.header.Get("X-Should-Retry"); {
	case shouldRetry == "false" && f.kind == failureTransient:
		f.kind, f.cure = failureRefused, cureRequest
	case shouldRetry == "true" && f.kind == failureRefused:
		f.kind, f.cure = failureTransient, cureLater
	}
	return f
}

// askedDelay returns how long the endpoint asked lmg to wait, or 0.
func askedDelay(header http.Header, report gjson.Result) time.Duration {
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	for _, text := range []string{
		header.Get("Retry-After-Ms") + "ms",
		header.Get("Retry-After") + "s",
		report.Get("details.#(retryDelay).retryDelay").Str, // Gemini sends no header
	} {
		if delay, _ := time.ParseDuration(text); delay > 0 {
			return delay
		}
	}
	return 0
}
