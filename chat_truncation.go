// Ollama drops the start of a conversation that is too long, without a word. The token counts give it away.

package main

import "math/bits"

// minPlausibleTokens is about the system prompt and the tools; a lower count is made up.
const minPlausibleTokens = 1000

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
