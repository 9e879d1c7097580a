// The programs that commands may run: the system's, and the user's own bash, git and rg.

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

func (p *policy) findPrograms() {
	p.system = slices.DeleteFunc(slices.Clone(systemPaths), func(path string) bool { return !exists(path) })
	for _, dir := range []string{"/usr/src", "/usr/local/etc", "/usr/local/src", "/usr/local/var"} {
		entries, _ := os.ReadDir(dir)
		if len(entries) > 0 && isReal(dir) && !within(dir, p.root) {
			p.private = append(p.private, dir)
		}
	}
	p.programs = map[string]string{}
	for _, name := range []string{"bash", "git", "rg"} {
		if program := p.lookPath(name); program != "" {
			p.programs[name] = p.admit(program)
		}
	}
	for _, dir := range p.searchPath() {
		if p.isSystem(dir) && !slices.Contains(p.path, dir) {
			p.path = append(p.path, dir)
		}
	}
}

// wrapProgram puts a bash script in a program's place on PATH, with $program, $root and $support set.
func (p *policy) wrapProgram(name, script string) error {
	if p.programs[name] == "" {
		return nil
	}
	head := fmt.Sprintf("#!%s\nprogram=%s root=%s support=%s\n",
		p.programs["bash"], shellQuote(p.programs[name]), shellQuote(p.root), shellQuote(p.support()))
	wrapper := p.support("bin", name)
	if err := os.Remove(wrapper); err != nil {
		return err
	}
	// A process forked while the script is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(wrapper, []byte(head+script), 0o500)
}

// searchPath is the user's PATH and then the system's, without the repository's folders and
// without version managers' shims, which need the home folder.
func (p *policy) searchPath() (dirs []string) {
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		real := realPath(dir)
		if !filepath.IsAbs(dir) || real == "" || filepath.Base(real) == "shims" {
			continue
		}
		if !within(real, p.root) && !p.passesThroughRoot(dir) {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// passesThroughRoot reports whether a symlink in the repository could have chosen where dir leads.
func (p *policy) passesThroughRoot(dir string) bool {
	for dir = filepath.Clean(dir); dir != "/"; dir = filepath.Dir(dir) {
		if realPath(dir) == p.root {
			return true
		}
	}
	return false
}

// lookPath returns a program's real path, or "".
func (p *policy) lookPath(name string) string {
	for _, dir := range p.searchPath() {
		path := realPath(filepath.Join(dir, name))
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !within(path, p.root) {
			return path
		}
	}
	return ""
}

func (p *policy) isSystem(path string) bool {
	return slices.ContainsFunc(p.system, func(dir string) bool { return within(path, dir) })
}

// admit makes a tool readable: the one file, or the programs of the package manager that installed it.
func (p *policy) admit(tool string) string {
	tool, needs := unshim(tool)
	if needs == nil {
		needs = packageManagerFolders(tool)
	}
	for _, path := range append(needs, tool) {
		if !p.isSystem(path) && isReal(path) && !within(p.root, path) {
			p.system = append(p.system, path)
		}
	}
	return tool
}

// packageManagerFolders returns the program folders of the Homebrew, conda or MacPorts prefix that a tool is in.
func packageManagerFolders(tool string) []string {
	for dir := filepath.Dir(tool); dir != "/"; dir = filepath.Dir(dir) {
		if exists(dir+"/Cellar") || exists(dir+"/conda-meta") || dir == "/opt/local" {
			return []string{dir + "/bin", dir + "/lib", dir + "/libexec", dir + "/opt", dir + "/share", dir + "/Cellar"}
		}
	}
	return nil
}
