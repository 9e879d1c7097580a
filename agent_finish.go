// The finish tool. A codemap ends the run as the model wrote it only if it is valid, its citations hold,
// the names in its prose exist, and it has been told of any cited file that changed meanwhile.

package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const maxFinishes = 3 // with false citations, before lmg prints the rest

// A doubt is a reason not to call a codemap answered. It goes back to the model once. If it stays,
// the codemap is partial and the user is told why.
type doubt struct{ cause, cure string }

// finish returns the codemap to print, or else every fault that the model has to correct.
func (a *agent) finish(ctx context.Context, arguments []byte) (m *codemap, refusal string) {
	a.con.doing("round %d: checking the answer", a.rounds)
	evidence := newFinishChecker(a.repo, a.con, a.attachment, a.wasShown)
	evidence.useHistory(a.box.read, a.box.whyNoHistory())
	d := parseDraft(arguments)
	unverified := evidence.verify(ctx, d.Nodes)
	doubts := append(a.changedFiles(d.Nodes), a.unknownNames(ctx, d.codemap)...)
	if len(d.faults) == 0 {
		a.finishes++
	}
	hasNewDoubt := slices.ContainsFunc(doubts, func(x doubt) bool { return a.sentBack[x].IsZero() })
	mayTryAgain := a.finishes < maxFinishes && !a.progress.isLastTry() && !a.isLate()
	if len(d.faults) > 0 || (len(unverified) > 0 || hasNewDoubt) && mayTryAgain {
		if partial := d.salvage(unverified); partial != nil {
			a.salvaged = a.fillIn(ctx, evidence, partial, doubts)
		}
		return nil, a.refuse(d, unverified, doubts)
	}
	if len(unverified) > 0 {
		a.con.warn(`%d of %d citations could not be verified: they are under "unverified", and the status is partial`,
			len(unverified), len(d.Nodes))
		d.setAside(unverified)
	}
	return a.fillIn(ctx, evidence, d.codemap, doubts), ""
}

func (a *agent) refuse(d *draft, unverified []node, doubts []doubt) string {
	faults := d.faults
	for _, n := range unverified {
		faults = append(faults, d.describe(n))
	}
	for _, x := range doubts {
		faults = append(faults, x.cause+": "+x.cure)
		a.sentBack[x] = time.Now()
	}
	refusal := "Invalid codemap:\n- " + strings.Join(firstFew(faults, maxFaults), "\n- ")
	a.con.debug("round %d: %s", a.rounds, refusal)
	return clip(refusal, maxCallOutput) + "\nMend these and call finish again with the whole codemap."
}

// fillIn adds the fields that are lmg's.
func (a *agent) fillIn(ctx context.Context, evidence *checker, m *codemap, doubts []doubt) *codemap {
	if len(a.view) > a.history.partLimit {
		doubts = append(doubts, doubt{cause: "the middle of the attachment was cut to fit the model's context"})
	}
	if a.closing {
		doubts = append(doubts, doubt{cause: "the --timeout was near, so the model was told to answer with what it had"})
	}
	a.doubts = doubts
	if len(doubts) > 0 {
		m.Status = statusPartial
	}
	m.Usage = &a.usage
	m.Question = cutMiddle(cmp.Or(a.question, a.text), maxSavedQuestion, " "+ellipsis+" ")
	evidence.addExcerpts(ctx, m, a.reader)
	return m
}

// changedFiles doubts the cited files that changed after the run began, or again after they went back.
// The inode's time also tells of a file that was moved into place. One in the future is another clock's.
func (a *agent) changedFiles(nodes []node) (doubts []doubt) {
	for _, n := range nodes {
		l := n.place()
		var stat unix.Stat_t
		if l.path == "" || unix.Stat(filepath.Join(a.repo.root, l.path), &stat) != nil {
			continue // a false citation, or one at a revision
		}
		x := doubt{l.path + " changed during the run", "read the cited lines again"}
		changed := time.Unix(stat.Ctim.Unix())
		if changed.After(cmp.Or(a.sentBack[x], a.began)) && changed.Before(time.Now()) && !slices.Contains(doubts, x) {
			doubts = append(doubts, x)
		}
	}
	return doubts
}
