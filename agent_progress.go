// Whether the model is getting anywhere. One that is has no limit on its turns;
// one that is not is paid for only briefly.

package main

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// Each counts turns in a row.
const (
	maxIdleTurns  = 8  // that neither run a command nor finish
	fewStaleTurns = 3  // that bring no line of output which the model has not seen: it is told to finish
	maxStaleTurns = 32 // of the same: lmg stops
)

type progress struct {
	idleTurns  int
	staleTurns int
	setback    string // the latest reason that a turn achieved nothing
	commands   map[string]bool
	texts      []string        // the commands and their outputs, without repeats
	lines      map[uint32]bool // a checksum for each line of output, since rg's order differs from run to run
}

func newProgress() *progress { return &progress{commands: map[string]bool{}, lines: map[uint32]bool{}} }

// beginTurn counts the turn as wasted until a command shows otherwise.
func (p *progress) beginTurn() {
	p.idleTurns++
	p.staleTurns++
}

// record takes in a command that ran, and reports whether it only repeated itself.
func (p *progress) record(command, output string) (repeated bool) {
	p.idleTurns = 0
	repeated = p.commands[command]
	p.commands[command] = true
	for line := range strings.Lines(output) {
		if sum := crc32.ChecksumIEEE([]byte(line)); !p.lines[sum] {
			p.lines[sum] = true
			p.staleTurns = 0
			repeated = false
		}
	}
	if !repeated {
		p.texts = append(p.texts, command, output)
	}
	return repeated
}

// stuck says why no more turns are worth paying for, or "" if they are.
func (p *progress) stuck() string {
	switch {
	case p.idleTurns >= maxIdleTurns:
		return fmt.Sprintf("%d turns in a row neither ran a command nor finished; the last: %s",
			maxIdleTurns, clip(oneLine(p.setback), 600))
	case p.staleTurns >= maxStaleTurns:
		return fmt.Sprintf("%d turns in a row brought nothing new, though it was told to finish", maxStaleTurns)
	}
	return ""
}

// sawAny reports whether a line of a command, or of its output, satisfies is.
func (p *progress) sawAny(is func(text string) bool) bool {
	for _, text := range p.texts {
		for line := range strings.Lines(text) {
			if is(line) {
				return true
			}
		}
	}
	return false
}
