// The Seatbelt profile for macOS. It is a pure function, so that Linux can test its text.

package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	seatbeltMaxBytes   = 60_000 // a compiled profile holds 65,535, with its paths
	seatbeltExactPaths = 150    // which even if long leave room in that
)

// seatbeltBase names no network operation, so there is none. Its denials are of what deny
// default may leave open: fcntls 80 and 110, for one, change a file through a read-only descriptor,
// and the clone of a folder would copy the hidden files in it.
// Apple's bash ignores TMPDIR for here-documents: it asks if /var/tmp is writable, and puts them there.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(deny process-info*)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc"
  "kern.ngroups" "kern.osproductversion" "kern.osrelease" "kern.ostype" "kern.osvariant_status" "kern.osversion"
  "kern.secure_kernel" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(deny mach-lookup (xpc-service-name-prefix ""))
(deny system-fcntl (fcntl-command 80 110))
(deny file-link file-clone)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read-metadata (literal "/dev" "/dev/stdin" "/dev/stdout" "/dev/stderr" "/etc" "/tmp" "/var"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read-metadata file-write-data (literal "/private/var/tmp"))
(allow file-read* file-write* (regex #"^/private/var/tmp/sh-thd-[0-9]+$"))
`

// seatbeltEnding denies whatever in a folder has a name with some ending, and all under that, but for exceptions.
const seatbeltEnding = `(deny file-read-data (require-all
  (regex (string-append "^" (regex-quote %s) "(/.*)?" (regex-quote %s) "(/|$)"))%s))
`

// seatbeltArgs passes every path as a parameter, never as text. A later rule overrides an earlier one.
func seatbeltArgs(p *policy, tmp string) (args []string, err error) {
	profile := seatbeltBase
	param := func(value string) string {
		name := fmt.Sprint("P", len(args)/2)
		args = append(args, "-D", name+"="+value)
		return fmt.Sprintf("(param %q)", name)
	}
	filters := func(format string, paths []string) (text string) {
		for _, path := range paths {
			text += " " + fmt.Sprintf(format, param(path))
		}
		return text
	}
	rule := func(action, filter string, paths ...string) {
		if len(paths) > 0 { // with no filter, a rule would apply to everything
			profile += "(" + action + filters("("+filter+" %s)", paths) + ")\n"
		}
	}
	own := append(p.readable(), tmp)
	rule("allow file-read* file-map-executable", "subpath", p.system...)
	rule("deny file-read*", "subpath", p.private...)
	rule("allow file-read-metadata", "path-ancestors", slices.Concat(p.system, own)...)
	rule("allow file-read*", "subpath", own...)
	rule("allow file-write*", "subpath", tmp)

	denied := p.denied()
	for _, folder := range p.repo.folders {
		for _, group := range groupByEnding(p.repo, folder, denied) {
			if len(denied) <= seatbeltExactPaths || group.saving() < 3 { // a rule is as long as three paths
				break
			}
			kept := slices.Concat(group.readable, p.repo.tree.gitFolders) // which have their own *.idx and *.pack
			exceptions := filters("(require-not (subpath %s))", kept)
			profile += fmt.Sprintf(seatbeltEnding, param(folder), param(group.ending), exceptions)
			denied = slices.DeleteFunc(denied, func(file string) bool {
				return within(file, folder) && endingOf(file) == group.ending && !withinAny(file, kept)
			})
		}
	}
	rule("deny file-read-data", "subpath", denied...)
	args = append(args, "-p", profile, "--")
	if len(strings.Join(args, "")) > seatbeltMaxBytes {
		return nil, errors.New("it cannot hide so many files, so give a smaller folder with -C")
	}
	return args, nil
}

// An endingGroup is the paths in a folder that have one extension or one name, such as .log or /dist.
// One rule for it also hides a dependency's files of that ending, so it is only for a profile that would not fit.
type endingGroup struct {
	ending   string
	denied   int
	readable []string // the files and folders that the rule would catch too
}

func (g *endingGroup) saving() int { return g.denied - len(g.readable) }

func endingOf(file string) string { return cmp.Or(path.Ext(file), "/"+path.Base(file)) }

// groupByEnding returns first the groups that save the most room.
func groupByEnding(r *repo, folder string, denied []string) []*endingGroup {
	if len(denied) <= seatbeltExactPaths {
		return nil
	}
	groups := map[string]*endingGroup{}
	for _, file := range denied {
		if ending := endingOf(file); within(file, folder) {
			groups[ending] = cmp.Or(groups[ending], &endingGroup{ending: ending})
			groups[ending].denied++
		}
	}
	readable := slices.Clone(r.tree.onlyRead)
	for _, file := range r.tree.files {
		readable = append(readable, path.Join(r.root, file))
	}
	seen := map[string]bool{folder: true}
	for _, file := range readable {
		for ; within(file, folder) && !seen[file]; file = path.Dir(file) {
			seen[file] = true
			if g := groups[endingOf(file)]; g != nil {
				g.readable = append(g.readable, file)
			}
		}
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *endingGroup) int {
		return cmp.Or(b.saving()-a.saving(), strings.Compare(a.ending, b.ending))
	})
}
