// Making the commands' rg see the files that the survey sees.
//
// It cannot read the rules from outside the root, and would match some others differently. So it is
// given no rules, but the paths that they excluded, as globs in a config file.

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Barred paths go to rg as --iglob, which outranks a command's own --glob. It compiles each of those to a
// regular expression, so any more than this go as --glob.
const maxRgIglobs = 200

// rgWrapper keeps only the barred and hidden paths out if the command turns ignoring off. rg reads globs from
// its working folder, so in any other than the root they are spelt again, in each way that leads to them.
const rgWrapper = `config=$support/rg-ignored
unrestricted='^(-[acFhHiIlnNosSvw.]*u|--unrestricted$|--no-ignore(-vcs)?$)'
for arg; do
	[ "$arg" != -- ] || break
	[[ ! $arg =~ $unrestricted ]] || config=$support/rg-barred
done
cd -P . 2>/dev/null
[ "$PWD" != "$root" ] || RIPGREP_CONFIG_PATH=$config exec "$program" "$@"
exec 9< <(root=$root here=$PWD awk '
	function glob(path) { gsub(/[][*?{}\\]/, "\\\\&", path); return path }
	BEGIN { root = glob(ENVIRON["root"]); here = glob(ENVIRON["here"]) }
	!index($0, "!/") { print; next }
	{
		flag = substr($0, 1, index($0, "!/"))
		path = root substr($0, length(flag) + 1)
		print flag "**" path
		up = ""
		for (dir = here; length(dir) >= length(root); sub(/\/[^\/]*$/, "", dir)) {
			if (index(path, dir "/") == 1) print flag up substr(path, length(dir) + 1)
			up = up "/.."
		}
	}' "$config")
RIPGREP_CONFIG_PATH=/dev/fd/9 exec "$program" "$@"
`

// writeExclusions writes them all for rg, and for git those that it would take from the user's settings.
func (p *policy) writeExclusions() error {
	var barred, ignored, forGit []string
	for _, x := range p.tree.exclusions {
		glob := exactGlob(x.path)
		switch {
		case x.barred && x.isDir:
			barred = append(barred, glob, glob+"/**") // even if the command names the folder
		case x.barred:
			barred = append(barred, glob)
		default:
			ignored = append(ignored, glob)
		}
		if x.fromSettings {
			forGit = append(forGit, glob)
		}
	}
	iglobs := min(len(barred), maxRgIglobs)
	for _, s := range p.secret { // rg could only complain of these
		if s.under == "" {
			barred = append(barred, exactGlob(s.path))
		}
	}
	always := prefixLines("--iglob=!", barred[:iglobs]) + prefixLines("--glob=!", barred[iglobs:])
	usual := p.rgFlags() + always + prefixLines("--glob=!", ignored)
	return errors.Join(
		os.WriteFile(p.support("rg-barred"), []byte(always), 0o600),
		os.WriteFile(p.support("rg-ignored"), []byte(usual), 0o600),
		os.WriteFile(p.support("git", "ignore"), []byte(prefixLines("", forGit)), 0o600),
		p.wrapProgram("rg", rgWrapper))
}

// rgFlags leave rg its own reading of .gitignore where that agrees with lmg's or is all there is.
// It then also covers the files that are made during the run.
func (p *policy) rgFlags() string {
	switch {
	case exists(p.root + "/.git"):
		return "--no-ignore-global\n"
	case !p.tree.complete:
		return "--no-ignore-global\n--no-require-git\n"
	}
	return "--no-ignore-vcs\n"
}

// exactGlob matches a path from the root. It has a ? for each byte that a line of rg's config cannot hold.
func exactGlob(path string) string {
	var glob strings.Builder
	glob.WriteByte('/')
	for at := 0; at < len(path); {
		r, size := utf8.DecodeRuneInString(path[at:])
		at += size
		trimmed := at == len(path) && unicode.IsSpace(r)
		switch {
		case trimmed || r == utf8.RuneError || r == '\n':
			glob.WriteString(strings.Repeat("?", size))
		case strings.ContainsRune(`[]*?{}\`, r):
			glob.WriteString(`\` + string(r))
		default:
			glob.WriteRune(r)
		}
	}
	return glob.String()
}

func prefixLines(prefix string, lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&b, prefix+line)
	}
	return b.String()
}
