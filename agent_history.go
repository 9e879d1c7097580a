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

type historyEntry struct {
	message
	notice string // lmg's own words after the content; they outlast blanking
	wire   json.RawMessage
}

type history struct {
	inquiry
	system       string
	instructions string
	setting      string // what the commands will find
	survey       func(budget int) string
	surveyBudget int
	secrets      *redactor
	trace        *trace

	inline     bool // the instructions are in the user message, not a synthetic exchange
	surveySize int  // as it was last sent
	opening    []historyEntry
	turns      []historyEntry
}

const (
	loaderID   = "agentsmd1" // nine letters or digits, as Mistral demands
	loaderCall = `{"role":"assistant","content":null,"tool_calls":[{"id":"` + loaderID +
		`","type":"function","function":{"name":"load_agents_md","arguments":"{}"}}]}`

	askForCall = "(Reply with a tool call, not with text. " +
		"If the code above answers this, even without every detail, call the finish tool now. If not, search.)"
	blankedOutput  = "[output removed to fit the context window]"
	overflowNotice = "[lmg: the context window was full, so earlier output was removed. " +
		"Ask for less at a time, and finish soon.]"

	minSurveyBudget = 2 * KiB // a smaller survey is not worth its room
)

// open writes the opening, or writes it again.
func (h *history) open() {
	survey := ""
	if h.surveyBudget > 0 {
		survey = h.survey(h.surveyBudget)
	}
	h.surveySize = len(survey)
	user := h.setting + survey
	if h.attachment != "" {
		user += "\n# Attached to the question\n" + h.attachment + "\n"
	}
	// The question comes last, where a model heeds it most.
	user += "\n# Question\n" + h.question + "\n\n" + askForCall

	h.opening = []historyEntry{h.own(message{Role: "system", Content: h.system}, "")}
	if h.inline {
		user = h.instructions + "\n\n" + user
	} else if h.instructions != "" {
		loaded := message{Role: "tool", Content: h.instructions, ToolCallID: loaderID}
		h.opening = append(h.opening, h.verbatim([]byte(loaderCall)), h.own(loaded, ""))
	}
	h.opening = append(h.opening, h.own(message{Role: "user", Content: user}, ""))
}

func (h *history) userMessage() string { return h.opening[len(h.opening)-1].Content }

// own encodes one of lmg's messages, once.
func (h *history) own(m message, notice string) historyEntry {
	sent := m
	if notice != "" {
		sent.Content = strings.TrimRight(m.Content, "\n") + "\n" + notice
	}
	sent.Content = h.secrets.redact(sent.Content)
	return historyEntry{m, notice, h.verbatim(encodeJSON(sent)).wire}
}

// verbatim traces a message as it will be sent.
func (h *history) verbatim(wire json.RawMessage) historyEntry {
	h.trace.write(traceLine{Type: "message", Message: wire})
	return historyEntry{wire: wire}
}

func (h *history) addReply(echo json.RawMessage) { h.turns = append(h.turns, h.verbatim(echo)) }

// addAnswers puts the notice at the end of the last, because some templates refuse a user message there.
func (h *history) addAnswers(answers []message, notice string) {
	last := len(answers) - 1
	for _, m := range answers[:last] {
		h.turns = append(h.turns, h.own(m, ""))
	}
	h.turns = append(h.turns, h.own(answers[last], notice))
}

func (h *history) messages() (wire []json.RawMessage) {
	for _, e := range slices.Concat(h.opening, h.turns) {
		wire = append(wire, e.wire)
	}
	return wire
}

// inlineInstructions gives up the synthetic exchange, and says so; or "" if there is none.
func (h *history) inlineInstructions() string {
	if h.inline || h.instructions == "" {
		return ""
	}
	h.inline = true
	h.open()
	return "moving the instructions into the user message"
}

// shrink gives up what the model can best do without, and says what; or "" if nothing is left.
func (h *history) shrink() (what string) {
	newest := len(h.turns)
	for newest > 0 && h.turns[newest-1].Role == "tool" {
		newest--
	}
	switch {
	case h.blank(h.turns[:newest]):
		what = "removing the oldest command output"
	case len(h.attachment) > max(h.surveySize, 4*KiB):
		what = "shortening the attachment"
		h.attachment = cutMiddle(h.attachment, len(h.attachment)/2)
		h.open()
	case h.surveySize > 0:
		what = h.halveSurvey()
	case h.blank(h.turns[newest:]):
		what = "removing the newest command output"
	case len(h.instructions) > KiB:
		what = "shortening the instructions"
		h.instructions = cutInstructions(h.instructions, len(h.instructions)/2)
		h.open()
	default:
		return ""
	}
	if last := len(h.turns) - 1; last >= 0 && !strings.Contains(h.turns[last].notice, overflowNotice) {
		e := h.turns[last]
		h.turns[last] = h.own(e.message, strings.TrimSpace(overflowNotice+"\n"+e.notice))
	}
	return what
}

func (h *history) halveSurvey() string {
	defer h.open()
	h.surveyBudget = h.surveySize / 2
	if h.surveyBudget >= minSurveyBudget {
		return "shortening the survey"
	}
	h.surveyBudget = 0
	return "removing the survey"
}

// cutMiddle keeps both ends, where a log or a trace says most.
func cutMiddle(text string, limit int) string {
	end := text[len(prefix(text, len(text)-limit/2)):]
	return prefix(text, limit/2) + "\n[the middle is removed to fit the context window]\n" + end
}

// blank removes the older half of the results, by size, so that few requests are spent on finding the limit.
func (h *history) blank(entries []historyEntry) bool {
	var worthBlanking []*historyEntry
	total := 0
	for i, e := range entries {
		if e.Role == "tool" && len(e.Content) > 2*len(blankedOutput) {
			worthBlanking = append(worthBlanking, &entries[i])
			total += len(e.Content)
		}
	}
	freed := 0
	for _, e := range worthBlanking {
		if 2*freed >= total {
			break
		}
		freed += len(e.Content)
		e.Content = blankedOutput
		*e = h.own(e.message, e.notice)
	}
	return freed > 0
}
