// The scratch folder: each command's TMPDIR, and the support files that lmg makes for commands to read.

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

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
	return errors.Join(p.writeSupport(), p.writeStandIns(), p.wrap("rg", p.support("bin", "rg"), rgWrapper))
}

func writeNew(path string, data []byte, mode fs.FileMode) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, mode))
}

func (p *policy) writeSupport() error {
	errs := []error{os.MkdirAll(p.support("bin"), 0o700)}
	for name, text := range map[string]string{
		"git/config": gitSettings, "git/ignore": p.unsearchedPatterns(), "rg": p.rgFlags(), "search-rules": p.searchRules(),
	} {
		errs = append(errs, writeNew(p.support(name), []byte(text), 0o400))
	}
	for name, program := range p.programs { // under its own name, which a launcher goes by
		errs = append(errs, os.Symlink(program, p.support("bin", name)))
	}
	return errors.Join(errs...)
}

// copyOf names the file or folder that stands in for one of git's.
func (p *policy) copyOf(path string) string { return p.support("stand-ins", path) }

func (p *policy) writeStandIns() error {
	var errs []error
	for path, data := range p.git.copies {
		errs = append(errs, writeNew(p.copyOf(path), data, 0o400))
		if info, err := os.Stat(path); err == nil { // by the index's time, git tells which files may have changed unseen
			errs = append(errs, os.Chtimes(p.copyOf(path), info.ModTime(), info.ModTime()))
		}
	}
	return errors.Join(errs...)
}

// wrap puts a script ahead of a program on the commands' PATH, if the program is installed.
func (p *policy) wrap(name, program, script string) error {
	if p.programs[name] == "" {
		return nil
	}
	// A process forked while the script is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	start := fmt.Sprintf("#!%s\nprogram=%s support=%s\n", p.programs["bash"], shellQuote(program), shellQuote(p.support()))
	return writeNew(p.support("wrappers", name), []byte(start+script), 0o700)
}

// searchRules is for rg's wrapper. Each line has ! to search or - to skip, a folder, and a pattern, with tabs between.
func (p *policy) searchRules() string {
	var lines strings.Builder
	for _, rule := range p.repo.tree.searchRules {
		sign := "-"
		if rule.searched {
			sign = "!"
		}
		if isShowable(rule.dir + rule.pattern) {
			fmt.Fprintf(&lines, "%s\t%s/\t%s\n", sign, rule.dir, rule.pattern)
		}
	}
	return lines.String()
}

// unsearchedPatterns is git's global ignore file. It makes up for the rules that git cannot read, or does not know.
func (p *policy) unsearchedPatterns() string {
	var patterns strings.Builder
	for _, name := range p.repo.namesOf(p.repo.tree.unsearched) {
		if p.repo.isWhole() { // git then starts from the top
			name = p.repo.nameFromTop(name)
		}
		if isShowable(name) {
			patterns.WriteString("/" + literalPattern(name) + "\n")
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

// attach gives commands a text to read, as the file $ATTACHMENT.
func (s *sandbox) attach(text string) error {
	if err := os.WriteFile(s.policy.support("attachment"), []byte(text), 0o400); err != nil {
		return fmt.Errorf("cannot keep the attachment for commands: %w\n  set TMPDIR to a folder with room for it", err)
	}
	return nil
}
