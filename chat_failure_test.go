// What errors mean.

package main

import (
	"errors"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"
)

// readResponse reads a response to a request that offered bash and finish.
func readResponse(status int, header http.Header, body string) (*reply, *failure) {
	const sent = `{"tools":[{"function":{"name":"bash"}},{"function":{"name":"finish"}}]}`
	e := &exchange{sent: []byte(sent), status: status, header: header, body: []byte(body)}
	return e.read(new(redactor))
}

func failureOf(status int, header http.Header, body string) *failure {
	_, f := readResponse(status, header, body)
	return f
}

func openAIError(message, code string) string {
	return `{"error":{"message":` + string(encodeJSON(message)) + `,"type":"invalid_request_error","code":"` + code + `"}}`
}

// The texts are from providers' documentation and their users' reports.
func TestWhatErrorsMean(t *testing.T) {
	e := func(message string) string { return openAIError(message, "") }
	gemini := func(details string) string {
		return `[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota, please check your plan and billing details.","details":[` + details + `]}}]`
	}
	for _, c := range []struct {
		who    string
		status int
		body   string
		kind   failureKind
		says   string
	}{
		{"Groq", 400,
			`{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"the context window"}}`, failureBadToolCall, "Failed to call"},
		{"Groq", 400, e("attempted to call tool 'load_agents_md' which was not in request.tools"), failureBadToolCall,
			""},
		{"Ollama", 500, e("error parsing tool call: raw='{'"), failureBadToolCall, ""},
		{"llama-server", 500, e("Failed to parse tool call arguments as JSON"), failureBadToolCall, ""},

		{"OpenAI", 400, openAIError("Too long.", "context_length_exceeded"), failureOverflow, "larger context"},
		{"OpenAI", 400, e("Input tokens exceed the configured limit of 272000 tokens."), failureOverflow, ""},
		{"OpenAI", 400, e("Your input exceeds the context window of this model"), failureOverflow, ""},
		{"OpenAI", 429,
			openAIError("Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 30601.",
				"rate_limit_exceeded"), failureOverflow, ""},
		{"Groq", 413, e("Request too large for model. Limit 12000, Requested 14137, please reduce your message size"),
			failureOverflow, ""},
		{"Groq", 400, e("Please reduce the length of the messages or completion"), failureOverflow, ""},
		{"Cerebras", 400, "", failureRefused, "Bad Request"},
		{"Cerebras", 413, "", failureOverflow, ""},
		{"Anthropic", 400, e("prompt is too long: 210000 tokens > 200000 maximum"), failureOverflow, ""},
		{"Anthropic", 413, `{"type":"error","error":{"type":"request_too_large"}}`, failureOverflow, ""},
		{"Gemini", 400,
			`[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)"}}]`,
			failureOverflow, "input token count"},
		{"OpenRouter", 400, e("This endpoint's maximum context length is 8192 tokens"), failureOverflow, ""},
		{"Mistral", 400, `{"message":"Prompt contains 9 tokens, too large for model with 8 maximum context length"}`,
			failureOverflow, "Prompt contains"},
		{"xAI", 400, `{"error":"This model's maximum prompt length is 8 but the request contains 9 tokens"}`,
			failureOverflow, "prompt length"},
		{"Kimi", 400, e("Your request exceeded model token limit: 8"), failureOverflow, ""},
		{"vLLM", 400,
			`{"object":"error","message":"This model's maximum context length is 8 tokens. However, you requested 9 with max_tokens"}`, failureOverflow, ""},
		{"llama-server", 400, e("request (9 tokens) exceeds the available context size (8 tokens), try increasing it"),
			failureOverflow, ""},
		{"LM Studio", 200,
			`{"error":"The number of tokens to keep from the initial prompt is greater than the context length"}`,
			failureOverflow, "inside HTTP 200"},
		{"LM Studio", 400, `{"error":"Trying to keep the first 9 tokens when context the overflows"}`, failureOverflow,
			""},
		{"LiteLLM", 400, e("litellm.ContextWindowExceededError"), failureOverflow, ""},
		{"Ollama", 500, e("no user query found in messages"), failureOverflow, "OLLAMA_CONTEXT_LENGTH"},
		{"Ollama", 400, e("the prompt is longer than the context length currently available to the model"),
			failureOverflow, ""},
		{"any", 200,
			`{"choices":[{"message":{"content":""},"finish_reason":"length"}],"usage":{"completion_tokens":0}}`,
			failureOverflow, "no room"},

		{"OpenAI", 429, openAIError("You exceeded your current quota.", "insufficient_quota"), failureFinal,
			"add credit"},
		{"OpenAI", 429, openAIError("No.", "credit_balance_exhausted"), failureFinal, "add credit"},
		{"OpenAI", 429, openAIError("No.", "project_spend_limit_exceeded"), failureFinal, "add credit"},
		{"OpenAI", 429, openAIError("No.", "organization_usage_limit_exceeded"), failureFinal, "add credit"},
		{"Moonshot", 429, `{"error":{"message":"No.","type":"exceeded_current_quota_error"}}`, failureFinal,
			"add credit"},
		{"Kimi", 429, e("You have reached your monthly usage limit"), failureFinal, "allowance"},
		{"xAI", 403,
			`{"error":"Your team has either used all available credits or reached its monthly spending limit"}`,
			failureFinal, "add credit"},
		{"Anthropic", 429, openAIError("No.", "enforced_spend_limit_reached"), failureFinal, "add credit"},
		{"Anthropic", 400, e("Your credit balance is too low"), failureFinal, "add credit"},
		{"LiteLLM", 401, e("Budget has been exceeded"), failureFinal, "add credit"},
		{"DeepSeek", 402, e("Insufficient Balance"), failureFinal, "add credit"},
		{"OpenRouter", 402, e("This request requires more credits, or fewer max_tokens."), failureUnaffordable,
			"add credit"},
		{"any", 402, e("Pay."), failureFinal, "add credit"},
		{"Gemini", 429, gemini(`{"violations":[{"quotaId":"GenerateRequestsPerDayPerProject"}]},{"retryDelay":"3s"}`),
			failureFinal, "allowance is used up"},
		{"Ollama", 500, e("model requires more system memory (20 GiB) than is available"), failureFinal,
			"smaller model"},
		{"Ollama", 400, e("gemma does not support tools"), failureFinal, "can call tools"},
		{"llama-server", 500, e("Unsupported param: tools"), failureFinal, "--jinja"},
		{"vLLM", 400,
			`{"message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"}`,
			failureFinal, "tool-call-parser"},
		{"LM Studio", 200, `{"error":"Unexpected endpoint or method. (POST /chat/completions)"}`, failureNoRoute,
			"/v1"},
		{"any", 401, e("Incorrect API key"), failureFinal, "LMG_API_KEY"},
		{"a filter", 200, `{"choices":[{"message":{"content":null},"finish_reason":"content_filter"}]}`, failureFinal,
			"withheld"},
		{"OpenAI", 200, `{"choices":[{"message":{"content":null,"refusal":"I cannot."}}]}`, failureFinal, "I cannot."},
		{"a web page", 200, "<html>Welcome</html>", failureNoRoute, "not a chat completion"},
		{"a health check", 200, `{"status":"ok"}`, failureNoRoute, "/v1"},
		{"deep nesting", 200, strings.Repeat("[", 1_000_000), failureNoRoute, "nested too deeply"},

		{"llama-server", 500, e("Jinja Exception: bad role"), failureTemplate, "chat template"},
		{"Devstral", 500,
			e("After the optional system message, conversation roles must alternate user and assistant roles"),
			failureTemplate, ""},

		{"Gemini", 429, gemini(`{"retryDelay":"3s"}`), failureTransient, "exceeded your current quota"},
		{"Groq", 429, e("Rate limit reached. Upgrade at the billing page."), failureTransient, ""},
		{"OpenRouter", 402, openAIError("Wait.", "in_flight_budget_exhausted"), failureTransient, ""},
		{"Anthropic", 529, openAIError("Overloaded", "overloaded_error"), failureTransient, "529"},
		{"OpenRouter", 502, e("Invalid arguments passed to the model"), failureTransient, ""},
		{"a proxy", 524, "<html>\n timeout </html>", failureTransient, "<html> timeout </html>"},
		{"OpenRouter", 200, `{"error":{"message":"overloaded","code":502}}`, failureTransient, "overloaded"},
		{"OpenRouter", 200,
			`{"choices":[{"message":{"content":"insufficient_quota"},"error":{"code":"429","message":"slow"},"finish_reason":"error"}]}`, failureTransient, "slow"},
		{"any", 200, openAIError("Oops", "server_error"), failureTransient, ""},
		{"any", 200, openAIError("Slow", "rate_limit_exceeded"), failureTransient, ""},
		{"Mistral", 200, `{"choices":[{"message":{"content":""},"finish_reason":"error"}]}`, failureTransient, ""},
		{"DeepSeek", 200, "\n\n\n", failureTransient, "empty"},
		{"any", 200, `{"choices":[{"mess`, failureTransient, "cut-off"},
		{"any", 408, "", failureTransient, ""}, {"any", 409, "", failureTransient, ""},
		{"any", 425, "", failureTransient, ""},

		{"any", 200, `{"error":{"message":"no code"}}`, failureRefused, "no code"},
		{"Mistral", 422, `{"message":{"detail":[{"type":"extra_forbidden"}]}}`, failureRefused, "extra_forbidden"},
		{"OpenRouter", 400, `{"error":{"message":"Provider returned error","metadata":{"raw":"the real cause"}}}`,
			failureRefused, "the real cause"},
		{"FastAPI", 404, `{"detail":"Not Found"}`, failureNoRoute, "/v1"},
		{"OpenAI", 404, e("The model m does not exist"), failureNoRoute, "-m or LMG_MODEL"},
		{"Gemini", 400, e("API key not valid."), failureRefused, "LMG_API_KEY"},
		{"OpenAI", 404, e("This model is only supported in v1/responses and not in v1/chat/completions."),
			failureRefused, "Responses API"},
		{"Copilot", 400, e("model m is not accessible via the /chat/completions endpoint"), failureRefused,
			"Responses API"},
		{"a list of routes", 404, e("Not found. Routes: /v1/chat/completions, /v1/responses"), failureNoRoute, "/v1"},
		{"AWS", 403, `{"message":"Missing Authentication Token"}`, failureNoRoute, ""},
		{"DashScope", 400, e("parameter.enable_thinking must be set to false for non-streaming calls"),
			failureNeedsStream, `"stream": true`},
		{"Gemini", 200, `{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`,
			failureBadToolCall, "MALFORMED"},
		{"OpenRouter", 200, `{"choices":[{"finish_reason":"error","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`,
			failureBadToolCall, ""},
		{"Fireworks", 200,
			`{"choices":[{"message":{"reasoning":"r"},"finish_reason":"length"}],"usage":{"completion_tokens":2048}}`,
			failureOutputLimit, "2048 tokens"},
		{"vLLM", 200, `{"choices":[{"message":{"content":"<think>Hm"},"finish_reason":"length"}]}`, failureOutputLimit,
			"max_tokens"},
		{"Gemini", 200,
			`{"choices":[{"finish_reason":"length"}],"usage":{"prompt_tokens":9,"completion_tokens":0,"total_tokens":99}}`, failureOutputLimit, "90 tokens"},
		{"Apigee", 429, `{"fault":{"faultstring":"Daily quota exceeded"}}`, failureFinal, "allowance"},
		{"OpenRouter", 400,
			`{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"prompt is too long\"}}"}}}`, failureOverflow, ""},
		{"a redirect", 301, "", failureNoRoute, "/v1"},
		{"a proxy", 407, "<html>Who are you?</html>", failureFinal, "HTTP_PROXY"},
	} {
		t.Run(c.who, func(t *testing.T) {
			f := failureOf(c.status, http.Header{}, c.body)
			if f == nil {
				t.Fatalf("%s is no failure", c.body)
			}
			equal(t, f.cause, f.kind, c.kind)
			contains(t, f.Error(), c.says)
		})
	}
}

