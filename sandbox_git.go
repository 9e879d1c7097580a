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
	"strings"
)

type gitData struct {
	dir, common string   // the root's git folder, and the one that it shares with other worktrees
	outside     []string // the parts of those that lie outside the root
	hidden      []string // reflogs, which record URLs as they were typed, and files that are not git's own
	configs     []cleanedConfig
	credentials []string // taken out of the configs
}

// A cleanedConfig stands in for a config file that has more in it than git needs here.
type cleanedConfig struct{ path, text, copy string }

// resolvePointer resolves a pointer that was written in dir.
func resolvePointer(dir, pointer string) string {
	if pointer = strings.Trim(pointer, "\" \t\r\n"); pointer == "" || filepath.IsAbs(pointer) {
		return filepath.Clean(pointer)
	}
	return filepath.Join(dir, pointer)
}

// locate follows a .git pointer only if its target points back at the root.
func (g *gitData) locate(root string) {
	dotGit := root + "/.git"
	pointer, isPointer := strings.CutPrefix(readMetadata(dotGit), "gitdir:")
	if !isPointer {
		if isReal(dotGit) && exists(dotGit+"/HEAD") {
			g.dir, g.common = dotGit, dotGit
		}
		return
	}
	dir := realPath(resolvePointer(root, pointer))
	pointsAt := func(pointer, want string) bool {
		return pointer != "" && realPath(resolvePointer(dir, pointer)) == want
	}
	worktree := regexp.MustCompile(`(?im)^\s*worktree\s*=(.*)$`).FindStringSubmatch(readMetadata(dir+"/config") + readMetadata(dir+"/config.worktree"))
	switch {
	case dir == "" || !exists(dir+"/HEAD"):
		return
	case within(dir, root), worktree != nil && pointsAt(worktree[1], root): // a submodule
		g.common = dir
	case filepath.Base(filepath.Dir(dir)) == "worktrees" && pointsAt(readMetadata(dir+"/gitdir"), dotGit) && exists(dir+"/../../objects"):
		g.common = filepath.Dir(filepath.Dir(dir))
	default:
		return
	}
	g.dir = dir
	g.inspect(g.common)
	switch {
	case within(root, g.common): // a bare repository with its worktrees inside it
		for _, part := range []string{"HEAD", "config", "objects", "refs", "reftable", "packed-refs", "shallow", "info", "worktrees"} {
			if path := g.common + "/" + part; isReal(path) && !within(root, path) {
				g.outside = append(g.outside, path)
			}
		}
	case !within(g.common, root):
		g.outside = []string{g.common}
	}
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
		if e.IsDir() && e.Name() == "logs" || !e.IsDir() && e.Type() != os.ModeSymlink && !gitOwnFile.MatchString(e.Name()) {
			g.hidden = append(g.hidden, dir+"/"+e.Name())
		}
	}
	for _, path := range []string{dir + "/config", dir + "/config.worktree"} {
		text := readMetadata(path)
		if clean, credentials := cleanConfig(text); clean != text {
			g.configs, g.credentials = append(g.configs, cleanedConfig{path: path, text: clean}), append(g.credentials, credentials...)
		}
	}
	g.inspect(dir + "/worktrees")
	g.inspect(dir + "/modules")
}

var (
	gitOwnFile         = regexp.MustCompile(`^([A-Z_]+|config|config\.worktree|description|index|sharedindex\.\w+|packed-refs|shallow|commondir|gitdir|locked)$`)
	gitConfigSection   = regexp.MustCompile(`^\s*\[([\w-]+)( "[^"]*")?\]\s*$`)
	gitConfigSetting   = regexp.MustCompile(`^\s*([\w-]+)\s*(=\s*("[^"]*"|[^#;"]*[^#;"\\\s])?\s*)?$`)
	harmlessGitSetting = regexp.MustCompile(`(?i)^(core\.(repositoryformatversion|filemode|bare|worktree|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|sparse\w+|hookspath)|` +
		`remote\.(url|pushurl|fetch|tagopt|promisor|partialclonefilter|gh-resolved)|submodule\.(url|active|branch)|user\.(name|email)|lfs\.repositoryformatversion|` +
		`(extensions|branch|pull|push|fetch|rebase|gc|index|pack|init|maintenance)\..*)$`)
	gitURLCredential = regexp.MustCompile(`(?i)(ssh://[^/:@\s]+@)|//[^/\s]+@|\?[^\s"]*=[^\s"]*`)
	gitAuthHeader    = regexp.MustCompile(`(?i)extraheader\s*=.*\s([^\s"]{8,})`)
)

