// What commands may see, worked out once and the same for every back end: the repository's readable part,
// the system's programs, and a few files of lmg's own.
// The repository has no say in what runs, and opens nothing outside itself.

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

type policy struct {
	repo    scannedRepo
	scratch string // lmg's own folder, with each command's TMPDIR in it
	foreign bool   // lmg is root, and needs a capability to read the repository

	programs map[string]string // where bash, git and rg really are
	path     []string          // the commands' PATH
	system   []string          // programs, and what they need to run
	private  []string          // folders under those that are not programs

	git         gitData
	hidden      []string        // sorted, and none inside another
	hiddenNames map[string]bool // the last name of each
}

func newPolicy(r scannedRepo) (*policy, error) {
	p := &policy{repo: r, git: findGitData(r), foreign: os.Geteuid() == 0 && slices.ContainsFunc(r.folders, isAnothers)}
	p.findHidden()
	p.findPrograms()
	if p.programs["bash"] == "" {
		return nil, errors.New("bash is not on PATH outside the repository\n  install it, or add its folder to PATH")
	}
	if err := p.makeScratch(); err != nil {
		removeScratch(p.scratch)
		return nil, fmt.Errorf("cannot make a scratch folder: %w\n  set TMPDIR to a folder that you can write to", err)
	}
	return p, nil
}

// gitCeiling lists the parents of the outermost folders, where git stops looking for a repository.
// Seatbelt's refusal above them would kill git.
func gitCeiling(folders []string) string {
	var parents []string
	for _, dir := range folders {
		if parent := filepath.Dir(dir); !withinAny(parent, folders) {
			parents = append(parents, parent)
		}
	}
	return strings.Join(parents, ":")
}

// isAnothers reports whether a user other than root owns a folder, or a closed one on the way to it.
func isAnothers(folder string) bool {
	const othersMaySearch = 0o001
	for dir := folder; dir != "/"; dir = filepath.Dir(dir) {
		var stat syscall.Stat_t
		if syscall.Stat(dir, &stat) == nil && stat.Uid != 0 && (dir == folder || stat.Mode&othersMaySearch == 0) {
			return true
		}
	}
	return false
}

// hiddenFromCommands leaves out git's data, which commands may read, less its credentials.
func hiddenFromCommands(r scannedRepo) (paths []string) {
	for path, why := range r.tree.hidden {
		if why != errGitData {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *policy) findHidden() {
	paths := slices.Concat(p.git.hidden, hiddenFromCommands(p.repo))
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(a+"/", b+"/") }) // a folder, then what it holds
	p.hiddenNames = map[string]bool{}
	for _, path := range paths {
		if len(p.hidden) == 0 || !within(path, p.hidden[len(p.hidden)-1]) {
			p.hidden = append(p.hidden, path)
			p.hiddenNames[filepath.Base(path)] = true
		}
	}
	p.git.standIns = slices.DeleteFunc(p.git.standIns, func(path string) bool { return withinAny(path, p.hidden) })
	p.hiddenNames["config"] = true // with no mounts, git complains of a submodule's
}

// readable is what commands may read beside programs, but for what is denied.
func (p *policy) readable() []string {
	return slices.Concat(p.git.outside, p.repo.readable(), []string{p.support()})
}

// denied is every path that commands must not read as it is.
func (p *policy) denied() []string { return slices.Concat(p.hidden, p.git.standIns) }

// sampleFile names a file that commands must be able to read, if there is any.
func (p *policy) sampleFile() string {
	for _, file := range p.repo.tree.files {
		if f, _, err := p.repo.openListed(file); err == nil {
			f.Close()
			return file
		}
	}
	return ""
}

// environment puts the user's own bash, git and rg first on PATH.
func (p *policy) environment(tmp string) []string {
	return []string{
		"PATH=" + p.support("wrappers") + ":" + p.support("bin") + ":" + strings.Join(p.path, ":"),
		"HOME=" + tmp, "TMPDIR=" + tmp, "XDG_CONFIG_HOME=" + p.support(), "RIPGREP_CONFIG_PATH=" + p.support("rg"),
		"LC_ALL=" + utf8Locale, "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + gitCeiling(p.repo.folders),
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.fsmonitor", "GIT_CONFIG_VALUE_0=false",
		"ATTACHMENT=" + p.support("attachment"),
	}
}

func (p *policy) findPrograms() {
	p.system = slices.DeleteFunc(slices.Clone(systemPaths), func(path string) bool { return !exists(path) })
	for _, dir := range []string{"/usr/src", "/usr/local/etc", "/usr/local/src", "/usr/local/var"} {
		entries, _ := os.ReadDir(dir)
		if len(entries) > 0 && isReal(dir) && !withinAny(dir, p.repo.folders) {
			p.private = append(p.private, dir)
		}
	}
	p.programs = map[string]string{}
	dirs := p.searchPath()
	for _, name := range []string{"bash", "git", "rg"} {
		if program := p.lookPath(name, dirs); program != "" {
			p.programs[name] = p.admit(program)
		}
	}
	p.path = slices.DeleteFunc(dirs, func(dir string) bool { return !withinAny(dir, p.system) })
}

// searchPath is the user's PATH and then the system's. It leaves out what lies in the repository or is reached
// through it, and version managers' shims, which need the home folder.
func (p *policy) searchPath() (dirs []string) {
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		real := realPath(dir)
		isUsable := filepath.IsAbs(dir) && real != "" && filepath.Base(real) != "shims"
		if isUsable && !p.repo.isReachedThroughFolders(dir) && !slices.Contains(dirs, real) {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// lookPath returns a program's real path, or "".
func (p *policy) lookPath(name string, dirs []string) string {
	for _, dir := range dirs {
		path := realPath(filepath.Join(dir, name))
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !withinAny(path, p.repo.folders) {
			return path
		}
	}
	return ""
}

// admit makes a tool readable: the one file, or the programs of the package manager that installed it.
func (p *policy) admit(tool string) string {
	tool, needs := unshim(tool)
	for dir := filepath.Dir(tool); needs == nil && dir != "/"; dir = filepath.Dir(dir) {
		if exists(dir+"/Cellar") || exists(dir+"/conda-meta") || dir == "/opt/local" { // Homebrew, conda and MacPorts
			needs = []string{dir + "/bin", dir + "/lib", dir + "/libexec", dir + "/opt", dir + "/share", dir + "/Cellar"}
		}
	}
	for _, path := range append(needs, tool) {
		if !withinAny(path, p.system) && isReal(path) && !hasAnyUnder(path, p.repo.folders) {
			p.system = append(p.system, path)
		}
	}
	return tool
}
