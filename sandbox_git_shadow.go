// Shadow git folders, for back ends with no mounts. Those can only refuse a config, and git dies
// without one. So git is given a folder with the cleaned config, and symlinks to the rest.

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// gitWrapper points git at the shadow of the checkout that it is run in, if that has one.
const gitWrapper = `dir=$(if [ "$1" = -C ]; then cd "$2" || exit; fi 2>/dev/null; pwd -P)
until [ -z "$dir" ] || [ -e "$dir/.git" ]; do dir=${dir%%/*}; done
case $dir in
%sesac
exec "$program" "$@"
`

const gitWrapperCase = `%s) export GIT_DIR=%s GIT_WORK_TREE="$dir" ;;` + "\n"

// shadowGit makes a shadow for each checkout whose config was cleaned.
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
		if !slices.Contains([]string{"HEAD", "commondir", "logs"}, e.Name()) {
			errs = append(errs, os.Symlink(g.standIn(dir+"/"+e.Name()), to+"/"+e.Name()))
		}
	}
	return errors.Join(errs...)
}

// standIn returns the cleaned copy of a file, or else the file.
func (g *gitData) standIn(path string) string {
	for _, c := range g.configs {
		if c.path == path {
			return c.copy
		}
	}
	return path
}
