// The one table of phrases: how providers and the network word their errors, and the cure for each.

package main

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const (
	cureURL       = "check LMG_ENDPOINT or -e: it must be an OpenAI-compatible base URL, which usually ends in /v1"
	cureModel     = "check the model's name in -m or LMG_MODEL, and that this endpoint serves it"
	cureRequest   = "check the model (-m), the endpoint (-e) and LMG_EXTRA_JSON; --trace FILE records the conversation"
	cureLater     = "try again later, or choose another endpoint with -e"
	cureCredit    = "add credit or raise the limit with the provider, or choose another with -e"
	cureAfford    = `add credit with the provider, or set a lower "max_tokens" in LMG_EXTRA_JSON`
	cureAllowance = "the allowance is used up: wait until it is renewed, add credit, or choose another model with -m"
	cureMemory    = "choose a smaller model with -m, or free some memory"
	cureFilter    = "reword the question, or choose another model with -m"
	cureStream    = `set "stream": true in LMG_EXTRA_JSON`
	cureSlowReply = "a proxy may be cutting slow replies: " + cureStream
	cureSilence   = "the next try gets twice as long; a slow model may show progress if you " + cureStream
	cureKey       = "check LMG_API_KEY, or api_key in ~/.lmg.json, and that the key may use this model; " +
		"a gateway may want it in LMG_HEADERS_JSON"
	cureTools = "choose a model that can call tools with -m; " +
		"llama-server needs --jinja, and vLLM --enable-auto-tool-choice"
	cureTemplate = "the model's chat template cannot hold this conversation: " + cureTools
	cureOverflow = "choose a model with a larger context or allowance, " +
		"or raise the server's (llama-server -c, OLLAMA_CONTEXT_LENGTH=64000)"
	cureOutputLimit = `in LMG_EXTRA_JSON, lower "reasoning_effort" or raise "max_tokens" ` +
		`(for OpenAI, "max_completion_tokens"); a local server may need a larger context`
	cureEffort = `take reasoning_effort out of LMG_EXTRA_JSON or "extra", ` +
		"or give it a value that this model takes with tools"
	cureResponses = "this model needs the Responses API, and lmg speaks only chat completions: " +
		"choose another model with -m, or reach this one through a gateway that translates (LiteLLM, OpenRouter)"

	cureCertificate  = "if you trust the server or a proxy in between, set SSL_CERT_FILE to its authority's PEM file"
	curePlainHTTP    = "the server speaks plain HTTP: write http:// in the endpoint"
	cureProxySetting = "check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
	cureProxy        = "allow the endpoint's host on the proxy, or " + cureProxySetting
	cureStopped      = "is the server running? Start it, or check LMG_ENDPOINT or -e"
	cureHostName     = "is the name right, or is HTTPS_PROXY needed?"
	cureUnreachable  = "check LMG_ENDPOINT or -e, and that this machine can reach it; it may need a VPN or HTTPS_PROXY"
)

var cureBlocked = cureBlockedOn(runtime.GOOS)

func cureBlockedOn(system string) string {
	const leave = "a sandbox around lmg forbids the network: run lmg outside it"
	if system == "darwin" {
		return leave + "; allowing the network is not enough, since on macOS one sandbox cannot start inside another"
	}
	return leave + " or allow the endpoint's host " +
		`(Codex: sandbox_mode = "workspace-write", and network_access = true under [sandbox_workspace_write]; ` +
		"Claude Code: sandbox.network.allowedDomains)"
}

// A phrase is a regular expression for whole words of an error's wording. In it " … " stands for
// phraseGap, which is up to four words.
const phraseGap = `(?: \S+){0,4} `

const noResponse = -1 // stands for the status where the network failed

var (
	anyStatus   []int
	networkOnly = []int{noResponse}
)

