// The finish tool: a codemap ends the run only if it is valid and its citations hold.

package main

import (
	"context"
	"strings"
)

const maxFinishes = 3 // with false citations, before lmg prints the rest

// finish returns the codemap to print, or else every fault that the model has to mend.
func (a *agent) finish(ctx context.Context, arguments []byte) (m *codemap, refusal string) {
	a.con.doing("round %d: checking the citations", a.rounds)
	evidence := newChecker(a.box.view(), a.con)
	m, faults := parseFinish(arguments)
	unverified := evidence.verify(ctx, m.Nodes)
	if len(faults) == 0 {
		a.finishes++
	}
	if len(faults) > 0 || len(unverified) > 0 && a.mayTryAgain() {
		return nil, a.refuse(append(faults, describeFaults(unverified)...))
	}
	if len(unverified) > 0 {
		a.con.warn(`%d of %d citations could not be verified: they are under "unverified", and the status is partial`,
			len(unverified), len(m.Nodes))
		m.setAside(unverified)
	}
	if a.closing {
		m.Status = statusPartial
	}
	m.Usage = &a.usage
	if a.excerpts {
		evidence.addExcerpts(ctx, m)
	}
	return m, ""
}

func (a *agent) mayTryAgain() bool {
	return a.finishes < maxFinishes && a.idleTurns < maxIdleTurns && !a.closing && !a.isLate()
}

func (a *agent) refuse(faults []string) string {
	refusal := "Invalid codemap:\n- " + strings.Join(firstFaults(faults), "\n- ")
	a.con.debug("round %d: %s", a.rounds, refusal)
	return clip(refusal, maxResult-2*noticeRoom) + "\nMend these and call finish again with the whole codemap."
}
