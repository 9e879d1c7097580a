// The one table of phrases: how providers and the network word their errors, and the cure for each.

package main

import (
	"regexp"
	"slices"
)

const (
	cureURL       = "check LMG_ENDPOINT or -e: it must be an OpenAI-compatible base URL, which usually ends in /v1"
	cureKey       = "check LMG_API_KEY, or api_key in ~/.lmg.json, and that the key may use this model"
	cureModel     = "check the model's name in -m or LMG_MODEL, and that this endpoint serves it"
	cureRequest   = "check the model (-m), the endpoint (-e) and LMG_EXTRA_JSON; --trace FILE records the conversation"
	cureCredit    = "add credit or raise the limit with the provider, or choose another with -e"
	cureAllowance = "the day's allowance is used up: wait for tomorrow, or choose another model with -m"
	cureMemory    = "choose a smaller model with -m, or free some memory"
	cureFilter    = "reword the question, or choose another model with -m"
	cureSlowReply = "a proxy may be cutting slow replies"
	cureTools     = "choose a model that can call tools with -m; " +
		"llama-server needs --jinja, and vLLM --enable-auto-tool-choice"
	cureTemplate = "the model's chat template cannot hold this conversation: " + cureTools
	cureOverflow = "choose a model with a larger context or allowance, " +
		"or raise the server's (llama-server -c, OLLAMA_CONTEXT_LENGTH=64000)"
	cureEffort = "this model takes tools only without reasoning, or not at all: " +
		"take reasoning_effort out of the extra settings, or choose another with -m"

	cureCertificate = "if you trust the server or a proxy in between, set SSL_CERT_FILE to its authority's PEM file"
	curePlainHTTP   = "the server speaks plain HTTP: write http:// in the endpoint"
	cureProxy       = "allow the endpoint's host on the proxy, or check HTTPS_PROXY and NO_PROXY"
	cureStopped     = "is the server running?"
	cureHostName    = "is the name right, or is HTTPS_PROXY needed?"
	cureBlocked     = "a sandbox around lmg forbids the network: run lmg outside it or allow the endpoint's host " +
		`(Codex: sandbox_mode = "workspace-write", and network_access = true under [sandbox_workspace_write]; ` +
		"Claude Code: sandbox.network.allowedDomains)"
)

const anyStatus = 0

// phrasebook is in order of precedence. "quota" and "billing" are absent: ordinary throttles use them.
var phrasebook = []struct {
	status  int
	kind    failureKind
	cure    string
	phrases []string
}{
	{anyStatus, failureBadToolCall, cureTools, []string{
		"tool_use_failed", "error parsing tool call", "failed to parse tool call", "tool call validation failed",
		"which was not in request.tools", "malformed_function_call", "failed to parse input at pos",
	}},
	{anyStatus, failureOverflow, cureOverflow, []string{
		"context_length_exceeded", "maximum context length", "maximum prompt length", "context window",
		"contextwindowexceeded", "exceed_context_size", "available context size", "context size has been exceeded",
		"than the context length", "context the overflows", "reduce the length of the messages",
		"exceed the configured limit", "prompt is too long", "input is too long", "request too large",
		"request_too_large", "maximum number of tokens allowed", "exceeded model token limit", "no user query found",
	}},
	{anyStatus, failureTransient, "", []string{"in_flight_budget_exhausted"}},
	{anyStatus, failureFinal, cureCredit, []string{
		"insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "spend_limit_reached",
		"usage_limit_exceeded", "exceeded_current_quota_error", "monthly usage limit", "all available credits",
		"monthly spending limit", "credit balance is too low", "billing_error", "budget has been exceeded",
		"exceededbudget", "insufficient balance", "payment_required", "requires more credits",
	}},
	{anyStatus, failureFinal, cureAllowance, []string{"perday"}},
	{anyStatus, failureFinal, cureMemory, []string{"requires more system memory"}},
	{anyStatus, failureFinal, cureTools, []string{
		"does not support tools", "unsupported param: tools", "requires --jinja", "--enable-auto-tool-choice",
		"support tool use",
	}},
	{anyStatus, failureFinal, cureURL, []string{"unexpected endpoint or method"}},
	{anyStatus, failureTemplate, cureTemplate, []string{"jinja", "roles must alternate", "templateerror"}},
	{200, failureTransient, "", []string{"rate_limit_exceeded", "server_error", "overloaded_error"}},
	{400, failureRefused, cureEffort, []string{fieldEffort}},
	{400, failureRefused, cureKey, []string{"api key"}},
	{404, failureRefused, cureModel, []string{"model", "deployment"}},

	{noResponse, failureFinal, cureBlocked, []string{"operation not permitted", "permission denied"}},
	{noResponse, failureFinal, cureCertificate, []string{
		"x509:", "failed to verify certificate", "certificate required",
	}},
	{noResponse, failureFinal, curePlainHTTP, []string{"does not look like a tls handshake"}},
	{noResponse, failureFinal, cureProxy, []string{"the proxy refused"}},
	{noResponse, failureFinal, cureURL, []string{"larger than the limit", "malformed http", "invalid port"}},
	{noResponse, failureTransient, cureStopped, []string{"connection refused"}},
	{noResponse, failureTransient, cureHostName, []string{"no such host"}},
}

// phraseRetryDelay holds a number of seconds.
const phraseRetryDelay = `(?:retrydelay[\\":\s]+|retry after )([\d.]+) ?s`

func meaningOfPhrases(f *failure) (m meaning, known bool) {
	for _, row := range phrasebook {
		applies := row.status == f.status || row.status == anyStatus && f.status != noResponse
		if applies && slices.ContainsFunc(row.phrases, f.mentions) {
			return meaning{row.kind, row.cure}, true
		}
	}
	return meaning{}, false
}

// numberIn returns what the phrase's group matches, or "".
func numberIn(wording, phrase string) string {
	if match := regexp.MustCompile(phrase).FindStringSubmatch(wording); match != nil {
		return match[1]
	}
	return ""
}
