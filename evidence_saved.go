// Keeping a saved codemap true: vouch records what each range holds, and recheck follows it.
//
// A range that has moved whole is followed, within its file or to another. One that was edited is stale,
// even if the old text still stands somewhere as a copy, which is why vouch counts the copies.

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// How long the whole tree is searched: by an answer that is waiting to be printed, and by --check.
const (
	vouchSearchTime  = time.Second
	followSearchTime = 30 * time.Second
)

var errLinesChanged = errors.New("its lines have changed")

// vouch gives verified nodes their Hash, Copies and CopiedElsewhere.
func (c *checker) vouch(ctx context.Context, nodes []node) {
	var vouched []*node
	var passages []passage
	for i := range nodes {
		n := &nodes[i]
		p, err := c.hashRange(ctx, n.place())
		if err != nil {
			continue
		}
		found, _ := c.searchFile(ctx, p, n.Symbol)
		n.Hash = fmt.Sprintf("%016x", p.hash)
		n.Copies = max(found.count-1, 0)
		vouched = append(vouched, n)
		passages = append(passages, p)
	}
	search, cancel := context.WithTimeout(ctx, vouchSearchTime)
	defer cancel()
	found, _ := c.searchTree(search, passages)
	for i, n := range vouched {
		n.CopiedElsewhere = len(found[i]) >= maxCopiesTried || c.holding(ctx, found[i], n.Symbol) != nil
	}
}

func (c *checker) hashRange(ctx context.Context, l location) (passage, error) {
	var hash uint64
	err := c.scanRange(ctx, l, func(_ int, line []byte) bool {
		hash = hashLine(hash, line)
		return true
	})
	return newPassage(l, l.length(), hash), err
}

// holding returns the places at which the symbol holds with no repair, but to an end past the last line.
func (c *checker) holding(ctx context.Context, places []location, symbol string) (held []location) {
	for _, place := range places {
		checked, err := c.checkLines(ctx, place, symbol)
		if err == nil && checked.first == place.first && checked.last <= place.last {
			held = append(held, checked)
		}
	}
	return held
}

// A savedNode is a node on its way through recheck.
type savedNode struct {
	*node
	passage passage    // with no lines if the node vouches for none
	fault   error      // nil while it holds
	intact  []location // the copies that its file still has
}

// isLost reports whether the node's lines might be in another file.
func (n *savedNode) isLost() bool {
	return n.passage.lines > 0 && (errors.Is(n.fault, errMissing) || errors.Is(n.fault, errLinesChanged))
}

// recheck brings the map's locations up to date. If some nodes no longer hold, its error is a *staleError.
func (c *checker) recheck(ctx context.Context, m *codemap) error {
	var all, lost, stale []*savedNode
	for i := range m.Nodes {
		m.Nodes[i].Reason = ""
		n := &savedNode{node: &m.Nodes[i]}
		n.fault = c.followInFile(ctx, n)
		all = append(all, n)
		if n.isLost() {
			lost = append(lost, n)
		}
	}
	c.followElsewhere(ctx, lost)
	for _, n := range all {
		if n.fault != nil {
			stale = append(stale, n)
		}
	}
	if stale != nil {
		return c.explainStale(ctx, m, stale)
	}
	return nil
}

// followInFile moves the node to the nearest place in its own file that has its lines and its symbol.
func (c *checker) followInFile(ctx context.Context, n *savedNode) error {
	l, err := c.locate(ctx, n.Location)
	n.passage.saved = l
	mayHaveMoved := errors.Is(err, errMissing) && l.isRange()
	if err != nil && !mayHaveMoved {
		return err
	}
	if n.Hash == "" && n.Excerpt == "" {
		_, err = c.verifyNode(ctx, n.node)
		return err
	}
	n.passage, err = savedPassage(n.node, l)
	if err != nil {
		return err
	}
	found, err := c.searchFile(ctx, n.passage, n.Symbol)
	if err != nil {
		return err
	}
	switch {
	case found.count > n.Copies || slices.Contains(found.held, l):
		return c.moveNode(ctx, n, found.held[0])
	case found.held != nil:
		n.intact = found.held
		return fmt.Errorf("%w, or those of a copy of them in the same file", errLinesChanged)
	case found.nearest == nil:
		return errLinesChanged
	case n.Hash == "":
		return c.repairNode(ctx, n, found.nearest[0])
	}
	return fmt.Errorf("%w, or they no longer belong to its symbol", errLinesChanged)
}

