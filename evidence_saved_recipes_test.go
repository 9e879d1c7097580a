// The commands on the page about saved maps, run as they stand there.

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// A recipeRepo is a repository in which the page's first commands have saved a map.
type recipeRepo struct {
	*testing.T
	page, root, url string
}

func newRecipeRepo(t *testing.T) *recipeRepo {
	needSandbox(t)
	_, url := serve(t, "finish")
	k := &recipeRepo{t, read(t, "docs/saved-maps.md"), testRepo(t, nil).root, url}
	k.setCode(0, "401")
	k.follow("Saved maps", true)
	return k
}

// setCode shifts the cited function down, and sets what it returns.
func (k *recipeRepo) setCode(shift int, status string) {
	code := strings.Repeat("\n", shift) + strings.Replace(sessionC, "401", status, 1)
	writeFiles(k, k.root, map[string]string{"session.c": code})
}

func (k *recipeRepo) run(script string, succeeds bool) string {
	k.Helper()
	cmd, _ := program(k, "sh", k.url, k.root, "-ec", script)
	out, err := cmd.CombinedOutput()
	equal(k, script+" succeeds, with\n"+string(out), err == nil, succeeds)
	return string(out)
}

// follow runs the first commands under a heading, and returns the map's file.
func (k *recipeRepo) follow(heading string, succeeds bool) string {
	k.Helper()
	m := regexp.MustCompile("(?s)# " + heading + "\n.*?```sh\n(.*?)```").FindStringSubmatch(k.page)
	if m == nil {
		k.Fatal("the page has no recipe " + heading)
	}
	k.run(m[1], succeeds)
	return read(k.T, k.root+"/map.json")
}

func TestRecipesForShiftedLines(t *testing.T) {
	t.Parallel()
	const ci, update = "Fail CI when lines have shifted", "Update the file"
	k := newRecipeRepo(t)
	k.follow(ci, true)
	k.setCode(40, "401")
	k.follow(ci, false)
	updated := k.follow(update, true)
	contains(t, updated, "session.c:48-55")
	k.follow(ci, true)
	k.setCode(40, "403")
	k.follow(ci, false)
	equal(t, "a stale map is kept", k.follow(update, false), updated)
}

func TestRecipesForAStaleMap(t *testing.T) {
	t.Parallel()
	k := newRecipeRepo(t)
	k.setCode(40, "403")
	report := k.run("lmg --check map.json", false)
	contains(t, k.page, "```\n"+report+"```")

	k.setCode(0, "403")
	advice := regexp.MustCompile(`(?m)^  lmg .*`).FindString(report)
	contains(t, k.run(advice, true), "return 403")
	contains(t, k.follow("Refresh a stale map", true), "return 403", `"question": "Where is session expiry handled?"`)
	k.run("lmg --check map.json", true)
}

func TestRecipeForAnOldMap(t *testing.T) {
	k := newRecipeRepo(t)
	old := `{"summary": "s", "nodes": [{"id": "a", "location": "session.c:9-15", "description": "d", "excerpt": "{"}]}`
	must(t, os.WriteFile(k.root+"/map.json", []byte(old), 0o644))
	k.follow("Upgrade a map that has no hashes", true)
	k.setCode(0, "403")
	k.run("lmg --check map.json", false)
}
