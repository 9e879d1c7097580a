package main

import (
	"errors"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"
)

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
		{"Groq", 400, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"the context window"}}`, slip, "Failed to call"},
		{"Groq", 400, e("attempted to call tool 'load_agents_md' which was not in request.tools"), slip, ""},
		{"Ollama", 500, e("error parsing tool call: raw='{'"), slip, ""},
		{"llama-server", 500, e("Failed to parse tool call arguments as JSON"), slip, ""},

		{"OpenAI", 400, openAIError("Too long.", "context_length_exceeded"), overflow, "larger context"},
		{"OpenAI", 400, e("Input tokens exceed the configured limit of 272000 tokens."), overflow, ""},
		{"OpenAI", 400, e("Your input exceeds the context window of this model"), overflow, ""},
		{"OpenAI", 429, openAIError("Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 30601.", "rate_limit_exceeded"), overflow, ""},
		{"Groq", 413, e("Request too large for model. Limit 12000, Requested 14137, please reduce your message size"), overflow, ""},
		{"Groq", 400, e("Please reduce the length of the messages or completion"), overflow, ""},
		{"Cerebras", 400, "", refused, "Bad Request"},
		{"Cerebras", 413, "", overflow, ""},
		{"Anthropic", 400, e("prompt is too long: 210000 tokens > 200000 maximum"), overflow, ""},
		{"Anthropic", 413, `{"type":"error","error":{"type":"request_too_large"}}`, overflow, ""},
		{"Gemini", 400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)"}}]`, overflow, "input token count"},
		{"OpenRouter", 400, e("This endpoint's maximum context length is 8192 tokens"), overflow, ""},
		{"Mistral", 400, `{"message":"Prompt contains 9 tokens, too large for model with 8 maximum context length"}`, overflow, "Prompt contains"},
		{"xAI", 400, `{"error":"This model's maximum prompt length is 8 but the request contains 9 tokens"}`, overflow, "prompt length"},
		{"Kimi", 400, e("Your request exceeded model token limit: 8"), overflow, ""},
		{"vLLM", 400, `{"object":"error","message":"This model's maximum context length is 8 tokens. However, you requested 9 with max_tokens"}`, overflow, ""},
		{"llama-server", 400, e("request (9 tokens) exceeds the available context size (8 tokens), try increasing it"), overflow, ""},
		{"LM Studio", 200, `{"error":"The number of tokens to keep from the initial prompt is greater than the context length"}`, overflow, "inside HTTP 200"},
		{"LM Studio", 400, `{"error":"Trying to keep the first 9 tokens when context the overflows"}`, overflow, ""},
		{"LiteLLM", 400, e("litellm.ContextWindowExceededError"), overflow, ""},
		{"Ollama", 500, e("no user query found in messages"), overflow, "OLLAMA_CONTEXT_LENGTH"},
		{"Ollama", 400, e("the prompt is longer than the context length currently available to the model"), overflow, ""},
		{"any", 200, `{"choices":[{"message":{"content":""},"finish_reason":"length"}],"usage":{"completion_tokens":0}}`, overflow, "no room"},

		{"OpenAI", 429, openAIError("You exceeded your current quota.", "insufficient_quota"), hopeless, "add credit"},
		{"OpenAI", 429, openAIError("No.", "credit_balance_exhausted"), hopeless, "add credit"},
		{"OpenAI", 429, openAIError("No.", "project_spend_limit_exceeded"), hopeless, "add credit"},
		{"OpenAI", 429, openAIError("No.", "organization_usage_limit_exceeded"), hopeless, "add credit"},
		{"Moonshot", 429, `{"error":{"message":"No.","type":"exceeded_current_quota_error"}}`, hopeless, "add credit"},
		{"Kimi", 429, e("You have reached your monthly usage limit"), hopeless, "add credit"},
		{"xAI", 403, `{"error":"Your team has either used all available credits or reached its monthly spending limit"}`, hopeless, "add credit"},
		{"Anthropic", 429, openAIError("No.", "enforced_spend_limit_reached"), hopeless, "add credit"},
		{"Anthropic", 400, e("Your credit balance is too low"), hopeless, "add credit"},
		{"LiteLLM", 401, e("Budget has been exceeded"), hopeless, "add credit"},
		{"DeepSeek", 402, e("Insufficient Balance"), hopeless, "add credit"},
		{"OpenRouter", 402, e("This request requires more credits, or fewer max_tokens."), hopeless, "add credit"},
		{"any", 402, e("Pay."), hopeless, "add credit"},
		{"Gemini", 429, gemini(`{"violations":[{"quotaId":"GenerateRequestsPerDayPerProject"}]},{"retryDelay":"3s"}`), hopeless, "tomorrow"},
		{"Ollama", 500, e("model requires more system memory (20 GiB) than is available"), hopeless, "smaller model"},
		{"Ollama", 400, e("gemma does not support tools"), hopeless, "can call tools"},
		{"llama-server", 500, e("Unsupported param: tools"), hopeless, "--jinja"},
		{"vLLM", 400, `{"message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"}`, hopeless, "tool-call-parser"},
		{"LM Studio", 200, `{"error":"Unexpected endpoint or method. (POST /chat/completions)"}`, hopeless, "/v1"},
		{"any", 401, e("Incorrect API key"), hopeless, "LMG_API_KEY"},
		{"a filter", 200, `{"choices":[{"message":{"content":null},"finish_reason":"content_filter"}]}`, hopeless, "withheld"},
		{"OpenAI", 200, `{"choices":[{"message":{"content":null,"refusal":"I cannot."}}]}`, hopeless, "I cannot."},
		{"a web page", 200, "<html>Welcome</html>", hopeless, "not a chat completion"},
		{"a health check", 200, `{"status":"ok"}`, hopeless, "/v1"},
		{"deep nesting", 200, strings.Repeat("[", 1_000_000), hopeless, "nested too deeply"},

		{"llama-server", 500, e("Jinja Exception: bad role"), template, "chat template"},
		{"Devstral", 500, e("After the optional system message, conversation roles must alternate user and assistant roles"), template, ""},

		{"Gemini", 429, gemini(`{"retryDelay":"3s"}`), transient, "exceeded your current quota"},
		{"Groq", 429, e("Rate limit reached. Upgrade at the billing page."), transient, ""},
		{"OpenRouter", 402, openAIError("Wait.", "in_flight_budget_exhausted"), transient, ""},
		{"Anthropic", 529, openAIError("Overloaded", "overloaded_error"), transient, "529"},
		{"OpenRouter", 502, e("Invalid arguments passed to the model"), transient, ""},
		{"a proxy", 524, "<html>\n timeout </html>", transient, "<html> timeout </html>"},
		{"OpenRouter", 200, `{"error":{"message":"overloaded","code":502}}`, transient, "overloaded"},
		{"OpenRouter", 200, `{"choices":[{"message":{"content":"insufficient_quota"},"error":{"code":"429","message":"slow"},"finish_reason":"error"}]}`, transient, "slow"},
		{"any", 200, openAIError("Oops", "server_error"), transient, ""},
		{"any", 200, openAIError("Slow", "rate_limit_exceeded"), transient, ""},
		{"Mistral", 200, `{"choices":[{"message":{"content":""},"finish_reason":"error"}]}`, transient, ""},
		{"DeepSeek", 200, "\n\n\n", transient, "empty"},
		{"any", 200, `{"choices":[{"mess`, transient, "cut-off"},
		{"any", 408, "", transient, ""}, {"any", 409, "", transient, ""}, {"any", 425, "", transient, ""},

		{"any", 200, `{"error":{"message":"no code"}}`, refused, "no code"},
		{"Mistral", 422, `{"message":{"detail":[{"type":"extra_forbidden"}]}}`, refused, "extra_forbidden"},
		{"OpenRouter", 400, `{"error":{"message":"Provider returned error","metadata":{"raw":"the real cause"}}}`, refused, "the real cause"},
		{"FastAPI", 404, `{"detail":"Not Found"}`, refused, "/v1"},
		{"OpenAI", 404, e("The model m does not exist"), refused, "-m or LMG_MODEL"},
		{"Gemini", 400, e("API key not valid."), refused, "LMG_API_KEY"},
		{"a redirect", 301, "", refused, "/v1"},
	} {
		t.Run(c.who, func(t *testing.T) {
			f := classify(c.status, http.Header{}, c.body)
			if f == nil {
				t.Fatalf("%s is no failure", c.body)
			}
			equal(t, f.cause, f.kind, c.kind)
			contains(t, f.Error(), c.says)
		})
	}
}

