// The conversation. It only grows, so that providers can cache it, and it keeps the one order
// that every endpoint accepts:
//
//	opening, ( assistant with calls, a result for each | assistant with text, user )*
//
// A refused opening and an overflow are the only reasons to change what was sent.

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	loaderID   = "agentsmd1" // nine letters or digits, as Mistral demands
	loaderCall = `{"role":"assistant","content":null,"tool_calls":[{"id":"` + loaderID +
		`","type":"function","function":{"name":"load_agents_md","arguments":"{}"}}]}`
	emptyReply = `{"role":"assistant","content":"…"}` // endpoints refuse one with no content

	askForCall = "(Reply with a tool call, not with text. " +
		"If the code above answers this, even without every detail, call the finish tool now. If not, search.)"
	overflowNotice = "[lmg: text was removed here to fit the context window. Ask for less at a time, and finish soon.]"

	noLimit = math.MaxInt
	minPart = 1 * KiB // halving a shorter part of the conversation would not save the run
)

// A message is one that lmg wrote.
type message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// A historyEntry is a message as it is sent. Of the model's own, only the wire form is kept.
type historyEntry struct {
	message
	wire json.RawMessage
}

func (m *message) addLine(line string) { m.Content = strings.TrimRight(m.Content, "\n") + "\n" + line }

type history struct {
	inquiry
	system       string
	instructions string
	setting      string // what the commands will find
	survey       func(budget int) string
	surveyBudget int
	secrets      *redactor
	trace        *trace

	inline    bool // the instructions are in the user message, not a synthetic exchange
	partLimit int  // in bytes, for each of the instructions, the survey and the attachment
	longest   int  // of those, as they were last sent
	opening   []historyEntry
	turns     []historyEntry
}

// open writes the opening, or writes it again.
func (h *history) open() {
	instructions := cutMiddle(h.instructions, h.partLimit)
	survey := h.survey(min(h.surveyBudget, h.partLimit))
	attachment := cutMiddle(h.attachment, h.partLimit)
	h.longest = max(len(instructions), len(survey), len(attachment))

	user := h.setting + survey
	if attachment != "" {
		user += "\n# Attached to the question\n" + attachment + "\n"
	}
	// The question comes last, where a model heeds it most.
	user += "\n# Question\n" + h.question + "\n\n" + askForCall

	h.opening = []historyEntry{h.encode(message{Role: "system", Content: h.system})}
	if h.inline {
		user = instructions + "\n\n" + user
	} else if instructions != "" {
		loaded := message{Role: "tool", Content: instructions, ToolCallID: loaderID}
		h.opening = append(h.opening, h.verbatim([]byte(loaderCall)), h.encode(loaded))
	}
	h.opening = append(h.opening, h.encode(message{Role: "user", Content: user}))
}

// encode gives one of lmg's messages its wire form.
func (h *history) encode(m message) historyEntry {
	m.Content = h.secrets.redact(m.Content)
	return historyEntry{m, h.verbatim(encodeJSON(m)).wire}
}

// verbatim traces a message as it will be sent.
func (h *history) verbatim(wire json.RawMessage) historyEntry {
	h.trace.write(traceLine{Type: "message", Message: wire})
	return historyEntry{wire: wire}
}

func (h *history) addReply(echo json.RawMessage) {
	if echo == nil {
		echo = []byte(emptyReply)
	}
	h.turns = append(h.turns, h.verbatim(echo))
}

func (h *history) addAnswers(answers []message) {
	for _, m := range answers {
		h.turns = append(h.turns, h.encode(m))
	}
}

func (h *history) messages() (wire []json.RawMessage) {
	for _, m := range slices.Concat(h.opening, h.turns) {
		wire = append(wire, m.wire)
	}
	return wire
}

// cacheKey is the same for all runs that start with the same messages.
func (h *history) cacheKey() string {
	sum := sha256.Sum256([]byte(systemPrompt + h.instructions))
	return fmt.Sprintf("lmg-%x", sum[:12])
}

// inlineInstructions gives up the synthetic exchange, if there is one.
func (h *history) inlineInstructions() (what string, ok bool) {
	if h.inline || h.instructions == "" {
		return "", false
	}
	h.inline = true
	h.open()
	return "moving the instructions into the user message", true
}

// shrink makes room after an overflow, by halves so that few requests are spent on finding the limit.
// The results that the model has read go first. Then the longest of what is left is cut: blanking the newest
// results instead would leave a model with a long attachment searching for ever.
func (h *history) shrink() (what string, ok bool) {
	var read, unread []*historyEntry
	for i := range h.turns {
		m := &h.turns[i]
		if m.Role == "" { // the model replied, so it has read all before
			read, unread = append(read, unread...), nil
		} else if len(m.Content) > 2*len(overflowNotice) {
			unread = append(unread, m)
		}
	}
	if read != nil {
		h.cut(read[:(len(read)+1)/2], 0)
		return "removing the oldest command output", true
	}

	longest := h.longest
	for _, m := range unread {
		longest = max(longest, len(m.Content))
	}
	if longest < minPart {
		return "", false
	}
	h.partLimit = min(h.partLimit, longest/2)
	h.open()
	h.cut(unread, longest/2)
	return fmt.Sprintf("cutting each part of the conversation to %d bytes", longest/2), true
}

func (h *history) cut(results []*historyEntry, limit int) {
	for _, m := range results {
		m.Content = cutMiddle(m.Content, limit)
		*m = h.encode(m.message)
	}
}

// cutMiddle keeps both ends, where a log, a trace or a result says most.
func cutMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := text[len(prefix(text, len(text)-limit/2)):]
	return prefix(text, limit/2) + "\n" + overflowNotice + "\n" + end
}
