// A repository's git data: where it is, and which parts of it commands must not see.
// lmg reads the pointers itself, because git would follow a forged one.

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type gitData struct {
	outside []string // the parts of the root's git folders that lie outside the root
	hidden  []string // reflogs, which record URLs as they were typed, and files that are not git's own
	configs []cleanedConfig

	inspected map[string]bool // several checkouts may lead to one folder
}

// findGitData takes a checkout's word only for a git folder inside the root, where it can only hide more.
func findGitData(root string, checkouts []string) gitData {
	g := gitData{inspected: map[string]bool{}}
	g.locate(root)
	for _, checkout := range checkouts {
		own, common := gitFolders(filepath.Join(root, checkout))
		for _, dir := range []string{own, common} {
			if within(dir, root) {
				g.inspect(dir)
			}
		}
	}
	return g
}

var gitWorktreeSetting = regexp.MustCompile(`(?im)^\s*worktree\s*=(.*)$`)

// locate finds the root's git data, and which parts of it lie outside the root.
func (g *gitData) locate(root string) {
	pointer, isPointer := strings.CutPrefix(readMetadata(root+"/.git"), "gitdir:")
	if !isPointer {
		return
	}
	common := verifiedCommonFolder(root, resolvePointer(root, pointer))
	if common == "" {
		return
	}
	g.inspect(common)
	switch {
	case within(root, common): // a bare repository with its worktrees inside it
		for part := range strings.FieldsSeq("HEAD config objects refs reftable packed-refs shallow info worktrees") {
			if path := common + "/" + part; isReal(path) && !within(root, path) {
				g.outside = append(g.outside, path)
			}
		}
	case !within(common, root):
		g.outside = []string{common}
	}
}

// verifiedCommonFolder returns the folder that holds the history for dir, if dir points back at the root.
func verifiedCommonFolder(root, dir string) string {
	if dir == "" || !exists(dir+"/HEAD") {
		return ""
	}
	settings := readMetadata(dir+"/config") + readMetadata(dir+"/config.worktree")
	worktree := gitWorktreeSetting.FindStringSubmatch(settings)
	isSubmodule := worktree != nil && resolvePointer(dir, worktree[1]) == root
	if isSubmodule || within(dir, root) {
		return dir
	}
	common := filepath.Dir(filepath.Dir(dir))
	isWorktree := filepath.Dir(dir) == common+"/worktrees" && exists(common+"/objects")
	if isWorktree && resolvePointer(dir, readMetadata(dir+"/gitdir")) == root+"/.git" {
		return common
	}
	return ""
}

// inspect notes what to hide in a git folder, and in those of its worktrees and submodules.
func (g *gitData) inspect(dir string) {
	if g.inspected[dir] || !isReal(dir) {
		return
	}
	g.inspected[dir] = true
	entries, _ := os.ReadDir(dir)
	if !exists(dir + "/HEAD") { // a level of names
		for _, e := range entries {
			if e.IsDir() {
				g.inspect(dir + "/" + e.Name())
			}
		}
		return
	}
	for _, e := range entries {
		if isPrivateGitEntry(e) {
			g.hidden = append(g.hidden, dir+"/"+e.Name())
		}
	}
	for _, path := range []string{dir + "/config", dir + "/config.worktree"} {
		text := readMetadata(path)
		if clean := cleanConfig(text); clean != text {
			g.configs = append(g.configs, cleanedConfig{path: path, text: clean})
		}
	}
	g.inspect(dir + "/worktrees")
	g.inspect(dir + "/modules")
}

var gitOwnFile = regexp.MustCompile(`^([A-Z_]+|config|config\.worktree|description|index|sharedindex\.\w+|` +
	`packed-refs|shallow|commondir|gitdir|locked)$`)

func isPrivateGitEntry(e os.DirEntry) bool {
	if e.IsDir() {
		return e.Name() == "logs"
	}
	return e.Type() != os.ModeSymlink && !gitOwnFile.MatchString(e.Name())
}

// historyHasGaps reports whether a checkout may lack some of its history: a shallow or partial clone, or one
// that borrows objects from elsewhere.
func historyHasGaps(checkout string) bool {
	_, common := gitFolders(checkout)
	packs, _ := os.ReadDir(common + "/objects/pack")
	isPartial := slices.ContainsFunc(packs, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" })
	return isPartial || exists(common+"/shallow") || exists(common+"/objects/info/alternates")
}
