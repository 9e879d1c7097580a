// The one table of errors: their statuses, how providers and the network word them, and the cure for each.

package main

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	cureURL     = "check LMG_ENDPOINT or -e: it must be an OpenAI-compatible base URL, which usually ends in /v1"
	cureModel   = "check the model's name in -m or LMG_MODEL, and that this endpoint serves it"
	cureRequest = "check the model (-m), the endpoint (-e) and LMG_EXTRA_JSON; --trace FILE records the conversation"
	cureLater   = "try again later, or choose another endpoint with -e"
	cureMemory  = "choose a smaller model with -m, or free some memory"
	cureFilter  = "reword the question, or choose another model with -m"
	cureCredit  = "add credit, wait until the allowance is renewed, or choose another model with -m"
	cureAfford  = `add credit with the provider, or set a lower "max_tokens" in LMG_EXTRA_JSON`
	cureStream  = `set "stream" in LMG_EXTRA_JSON to true or false, as the model asks`
	cureDropped = `if it keeps happening, a proxy may be cutting slow replies: set "stream": true in LMG_EXTRA_JSON`
	cureSilence = `the next try gets twice as long; "stream": true in LMG_EXTRA_JSON may keep a slow model talking`
	cureKey     = "check LMG_API_KEY, or api_key in ~/.lmg.json, and that the key may use this model; " +
		"a gateway may want it in LMG_HEADERS_JSON"
	cureWithheld = "the api_key and headers in ~/.lmg.json were withheld, since they belong to that file's endpoint: " +
		"set LMG_API_KEY or LMG_HEADERS_JSON for this one"
	cureTools = "choose a model that can call tools with -m; " +
		"llama-server needs --jinja, and vLLM --enable-auto-tool-choice"
	cureOverflow = "choose a model with a larger context or allowance, " +
		"or raise the server's (llama-server -c, OLLAMA_CONTEXT_LENGTH=64000)"
	cureOutputLimit = `in LMG_EXTRA_JSON, lower "reasoning_effort" or raise "max_tokens" ` +
		`(for OpenAI, "max_completion_tokens"); a local server may need a larger context`
	cureResponses = "this model needs the Responses API, and lmg speaks only chat completions: " +
		"choose another model with -m, or reach this one through a gateway that translates (LiteLLM, OpenRouter)"
	cureEffort = `if you set "reasoning_effort" in LMG_EXTRA_JSON or "extra", take it out or make it "none"; ` +
		"otherwise " + cureResponses

	cureFirewall = "a firewall or proxy on the way refused the request, perhaps for the code in it: " +
		"check LMG_ENDPOINT or -e, and ask whoever runs it to let lmg through"
	cureCertificate = "if you trust the server or a proxy in between, set SSL_CERT_FILE to its authority's PEM file"
	curePlainHTTP   = "the server speaks plain HTTP: write http:// in the endpoint"
	cureProxy       = "check HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and that the proxy allows the endpoint's host"
	cureUnreachable = "is the server running, and LMG_ENDPOINT or -e right? A remote one may need a VPN or HTTPS_PROXY"
	cureBlocked     = "a sandbox around lmg forbids the network: run lmg outside it, or on Linux allow the host " +
		`(Codex: sandbox_mode = "workspace-write", and network_access = true under [sandbox_workspace_write]; ` +
		"Claude Code: sandbox.network.allowedDomains)"
)

const (
	anyStatus = `\d\d\d`
	network   = "0" // noStatus

	webPageWording = "only a web page" // stands for all of its words
)

