// --trace: the conversation as JSON Lines, written as it goes so that it outlasts a failure.

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

const traceFormat = 1

// A nil trace records nothing.
type trace struct {
	file  *os.File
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
	if path == "" {
		return nil, nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		if info, _ := f.Stat(); info != nil && info.Mode().IsRegular() {
			err = f.Chmod(0o600) // it may have existed
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the trace: %w\n  give --trace a file of yours in a folder that exists", err)
	}
	return &trace{f, con, time.Now()}, nil
}

func (t *trace) write(line traceLine) {
	if t == nil || t.file == nil {
		return
	}
	line.Elapsed = traceSeconds(time.Since(t.began))
	text := t.con.secrets.redact(escapeControls(string(encodeJSON(line)), isControl))
	if _, err := t.file.WriteString(text + "\n"); err != nil {
		t.con.warn("the trace ends here: %v", err) // the answer is still worth having
		t.close()
	}
}

func (t *trace) close() {
	if t != nil {
		t.file.Close()
		t.file = nil
	}
}

func traceSeconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }
