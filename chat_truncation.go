// Finding the server that cuts a conversation to fit its context, and answers as if it had read it all.

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"

	"github.com/tidwall/gjson"
)

const (
	minTrueCount = 1000 // tokens, about the system prompt and the tools; a lower count is made up
	minContext   = 500  // tokens, about the least that Ollama is run with
	countSlack   = 64   // tokens by which a template may vary between two requests
)

// countedWord matches what no tokenizer has much less than a token for. Bytes would not do:
// a ruler or a padded table has dozens to a token.
var countedWord = regexp.MustCompile(`[A-Za-z]+|\d+|\pL{1,4}`)

// tokenCounts is what the server's earlier counts have shown.
type tokenCounts struct {
	words, tokens int64 // of the last request that Ollama read whole
	cutAt         int64 // the count of the last request that was cut, which may be the context's size
}

// truncation returns an overflow if the reply's count of tokens is too low for the request, and else nil.
// The user is warned the first time.
func (t *tokenCounts) truncation(req request, r *reply, con *console) *failure {
	input := r.usage.Input
	read := input + r.usage.CacheRead + r.usage.CacheCreate // some gateways leave the cached ones out of the input

	stoppedAtContextSize := r.fromOllama && input > minContext && isNearPowerOfTwo(input)
	if read < minTrueCount && !stoppedAtContextSize {
		return nil
	}
	words := countWords(req.messages)
	if words < t.words { // the conversation was shortened, by an unknown number of tokens
		t.words, t.tokens = 0, 0
	}
	const fewestTokensPerWord = 2.0 / 3
	tooFewForItsWords := read < t.tokens+int64(float64(words-t.words)*fewestTokensPerWord)-countSlack
	sameAsLastCut := input > 0 && input == t.cutAt
	if stoppedAtContextSize || tooFewForItsWords || sameAsLastCut {
		cause := fmt.Sprintf("the conversation did not fit the server's context: it read only %d tokens", input)
		if t.cutAt == 0 {
			con.warn("%s; trying with less\n  %s", cause, cureOverflow)
		}
		t.cutAt = input
		return &failure{kind: failureOverflow, cause: cause, cure: cureOverflow, usage: r.usage}
	}
	// Ollama also drops the oldest messages, so that its count stops growing. A router's counts
	// cannot be compared in that way, since they may come from different servers.
	if r.fromOllama {
		t.words, t.tokens = words, input
	}
	return nil
}

// isNearPowerOfTwo is true of the length to which Ollama cuts a message, which is off by a little in some versions.
func isNearPowerOfTwo(tokens int64) bool {
	power := int64(1) << int(math.Round(math.Log2(float64(tokens))))
	return power-1 <= tokens && tokens <= power+2
}

func countWords(messages []json.RawMessage) (words int64) {
	for _, m := range messages {
		if gjson.GetBytes(m, "role").Str != "assistant" { // whose thinking a template may drop
			words += int64(len(countedWord.FindAllStringIndex(gjson.GetBytes(m, "content").Str, -1)))
		}
	}
	return words
}