// phrasebook gives an error the first row that has its status and one of the row's phrases, if it lists any.
// Both are regular expressions. A phrase is whole words of the wording, and " … " is a gap of up to four words.
// "quota" and "billing" alone are absent, because ordinary throttles use them.
var phrasebook = []struct {
	statuses string
	kind     failureKind
	cure     string
	phrases  []string
}{
	{anyStatus, failureBadToolCall, cureTools, []string{
		"tool use failed", "(error parsing|failed to parse) tool call", "tool call validation failed",
		"which was not in request tools", "malformed function call", "failed to parse input at pos",
	}},
	{anyStatus, failureSignature, cureRequest, []string{"invalid signature in (redacted )?thinking block"}},
	{anyStatus, failureFinal, cureMemory, []string{"requires more system memory"}},
	{anyStatus, failureFinal, cureAfford, []string{"can only afford", "or fewer max tokens"}},
	{anyStatus, failureOverflow, cureOverflow, []string{
		"context (length|window|size|limit)", "max(imum)? (prompt|model|sequence|seq) (length|len)",
		"(prompt|input) is too long", "request too large", "reduce the length of the messages",
		"tokens exceed the configured limit", "maximum number of tokens allowed", "exceeded model token limit",
		"context the overflows", "no user query found",
	}},

	// Money and allowances. A throttle may go on to advertise a daily one.
	{anyStatus, failureTransient, cureLater, []string{"(in flight|retry) budget"}},
	{anyStatus, failureFinal, cureCredit, []string{
		`(insufficient|out of|no|not enough|requires more|all available) (\S+ )?(credits?|balance|funds)`,
		"(credits?|balance|funds|budget) … (depleted|exhausted|used up|run out|too low|insufficient|not enough)",
		"(budget|credits?) (has been )?exceeded", "exceeded … (budget|included credits)",
		"(spend|spending|billing|credit) (hard )?(limit|cap)", "insufficient (user )?quota",
		"exceeded current quota error", "billing error", "payment required", "arrearage", "余 额 不 足",
		"per day per",
	}},
	{"429", failureTransient, cureLater, []string{"per (second|min|minute) .*(day|daily|month|monthly)"}},
	{anyStatus, failureFinal, cureCredit, []string{
		"(per|by) day", "(requests|tokens|calls) (per |a )?(day|week|month)", "tpd", "rpd", "tomorrow",
		"(daily|weekly|monthly|today s|24 hour) … (limit|quota|allowance|allocation|budget|cap)s?",
		"(limit|quota|allowance) … for (today|(the|this) (day|week|month))",
		"(trial|subscription) … (expired|ended)",
		"usage limits? … (reached|exceeded)", "(reached|exceeded|hit) (your|the|its) … usage limits?",
	}},

	// Words that mean an overflow only where they do not mean a throttle.
	{"200|500", failureTransient, cureLater, []string{
		"rate limit(ed)?", "per (min|minute)", "too many requests", "throttl(ed|ing)", "please wait",
	}},
	{"200|400|422|500", failureOverflow, cureOverflow, []string{
		"(inputs?|prompt|messages|conversation) … (exceeds?|too (long|large|big)|(longer|larger) than)",
		"(inputs?|prompt|messages) (tokens?|length) … (exceeded|should be|must be|limit)", "message (is )?too long",
		"(input|prompt) token count", `too many (\S+ )?tokens`, `(less|fewer|more) than \d+ tokens`,
		"exceed(s|ed)? … token limit", "(reduce|shorten) … (prompt|input|messages|conversation)",
	}},

	// The request. Gateways pass a refusal on as a fault of their own, or as finding no route.
	{anyStatus, failureFinal, cureTools, []string{
		"does not support tools", "unsupported param tools", "requires jinja", "enable auto tool choice",
		"support tool use",
	}},
	{anyStatus, failureTemplate, cureTools, []string{"jinja", "roles must alternate", "template error"}},
	{"200|40[04]|422|5..", failureRefused, cureEffort, []string{"reasoning effort", "none is not supported"}},
	{"200|40[045]|422|500", failureRefused, cureResponses, []string{
		"(only|use|requires?|via) … (v 1 responses|responses (api|endpoint))", "not a chat model",
		"not (supported|accessible|available) (in|on|via) … chat completions",
		"chat completion operation does not work", "unsupported api for model",
	}},
	{"404|5..", failureRefused, cureRequest, []string{
		"parallel tool calls", "stream options", "cache control", "prompt cache key",
	}},
	{"200|400|422", failureNeedsStream, cureStream, []string{
		"only … (stream|streaming)", "non (stream|streaming)", "(stream|streaming) … (true|required)",
	}},
	{"400", failureRefused, cureKey, []string{"api key"}},
	{anyStatus, failureNoRoute, cureURL, []string{"unexpected endpoint or method", "invalid url post"}},
	{"403", failureNoRoute, cureKey, []string{"missing authentication token"}}, // AWS, for a route that it lacks
	{"404", failureNoRoute, cureModel, []string{"models?", "deployment"}},
	{"200", failureTransient, cureLater, []string{ // an error with no status of its own
		"try again", "(server|internal) error", "overloaded", "unavailable", "timeout", "timed out",
		"(connection|stream) … (reset|closed|lost|interrupted|disconnected)",
	}},

	// An error in unknown words goes by its status.
	{"413", failureOverflow, cureOverflow, nil},
	{"402", failureFinal, cureCredit, nil},
	{"403", failureFinal, cureFirewall, []string{webPageWording}},
	{"401|403", failureFinal, cureKey, nil},
	{"407", failureFinal, cureProxy, nil},
	{"3..|404|405", failureNoRoute, cureURL, nil},
	{"504|524", failureTransient, cureDropped, nil},
	{"408|409|425|429|5..", failureTransient, cureLater, nil},

	{network, failureFinal, cureBlocked, []string{"operation not permitted", "permission denied"}},
	{network, failureFinal, cureCertificate, []string{"x 509", "verify certificate", "certificate required"}},
	{network, failureFinal, curePlainHTTP, []string{"does not look like a tls handshake"}},
	{network, failureFinal, cureURL, []string{"malformed http", "invalid port"}},
	{network, failureTransient, cureProxy, []string{"proxyconnect", "proxy refused with http (408|409|425|429|5..)"}},
	{network, failureFinal, cureProxy, []string{"proxy refused", "http proxy"}},
	{network, failureTransient, cureUnreachable, []string{"dial", "tls handshake timeout"}},
	{network, failureTransient, cureDropped, nil},
}

// compiledPhrases has a pattern for each row. Most runs meet no error, so they do not compile them.
var compiledPhrases = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, row := range phrasebook {
		pattern := "^(" + row.statuses + ") "
		if row.phrases != nil {
			pattern += "(.* )?(" + strings.ReplaceAll(strings.Join(row.phrases, "|"), " … ", `( \S+){0,4} `) + ") "
		}
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

func lookUpPhrases(status int, wording string) (kind failureKind, cure string) {
	for i, row := range phrasebook {
		if compiledPhrases()[i].MatchString(fmt.Sprint(status, wording)) {
			return row.kind, row.cure
		}
	}
	return failureRefused, cureRequest
}