// Some of these are reported by providers' users, and some are other ways to say the same.
func TestPhrasesCoverAKind(t *testing.T) {
	type response struct {
		status int
		kind   failureKind
	}
	for want, messages := range map[response][]string{
		{429, failureFinal}: {
			"Rate limit exceeded: free-models-per-day", "Rate limit reached on tokens per day (TPD): Limit 100000",
			"Your prepayment credits are depleted.", "Usage limit reached for 5 hour.", "You've hit your usage limit.",
			"Rate limit of 50 per 86400s exceeded for UserByModelByDay.", "You've exceeded your weekly token limit",
			"you have used up your daily free allocation of 10,000 neurons", "Limited to 1000 API calls / month",
			"Insufficient account balance", "You are out of credits", "Your balance is not enough", "余额不足",
			"Quota reached for today", "Too many tokens per day, please wait before trying again.",
		},
		{429, failureTransient}: {
			"Rate limit exceeded: free-models-per-min. Add 10 credits to unlock 1000 requests per day",
			"Rate limit reached. Upgrade to Pro today, for $9 per month", "Too many tokens, please wait.",
			"This request would exceed the limit of 30000 input tokens per minute. Reduce the prompt length.",
			"Rate limit exceeded, see https://docs.invalid/usage-limits", "Limited to 10 API calls / minute",
		},
		{500, failureTransient}: {
			"context deadline exceeded", "{'error': {'message': 'Deadline exceeded'}}", "retry budget exhausted",
			"ThrottlingException: Too many tokens", "down for daily maintenance", "no healthy load balancer",
		},
		{400, failureOverflow}: {
			"The input (9000 tokens) is longer than the model's context length (8192 tokens).",
			"prompt token count of 9000 exceeds the limit of 8192", "Range of input length should be [1, 8192]",
			"Input length 9000 exceeds the maximum allowed input length of 8192 tokens.", "Prompt exceeds max length",
			"the input token count is 32825 but model only supports up to 32768", "too many tokens in the prompt",
			"`inputs` tokens + `max_new_tokens` must be <= 4096", "input length and max_tokens exceed context limit",
		},
		{400, failureRefused}: {
			"max_tokens must be less than or equal to 8192", "Invalid 'messages[1].tool_calls[0].id': string too long.",
			"Input should be a valid string", "Extra inputs are not permitted",
		},
	} {
		for _, message := range messages {
			equal(t, message, failureOf(want.status, nil, openAIError(message, "")).kind, want.kind)
		}
	}
}

