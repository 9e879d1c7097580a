// How the request changes when an endpoint refuses it. What the user set never changes.

package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// The caps that lmg may put on a reply, in tokens.
const (
	minOutputCap   = 1024 // a lower one leaves no room for a codemap
	usualOutputCap = 16384
	maxOutputCap   = 65536
	outputCapStep  = 4
)

// repair changes, for the rest of the run, the part of the request that f is about.
// It says how, or returns "" if it can do nothing.
func (c *client) repair(f *failure) string {
	switch field := c.refusedField(f); {
	case field == fieldEffort:
		c.optional[field] = encodeJSON("none")
		return `adding reasoning_effort "none"`
	case field != "":
		delete(c.optional, field)
		return "dropping " + field
	case f.kind == failureNoRoute:
		return c.tryWholeURL(f)
	case f.kind == failureNeedsStream:
		return c.startStreaming()
	case f.kind == failureOutputLimit:
		return c.raiseCap(f)
	case f.kind == failureUnaffordable:
		return c.lowerCap(f)
	}
	return ""
}

// refusedField returns the field that f is about, if lmg has yet to try changing it.
func (c *client) refusedField(f *failure) string {
	if f.kind != failureRefused && !f.mayHideRefusal() {
		return ""
	}
	effortIsUnset := c.optional[fieldEffort] == nil && !c.userSet(fieldEffort)
	if effortIsUnset && f.mentions(fieldEffort) && f.mentions("none") {
		return fieldEffort
	}
	// Backwards, so that stream_options is found before stream.
	for _, field := range slices.Backward(slices.Sorted(maps.Keys(c.optional))) {
		switch {
		case field == fieldEffort, c.userSet(field):
		case field == fieldStream && f.kind != failureRefused: // as in "the stream was reset"
		case f.mentions(field):
			return field
		}
	}
	return ""
}

func (c *client) tryWholeURL(f *failure) string {
	if c.wholeURL == nil {
		return ""
	}
	c.url = c.wholeURL
	c.wholeURL = nil
	c.routeFailure = f
	return "trying the URL as it was given"
}

func (c *client) startStreaming() string {
	if c.userSet(fieldStream) || string(c.optional[fieldStream]) != "false" {
		return ""
	}
	c.optional[fieldStream] = encodeJSON(true)
	c.optional[fieldStreamOptions] = []byte(streamWithUsage)
	return "asking for a stream"
}

// outputCap returns the cap that lmg sends, or 0.
func (c *client) outputCap() int {
	tokens, _ := strconv.Atoi(string(c.optional[fieldMaxTokens]))
	return tokens
}

func (c *client) raiseCap(f *failure) string {
	reached := max(c.outputCap(), f.outputTokens)
	if reached >= maxOutputCap {
		return ""
	}
	return c.setCap(f, min(max(outputCapStep*reached, usualOutputCap), maxOutputCap))
}

func (c *client) lowerCap(f *failure) string {
	affordable, _ := strconv.Atoi(phraseNumber(f.wording, phraseAffordable))
	tokens := min(affordable/4*3, usualOutputCap) // the rest is for later rounds
	if tokens < minOutputCap || 0 < c.outputCap() && c.outputCap() <= tokens {
		return ""
	}
	return c.setCap(f, tokens)
}

// setCap changes the cap at most once between two replies.
func (c *client) setCap(f *failure, tokens int) string {
	if c.capFailure != nil || c.userSet(fieldMaxTokens) || c.userSet("max_completion_tokens") {
		return ""
	}
	c.capFailure = f
	c.optional[fieldMaxTokens] = encodeJSON(tokens)
	return fmt.Sprintf("setting max_tokens to %d", tokens)
}

// reconsider keeps lmg's own repairs from hiding the cause, or from becoming the user's to undo.
func (c *client) reconsider(f *failure) *failure {
	refused := f.kind == failureRefused || f.kind == failureTransient
	capRaised := c.capFailure != nil && c.capFailure.kind == failureOutputLimit
	switch {
	case c.routeFailure != nil && f.kind == failureNoRoute:
		return c.routeFailure
	case capRaised && (refused || f.kind == failureOverflow):
		return c.capFailure
	case refused && c.userSet(fieldEffort) && f.mentions(fieldEffort):
		f.cure = cureEffort
	case refused && c.optional[fieldEffort] != nil && f.mentions("none"):
		f.cure = cureResponses
	}
	return f
}

// keepRepairs is for when a reply has shown that the request works.
func (c *client) keepRepairs() {
	c.wholeURL = nil
	c.routeFailure = nil
	c.capFailure = nil
}
