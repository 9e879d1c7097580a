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
	c.mu.Lock()
	defer c.mu.Unlock()
	line := "lmg: " + printable(c.secrets.redact(fmt.Sprintf(format, args...))) + "\n"
	if !c.began.IsZero() {
		line = eraseLine + line
	}
	io.WriteString(c.out, line)
	c.draw()
}

func (c *console) debug(format string, args ...any) {
	if c.verbose {
		c.warn(format, args...)
	}
}

// doing sets the text of the status line.
func (c *console) doing(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activity = printable(clip(oneLine(c.secrets.redact(fmt.Sprintf(format, args...))), 200))
	c.draw()
}

// draw switches wrapping off around the line: one that wrapped could not be erased.
func (c *console) draw() {
	if !c.began.IsZero() {
		fmt.Fprintf(c.out, "%s\x1b[?7llmg: %ds, %s\x1b[?7h", eraseLine, int(time.Since(c.began).Seconds()), c.activity)
	}
}

// showStatus keeps the status line up to date until erase is called.
func (c *console) showStatus() (erase func()) {
	c.began = time.Now()
	tick, done := time.Tick(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-tick:
				c.mu.Lock()
				c.draw()
				c.mu.Unlock()
			}
		}
	}()
	return func() {
		close(done)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.began = time.Time{}
		io.WriteString(c.out, eraseLine)
	}
}
