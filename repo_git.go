// What lmg reads of git's folders and settings by itself, since even git ls-files runs what a repository names.
// Nothing learnt here can make a file outside the folders readable.

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const maxGitConfigs = 32 // that one config may bring in through includes

// vcsFolders hold a repository's history and logins, and mark its top.
var vcsFolders = []string{".git", ".hg", ".jj", ".svn"}

func isVCSFolder(name string) bool {
	return strings.HasPrefix(name, ".") && slices.Contains(vcsFolders, strings.ToLower(name))
}

// resolvePointer resolves a path that git wrote in dir.
func resolvePointer(dir, pointer string) string {
	pointer = strings.Trim(pointer, "\" \t\r\n")
	if filepath.IsAbs(pointer) {
		return realPath(pointer)
	}
	return realPath(filepath.Join(dir, pointer))
}

// gitFolders returns a checkout's own git folder, and the one that it shares with other worktrees.
// It takes the checkout's word for both.
func gitFolders(checkout string) (own, common string) {
	own = realPath(checkout + "/.git")
	if pointer, ok := strings.CutPrefix(readMetadata(own), "gitdir:"); ok {
		own = resolvePointer(checkout, pointer)
	}
	if own == "" {
		return "", ""
	}
	return own, resolvePointer(own, readMetadata(own+"/commondir"))
}

// isSecondWorktree reports whether dir is another checkout of the repository that is checked out at outer.
func isSecondWorktree(dir, outer string) bool {
	if outer == "" || !exists(dir+"/.git") {
		return false
	}
	_, common := gitFolders(dir)
	outerOwn, outerCommon := gitFolders(outer)
	return common != "" && common == outerCommon && exists(outerOwn+"/index") // a bare one has none
}

type gitSetting struct {
	key, value  string // the key is section.name in lower case, with no subsection
	conditional bool   // its file is included only in some repositories
}

var (
	gitSection    = regexp.MustCompile(`^\s*\[([\w-]+)[^\]]*\]`)
	gitAssignment = regexp.MustCompile(`^\s*([\w-]+)\s*=\s*("[^"]*"|[^#;]*)`)
)

// readGitConfigs returns the settings in some files and in those that they include, on whatever condition.
func readGitConfigs(files ...string) (settings []gitSetting) {
	conditional := map[string]bool{}
	for i := 0; i < min(len(files), maxGitConfigs); i++ {
		for _, s := range parseGitConfig(readMetadata(realPath(files[i]))) {
			s.conditional = conditional[files[i]]
			if s.key == "include.path" || s.key == "includeif.path" {
				included := s.path(filepath.Dir(files[i]))
				files = append(files, included)
				conditional[included] = s.conditional || s.key == "includeif.path"
			}
			settings = append(settings, s)
		}
	}
	return settings
}

func parseGitConfig(text string) (settings []gitSetting) {
	var section string
	for line := range strings.Lines(text) {
		if m := gitSection.FindStringSubmatch(line); m != nil {
			section, line = m[1], line[len(m[0]):]
		}
		if m := gitAssignment.FindStringSubmatch(line); m != nil {
			key, value := strings.ToLower(section+"."+m[1]), strings.Trim(m[2], "\" \t\n")
			settings = append(settings, gitSetting{key: key, value: value})
		}
	}
	return settings
}

// path reads the value as a path, which if relative starts from dir.
func (s gitSetting) path(dir string) string {
	if rest, ok := strings.CutPrefix(s.value, "~/"); ok {
		return os.Getenv("HOME") + "/" + rest
	}
	return resolvePointer(dir, s.value)
}

func hasSetting(settings []gitSetting, key, value string) bool {
	return slices.ContainsFunc(settings, func(s gitSetting) bool { return s.key == key && s.value == value })
}

func excludesFiles(settings []gitSetting, dir string) (files []string) {
	for _, s := range settings {
		if s.key == "core.excludesfile" {
			files = append(files, s.path(dir))
		}
	}
	return files
}

// checkoutSettings are those of one repository.
func checkoutSettings(checkout string) []gitSetting {
	own, common := gitFolders(checkout)
	if common == "" {
		return nil
	}
	return readGitConfigs(common+"/config", own+"/config.worktree")
}

// userIgnoreFiles are those that may hold in any repository. git's default is one, unless another always replaces it.
func userIgnoreFiles() []string {
	home := os.Getenv("HOME")
	folder := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/git"
	settings := readGitConfigs(folder+"/config", home+"/.gitconfig")
	files := excludesFiles(settings, home)
	if excludesFiles(filter(settings, func(s gitSetting) bool { return !s.conditional }), home) == nil {
		files = append(files, folder+"/ignore")
	}
	system := cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig")
	return append(files, excludesFiles(readGitConfigs(os.Getenv("GIT_CONFIG_GLOBAL"), system), home)...)
}
