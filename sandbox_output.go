// A command's output on its way to the model: bounded, valid UTF-8, and honest about what is missing.

package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

const (
	maxResult     = 32 * KiB
	maxOutputLine = 2000
	maxOutput     = 16 * MiB // read from one command before it is stopped
)

// A result is what a command printed, and what lmg has to say of it.
type result struct {
	output  string
	missing int    // bytes that were printed after output
	notes   string // lmg's own lines, which no cut removes
}

func (r *result) note(format string, args ...any) {
	r.notes = strings.TrimSpace(r.notes + "\n[" + fmt.Sprintf(format, args...) + "]")
}

// captureOutput reads until the output ends, or proves endless.
func captureOutput(from io.Reader, secrets *redactor) (r result, endless bool) {
	limited := &io.LimitedReader{R: nulAsNewline{from}, N: maxOutput}
	in := bufio.NewReaderSize(limited, 2*maxOutputLine) // so that a secret across the cut is still seen whole
	var kept strings.Builder
	for kept.Len() < maxResult {
		chunk, err := in.ReadSlice('\n')
		line := secrets.redact(string(decodeText(chunk)))
		rest := 0
		for err == bufio.ErrBufferFull {
			chunk, err = in.ReadSlice('\n')
			rest += len(chunk)
		}
		head := prefix(line, maxOutputLine)
		if cut := len(line) - len(head) + rest; cut > len("\n") {
			line = fmt.Sprintf("%s [line truncated: %d more bytes; use rg -o or cut -c]\n", head, cut)
		}
		kept.WriteString(line)
		if err != nil {
			break
		}
	}
	missing, _ := io.Copy(io.Discard, in)
	return result{output: kept.String(), missing: int(missing)}, limited.N == 0
}

// nulAsNewline keeps what follows a NUL, where some servers would end the text.
type nulAsNewline struct{ io.Reader }

func (r nulAsNewline) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == 0 {
			p[i] = '\n'
		}
	}
	return n, err
}
