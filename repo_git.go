// What lmg reads of git's settings by itself, since running git would run what a repository names.
// Nothing learnt here can make a file readable: it only ignores files and redacts text.

package main

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	maxGitConfigs  = 32 // that one config may bring in through includes
	gitExcludesKey = "core.excludesfile"
)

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
	file       string
	key, value string // the key is section.name in lower case, with no subsection
}

var gitConfigLine = regexp.MustCompile(`^\s*(?:\[([\w-]+)([^\]]*)\])?\s*(?:([\w-]+)\s*=\s*("[^"]*"|[^#;]*))?`)

// readGitConfigs returns the settings in some files and in those that they include, on whatever condition.
// A subsection is returned as a setting with no name.
func readGitConfigs(files ...string) (settings []gitSetting) {
	for i := 0; i < min(len(files), maxGitConfigs); i++ {
		var section string
		for line := range strings.Lines(readMetadata(realPath(files[i]))) {
			m := gitConfigLine.FindStringSubmatch(line)
			section = cmp.Or(m[1], section)
			s := gitSetting{file: files[i], key: strings.ToLower(section + "." + m[3])}
			s.value = strings.Trim(cmp.Or(m[4], m[2]), "\" \t\n")
			if s.key == "include.path" || s.key == "includeif.path" {
				files = append(files, s.path(filepath.Dir(s.file)))
			}
			settings = append(settings, s)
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

// checkoutSettings are those of one repository.
func checkoutSettings(checkout string) []gitSetting {
	own, common := gitFolders(checkout)
	if common == "" {
		return nil
	}
	return readGitConfigs(common+"/config", own+"/config.worktree")
}

// userSettings are those that hold in every repository, with git's default for core.excludesFile.
func userSettings() []gitSetting {
	home := os.Getenv("HOME")
	folder := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/git"
	own := []string{folder + "/config", home + "/.gitconfig"}
	others := []string{os.Getenv("GIT_CONFIG_GLOBAL"), cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig")}
	settings := readGitConfigs(slices.Concat(own, others)...)
	// rg looks only in the user's own two files before it takes the default.
	replaces := func(s gitSetting) bool { return s.key == gitExcludesKey && slices.Contains(own, s.file) }
	if !slices.ContainsFunc(settings, replaces) {
		settings = append(settings, gitSetting{key: gitExcludesKey, value: folder + "/ignore"})
	}
	return settings
}

var (
	gitSecretKey = regexp.MustCompile(`(token|pass|password|secret|\.extraheader)$`)

	// Anything shorter or plainer might be anywhere in the code.
	gitSecretValue = regexp.MustCompile(`^[^\s"\\$!]{12,}$`)
)

// loginSecret is the password, or a token that stands as the name. A name with no digit is an account's.
func loginSecret(login *url.Userinfo) string {
	password, _ := login.Password()
	if password != "" && password != "x-oauth-basic" {
		return password
	}
	if name := login.Username(); len(name) >= minTokenLength && strings.ContainsAny(name, "0123456789") {
		return name
	}
	return ""
}

// gitCredentials returns the secrets in some settings.
func gitCredentials(settings []gitSetting) (found []string) {
	for _, s := range settings {
		if remote, err := url.Parse(s.value); err == nil && remote.User != nil {
			found = append(found, loginSecret(remote.User))
		}
		if gitSecretKey.MatchString(s.key) {
			found = append(found, s.value[strings.LastIndexByte(s.value, ' ')+1:]) // after "Authorization: Bearer"
		}
	}
	return slices.DeleteFunc(found, func(secret string) bool { return !gitSecretValue.MatchString(secret) })
}