// cleanConfig keeps only the settings that are known to hold no secret and to run nothing.
func cleanConfig(text string) (clean string, credentials []string) {
	var b strings.Builder
	var section, heading string
	for line := range strings.Lines(text) {
		if m := gitAuthHeader.FindStringSubmatch(line); m != nil {
			credentials = append(credentials, m[1])
		}
		line = gitURLCredential.ReplaceAllStringFunc(line, func(found string) string {
			if strings.HasPrefix(strings.ToLower(found), "ssh:") {
				return found
			}
			if len(found) >= 10 { // a shorter one might be anywhere in the code
				credentials = append(credentials, found)
			}
			return found[:len(found)-len(strings.TrimPrefix(found, "//"))]
		})
		if m := gitConfigSection.FindStringSubmatch(line); m != nil {
			section, heading = m[1], line
		} else if strings.HasPrefix(strings.TrimSpace(line), "[") {
			section = ""
		} else if m := gitConfigSetting.FindStringSubmatch(line); m != nil && harmlessGitSetting.MatchString(section+"."+m[1]) {
			b.WriteString(heading + line)
			heading = ""
		}
	}
	return b.String(), credentials
}

// gitSettings let git work in another user's repository, without hashing every file again,
// and keep it out of submodules, whose configs may be hidden.
const gitSettings = "[safe]\ndirectory = *\n[core]\ncheckStat = minimal\nquotePath = false\n[diff]\nignoreSubmodules = dirty\n"

func (g *gitData) writeCopies(support string) error {
	errs := []error{os.Mkdir(support+"/git", 0o700), os.WriteFile(support+"/git/config", []byte(gitSettings), 0o400)}
	for i, c := range g.configs {
		g.configs[i].copy = fmt.Sprintf("%s/config%d", support, i)
		errs = append(errs, os.WriteFile(g.configs[i].copy, []byte(c.text), 0o400))
	}
	return errors.Join(errs...)
}

// gitWrapper points git at the shadow, unless it is run in a repository inside the root.
const gitWrapper = `#!%s
d=$(if [ "$1" = -C ]; then cd "$2" || exit; fi 2>/dev/null; pwd -P)
until [ -z "$d" ] || [ -e "$d/.git" ]; do d=${d%%/*}; done
[ "$d" != %s ] || export GIT_DIR=%s GIT_WORK_TREE="$d"
exec %s "$@"
`

// fitGit is for back ends with no mounts. They can only refuse a config, and git dies without
// one, so it gets a shadow folder: the clean config, and symlinks to the rest.
func (p *policy) fitGit(mounts bool) error {
	g, wrapper := &p.git, p.support("bin", "git")
	git, err := os.Readlink(wrapper)
	if mounts || err != nil || !slices.ContainsFunc(g.configs, func(c cleanedConfig) bool { return slices.Contains([]string{g.dir, g.common}, filepath.Dir(c.path)) }) {
		return nil
	}
	shadow := p.support("shadow")
	errs := []error{g.shadow(g.dir, shadow), os.Remove(wrapper),
		os.WriteFile(wrapper, fmt.Appendf(nil, gitWrapper, p.bash, shellQuote(p.root), shellQuote(shadow), shellQuote(git)), 0o500)}
	if g.common != g.dir {
		errs = append(errs, g.shadow(g.common, p.support("common")), os.WriteFile(shadow+"/commondir", []byte(p.support("common")), 0o400))
	}
	return errors.Join(errs...)
}

func (g *gitData) shadow(dir, to string) error {
	entries, err := os.ReadDir(dir)
	errs := []error{err, os.Mkdir(to, 0o700), os.WriteFile(to+"/HEAD", []byte(readMetadata(dir+"/HEAD")), 0o400)} // git wants a real HEAD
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
