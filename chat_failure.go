// What a failed exchange means, from its status, its headers and its words, and what the user can do.

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type failureKind int

const (
	refused   failureKind = iota // the request as it stands will not do, and lmg may be able to mend it
	template                     // the model's chat template refuses the conversation's shape
	transient                    // waiting may help
	slip                         // the model wrote a bad call, and may do better at once
	overflow                     // the conversation is too long
	hopeless                     // only the user can help
)

type failure struct {
	kind   failureKind
	status int
	cause  string // for the user, in the provider's own words
	cure   string
	text   string // the whole error in lower case, for matching
	wait   time.Duration
	bare   bool // a 400 with no body, which is how Cerebras reports an overflow
}

func (f *failure) Error() string { return f.cause + "\n  " + f.cure }

func (f *failure) mentions(phrase string) bool { return strings.Contains(f.text, phrase) }

func (f *failure) retrying(wait time.Duration) string {
	line := fmt.Sprintf("%s; retrying in %v", f.cause, wait.Round(time.Millisecond))
	switch {
	case f.wait > maxWait:
		return line + fmt.Sprintf(" (it asked for %v)", f.wait.Round(time.Second))
	case f.status == 504 || f.status == 524:
		return line + " (a proxy may be cutting slow replies)"
	case f.mentions("connection refused"):
		return line + " (is the server running?)"
	case f.mentions("no such host"):
		return line + " (is the name right, or is HTTPS_PROXY needed?)"
	}
	return line
}

const (
	cureURL      = "check LMG_ENDPOINT or -e: it must be an OpenAI-compatible base URL, which usually ends in /v1"
	cureKey      = "check LMG_API_KEY, or api_key in ~/.lmg.json, and that the key may use this model"
	cureCredit   = "add credit or raise the limit with the provider, or choose another with -e"
	cureTools    = "choose a model that can call tools with -m; llama-server needs --jinja, and vLLM --enable-auto-tool-choice"
	cureOverflow = "choose a model with a larger context or allowance, or raise the server's (llama-server -c, OLLAMA_CONTEXT_LENGTH=64000)"
	cureRequest  = "check the model (-m), the endpoint (-e) and LMG_EXTRA_JSON; --trace FILE records the conversation"
	cureBlocked  = "a sandbox around lmg forbids the network: run lmg outside it or allow the endpoint's host " +
		`(Codex: sandbox_mode = "workspace-write", and network_access = true under [sandbox_workspace_write]; Claude Code: sandbox.network.allowedDomains)`
)

// A meaning is what an error means if it has one of the phrases.
type meaning struct {
	kind    failureKind
	cure    string
	phrases []string
}

// meanings is in order of precedence. "quota" and "billing" are absent: ordinary throttles use them.
var meanings = []meaning{
	{slip, cureTools, []string{"tool_use_failed", "error parsing tool call", "failed to parse tool call", "tool call validation failed",
		"which was not in request.tools", "malformed_function_call", "failed to parse input at pos"}},
	{overflow, cureOverflow, []string{"context_length_exceeded", "maximum context length", "maximum prompt length", "context window",
		"contextwindowexceeded", "exceed_context_size", "available context size", "context size has been exceeded", "than the context length",
		"context the overflows", "reduce the length of the messages", "exceed the configured limit", "prompt is too long", "input is too long",
		"request too large", "request_too_large", "maximum number of tokens allowed", "exceeded model token limit", "no user query found"}},
	{transient, "", []string{"in_flight_budget_exhausted"}},
	{hopeless, cureCredit, []string{"insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "spend_limit_reached",
		"usage_limit_exceeded", "exceeded_current_quota_error", "monthly usage limit", "all available credits", "monthly spending limit",
		"credit balance is too low", "billing_error", "budget has been exceeded", "exceededbudget", "insufficient balance",
		"payment_required", "requires more credits"}},
	{hopeless, "the day's allowance is used up: wait for tomorrow, or choose another model with -m", []string{"perday"}},
	{hopeless, "choose a smaller model with -m, or free some memory", []string{"requires more system memory"}},
	{hopeless, cureTools, []string{"does not support tools", "unsupported param: tools", "requires --jinja", "--enable-auto-tool-choice", "support tool use"}},
	{hopeless, cureURL, []string{"unexpected endpoint or method"}},
	{template, "the model's chat template cannot hold this conversation: " + cureTools, []string{"jinja", "roles must alternate", "templateerror"}},
}

