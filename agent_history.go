// The conversation. It only grows, so that providers can cache it, and it keeps the one order
// that every endpoint accepts:
//
//	opening, ( assistant with calls, a result for each | assistant with text, user )*
//
// Only a refused opening or an overflow changes what it has.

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
		"If the code above answers this, even without every detail, call the finish tool now. " +
		"If not, or if the question asks for depth, search.)"
	overflowNotice = "[lmg: text was removed here to fit the context window. Ask for less at a time, and finish soon.]"

	noLimit = math.MaxInt
	minPart = 1 * KiB // halving a shorter part of the conversation would not save the run
)

// A message is one that lmg writes; the model's own are kept as they came.
type message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

func (m *message) addLine(line string) { m.Content = strings.TrimRight(m.Content, "\n") + "\n" + line }

type history struct {
	// The parts of the opening, in their order.
	system        string
	instructions  string
	setting       string // what the commands will find
	survey        func(budget int) string
	surveyBudget  int
	aboutAttached string
	attached      string // the attachment's view
	question      string

	facts   string // what lmg found in the tree, told or not, without its remarks on the question
	secrets *redactor
	trace   *trace

	inline    bool   // the instructions are in the user message, not a synthetic exchange
	partLimit int    // in bytes, for each of the instructions, the survey and the attachment
	longest   int    // of those, as they were last sent
	user      string // the opening's last message
	opening   []json.RawMessage
	turns     []json.RawMessage
}

// open writes the opening, or writes it again.
func (h *history) open() {
	instructions := cutToFit(h.instructions, h.partLimit)
	survey := h.survey(min(h.surveyBudget, h.partLimit))
	attachment := cutToFit(h.attached, h.partLimit)
	h.longest = max(len(instructions), len(survey), len(attachment))

	h.user = h.setting + survey
	if h.aboutAttached != "" {
		h.user += "\n# Attached to the question\n" + h.aboutAttached + "\n" + attachment
	}
	// The question comes last, where a model heeds it most.
	h.user += "\n# Question\n" + h.question + "\n\n" + askForCall

	h.opening = []json.RawMessage{h.encode(message{Role: "system", Content: h.system})}
	if h.inline {
		h.user = instructions + "\n\n" + h.user
	} else if instructions != "" {
		loaded := message{Role: "tool", Content: instructions, ToolCallID: loaderID}
		h.opening = append(h.opening, h.traced([]byte(loaderCall)), h.encode(loaded))
	}
	h.opening = append(h.opening, h.encode(message{Role: "user", Content: h.user}))
}

func (h *history) encode(m message) json.RawMessage {
	m.Content = h.secrets.redact(m.Content)
	return h.traced(encodeJSON(m))
}

// traced returns a message, having written it to the trace.
func (h *history) traced(wire json.RawMessage) json.RawMessage {
	h.trace.write(traceLine{Type: "message", Message: wire})
	return wire
}

func (h *history) addReply(echo json.RawMessage) {
	if echo == nil {
		echo = []byte(emptyReply)
	}
	h.turns = append(h.turns, h.traced(echo))
}

func (h *history) addAnswers(answers []message) {
	for _, m := range answers {
		h.turns = append(h.turns, h.encode(m))
	}
}

func (h *history) messages() []json.RawMessage { return slices.Concat(h.opening, h.turns) }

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
	read, unread := h.results()
	if read != nil {
		h.cut(read[:(len(read)+1)/2], 0)
		return "removing the oldest command output", true
	}
	longest := h.longest
	for _, wire := range unread {
		longest = max(longest, len(decodeMessage(*wire).Content))
	}
	if longest < minPart {
		return "", false
	}
	h.partLimit = min(h.partLimit, longest/2)
	h.open()
	h.cut(unread, longest/2)
	return fmt.Sprintf("cutting each part of the conversation to %d bytes", longest/2), true
}

// results returns those that are long enough to cut: the ones that the model has replied to, and the others.
func (h *history) results() (read, unread []*json.RawMessage) {
	for i, wire := range h.turns {
		switch m := decodeMessage(wire); {
		case m.Role != "tool":
			read = append(read, unread...)
			unread = nil
		case len(m.Content) > 2*len(overflowNotice):
			unread = append(unread, &h.turns[i])
		}
	}
	return read, unread
}

func (h *history) cut(results []*json.RawMessage, limit int) {
	for _, wire := range results {
		m := decodeMessage(*wire)
		m.Content = cutToFit(m.Content, limit)
		*wire = h.encode(m)
	}
}

func decodeMessage(wire json.RawMessage) (m message) {
	json.Unmarshal(wire, &m) // only the model's own can have another shape
	return m
}

func cutToFit(text string, limit int) string { return cutMiddle(text, limit, "\n"+overflowNotice+"\n") }
