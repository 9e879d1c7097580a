// The Seatbelt profile for macOS. It is a pure function, so that Linux can test its text.

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	seatbeltMaxBytes = 60_000 // a compiled profile holds 65,535, with its paths
	seatbeltCapacity = 200    // paths, which even if long leave room in that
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

// seatbeltArgs passes every path as a parameter, never as text. A later rule overrides an earlier one.
func seatbeltArgs(p *policy, tmp string) (args []string, err error) {
	profile := seatbeltBase
	rule := func(action, filter string, paths ...string) {
		var filters []string
		for _, path := range paths {
			name := fmt.Sprint("P", len(args)/2)
			args = append(args, "-D", name+"="+path)
			filters = append(filters, fmt.Sprintf("(%s (param %q))", filter, name))
		}
		if filters != nil { // with no filter, a rule would apply to everything
			profile += "(" + action + " " + strings.Join(filters, " ") + ")\n"
		}
	}
	own := append(p.readable(), tmp)
	rule("allow file-read* file-map-executable", "subpath", p.system...)
	rule("deny file-read*", "subpath", p.private...)
	rule("allow file-read-metadata", "path-ancestors", slices.Concat(p.system, own)...)
	rule("allow file-read*", "subpath", own...)
	rule("allow file-write*", "subpath", tmp)
	rule("deny file-read-data", "subpath", p.denied()...)
	args = append(args, "-p", profile, "--")
	if len(strings.Join(args, "")) > seatbeltMaxBytes {
		return nil, errors.New("it cannot hide so many secret files, so give a smaller folder with -C")
	}
	return args, nil
}
