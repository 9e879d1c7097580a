// What commands may see, worked out once and the same for every back end: the repository's readable part,
// the system's programs, and a few files of lmg's own. The repository has no say in what runs or is readable.

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

type policy struct {
	repo    *repo  // scanned
	scratch string // lmg's own folder, with each command's TMPDIR in it
	foreign bool   // lmg is root and the repository is someone else's

	programs map[string]string // where bash, git and rg really are
	path     []string          // the commands' PATH
	system   []string          // programs, and what they need to run
	private  []string          // folders under those that are not programs

	git         gitData
	hidden      []string        // sorted, and none inside another
	hiddenNames map[string]bool // the last name of each
}

func newPolicy(r *repo) (*policy, error) {
	p := &policy{repo: r, git: findGitData(r)}
	if info, err := os.Stat(r.root); err == nil && os.Geteuid() == 0 {
		p.foreign = info.Sys().(*syscall.Stat_t).Uid != 0
	}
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

func (p *policy) findHidden() {
	paths := slices.Clone(p.git.hidden)
	for path, why := range p.repo.tree.hidden {
		if why != errGitData { // which commands may read, less its credentials
			paths = append(paths, path)
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(a+"/", b+"/") }) // a folder, then what it holds
	p.hiddenNames = map[string]bool{}
	for _, path := range paths {
		if len(p.hidden) == 0 || !within(path, p.hidden[len(p.hidden)-1]) {
			p.hidden = append(p.hidden, path)
			p.hiddenNames[filepath.Base(path)] = true
		}
	}
	p.git.configs = slices.DeleteFunc(p.git.configs, func(c cleanedConfig) bool { return withinAny(c.path, p.hidden) })
}

// readable is what commands may read beside programs, but for what is denied.
func (p *policy) readable() []string {
	return slices.Concat(p.git.outside, p.repo.readable(), []string{p.support()})
}

// denied is every path that commands must not read as it is.
func (p *policy) denied() []string {
	paths := slices.Clone(p.hidden)
	for _, c := range p.git.configs {
		paths = append(paths, c.path)
	}
	return paths
}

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
		"PATH=" + p.support("bin") + ":" + strings.Join(p.path, ":"),
		"HOME=" + tmp, "TMPDIR=" + tmp, "XDG_CONFIG_HOME=" + p.support(), "RIPGREP_CONFIG_PATH=" + p.support("rg"),
		"LC_ALL=" + utf8Locale, "TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.fsmonitor", "GIT_CONFIG_VALUE_0=false",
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
		if !withinAny(path, p.system) && isReal(path) && !holdsAny(path, p.repo.folders) {
			p.system = append(p.system, path)
		}
	}
	return tool
}

// support names the files that lmg makes for commands to read.
func (p *policy) support(name ...string) string {
	return filepath.Join(p.scratch, "support", filepath.Join(name...))
}

func (p *policy) makeScratch() (err error) {
	parents := []string{realPath(os.TempDir()), realPath("/tmp"), realPath("/var/tmp")}
	at := slices.IndexFunc(parents, func(dir string) bool { return dir != "" && !withinAny(dir, p.repo.folders) })
	if at < 0 {
		return errors.New("every candidate is inside the repository")
	}
	p.scratch, err = os.MkdirTemp(parents[at], "lmg-")
	if err != nil {
		return err
	}
	files := map[string]string{"git/config": gitSettings, "git/ignore": p.unsearchedPatterns(), "rg": p.rgFlags()}
	for _, c := range p.git.configs {
		files[c.copy] = c.text
	}
	errs := []error{os.MkdirAll(p.support("bin"), 0o700), os.Mkdir(p.support("git"), 0o700)}
	for name, text := range files {
		errs = append(errs, os.WriteFile(p.support(name), []byte(text), 0o400))
	}
	for name, program := range p.programs { // under its own name, which a launcher goes by
		errs = append(errs, os.Symlink(program, p.support("bin", name)))
	}
	return errors.Join(errs...)
}

var patternSyntax = regexp.MustCompile(`[][*?{}\\ ]`)

// unsearchedPatterns is the commands' global ignore file, which git and rg both read, and rg -u does without.
// It makes up for the rules that they cannot read, or do not know.
func (p *policy) unsearchedPatterns() string {
	var patterns strings.Builder
	for _, name := range p.repo.namesOf(p.repo.tree.unsearched) {
		if isShowable(name) {
			patterns.WriteString("/" + patternSyntax.ReplaceAllString(name, `\$0`) + "\n")
		}
	}
	return patterns.String()
}

func (p *policy) rgFlags() string {
	flags := "--hidden\n--no-ignore-messages\n--glob=!{" + strings.Join(vcsFolders, ",") + "}\n"
	// Only where it is needed, since some versions then apply a repository's rules inside a nested one.
	if slices.ContainsFunc(p.repo.folders, func(dir string) bool { return !exists(dir + "/.git") }) {
		flags += "--no-require-git\n"
	}
	return flags
}

// removeScratch also removes the folders that a command made unreadable.
func removeScratch(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// A command may have put symlinks in it, which must not lead out.
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return
	}
	defer parent.Close()
	fs.WalkDir(parent.FS(), filepath.Base(dir), func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			parent.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(dir)
}
