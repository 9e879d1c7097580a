// What lmg reads of git's settings and index by itself, since even git ls-files runs what a repository names.
// Nothing learnt here can make a file outside the folders readable.

package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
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

// A gitIndex has the absolute paths that a checkout tracks. Where it cannot be read, it has none.
type gitIndex struct {
	known    bool
	files    []string // sorted
	optional []string // those that need not be on disk: submodules, and what a sparse checkout leaves out
}

// under returns the tracked files in a folder.
func (x gitIndex) under(dir string) []string {
	first, _ := slices.BinarySearch(x.files, dir+"/")
	end, _ := slices.BinarySearch(x.files, dir+"0") // the byte after the slash
	return x.files[first:end]
}

// tracks reports whether the path is a tracked file or submodule, or a folder that has one.
func (x gitIndex) tracks(path string) bool {
	_, found := slices.BinarySearch(x.files, path)
	return found || len(x.under(path)) > 0
}

// readIndex reads versions 2 to 4 of the format that gitformat-index(5) describes.
func readIndex(checkout string) (x gitIndex) {
	const (
		headerSize, modeAt, hashAt = 12, 24, 40
		submoduleMode              = 0o160000
		hasMoreFlags, notOnDisk    = 0x40, 0x40 // in the first byte of the flags, and of the extended ones
	)
	own, _ := gitFolders(checkout)
	f, _, err := openRegular(own + "/index")
	if err != nil {
		return x
	}
	defer f.Close()
	data, err := readUpTo(f, maxFile)
	settings := checkoutSettings(checkout)
	if err != nil || len(data) < headerSize || hasSetting(settings, "core.splitindex", "true") {
		return x
	}
	flagsAt := hashAt + 20
	if hasSetting(settings, "extensions.objectformat", "sha256") {
		flagsAt = hashAt + 32
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	name := ""
	for range count {
		at := flagsAt + 2
		if len(data) < at+8 { // a checksum follows the last entry
			return gitIndex{}
		}
		isOptional := binary.BigEndian.Uint32(data[modeAt:]) == submoduleMode
		if data[flagsAt]&hasMoreFlags != 0 {
			isOptional = isOptional || data[at]&notOnDisk != 0
			at += 2
		}
		dropped := len(name)
		if version == 4 { // a name replaces the end of the one before, by a length of one or two bytes
			dropped = int(data[at] & 0x7F)
			if data[at] >= 0x80 {
				at++
				dropped = (dropped+1)<<7 | int(data[at])
			}
			at++
		}
		length := bytes.IndexByte(data[at:], 0)
		if length < 0 || dropped > len(name) {
			return gitIndex{}
		}
		name = name[:len(name)-dropped] + string(data[at:at+length])
		at += length + 1
		if version < 4 {
			at = (at + 7) &^ 7
		}
		if name == "" || at > len(data) { // a split index leaves names out
			return gitIndex{}
		}
		data = data[at:]
		x.files = append(x.files, checkout+"/"+name)
		if isOptional {
			x.optional = append(x.optional, filepath.Join(checkout, name))
		}
	}
	x.known = true
	return x
}

type gitSetting struct {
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
			s := gitSetting{strings.ToLower(section + "." + m[3]), strings.Trim(cmp.Or(m[4], m[2]), "\" \t\n")}
			if s.key == "include.path" || s.key == "includeif.path" {
				files = append(files, s.path(filepath.Dir(files[i])))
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

func hasSetting(settings []gitSetting, key, value string) bool {
	return slices.Contains(settings, gitSetting{key, value})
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

// userSettings are those that hold in every repository, with git's default for core.excludesFile.
func userSettings() []gitSetting {
	home := os.Getenv("HOME")
	folder := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/git"
	settings := readGitConfigs(folder+"/config", home+"/.gitconfig")
	if excludesFiles(settings, home) == nil {
		settings = append(settings, gitSetting{"core.excludesfile", folder + "/ignore"})
	}
	system := cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig")
	return append(settings, readGitConfigs(os.Getenv("GIT_CONFIG_GLOBAL"), system)...)
}