var networkMeanings = []meaning{
	{hopeless, cureBlocked, []string{"operation not permitted", "permission denied"}},
	{hopeless, "if you trust the server or a proxy in between, set SSL_CERT_FILE to its authority's PEM file", []string{"x509:", "failed to verify certificate", "certificate required"}},
	{hopeless, "the server speaks plain HTTP: write http:// in the endpoint", []string{"does not look like a tls handshake"}},
	{hopeless, "allow the endpoint's host on the proxy, or check HTTPS_PROXY and NO_PROXY", []string{"the proxy refused"}},
	{hopeless, cureURL, []string{"larger than the limit", "malformed http", "invalid port"}},
}

// match takes the first meaning that fits, if there is one.
func (f *failure) match(table []meaning) bool {
	for _, m := range table {
		if slices.ContainsFunc(m.phrases, f.mentions) {
			f.kind, f.cure = m.kind, m.cure
			return true
		}
	}
	return false
}

func retriable(status int) bool {
	return status >= 500 && status < 600 || slices.Contains([]int{408, 409, 425, 429}, status)
}

func proxyRefusal(status int) error {
	if status != http.StatusOK && !retriable(status) {
		return fmt.Errorf("the proxy refused with HTTP %d %s", status, http.StatusText(status))
	}
	return nil
}

func networkFailure(err error) *failure {
	f := &failure{kind: transient, cause: "no reply from the endpoint: " + clip(oneLine(err.Error()), 600), text: strings.ToLower(err.Error())}
	if _, ok := errors.AsType[limitError](err); ok {
		f.cause = "the endpoint's reply is " + err.Error()
	} else if strings.HasSuffix(f.text, "eof") {
		f.cause = "the endpoint closed the connection before its reply was complete"
	}
	// On macOS a forbidden lookup looks like any other, so Codex's own word is needed.
	if !f.match(networkMeanings) && f.mentions("dial ") && os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") == "1" {
		f.kind, f.cure = hopeless, cureBlocked
	}
	return f
}

// classify returns nil for a reply that parseReply can read.
func classify(status int, header http.Header, body string) *failure {
	var doc gjson.Result // gjson reads broken documents without complaint, so it gets none
	if body = strings.TrimSpace(strings.TrimPrefix(body, "\uFEFF")); json.Valid([]byte(body)) {
		if doc = gjson.Parse(body); doc.IsArray() {
			doc = doc.Get("0")
		}
	}
	report := firstOf(doc, "error", "choices.0.error")
	f := &failure{status: status, cause: fmt.Sprintf("HTTP %d", status), cure: cureRequest, bare: status == 400 && body == ""}
	if status/100 == 2 {
		if !report.Exists() && (doc.Get("choices").Exists() || !firstOf(doc, "message", "detail").Exists()) {
			return unusable(doc, body)
		}
		f.status, f.cause = innerStatus(orElse(report, doc)), "an error inside "+f.cause
	}
	report = orElse(report, doc)
	f.cause = "the endpoint answered " + f.cause + ": " + clip(oneLine(cmp.Or(words(report), header.Get("Location"), body, http.StatusText(status))), 600)
	if status/100 == 2 {
		body = report.Raw // the rest is the model's text, which may quote any phrase
	}
	f.text = strings.ToLower(prefix(body, 64*KiB) + f.cause)
	f.wait = askedWait(header, f.text)

	switch should := header.Get("x-should-retry"); {
	case f.match(meanings):
	case f.status == 413:
		f.kind, f.cure = overflow, cureOverflow
	case f.status == 402:
		f.kind, f.cure = hopeless, cureCredit
	case should == "true" || should != "false" && retriable(f.status):
		f.kind = transient
	case f.status == 401 || f.status == 403:
		f.kind, f.cure = hopeless, cureKey
	case f.status == 404 && (f.mentions("model") || f.mentions("deployment")):
		f.cure = "check the model's name in -m or LMG_MODEL, and that this endpoint serves it"
	case f.status == 404 || f.status == 405 || f.status/100 == 3:
		f.cure = cureURL
	case f.mentions(reasoningEffort):
		f.cure = "this model takes tools only without reasoning, or not at all: take reasoning_effort out of the extra settings, or choose another with -m"
	case f.mentions("api key"):
		f.cure = cureKey
	}
	return f
}

