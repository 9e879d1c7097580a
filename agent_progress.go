// Whether the model is getting anywhere. One that is has no limit on its turns, and one that is not is paid for
// only briefly.

package main

import "cmp"

// Each counts turns in a row.
const (
	maxIdleTurns  = 8  // that neither run a command nor finish
	fewStaleTurns = 3  // that bring no new result: the model is told to finish
	maxStaleTurns = 32 // of the same: lmg stops
)

// A gain is what a turn achieved.
type gain int

const (
	idleTurn  gain = iota // no command ran
	staleTurn             // the model had seen each result before
	newResult
)

type progress struct {
	idle, stale   int    // turns in a row; an idle turn is stale too
	askedToFinish int    // the same
	setback       string // the latest reason that a turn achieved nothing
}

func (p *progress) count(g gain, setback string) {
	p.setback = cmp.Or(setback, p.setback)
	switch g {
	case idleTurn:
		p.idle++
		p.stale++
	case staleTurn:
		p.idle = 0
		p.stale++
	case newResult:
		p.idle, p.stale = 0, 0
	}
}

func (p progress) isStuck() bool { return p.idle >= maxIdleTurns || p.stale >= maxStaleTurns }

// isLastTry reports whether one more idle turn would end the run.
func (p progress) isLastTry() bool {
	p.count(idleTurn, "")
	return p.isStuck()
}
