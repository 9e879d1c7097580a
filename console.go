// Everything that lmg says on stderr: warnings, --verbose lines and a terminal's status line.

package main

import (
	"fmt"
	"io"
	"os"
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
}

const eraseLine = "\r\x1b[K"

// terminalWidth returns the columns of the terminal that f is, or 0 if it is none that can be drawn on.
func terminalWidth(f *os.File) int {
	size, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ)
	switch {
	case err != nil || os.Getenv("TERM") == "dumb":
		return 0
	case size.Col == 0:
		return 80
	}
	return int(size.Col)
}

func (c *console) warn(format string, args ...any) {
	c.write("lmg: " + printable(c.secrets.redact(fmt.Sprintf(format, args...))) + "\n")
}

func (c *console) debug(format string, args ...any) {
	if c.verbose {
		c.warn(format, args...)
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
