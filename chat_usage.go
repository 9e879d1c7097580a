// Token counts: their dialects, and what they give away about a server that drops part of the conversation.

package main

import (
	"math/bits"

	"github.com/tidwall/gjson"
)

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

// minPlausibleTokens is about the system prompt and the tools; a lower count is made up.
const minPlausibleTokens = 1000

// A truncationWatch is for Ollama, which drops the start of a conversation that is too long without a word.
type truncationWatch struct {
	size   int   // of the previous request, in bytes
	tokens int64 // that the server read of it
	warned bool
}

// forget is for when the next request may not extend the previous one.
func (w *truncationWatch) forget() { w.tokens = 0 }

// stalled reports whether the request grew while the tokens that the server read did not.
func (w *truncationWatch) stalled(size int, tokens int64) bool {
	if w.tokens < minPlausibleTokens || tokens == 0 {
		return false
	}
	growth := size - w.size
	return growth > 0 && tokens < w.tokens || growth > KiB && tokens == w.tokens
}

// watchTruncation warns once in a run.
func (c *client) watchTruncation(size int, r *reply) {
	w := &c.truncation
	tokens := r.usage.Input
	filledContext := r.fromOllama && bits.OnesCount64(uint64(tokens)) == 1 // its sizes are powers of two
	if !w.warned && (filledContext || w.stalled(size, tokens)) {
		w.warned = true
		c.con.warn("the server seems to be dropping part of the conversation: it read %d tokens of %d KiB\n"+
			"  raise its context size, as in: OLLAMA_CONTEXT_LENGTH=64000 ollama serve", tokens, size/KiB)
	}
	w.size = size
	w.tokens = tokens
}
