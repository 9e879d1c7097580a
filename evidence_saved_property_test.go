// What holds for every saved range, on seeded random ones.

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A randomTree is three files of so few different lines that short ranges have copies.
type randomTree struct {
	*rand.Rand
	repo  *repo
	files map[string][]string
}

var randomNames = []string{"a.c", "b.c", "lib/c.c"}

func (tree *randomTree) shuffle(t *testing.T) {
	vocabulary := []string{"", "}", "\treturn 0;", "\tif (err)", "caf\xe9();", "key = " + testKey}
	tree.files = map[string][]string{}
	for _, name := range randomNames {
		for range 30 {
			line := vocabulary[tree.IntN(len(vocabulary))]
			if tree.IntN(4) == 0 {
				line = fmt.Sprintf("step_%d();", tree.IntN(1000))
			}
			tree.files[name] = append(tree.files[name], line)
		}
	}
	tree.write(t)
}

func (tree *randomTree) write(t *testing.T) {
	for name, lines := range tree.files {
		writeFiles(t, tree.repo.root, map[string]string{name: strings.Join(lines, "\n") + "\n"})
	}
}

// count is the brute-force search.
func (tree *randomTree) count(run []string) (n int) {
	for _, lines := range tree.files {
		for i := range len(lines) - len(run) + 1 {
			if slices.Equal(lines[i:i+len(run)], run) {
				n++
			}
		}
	}
	return n
}

// forRandomRanges saves lines [from, to) of a.c, and lets check change the tree. It says whether the case counted.
func forRandomRanges(t *testing.T, check func(tree *randomTree, saved node, from, to int) bool) {
	tree := &randomTree{Rand: rand.New(rand.NewPCG(14, 1)), repo: testRepo(t, nil)}
	tree.repo.secrets.add(testKey)
	kinds := map[string]int{}
	for range 150 {
		tree.shuffle(t)
		from := tree.IntN(20)
		to := from + 1 + tree.IntN(1+tree.IntN(10))
		saved := savedAt(t, tree.repo, location{"a.c", from + 1, to}.String(), "")
		if check(tree, saved, from, to) {
			kinds[fmt.Sprint("cut ", saved.Truncated)]++
			kinds[fmt.Sprint("empty ", saved.Excerpt == "")]++
		}
	}
	if len(kinds) < 4 || slices.Min(slices.Collect(maps.Values(kinds))) < 5 {
		t.Errorf("too few cases of some kind: %v", kinds)
	}
}

func TestAnyEditInARangeIsStale(t *testing.T) {
	t.Parallel()
	copied := 0
	forRandomRanges(t, func(tree *randomTree, saved node, from, to int) bool {
		lines := tree.files["a.c"]
		run := slices.Clone(lines[from:to])
		before := tree.count(run)
		at := from + tree.IntN(to-from)
		switch edit := tree.IntN(5); {
		case edit == 0:
			lines = slices.Delete(lines, at, at+1)
		case edit == 1 && at > from:
			lines = slices.Insert(lines, at, "inserted")
		case edit == 2 && at > from:
			lines[at], lines[from] = lines[from], lines[at]
		case edit == 3:
			lines[at] = " " + lines[at]
		default:
			lines[at] += ";"
		}
		tree.files["a.c"] = append(slices.Repeat([]string{"above"}, tree.IntN(3)), lines...)
		// Among repeated lines, an edit may spell the same run anew, or slide a copy into its place.
		if tree.count(run) >= before || slices.Equal(tree.files["a.c"][from:to], run) {
			return false
		}
		copied += min(tree.count(run), 1)
		tree.write(t)
		contains(t, recite(t, tree.repo, saved), "!the codemap is stale")
		return true
	})
	equal(t, "some had copies", copied > 10, true)
}

func TestRangeMovedWholeIsFollowed(t *testing.T) {
	t.Parallel()
	forRandomRanges(t, func(tree *randomTree, saved node, from, to int) bool {
		run := slices.Clone(tree.files["a.c"][from:to])
		before := tree.count(run)
		tree.files["a.c"] = slices.Delete(tree.files["a.c"], from, to)
		name := randomNames[tree.IntN(len(randomNames))]
		at := tree.IntN(len(tree.files[name]) + 1)
		tree.files[name] = slices.Insert(tree.files[name], at, run...)
		if before != 1 || tree.count(run) != 1 {
			return false
		}
		tree.write(t)
		equal(t, saved.Location, recite(t, tree.repo, saved), location{name, at + 1, at + len(run)}.String())
		return true
	})
}

// A repaired location passes; checking twice changes nothing; inserted text moves a location by just that much.
func TestEvidenceProperties(t *testing.T) {
	t.Parallel()
	r, files := declarations(t)
	rng, passed, repaired := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 300 {
		f := files[rng.IntN(len(files))]
		lines := slices.Collect(strings.Lines(string(f.Data)))
		first := 1 + rng.IntN(len(lines))
		written := fmt.Sprintf([]string{"%s:%d-%d", "./%s#L%d-L%d"}[rng.IntN(2)], f.Name, first, first+rng.IntN(9))
		nodes := []node{{Location: written, Symbol: []string{"target", "INSIDE", ""}[rng.IntN(3)]}}
		if newChecker(r, quietConsole()).verify(t.Context(), nodes) != nil {
			continue
		}
		passed++
		if nodes[0].Location != written {
			repaired++
		}
		equal(t, written+" checked twice", recite(t, r, nodes[0]), nodes[0].Location)
		newChecker(r, quietConsole()).addExcerpts(t.Context(), &codemap{Nodes: nodes})
		equal(t, written+" with its excerpt", recite(t, r, nodes[0]), nodes[0].Location)

		// Text that stands twice in the file can be followed only to the nearer copy.
		excerpt := nodes[0].Excerpt
		if strings.TrimSpace(excerpt) != "" && strings.Count("\n"+string(f.Data), "\n"+excerpt+"\n") == 1 {
			l, _ := parseLocation(nodes[0].Location)
			by := 1 + rng.IntN(50)
			writeFiles(t, r.root, map[string]string{f.Name: strings.Repeat("new\n", by) + string(f.Data)})
			equal(t, written+" moved", recite(t, r, nodes[0]), location{l.path, l.first + by, l.last + by}.String())
			writeFiles(t, r.root, map[string]string{f.Name: string(f.Data)})
		}
	}
	if repaired < 20 || passed-repaired < 20 {
		t.Errorf("only %d passed, %d of them repaired", passed, repaired)
	}
}

func TestSearchFindsRunsAcrossBatches(t *testing.T) {
	var lines []string
	for i := range 2*searchBatch + 10 {
		lines = append(lines, strconv.Itoa(i))
	}
	var passages []passage
	for _, size := range []int{1, 7} {
		for from := range len(lines) - size + 1 {
			if (from+10)%searchBatch < 20 { // near the end of a batch
				passages = append(passages, excerptPassage(location{"a", from + 1, from + size}, lines[from:from+size]))
			}
		}
	}
	search := newLineSearch("a", passages)
	for i, line := range lines {
		search.feed(i+1, []byte(line))
	}
	search.flush()
	for i, p := range passages {
		equal(t, p.saved.String(), slices.Equal(search.found[i], []location{p.saved}), true)
	}
}