// unusable explains a successful status that brought no message, or returns nil.
func unusable(doc gjson.Result, body string) *failure {
	choice := doc.Get("choices.0")
	reason, refusal := choice.Get("finish_reason").Str, choice.Get("message.refusal").Str
	switch {
	case !doc.Exists() && cutOff(body):
		return &failure{kind: transient, cause: "the endpoint answered HTTP 200 with an empty or cut-off body"}
	case !doc.Get("choices").Exists() && body != "{}":
		return &failure{kind: hopeless, cure: cureURL, cause: "the endpoint's reply is not a chat completion, or is nested too deeply: " + clip(oneLine(prefix(body, KiB)), 200)}
	case choice.Get("message.tool_calls.0").Exists():
	case reason == "error":
		return &failure{kind: transient, cause: "the endpoint failed while the model was writing"}
	case reason == "content_filter" || refusal != "":
		return &failure{kind: hopeless, cure: "reword the question, or choose another model with -m",
			cause: "the provider withheld the reply: " + clip(oneLine(cmp.Or(refusal, reason)), 600)}
	case strings.HasSuffix(reason, "length") && doc.Get("usage.completion_tokens").Raw == "0":
		return &failure{kind: overflow, cure: cureOverflow, cause: "the model had no room left to reply"}
	}
	return nil
}

func cutOff(body string) bool {
	err := json.NewDecoder(strings.NewReader(body)).Decode(new(json.RawMessage))
	return err == io.EOF || err == io.ErrUnexpectedEOF
}

// firstOf returns the first of the paths that has a value other than null, false or empty.
func firstOf(doc gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if v := doc.Get(path); !slices.Contains([]string{"", "null", "false", `""`, "{}"}, v.Raw) {
			return v
		}
	}
	return gjson.Result{}
}

func orElse(a, b gjson.Result) gjson.Result {
	if a.Exists() {
		return a
	}
	return b
}

// words returns the provider's own message, with the upstream's where a gateway wrapped it.
func words(report gjson.Result) string {
	if report.Type == gjson.String {
		return report.Str
	}
	return strings.TrimSpace(firstOf(report, "message", "detail").String() + " " + report.Get("metadata.raw").String())
}

// innerStatus reads the code of an error that came inside a successful response.
func innerStatus(report gjson.Result) int {
	switch code := report.Get("code"); code.Str {
	case "rate_limit_exceeded":
		return 429
	case "server_error", "overloaded_error":
		return 500
	default:
		return int(code.Int())
	}
}

// askedWait returns how long the endpoint asked lmg to wait, or 0.
func askedWait(header http.Header, text string) time.Duration {
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	inBody := ""
	if m := regexp.MustCompile(`(?:retrydelay[\\":\s]+|retry after )([\d.]+) ?s`).FindStringSubmatch(text); m != nil {
		inBody = m[1]
	}
	for i, asked := range []string{header.Get("Retry-After-Ms"), header.Get("Retry-After"), inBody} {
		if n, err := strconv.ParseFloat(asked, 64); err == nil && n > 0 && n < 1e9 {
			return time.Duration(n * float64([]time.Duration{time.Millisecond, time.Second, time.Second}[i]))
		}
	}
	return 0
}

// isBadToolCall reports that the model wrote a call which the provider could not read.
func (f *failure) isBadToolCall() bool { return f.kind == slip }

// isOverflow reports that the conversation is too long, given whether a shorter one went through.
func (f *failure) isOverflow(shorterPassed bool) bool {
	return f.kind == overflow || f.bare && shorterPassed
}

// mayBeAboutShape reports that the order of the messages may be what was refused.
func (f *failure) mayBeAboutShape() bool {
	return f.kind == template || f.kind == refused && (f.status == 400 || f.status == 422)
}
