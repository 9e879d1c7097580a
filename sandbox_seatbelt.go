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

// A seatbeltProfile has every path as a parameter, never as text. A later rule overrides an earlier one.
type seatbeltProfile struct {
	text        string
	definitions []string // sandbox-exec's arguments
}

func (s *seatbeltProfile) param(value string) string {
	name := fmt.Sprint("P", len(s.definitions)/2)
	s.definitions = append(s.definitions, "-D", name+"="+value)
	return fmt.Sprintf("(param %q)", name)
}

func (s *seatbeltProfile) filters(format string, paths []string) (text string) {
	for _, path := range paths {
		text += " " + fmt.Sprintf(format, s.param(path))
	}
	return text
}

func (s *seatbeltProfile) rule(action, filter string, paths ...string) {
	if len(paths) > 0 { // with no filter, a rule would apply to everything
		s.text += "(" + action + s.filters("("+filter+" %s)", paths) + ")\n"
	}
}

func seatbeltArgs(p *policy, tmp string) ([]string, error) {
	s := &seatbeltProfile{text: seatbeltBase}
	own := append(p.readable(), tmp)
	s.rule("allow file-read* file-map-executable", "subpath", p.system...)
	s.rule("deny file-read*", "subpath", p.private...)
	s.rule("allow file-read-metadata", "path-ancestors", slices.Concat(p.system, own)...)
	s.rule("allow file-read*", "subpath", own...)
	s.rule("allow file-write*", "subpath", tmp)
	denied := p.denied()
	for _, folder := range p.repo.folders {
		denied = s.denyByEnding(p.repo, folder, denied)
	}
	s.rule("deny file-read-data", "subpath", denied...)
	args := append(s.definitions, "-p", s.text, "--")
	if len(strings.Join(args, "")) > seatbeltMaxBytes {
		return nil, errors.New("it cannot hide so many files, so give a smaller folder with -C")
	}
	return args, nil
}

// denyByEnding adds rules for endings until few paths are left to deny one by one, and returns those.
func (s *seatbeltProfile) denyByEnding(r scannedRepo, folder string, denied []string) (left []string) {
	for _, group := range groupByEnding(r, folder, denied) {
		if len(denied) <= seatbeltExactPaths || group.saving() < 3 { // a rule is as long as three paths
			break
		}
		kept := slices.Concat(group.readable, r.tree.gitFolders) // which have their own *.idx and *.pack
		exceptions := s.filters("(require-not (subpath %s))", kept)
		s.text += fmt.Sprintf(seatbeltEnding, s.param(folder), s.param(group.ending), exceptions)
		denied = slices.DeleteFunc(denied, func(file string) bool {
			return within(file, folder) && endingOf(file) == group.ending && !withinAny(file, kept)
		})
	}
	return denied
}

// An endingGroup is the paths in a folder that have one extension or one name, such as .log or /dist.
// One rule for it also hides a dependency's files of that ending, so it is only for more paths than are sure to fit.
type endingGroup struct {
	ending   string
	denied   int
	readable []string // the files and folders that the rule would catch too
}

func (g *endingGroup) saving() int { return g.denied - len(g.readable) }

func endingOf(file string) string { return cmp.Or(path.Ext(file), "/"+path.Base(file)) }

// groupByEnding returns first the groups that save the most room.
func groupByEnding(r scannedRepo, folder string, denied []string) []*endingGroup {
	if len(denied) <= seatbeltExactPaths { // which spares most commands a pass over the tree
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
