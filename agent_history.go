// The conversation. It only grows, so that providers can cache it, and it keeps the one order
// that every endpoint accepts:
//
//	opening, ( assistant with calls, a result for each | assistant with text, user )*
//
// A refused opening and an overflow are the only reasons to change what was sent.

package main

import (
	"encoding/json"
	"slices"
	"strings"
)

// A message is one that lmg writes; the model's own are kept as they came.
type message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

type entry struct {
	message
	notice string // lmg's own words after the content; they outlast blanking
	wire   json.RawMessage
}

type history struct {
	question, instructions string
	hints                  func(budget int) string
	hintBudget             int
	inline                 bool // the instructions are in the user message, not a synthetic exchange
	secrets                *redactor
	trace                  *trace

	opening, turns []entry
}

const (
	loaderID   = "agentsmd1" // nine letters or digits, as Mistral demands
	loaderCall = `{"role":"assistant","content":null,"tool_calls":[{"id":"` + loaderID + `","type":"function","function":{"name":"load_agents_md","arguments":"{}"}}]}`

	askForCall     = "(Reply with a tool call, not with text: finish if the code that you have seen answers this, otherwise bash.)"
	blanked        = "[output removed to fit the context window]"
	overflowNotice = "[lmg: the context window was full, so earlier output was removed. Ask for less at a time, and finish soon.]"
)

func newHistory(question, instructions string, hints func(int) string, s *redactor, t *trace) *history {
	h := &history{question: question, instructions: instructions, hints: hints, hintBudget: surveyBudget, secrets: s, trace: t}
	h.open()
	return h
}

func (h *history) open() {
	h.opening = []entry{h.seal(entry{message: message{Role: "system", Content: systemPrompt}})}
	// The question comes last, where a model heeds it most.
	user := strings.TrimSpace(h.hints(h.hintBudget) + "\n# Question\n" + h.question + "\n\n" + askForCall)
	if h.synthetic() {
		h.opening = append(h.opening, h.seal(entry{wire: []byte(loaderCall)}),
			h.seal(entry{message: message{Role: "tool", Content: h.instructions, ToolCallID: loaderID}}))
	} else if h.instructions != "" {
		user = h.instructions + "\n\n" + user
	}
	h.opening = append(h.opening, h.seal(entry{message: message{Role: "user", Content: user}}))
}

func (h *history) synthetic() bool { return h.instructions != "" && !h.inline }

// seal encodes an entry once, and traces it.
func (h *history) seal(e entry) entry {
	if m := e.message; m.Role != "" {
		if e.notice != "" {
			m.Content = strings.TrimRight(m.Content, "\n") + "\n" + e.notice
		}
		m.Content = h.secrets.redact(m.Content)
		e.wire = encodeJSON(m)
	}
	h.trace.write(traceLine{Type: "message", Message: e.wire})
	return e
}

// addTurn appends the model's message and lmg's answers to it, the last of them with the notice.
func (h *history) addTurn(echo json.RawMessage, answers []message, notice string) {
	h.turns = append(h.turns, h.seal(entry{wire: echo}))
	for i, m := range answers {
		e := entry{message: m}
		if i == len(answers)-1 {
			e.notice = notice
		}
		h.turns = append(h.turns, h.seal(e))
	}
}

func (h *history) messages() (wire []json.RawMessage) {
	for _, e := range slices.Concat(h.opening, h.turns) {
		wire = append(wire, e.wire)
	}
	return wire
}

// shrink gives up what the model can best do without, and says what; or "" if nothing is left.
func (h *history) shrink() (what string) {
	newest := len(h.turns)
	for newest > 0 && h.turns[newest-1].Role == "tool" {
		newest--
	}
	switch hints := h.hints(h.hintBudget); {
	case h.blank(h.turns[:newest]):
		what = "removing the oldest command output"
	case hints != "":
		if what, h.hintBudget = "shortening the survey", len(hints)/2; h.hintBudget < 2*KiB {
			what, h.hintBudget = "removing the survey", 0
		}
		h.open()
	case h.blank(h.turns[newest:]):
		what = "removing the newest command output"
	case len(h.instructions) > KiB:
		what, h.instructions = "shortening the instructions", cutInstructions(h.instructions, len(h.instructions)/2)
		h.open()
	default:
		return ""
	}
	if last := len(h.turns) - 1; last >= 0 && !strings.Contains(h.turns[last].notice, overflowNotice) {
		h.turns[last].notice = strings.TrimSpace(overflowNotice + "\n" + h.turns[last].notice)
		h.turns[last] = h.seal(h.turns[last])
	}
	return what
}

// blank removes the older half of the results, by size, so that few requests are spent on finding the limit.
func (h *history) blank(entries []entry) bool {
	worth := func(e entry) bool { return e.Role == "tool" && len(e.Content) > 2*len(blanked) }
	total, freed := 0, 0
	for _, e := range entries {
		if worth(e) {
			total += len(e.Content)
		}
	}
	for i, e := range entries {
		if worth(e) && 2*freed < total {
			freed += len(e.Content)
			e.Content = blanked
			entries[i] = h.seal(e)
		}
	}
	return freed > 0
}
