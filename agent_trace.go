// --trace: the conversation as JSON Lines, written as it goes so that it outlasts a failure.

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

const traceFormat = 1

type trace struct {
	file  *os.File // nil if nothing is recorded
	con   *console
	began time.Time
}

type traceLine struct {
	Type    string  `json:"type"` // start, message, round or error
	Elapsed float64 `json:"elapsed"`

	Format   int    `json:"format,omitempty"`
	Version  string `json:"version,omitempty"`
	Model    string `json:"model,omitempty"`
	Endpoint string `json:"endpoint,omitempty"`
	Sandbox  string `json:"sandbox,omitempty"`

	Message json.RawMessage `json:"message,omitempty"`

	Round   int     `json:"round,omitempty"`
	Usage   *usage  `json:"usage,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`

	Error  string `json:"error,omitempty"`
	Repair string `json:"repair,omitempty"`
}

func openTrace(path string, con *console) (*trace, error) {
	t := &trace{con: con, began: time.Now()}
	if path == "" {
		return t, nil
	}
	var err error
	if t.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		if info, _ := t.file.Stat(); info != nil && info.Mode().IsRegular() {
			err = t.file.Chmod(0o600) // it may have existed
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the trace: %w\n  give --trace a file of yours in a folder that exists", err)
	}
	return t, nil
}

func (t *trace) write(line traceLine) {
	if t.file == nil {
		return
	}
	line.Elapsed = time.Since(t.began).Seconds()
	text := t.con.secrets.redact(escapeControls(string(encodeJSON(line)), isControl))
	if _, err := fmt.Fprintln(t.file, text); err != nil {
		t.con.warn("the trace ends here: %v", err) // the answer is still worth having
		t.close()
	}
}

func (t *trace) close() {
	t.file.Close()
	t.file = nil
}
