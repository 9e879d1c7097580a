// git in the sandbox: where a repository's data is, which parts of it commands must not see, and the files
// that stand in for real ones. lmg reads git's pointers itself, because git would follow a forged one.

package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

	withHistory []string          // the checkouts whose git data commands can read
	standIns    []string          // the files and folders for which commands get a copy of lmg's making
	copies      map[string][]byte // the text of those files, and of the files in those folders, by their real paths

	inspected map[string]bool // several checkouts may lead to one folder
}

func findGitData(r scannedRepo) gitData {
	g := gitData{copies: map[string][]byte{}, inspected: map[string]bool{}}
	for _, dir := range r.tree.gitFolders {
		g.inspect(dir)
	}
	for _, checkout := range r.tree.checkouts {
		_, isBarred := r.tree.barred[checkout]
		own, common := gitFolders(checkout)
		switch {
		case withinAny(common, r.readable()), withinAny(common, g.outside): // here its word can only hide more
		case !isBarred && slices.Contains(r.folders, checkout) && pointsBack(own, common, checkout):
			g.admit(common, checkout)
		default:
			continue
		}
		g.inspect(common)
		switch {
		case isBarred && hasAnyUnder(common, r.tree.checkouts):
			g.hidden = append(g.hidden, common+"/objects")
		case isBarred:
			g.hidden = append(g.hidden, common)
		case within(own, common) && exists(common+"/objects"):
			g.withHistory = append(g.withHistory, checkout)
			g.hideFromDiffs(r, checkout)
			g.hideFromIndex(r, checkout)
		}
	}
	return g
}

func (g *gitData) standIn(path string) {
	if !slices.Contains(g.standIns, path) {
		g.standIns = append(g.standIns, path)
	}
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

var gitOwnFile = regexp.MustCompile(`^` + anyOf(`
	[A-Z_]+                              # ORIG_HEAD
	config|config\.worktree|description  # config
	index|sharedindex\.\w+               # index
	packed-refs|shallow                  # shallow
	commondir|gitdir|locked              # gitdir
`) + `$`)

// privateGitFolders have the reflogs, and the keys of git-crypt and transcrypt.
var privateGitFolders = wordSet("logs git-crypt crypt")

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
			// Even a harmless one: without mounts, a git that bypasses the other stand-ins then dies for want of it.
			g.standIn(path)
			g.copies[path] = []byte(cleanConfig(readMetadata(path)))
		case privateGitFolders[name] || !e.IsDir() && !gitOwnFile.MatchString(name):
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

	harmlessGitSetting = regexp.MustCompile(`(?i)^` + anyOf(`
		core\.(repositoryformatversion|filemode|bare|worktree|logallrefupdates)         # core.bare
		core\.(ignorecase|precomposeunicode|symlinks|autocrlf|eol|sparse\w+|hookspath)  # core.eol
		remote\.(url|pushurl|fetch|tagopt|promisor|partialclonefilter|gh-resolved)      # remote.url
		submodule\.(url|active|branch)|user\.(name|email)|lfs\.repositoryformatversion  # user.name
		(extensions|branch|pull|push|fetch|rebase|gc|index|pack|init|maintenance)\..*   # pull.rebase
	`) + `$`)
)

// cleanConfig keeps only the settings that are known to hold no secret, and to run nothing when git reads.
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

// useShadows is for a back end with no mounts, which can refuse a file but not replace it. Each checkout gets a
// shadow of its git folder, with the stand-ins and symlinks to the rest, and a wrapper points git at it.
func (p *policy) useShadows() error {
	var errs []error
	for _, checkout := range p.git.withHistory {
		own, common := gitFolders(checkout)
		shadow := p.support("shadows", checkout, ".git")
		errs = append(errs, p.makeShadow(own, shadow))
		if common != own {
			shared := shadow + "-common"
			errs = append(errs, p.makeShadow(common, shared), os.WriteFile(shadow+"/commondir", []byte(shared), 0o400))
		}
	}
	// Through a link, Apple's git cannot find its own commands.
	return errors.Join(append(errs, p.wrap("git", p.programs["git"], gitWrapper))...)
}

func (p *policy) makeShadow(dir, shadow string) error {
	entries, err := os.ReadDir(dir)
	head := []byte(readMetadata(dir + "/HEAD")) // git wants a real one
	errs := []error{err, os.MkdirAll(shadow, 0o700), os.WriteFile(shadow+"/HEAD", head, 0o400)}
	targets := map[string]string{}
	for _, e := range entries {
		if !slices.Contains([]string{"HEAD", "commondir", "logs"}, e.Name()) {
			targets[e.Name()] = dir + "/" + e.Name()
		}
	}
	for _, path := range p.git.standIns {
		if filepath.Dir(path) == dir {
			targets[filepath.Base(path)] = p.copyOf(path)
		}
	}
	for name, target := range targets {
		errs = append(errs, os.Symlink(target, shadow+"/"+name))
	}
	return errors.Join(errs...)
}
