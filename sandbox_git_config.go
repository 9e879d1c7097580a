// The configs that git reads in the sandbox: each repository's, cleaned, and one in place of the user's.

package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// A cleanedConfig stands in for a config file that has more in it than git needs here.
type cleanedConfig struct{ path, text, copy string }

func (g *gitData) configPaths() (paths []string) {
	for _, c := range g.configs {
		paths = append(paths, c.path)
	}
	return paths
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

func (g *gitData) writeCopies(support string) error {
	errs := []error{os.Mkdir(support+"/git", 0o700), os.WriteFile(support+"/git/config", []byte(gitSettings), 0o400)}
	for i, c := range g.configs {
		g.configs[i].copy = fmt.Sprintf("%s/config%d", support, i)
		errs = append(errs, os.WriteFile(g.configs[i].copy, []byte(c.text), 0o400))
	}
	return errors.Join(errs...)
}
