// A completion: its one message, why that ended, and what it cost.

package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

func (e *exchange) readCompletion(doc gjson.Result) (*reply, *failure) {
	message, calls, cutOff := e.joinChoices(doc.Get("choices"))
	text := contentText(message)
	r := parseMessage(message, calls, e.toolNames())
	r.cutOff = cutOff
	r.fromOllama = doc.Get("system_fingerprint").Str == "fp_ollama"
	if len(r.calls) > 0 {
		return r, nil
	}
	if f := stoppedEarly(doc.Get("choices.0")); f != nil {
		return nil, f
	}
	written := parseUsage(doc.Get("usage")).Output
	switch {
	case cutOff && written == 0 && doc.Get("usage.completion_tokens").Raw == "0":
		return nil, newFailure(failureOverflow, "the model had no room left to reply", cureOverflow)
	case cutOff && isOnlyThought(text):
		return nil, outputLimitFailure(written)
	}
	return r, nil
}

// joinChoices returns the one message that some gateways spread over several choices.
// If the user asked for alternatives, it is the first.
func (e *exchange) joinChoices(choices gjson.Result) (message fields, calls []fields, cutOff bool) {
	message = fields{}
	count := 0
	for _, choice := range choices.ForEach {
		if count == maxEchoedCalls || count == 1 && gjson.GetBytes(e.sent, "n").Int() > 1 {
			break
		}
		count++
		part := objectFields(choice.Get("message").Raw)
		calls = append(calls, writtenCalls(part, maxEchoedCalls-len(calls))...)
		for key, value := range part {
			if message[key] == nil || string(message[key]) == `""` {
				message[key] = value
			}
		}
		cutOff = cutOff || strings.HasSuffix(choice.Get("finish_reason").Str, "length") // Mistral also has model_length
	}
	return message, calls, cutOff
}

// stoppedEarly explains a choice with no calls by the provider's reason for ending it, or returns nil.
func stoppedEarly(choice gjson.Result) *failure {
	reason := choice.Get("finish_reason").Str
	reasons := quoteEndpoint(reason + " " + choice.Get("native_finish_reason").Str)
	refusal := choice.Get("message.refusal").Str
	m, known := meaningOfPhrases(http.StatusOK, asWording(reasons))
	switch {
	case known:
		return newFailure(m.kind, "the endpoint ended the reply with: "+reasons, m.cure)
	case reason == "error":
		return newFailure(failureTransient, "the endpoint failed while the model was writing", cureLater)
	case reason == "content_filter" || refusal != "":
		cause := "the provider withheld the reply: " + quoteEndpoint(cmp.Or(refusal, reason))
		return newFailure(failureFinal, cause, cureFilter)
	}
	return nil
}

// isOnlyThought reports that text has no answer in it. Some servers leave the thinking in the content.
func isOnlyThought(text string) bool {
	text = strings.TrimSpace(text)
	_, answer, _ := strings.Cut(text, "</think>")
	return text == "" || strings.HasPrefix(text, "<think>") && answer == ""
}

func outputLimitFailure(tokens int64) *failure {
	limit := "its output limit"
	if tokens > 0 {
		limit += fmt.Sprintf(" of %d tokens", tokens)
	}
	f := newFailure(failureOutputLimit, "the model used up "+limit+" before it had written a reply", cureOutputLimit)
	f.outputTokens = int(tokens)
	return f
}

// parseUsage takes the first of each count's names: they are aliases, never parts.
func parseUsage(counts gjson.Result) usage {
	const maxCount = 1 << 40 // so that sums cannot overflow
	count := func(paths ...string) int64 { return min(max(firstOf(counts, paths...).Int(), 0), maxCount) }
	u := usage{
		Input:  count("prompt_tokens", "input_tokens"),
		Output: count("completion_tokens", "output_tokens"),
		CacheRead: count("prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens",
			"cache_read_input_tokens"),
		CacheCreate: count("prompt_tokens_details.cache_write_tokens", "cache_creation_input_tokens"),
	}
	if u.Input > 0 { // some providers count reasoning only in the total
		u.Output = max(u.Output, count("total_tokens")-u.Input)
	}
	return u
}