func TestEchoedRequestIsNotTheError(t *testing.T) {
	const question = "# Question\nWhere are the context window and requestsPerDay computed, and who asks to retry after 20 s?"
	sent := `{"max_tokens":9,"messages":[{"role":"user","content":` + string(encodeJSON(question)) + `}],"tools":[]}`
	read := func(body string) *failure {
		_, f := (&exchange{sent: []byte(sent), status: 422, body: []byte(body)}).read(new(redactor))
		return f
	}
	for _, body := range []string{
		`{"detail":[{"loc":["body","seed"],"msg":"Extra inputs are not permitted","input":` + sent + `}]}`,
		`{"error":{"message":"bad seed","prompt":"the context window"}}`,
		`{"complaint":"bad seed","request":` + sent + `}`,
		openAIError("In "+sent+" there is a bad seed", ""),
		openAIError("bad seed: "+strings.ReplaceAll(sent, `"`, `'`), ""),
		openAIError("bad seed near "+question, ""),
		"bad seed\n" + sent,
	} {
		f := read(body)
		equal(t, body, f.meaning, meaning{failureRefused, cureRequest})
		equal(t, "delay", f.retryAfter, 0)
		equal(t, "names the seed", f.mentions("seed"), true)
		equal(t, "names max_tokens", f.mentions("max_tokens"), false)
	}
	equal(t, "a real one", read(openAIError("Your input exceeds the context window", "")).kind, failureOverflow)
}