func TestRepliesThatAreNoFailure(t *testing.T) {
	for _, body := range []string{
		"\n\n" + `{"error":null,"choices":[{"message":{"content":"maximum context length, insufficient_quota"}}]}`,
		`{"choices":[{"message":{"tool_calls":[{}]},"finish_reason":"content_filter"}]}`,
		`{"choices":[]}`, `{}`,
	} {
		if f := classify(200, nil, body); f != nil {
			t.Errorf("%s: %v", body, f)
		}
	}
}

func TestHeadersDecideRetries(t *testing.T) {
	equal(t, "told not to", classify(500, http.Header{"X-Should-Retry": {"false"}}, "x").kind, refused)
	equal(t, "told to", classify(400, http.Header{"X-Should-Retry": {"true"}}, "x").kind, transient)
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
		equal(t, c.value+c.body, classify(429, http.Header{c.header: {c.value}}, c.body).wait, c.want)
	}
	if wait := askedWait(http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}, ""); wait < 50*time.Minute {
		t.Errorf("a date an hour away gave %v", wait)
	}
	contains(t, classify(429, nil, "retry after 86400 seconds").retrying(maxWait), "it asked for 24h")
	contains(t, classify(504, nil, "").retrying(maxWait), "a proxy may be cutting")
}

func TestNetworkFailures(t *testing.T) {
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "")
	lookup := errors.New("dial tcp: lookup a.invalid: no such host")
	equal(t, "forbidden", networkFailure(syscall.EPERM).cure, cureBlocked)
	equal(t, "refused", networkFailure(syscall.ECONNREFUSED).kind, transient)
	contains(t, networkFailure(syscall.ECONNREFUSED).retrying(time.Second), "is the server running?")
	contains(t, networkFailure(lookup).retrying(time.Second), "is the name right")
	t.Setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
	equal(t, "under Codex", networkFailure(lookup).cure, cureBlocked)
}
