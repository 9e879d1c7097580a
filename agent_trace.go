// --trace: the conversation as JSON Lines, written as it goes so that it outlasts a failure.

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

const traceFormat = 1

// A nil trace records nothing.
type trace struct {
	ctx   context.Context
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

// openTrace gives up when ctx ends, and so does each write: the file may be a pipe that nobody reads.
func openTrace(ctx context.Context, path string, con *console) (*trace, error) {
	if path == "" {
		return nil, nil
	}
	f, err := unlessCancelled(ctx, func() (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, timeoutError{errors.New("nothing opened the --trace pipe within the --timeout\n" +
			"  read it, or give a file")}
	}
	if err == nil {
		if info, _ := f.Stat(); info != nil && info.Mode().IsRegular() {
			err = f.Chmod(0o600) // it may have existed
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the trace: %w\n"+
			"  give --trace a file of yours in a folder that exists", err)
	}
	return &trace{ctx, f, con, time.Now()}, nil
}

func (t *trace) write(line traceLine) {
	if t == nil || t.file == nil {
		return
	}
	line.Elapsed = traceSeconds(time.Since(t.began))
	text := t.con.secrets.redact(escapeControls(string(encodeJSON(line)), isControl))
	file := t.file
	if _, err := unlessCancelled(t.ctx, func() (int, error) { return file.WriteString(text + "\n") }); err != nil {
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