func TestRepliesThatAreNoFailure(t *testing.T) {
	for _, body := range []string{
		"\n\n" + `{"error":null,"choices":[{"message":{"content":"maximum context length, insufficient_quota"}}]}`,
		`{"choices":[{"message":{"tool_calls":[{}]},"finish_reason":"content_filter"}]}`,
		`{"choices":[]}`, `{}`,
	} {
		if f := failureOf(200, nil, body); f != nil {
			t.Errorf("%s: %v", body, f)
		}
	}
}

func TestHeadersDecideRetries(t *testing.T) {
	equal(t, "told not to", failureOf(500, http.Header{"X-Should-Retry": {"false"}}, "x").kind, failureRefused)
	equal(t, "in spite of a phrase", failureOf(500, http.Header{"X-Should-Retry": {"false"}}, "rate limit").kind,
		failureRefused)
	equal(t, "told to", failureOf(400, http.Header{"X-Should-Retry": {"true"}}, "x").kind, failureTransient)
	for _, c := range []struct {
		header, value, body string
		want                time.Duration
	}{
		{"Retry-After", "2.5", "", 2500 * time.Millisecond},
		{"Retry-After-Ms", "1500", "", 1500 * time.Millisecond},
		{"Retry-After", "-1", "", 0}, {"Retry-After", "NaN", "", 0}, {"Retry-After", "Inf", "", 0},
		{"", "", `{"details":[{"retryDelay": "3.5s"}]}`, 3500 * time.Millisecond},
		{"", "", "Please retry after 86400 seconds", 24 * time.Hour},
	} {
		equal(t, c.value+c.body, failureOf(429, http.Header{c.header: {c.value}}, c.body).retryAfter, c.want)
	}
	if wait := askedDelay(http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}, ""); wait < 50*time.Minute {
		t.Errorf("a date an hour away gave %v", wait)
	}
	contains(t, failureOf(429, nil, "retry after 86400 seconds").retrying(maxRetryDelay), "it asked for 24h")
	contains(t, failureOf(504, nil, "").retrying(maxRetryDelay), "a proxy may be cutting")
}

