// Everything that lmg says on stderr: warnings, --verbose lines and a terminal's status line.

package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

type console struct {
	out     io.Writer
	verbose bool
	secrets *redactor

	mu       sync.Mutex
	began    time.Time // zero unless the status line is showing
	activity string
	warnings string // as they were written
}

const eraseLine = "\r\x1b[K"

// terminalWidth returns the columns of the terminal that f is, or 0 if it is none.
func terminalWidth(f *os.File) int {
	size, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return 0
	}
	return cmp.Or(int(size.Col), 80)
}

// canDrawOn reports whether f is a terminal that obeys escape codes.
func canDrawOn(f *os.File) bool { return terminalWidth(f) > 0 && os.Getenv("TERM") != "dumb" }

// warn is for what bears on the result, and so is worth repeating if that pushes it off the screen.
func (c *console) warn(format string, args ...any) {
	line := c.line(format, args...)
	c.write(line)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !strings.Contains(c.warnings, line) {
		c.warnings += line
	}
}

// note is for what will pass, such as a wait.
func (c *console) note(format string, args ...any) { c.write(c.line(format, args...)) }

func (c *console) line(format string, args ...any) string {
	return "lmg: " + printable(c.secrets.redact(fmt.Sprintf(format, args...))) + "\n"
}

func (c *console) debug(format string, args ...any) {
	if c.verbose {
		c.note(format, args...)
	}
}

// doing sets the text of the status line.
func (c *console) doing(format string, args ...any) {
	c.mu.Lock()
	c.activity = printable(clip(oneLine(c.secrets.redact(fmt.Sprintf(format, args...))), 200))
	c.mu.Unlock()
	c.write("")
}

// write prints lines above the status line, and draws that again.
func (c *console) write(lines string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.began.IsZero() {
		// Wrapping is off around the status: a line that wrapped could not be erased.
		lines = fmt.Sprintf(eraseLine+"%s\x1b[?7llmg: %.0fs, %s\x1b[?7h",
			lines, time.Since(c.began).Seconds(), c.activity)
	}
	if lines != "" {
		io.WriteString(c.out, lines)
	}
}

// showStatus keeps the status line up to date until erase is called.
func (c *console) showStatus() (erase func()) {
	c.began = time.Now()
	go func() {
		for range time.Tick(time.Second) {
			c.write("")
		}
	}()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.began = time.Time{}
		io.WriteString(c.out, eraseLine)
	}
}