func savedPassage(n *node, l location) (passage, error) {
	if n.Hash == "" {
		return excerptPassage(l, n.excerptLines()), nil
	}
	hash, err := strconv.ParseUint(n.Hash, 16, 64)
	if err != nil {
		return passage{}, errors.New("its hash is not one that lmg wrote")
	}
	return newPassage(l, l.length(), hash), nil
}

// followElsewhere seeks all the lost nodes in one pass over the tree.
func (c *checker) followElsewhere(ctx context.Context, lost []*savedNode) {
	var passages []passage
	for _, n := range lost {
		passages = append(passages, n.passage)
	}
	search, cancel := context.WithTimeout(ctx, followSearchTime)
	defer cancel()
	found, complete := c.searchTree(search, passages)
	for i, n := range lost {
		held := c.holding(ctx, found[i], n.Symbol)
		switch {
		case !complete:
			n.fault = fmt.Errorf("%w, and the tree is too large to search for its lines", n.fault)
		case held == nil || len(found[i]) >= maxCopiesTried:
		case len(held) > 1 || c.mayBeCopy(ctx, n):
			n.fault = fmt.Errorf("%w; the saved lines have a copy at %s", n.fault, listFew(held, maxPlacesListed))
		default:
			n.Copies = 0
			n.fault = c.moveNode(ctx, n, held[0])
		}
	}
}

// mayBeCopy reports whether a lost node's one match may be a copy of its lines, and not the lines themselves.
func (c *checker) mayBeCopy(ctx context.Context, n *savedNode) bool {
	if n.CopiedElsewhere {
		return true
	}
	if errors.Is(n.fault, errMissing) {
		return false
	}
	const tellingLines = 3 // fewer often have a copy by chance, and with no hash nobody counted
	if n.Hash == "" && n.passage.lines < tellingLines {
		return true
	}
	// A copy may also be newer than the map. Then an edited original is left behind.
	change := c.compare(ctx, n, n.passage.saved.path)
	if !change.mostlyKept() {
		return false
	}
	if n.Symbol == "" {
		return change.place.first == n.passage.saved.first
	}
	return c.holding(ctx, []location{change.place}, n.Symbol) != nil
}

// moveNode gives the node a place at which its lines and its symbol hold.
func (c *checker) moveNode(ctx context.Context, n *savedNode, place location) error {
	if !c.showsExcerpt(ctx, place, n.excerptLines()) {
		return errors.New("its excerpt is not a copy of its lines")
	}
	if place != n.passage.saved {
		c.con.debug("node %q has moved from %s to %s", n.ID, n.Location, place)
	}
	n.Location = place.spelling(n.Location)
	if c.repo.secrets.redact(n.Excerpt) != n.Excerpt { // redacted, it would fail the next check
		c.renewExcerpt(ctx, n.node)
	}
	return nil
}

// repairNode is for a node with no hash whose range misses its symbol.
func (c *checker) repairNode(ctx context.Context, n *savedNode, place location) error {
	repaired, err := c.checkLines(ctx, place, n.Symbol)
	if err != nil {
		return err
	}
	n.Location = repaired.String()
	c.renewExcerpt(ctx, n.node)
	return nil
}

func (c *checker) renewExcerpt(ctx context.Context, n *node) {
	alone := &codemap{Nodes: []node{*n}}
	c.addExcerpts(ctx, alone)
	*n = alone.Nodes[0]
}

// showsExcerpt reports whether the place starts with those lines, which an editor may have respelt.
func (c *checker) showsExcerpt(ctx context.Context, place location, lines []string) bool {
	place.last = endOfFile
	c.scanRange(ctx, place, func(_ int, line []byte) bool {
		if len(lines) == 0 || !sameLine(decompose(lines[0]), decompose(string(decodeText(line)))) {
			return false
		}
		lines = lines[1:]
		return true
	})
	return len(lines) == 0
}