func TestRedirectNamesItsTarget(t *testing.T) {
	header := http.Header{"Location": {"https://h/v1"}}
	contains(t, failureOf(301, header, "<html>Moved</html>").cause, "HTTP 301: a redirect to https://h/v1")
	contains(t, failureOf(401, header, "no key").cause, "HTTP 401: no key")
}

func TestNetworkFailures(t *testing.T) {
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "")
	lookup := errors.New("dial tcp: lookup a.invalid: no such host")
	equal(t, "forbidden", networkFailure(syscall.EPERM).cure, cureBlocked)
	contains(t, cureBlockedOn("linux"), "run lmg outside it", "network_access")
	lacks(t, cureBlockedOn("darwin"), "network_access")
	equal(t, "refused", networkFailure(syscall.ECONNREFUSED).kind, failureTransient)
	contains(t, networkFailure(syscall.ECONNREFUSED).retrying(time.Second), "is the server running?")
	contains(t, networkFailure(lookup).retrying(time.Second), "is the name right")
	proxyDown := &net.OpError{Op: "proxyconnect", Net: "tcp", Err: syscall.ECONNREFUSED}
	equal(t, "a stopped proxy", networkFailure(proxyDown).meaning, meaning{failureTransient, cureProxySetting})
	underCGI := errors.New("refusing to use HTTP_PROXY value in CGI environment")
	equal(t, "a proxy under CGI", networkFailure(underCGI).meaning, meaning{failureFinal, cureProxySetting})
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
	equal(t, "under Codex", networkFailure(lookup).cure, cureBlocked)
}
