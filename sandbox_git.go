// A repository's git data: where it is, and which parts of it commands must not see.
// lmg reads the pointers itself, because git would follow a forged one.

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type gitData struct {
	outside []string // the parts of the root's git folders that lie outside the root
	hidden  []string // reflogs, which record URLs as they were typed, and files that are not git's own
	configs []cleanedConfig
}

// A cleanedConfig stands in for a config file that has more in it than git needs here.
type cleanedConfig struct{ path, text, copy string }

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
	if !isReal(dir) {
		return
	}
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

// These take only the plainest forms of a line, so that git cannot read one differently.
var (
	plainGitSection = regexp.MustCompile(`^\s*\[([\w-]+)( "[^"]*")?\]\s*$`)
	plainGitSetting = regexp.MustCompile(`^\s*([\w-]+)\s*(=\s*("[^"]*"|[^#;"]*[^#;"\\\s])?\s*)?$`)
	gitURLExtras    = regexp.MustCompile(`(?i)(ssh://[^/:@\s]+@)|(//)[^/\s]+@|\?[^\s"]*=[^\s"]*`)

	harmlessGitSetting = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
		`core\.(repositoryformatversion|filemode|bare|worktree|logallrefupdates|ignorecase|precomposeunicode)`,
		`core\.(symlinks|autocrlf|eol|sparse\w+|hookspath)`,
		`remote\.(url|pushurl|fetch|tagopt|promisor|partialclonefilter|gh-resolved)`,
		`submodule\.(url|active|branch)|user\.(name|email)|lfs\.repositoryformatversion`,
		`(extensions|branch|pull|push|fetch|rebase|gc|index|pack|init|maintenance)\..*`,
	}, "|") + `)$`)
)

// cleanConfig keeps only the settings that are known to hold no secret and to run nothing.
func cleanConfig(text string) string {
	var clean strings.Builder
	var section, heading string
	for line := range strings.Lines(text) {
		line = gitURLExtras.ReplaceAllString(line, "$1$2") // of logins and queries, only ssh's user stays
		if m := plainGitSection.FindStringSubmatch(line); m != nil {
			section = m[1]
			heading = line
			continue
		}
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			section = ""
		}
		m := plainGitSetting.FindStringSubmatch(line)
		if m != nil && harmlessGitSetting.MatchString(section+"."+m[1]) {
			clean.WriteString(heading + line)
			heading = ""
		}
	}
	return clean.String()
}

// gitSettings let git work in another user's repository, without hashing every file again,
// and keep it out of submodules, whose configs may be hidden.
const gitSettings = `[safe]
directory = *
[core]
checkStat = minimal
quotePath = false
[diff]
ignoreSubmodules = dirty
`

func (g *gitData) writeCopies(support string) error {
	errs := []error{os.Mkdir(support+"/git", 0o700), os.WriteFile(support+"/git/config", []byte(gitSettings), 0o400)}
	for i, c := range g.configs {
		g.configs[i].copy = fmt.Sprintf("%s/config%d", support, i)
		errs = append(errs, os.WriteFile(g.configs[i].copy, []byte(c.text), 0o400))
	}
	return errors.Join(errs...)
}

// gitWrapper points git at the shadow of the checkout that it is run in, if that has one.
const gitWrapper = `dir=$(if [ "$1" = -C ]; then cd "$2" || exit; fi 2>/dev/null; pwd -P)
until [ -z "$dir" ] || [ -e "$dir/.git" ]; do dir=${dir%%/*}; done
case $dir in
%sesac
exec "$program" "$@"
`

const gitWrapperCase = `%s) export GIT_DIR=%s GIT_WORK_TREE="$dir" ;;` + "\n"

// shadowGit is for back ends with no mounts. They can only refuse a config, and git dies without
// one, so each such checkout gets a shadow folder: the clean config, and symlinks to the rest.
func (p *policy) shadowGit() error {
	errs := []error{os.RemoveAll(p.support("shadows"))}
	var cases strings.Builder
	for i, name := range p.tree.checkouts[:min(len(p.tree.checkouts), maxProbedCheckouts)] {
		checkout := filepath.Join(p.root, name)
		own, common := gitFolders(checkout)
		isCleaned := func(c cleanedConfig) bool { return filepath.Dir(c.path) == own || filepath.Dir(c.path) == common }
		if !within(own, common) || !p.mayRead(common+"/HEAD") || !slices.ContainsFunc(p.git.configs, isCleaned) {
			continue
		}
		shadow := p.support("shadows", strconv.Itoa(i))
		errs = append(errs, p.git.shadow(own, shadow))
		if common != own {
			shared := shadow + "-common"
			errs = append(errs, p.git.shadow(common, shared), os.WriteFile(shadow+"/commondir", []byte(shared), 0o400))
		}
		fmt.Fprintf(&cases, gitWrapperCase, shellQuote(checkout), shellQuote(shadow))
	}
	if cases.Len() > 0 {
		errs = append(errs, p.wrapProgram("git", fmt.Sprintf(gitWrapper, &cases)))
	}
	return errors.Join(errs...)
}

func (g *gitData) shadow(dir, to string) error {
	entries, err := os.ReadDir(dir)
	head := []byte(readMetadata(dir + "/HEAD")) // git wants a real one
	errs := []error{err, os.MkdirAll(to, 0o700), os.WriteFile(to+"/HEAD", head, 0o400)}
	for _, e := range entries {
		from := dir + "/" + e.Name()
		if i := slices.IndexFunc(g.configs, func(c cleanedConfig) bool { return c.path == from }); i >= 0 {
			from = g.configs[i].copy
		}
		if !slices.Contains([]string{"HEAD", "commondir", "logs"}, e.Name()) {
			errs = append(errs, os.Symlink(from, to+"/"+e.Name()))
		}
	}
	return errors.Join(errs...)
}

// historyHasGaps reports whether a checkout may lack some of its history: a shallow or partial clone, or one
// that borrows objects from elsewhere.
func historyHasGaps(checkout string) bool {
	_, common := gitFolders(checkout)
	packs, _ := os.ReadDir(common + "/objects/pack")
	isPartial := slices.ContainsFunc(packs, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" })
	return isPartial || exists(common+"/shallow") || exists(common+"/objects/info/alternates")
}
