// What the sandbox needs to know of macOS.

package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	utf8Locale = "en_US.UTF-8"
	toolsNote  = " The other tools are macOS's BSD ones: no grep -P or timeout, diff takes no pipe, " +
		"and sed and awk need LC_ALL=C if not UTF-8."
	sandboxCure = "macOS refuses one sandbox inside another, so run lmg outside the calling agent's"
)

var systemPaths = []string{"/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes",
	"/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/private/var/db/timezone", "/private/var/select",
	"/private/etc/localtime", "/nix/store"}

func backends(*policy) []backend {
	return []backend{{name: "seatbelt", launch: func(_ context.Context, p *policy, cmd *exec.Cmd, tmp string) error {
		args, err := seatbeltArgs(p, tmp)
		if err != nil {
			return err
		}
		cmd.Path = "/usr/bin/sandbox-exec"
		cmd.Args = slices.Concat([]string{cmd.Path}, args, cmd.Args)
		return cmd.Start()
	}}}
}

// ownSession gives a command a process group to be killed by, and no terminal.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// processLimit leaves the system's own limit for each user in force.
func processLimit() string { return "" }

// unshim finds the real git: /usr/bin/git is a stub that needs Xcode's frameworks and a cache to write to.
func unshim(tool string) (real string, needs []string) {
	if tool != "/usr/bin/git" {
		return tool, nil
	}
	out, err := exec.Command("/usr/bin/xcode-select", "-p").Output()
	if err != nil {
		return "/usr/bin/false", nil // the stub would open a dialogue
	}
	usr := realPath(filepath.Join(strings.TrimSpace(string(out)), "usr"))
	return usr + "/bin/git", []string{usr}
}
