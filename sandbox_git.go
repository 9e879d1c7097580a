// git in the sandbox: where a repository's data is, which parts of it commands must not see, and the configs
// that stand in for the real ones. lmg reads git's pointers itself, because git would follow a forged one.

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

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

type gitData struct {
	outside []string // the parts of the folders' git data that lie outside them
	hidden  []string // barred histories; reflogs, which record URLs as typed; and files that are not git's own
	configs []cleanedConfig

	inspected map[string]bool // several checkouts may lead to one folder
}

// A cleanedConfig stands in for a config file that has more in it than git needs here.
type cleanedConfig struct {
	path, text string
	copy       string // its name among the support files
}

func findGitData(r *repo) gitData {
	g := gitData{inspected: map[string]bool{}}
	for _, dir := range r.tree.gitFolders {
		g.inspect(dir)
	}
	for _, checkout := range r.tree.checkouts {
		_, isBarred := r.tree.barred[checkout]
		own, common := gitFolders(checkout)
		switch {
		case withinAny(common, r.readable()): // here its word can only hide more
		case !isBarred && slices.Contains(r.folders, checkout) && pointsBack(own, common, checkout):
			g.admit(common, checkout)
		default:
			continue
		}
		g.inspect(common)
		if isBarred && holdsAny(common, r.tree.checkouts) {
			g.hidden = append(g.hidden, common+"/objects")
		} else if isBarred {
			g.hidden = append(g.hidden, common)
		}
	}
	return g
}

// pointsBack reports whether the git folder names the checkout as its own: as a submodule's does, or a worktree's.
func pointsBack(own, common, checkout string) bool {
	if common == "" || !exists(common+"/objects") {
		return false
	}
	if own == common {
		return slices.ContainsFunc(checkoutSettings(checkout), func(s gitSetting) bool {
			return s.key == "core.worktree" && resolvePointer(own, s.value) == checkout
		})
	}
	pointer := resolvePointer(own, readMetadata(own+"/gitdir"))
	return filepath.Dir(own) == common+"/worktrees" && pointer == checkout+"/.git"
}

// admit makes a checkout's git folder readable. If that holds the checkout, it may hold others too.
func (g *gitData) admit(common, checkout string) {
	if !within(checkout, common) {
		g.outside = append(g.outside, common)
		return
	}
	for part := range strings.FieldsSeq("HEAD config objects refs reftable packed-refs shallow info worktrees") {
		if path := common + "/" + part; isReal(path) && !within(checkout, path) {
			g.outside = append(g.outside, path)
		}
	}
}

var gitOwnFile = regexp.MustCompile(`^([A-Z_]+|config|config\.worktree|description|index|sharedindex\.\w+|` +
	`packed-refs|shallow|commondir|gitdir|locked)$`)

// inspect notes what to hide in a git folder, and in those of its worktrees and submodules.
func (g *gitData) inspect(dir string) {
	if g.inspected[dir] || !isReal(dir) {
		return
	}
	g.inspected[dir] = true
	entries, _ := os.ReadDir(dir)
	isGitFolder := exists(dir + "/HEAD") // or else a level of names
	for _, e := range entries {
		name, path := e.Name(), dir+"/"+e.Name()
		switch {
		case e.IsDir() && (!isGitFolder || name == "worktrees" || name == "modules"):
			g.inspect(path)
		case !isGitFolder || e.Type() == os.ModeSymlink:
		case name == "config" || name == "config.worktree":
			text := readMetadata(path)
			if clean := cleanConfig(text); clean != text {
				g.configs = append(g.configs, cleanedConfig{path, clean, fmt.Sprint("config", len(g.configs))})
			}
		case name == "logs" || !e.IsDir() && !gitOwnFile.MatchString(name):
			g.hidden = append(g.hidden, path)
		}
	}
}

// historyHasGaps reports whether a checkout may lack some of its history: a shallow or partial clone, or one
// that borrows objects from elsewhere.
func historyHasGaps(checkout string) bool {
	_, common := gitFolders(checkout)
	packs, _ := os.ReadDir(common + "/objects/pack")
	isPartial := slices.ContainsFunc(packs, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" })
	return isPartial || exists(common+"/shallow") || exists(common+"/objects/info/alternates")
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

// gitWrapper points git at the shadow of the checkout that it is run in, if that has one.
const gitWrapper = `#!%s
dir=$(if [ "$1" = -C ]; then cd "$2" || exit; fi 2>/dev/null; pwd -P)
until [ -z "$dir" ] || [ -e "$dir/.git" ]; do dir=${dir%%/*}; done
case $dir in
%sesac
exec %s "$@"
`

// useShadows is for a back end with no mounts. That can only refuse a config, and git dies without one.
// So git is given a shadow folder, with the cleaned config and symlinks to the rest.
func (p *policy) useShadows() error {
	var errs []error
	var cases strings.Builder
	for i, checkout := range p.repo.tree.checkouts {
		own, common := gitFolders(checkout)
		isCleaned := func(c cleanedConfig) bool { return filepath.Dir(c.path) == own || filepath.Dir(c.path) == common }
		isReadable := within(own, common) && withinAny(common+"/HEAD", p.readable())
		if !isReadable || !slices.ContainsFunc(p.git.configs, isCleaned) {
			continue
		}
		shadow := p.support(fmt.Sprint("shadow", i))
		errs = append(errs, p.makeShadow(own, shadow))
		if common != own {
			shared := shadow + "-common"
			errs = append(errs, p.makeShadow(common, shared), os.WriteFile(shadow+"/commondir", []byte(shared), 0o400))
		}
		fmt.Fprintf(&cases, "%s) export GIT_DIR=%s GIT_WORK_TREE=\"$dir\" ;;\n", shellQuote(checkout), shellQuote(shadow))
	}
	if cases.Len() == 0 || p.programs["git"] == "" {
		return nil
	}
	// A process forked while the script is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	script := fmt.Sprintf(gitWrapper, p.programs["bash"], &cases, shellQuote(p.programs["git"]))
	wrapper := p.support("bin", "git")
	return errors.Join(append(errs, os.Remove(wrapper), os.WriteFile(wrapper, []byte(script), 0o500))...)
}

func (p *policy) makeShadow(dir, shadow string) error {
	entries, err := os.ReadDir(dir)
	head := []byte(readMetadata(dir + "/HEAD")) // git wants a real one
	errs := []error{err, os.Mkdir(shadow, 0o700), os.WriteFile(shadow+"/HEAD", head, 0o400)}
	for _, e := range entries {
		target := dir + "/" + e.Name()
		if i := slices.IndexFunc(p.git.configs, func(c cleanedConfig) bool { return c.path == target }); i >= 0 {
			target = p.support(p.git.configs[i].copy)
		}
		if !slices.Contains([]string{"HEAD", "commondir", "logs"}, e.Name()) {
			errs = append(errs, os.Symlink(target, shadow+"/"+e.Name()))
		}
	}
	return errors.Join(errs...)
}