// phrasebook is in order of precedence, and comes before the status.
// "quota" and "billing" alone are absent: ordinary throttles use them.
var phrasebook = []struct {
	statuses []int
	kind     failureKind
	cure     string
	phrases  []string
}{
	{anyStatus, failureBadToolCall, cureTools, []string{
		"tool use failed", "(error parsing|failed to parse) tool call", "tool call validation failed",
		"which was not in request tools", "malformed function call", "failed to parse input at pos",
	}},
	{anyStatus, failureFinal, cureMemory, []string{"requires more system memory"}},
	{anyStatus, failureUnaffordable, cureAfford, []string{"can only afford", "or fewer max tokens"}},
	{anyStatus, failureOverflow, cureOverflow, []string{
		"context (length|window|size|limit)", "max(imum)? (prompt|model|sequence|seq) (length|len)",
		"(prompt|input) is too long", "request too large", "reduce the length of the messages",
		"tokens exceed the configured limit", "maximum number of tokens allowed", "exceeded model token limit",
		"context the overflows", "no user query found",
	}},

	// Allowances. A throttle may go on to advertise a daily one.
	{anyStatus, failureTransient, cureLater, []string{"(in flight|retry) budget"}},
	{anyStatus, failureFinal, cureCredit, []string{
		`(insufficient|out of|no|not enough|requires more|all available) (\S+ )?(credits?|balance|funds)`,
		"(credits?|balance|funds|budget) … (depleted|exhausted|used up|run out|too low|insufficient|not enough)",
		"(budget|credits?) (has been )?exceeded", "exceeded … (budget|included credits)",
		"(spend|spending|billing|credit) (hard )?(limit|cap)", "insufficient (user )?quota",
		"exceeded current quota error", "billing error", "payment required", "arrearage", "余 额 不 足",
	}},
	{anyStatus, failureFinal, cureAllowance, []string{"per day per"}},
	{[]int{429}, failureTransient, cureLater, []string{"per (second|min|minute) .*(day|daily|month|monthly)"}},
	{anyStatus, failureFinal, cureAllowance, []string{
		"(per|by) day", "(requests|tokens|calls) (per |a )?(day|week|month)", "tpd", "rpd", "tomorrow",
		"(daily|weekly|monthly|today s|24 hour) … (limit|quota|allowance|allocation|budget|cap)s?",
		"(limit|quota|allowance) … for (today|(the|this) (day|week|month))",
		"(trial|subscription) … (expired|ended)",
		"usage limits? … (reached|exceeded)", "(reached|exceeded|hit) (your|the|its) … usage limits?",
	}},

	// Words that mean an overflow only where they do not mean a throttle.
	{[]int{200, 500}, failureTransient, cureLater, []string{
		"rate limit(ed)?", "per (min|minute)", "too many requests", "throttl(ed|ing)", "please wait",
	}},
	{[]int{200, 400, 422, 500}, failureOverflow, cureOverflow, []string{
		"(inputs?|prompt|messages|conversation) … (exceeds?|too (long|large|big)|(longer|larger) than)",
		"(inputs?|prompt|messages) (tokens?|length) … (exceeded|should be|must be|limit)", "message (is )?too long",
		"(input|prompt) token count", `too many (\S+ )?tokens`, `(less|fewer|more) than \d+ tokens`,
		"exceed(s|ed)? … token limit", "(reduce|shorten) … (prompt|input|messages|conversation)",
	}},

	{anyStatus, failureFinal, cureTools, []string{
		"does not support tools", "unsupported param tools", "requires jinja", "enable auto tool choice",
		"support tool use",
	}},
	{anyStatus, failureTemplate, cureTemplate, []string{"jinja", "roles must alternate", "template error"}},
	{[]int{200, 400, 404, 405, 422, 500}, failureRefused, cureResponses, []string{
		"(only|use|requires?|via) … (v 1 responses|responses (api|endpoint))", "not a chat model",
		"not (supported|accessible|available) (in|on|via) … chat completions",
		"chat completion operation does not work", "unsupported api for model",
	}},
	{[]int{400, 422}, failureRefused, cureResponses, []string{"reasoning effort"}},
	{[]int{200, 400, 422}, failureNeedsStream, cureStream, []string{
		"only … (stream|streaming)", "non (stream|streaming)", "(stream|streaming) … (true|required)",
	}},
	{[]int{400}, failureRefused, cureKey, []string{"api key"}},
	{anyStatus, failureNoRoute, cureURL, []string{"unexpected endpoint or method", "invalid url post"}},
	{[]int{403}, failureNoRoute, cureKey, []string{"missing authentication token"}}, // AWS, for a route that it lacks
	{[]int{404}, failureNoRoute, cureModel, []string{"models?", "deployment"}},
	{[]int{200}, failureTransient, cureLater, []string{ // an error with no status of its own
		"try again", "(server|internal) error", "overloaded", "unavailable", "timeout", "timed out",
		"(connection|stream) … (reset|closed|lost|interrupted|disconnected)",
	}},

	{networkOnly, failureFinal, cureBlocked, []string{"operation not permitted", "permission denied"}},
	{networkOnly, failureFinal, cureCertificate, []string{"x 509", "verify certificate", "certificate required"}},
	{networkOnly, failureFinal, curePlainHTTP, []string{"does not look like a tls handshake"}},
	{networkOnly, failureFinal, cureURL, []string{"malformed http", "invalid port"}},
	{networkOnly, failureTransient, cureProxySetting, []string{"proxyconnect"}},
	{networkOnly, failureTransient, cureStopped, []string{"connection refused"}},
	{networkOnly, failureTransient, cureHostName, []string{"no such host"}},
	{networkOnly, failureTransient, cureUnreachable, []string{"dial", "tls handshake timeout"}},
}

// Phrases that hold a number.
const (
	phraseRetryDelay = `retry (?:delay|after) ([\d.]+) (?:s|seconds?)`
	phraseAffordable = `can only afford (\d+)`
)

// compiledPhrases has a pattern for each row. They are not worth a slower start.
var compiledPhrases = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, row := range phrasebook {
		patterns = append(patterns, compilePhrase(strings.Join(row.phrases, "|")))
	}
	return patterns
})

func compilePhrase(phrase string) *regexp.Regexp {
	return regexp.MustCompile(" (?:" + strings.ReplaceAll(phrase, " … ", phraseGap) + ") ")
}

func meaningOfPhrases(status int, wording string) (m meaning, known bool) {
	for i, row := range phrasebook {
		applies := slices.Contains(row.statuses, status) || row.statuses == nil && status != noResponse
		if applies && compiledPhrases()[i].MatchString(wording) {
			return meaning{row.kind, row.cure}, true
		}
	}
	return meaning{}, false
}

// phraseNumber returns what the phrase's group matches, or "".
func phraseNumber(wording, phrase string) string {
	if match := compilePhrase(phrase).FindStringSubmatch(wording); match != nil {
		return match[1]
	}
	return ""
}
