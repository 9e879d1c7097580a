// The finish tool: a codemap ends the run only if it is valid and its citations hold.

package main

import (
	"context"
	"regexp"
	"strings"
)

const maxFinishes = 3 // with false citations, before lmg prints the rest

// finish returns the codemap to print, or else every fault that the model has to mend.
func (a *agent) finish(ctx context.Context, arguments []byte) (m *codemap, refusal string) {
	a.con.doing("round %d: checking the citations", a.rounds)
	evidence := newChecker(a.repo, a.con).withShown(a.wasShown)
	d := parseDraft(arguments)
	unverified := evidence.verify(ctx, d.Nodes)
	if len(d.faults) == 0 {
		a.finishes++
	}
	if len(d.faults) > 0 || len(unverified) > 0 && a.mayTryAgain() {
		if partial := d.salvage(unverified); partial != nil {
			a.salvaged = a.complete(ctx, evidence, partial)
		}
		return nil, a.refuse(d, unverified)
	}
	if len(unverified) > 0 {
		a.con.warn(`%d of %d citations could not be verified: they are under "unverified", and the status is partial`,
			len(unverified), len(d.Nodes))
		d.setAside(unverified)
	}
	if a.closing {
		d.Status = statusPartial
	}
	return a.complete(ctx, evidence, d.codemap), ""
}

// complete adds the fields that lmg fills in.
func (a *agent) complete(ctx context.Context, evidence *checker, m *codemap) *codemap {
	m.Usage = &a.usage
	if a.excerpts {
		m.Question = a.typed()
		evidence.addExcerpts(ctx, m)
	}
	return m
}

func (a *agent) mayTryAgain() bool {
	return a.finishes < maxFinishes && a.progress.stuck() == "" && !a.closing && !a.isLate()
}

func (a *agent) refuse(d *draft, unverified []node) string {
	faults := d.faults
	for _, n := range unverified {
		faults = append(faults, d.describe(n))
	}
	refusal := "Invalid codemap:\n- " + strings.Join(firstFaults(faults), "\n- ")
	a.con.debug("round %d: %s", a.rounds, refusal)
	return clip(refusal, maxResult-2*noticeRoom) + "\nMend these and call finish again with the whole codemap."
}

// wasShown reports whether the opening, a command or its output has named the file.
func (a *agent) wasShown(file string) bool {
	const before, after = `(^|[^\pL\pN_./-])`, `($|[^\pL\pN_./])` // so that it is not part of a longer path
	root := `(\./|` + regexp.QuoteMeta(a.repo.root) + `/)?`
	named, err := regexp.Compile(before + root + regexp.QuoteMeta(file) + after)
	if err != nil { // the path is not UTF-8
		return false
	}
	names := func(text string) bool { return strings.Contains(text, file) && named.MatchString(text) }
	return names(a.history.userMessage()) || a.progress.sawAny(names)
}
