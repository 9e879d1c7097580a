// git's index, in versions 2 to 4 of the format that gitformat-index(5) describes.

package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"sort"
)

// A gitIndex is what a checkout tracks. Where it cannot be read, it has nothing.
type gitIndex struct {
	entries []indexEntry // sorted
	hasGaps bool         // it is damaged, split or sparse, so git may track more than these
}

type indexEntry struct {
	path    string // absolute
	flagsAt int    // in the index's file

	isSubmodule    bool
	isSparseFolder bool // it stands for all the files in it
	skipsWorktree  bool
	isLocal        bool // git was told to disregard what is on disk, or only of the file's name
}

// Flags of an entry, in the first byte of its flags and of its extended flags.
const (
	indexAssumeUnchanged, indexExtended = 0x80, 0x40
	indexSkipWorktree, indexIntentToAdd = 0x40, 0x20
)

// between returns the entries from the path first up to the path end.
func (x gitIndex) between(first, end string) []indexEntry {
	find := func(path string) int {
		return sort.Search(len(x.entries), func(i int) bool { return x.entries[i].path >= path })
	}
	return x.entries[find(first):find(end)]
}

// under returns the entries in a folder.
func (x gitIndex) under(dir string) []indexEntry { return x.between(dir+"/", dir+"0") } // the byte after the slash

// at returns a file's entries, which are several during a merge.
func (x gitIndex) at(path string) []indexEntry { return x.between(path, path+"\x00") }

// tracks reports whether what is on disk at a path, or some file under it, is meant for the history.
// On a Mac, git composes names.
func (x gitIndex) tracks(path string) bool {
	isShared := func(e indexEntry) bool { return !e.isLocal }
	has := func(path string) bool {
		return slices.ContainsFunc(x.at(path), isShared) || slices.ContainsFunc(x.under(path), isShared)
	}
	return has(path) || !isOnlyASCII(path) && has(compose(path))
}

func readIndex(checkout string) gitIndex {
	data, err := readIndexFile(checkout)
	if errors.Is(err, fs.ErrNotExist) { // nothing was added yet
		return gitIndex{}
	}
	return parseIndex(checkout, data)
}

func readIndexFile(checkout string) ([]byte, error) {
	own, _ := gitFolders(checkout)
	f, _, err := openRegular(own + "/index")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readUpTo(f, maxFile)
}

func parseIndex(checkout string, data []byte) (x gitIndex) {
	const headerSize = 12
	unreadable := gitIndex{hasGaps: true}
	if len(data) < headerSize {
		return unreadable
	}
	p := indexParser{data: data, at: headerSize, version: binary.BigEndian.Uint32(data[4:]), hashSize: 20}
	if hasSetting(checkoutSettings(checkout), "extensions.objectformat", "sha256") {
		p.hashSize = 32
	}
	for range binary.BigEndian.Uint32(data[8:]) {
		e, ok := p.next()
		if !ok {
			return unreadable
		}
		e.path = checkout + "/" + p.name
		x.entries = append(x.entries, e)
		x.hasGaps = x.hasGaps || e.isSparseFolder
	}
	if p.hasExtension("link") { // most entries are in a shared file
		return unreadable
	}
	return x
}

type indexParser struct {
	data     []byte
	at       int
	version  uint32
	hashSize int
	name     string // of the latest entry
}

// next reads an entry, and leaves its name in p.name.
func (p *indexParser) next() (e indexEntry, ok bool) {
	const modeAt, hashAt, flagsSize = 24, 40, 2
	const submoduleMode, folderMode = 0o160000, 0o40000
	start := p.at
	e.flagsAt = start + hashAt + p.hashSize
	if len(p.data) < e.flagsAt+p.hashSize { // a checksum follows the last entry
		return e, false
	}
	mode, flags := binary.BigEndian.Uint32(p.data[start+modeAt:]), p.data[e.flagsAt]
	p.at = e.flagsAt + flagsSize
	var extended byte
	if flags&indexExtended != 0 {
		extended = p.data[p.at]
		p.at += flagsSize
	}
	e.isSubmodule, e.isSparseFolder = mode == submoduleMode, mode == folderMode
	e.skipsWorktree = extended&indexSkipWorktree != 0
	e.isLocal = e.skipsWorktree || extended&indexIntentToAdd != 0 || flags&indexAssumeUnchanged != 0
	ok = p.readName()
	if p.version < 4 { // an entry is padded to eight bytes
		p.at = start + (p.at-start+7)/8*8
	}
	return e, ok && p.at <= len(p.data)
}

func (p *indexParser) readName() bool {
	dropped := len(p.name)
	if p.version == 4 { // a name replaces the end of the one before, by a length of one or two bytes
		dropped = int(p.data[p.at] & 0x7F)
		if p.data[p.at] >= 0x80 {
			p.at++
			dropped = (dropped+1)<<7 | int(p.data[p.at])
		}
		p.at++
	}
	length := bytes.IndexByte(p.data[p.at:], 0)
	if length < 0 || dropped > len(p.name) {
		return false
	}
	p.name = p.name[:len(p.name)-dropped] + string(p.data[p.at:p.at+length])
	p.at += length + 1
	return true
}

// hasExtension looks among those that follow the entries, each of which starts with its name and its size.
func (p *indexParser) hasExtension(name string) bool {
	for at := p.at; at+8 <= len(p.data)-p.hashSize; at += 8 + int(binary.BigEndian.Uint32(p.data[at+4:])) {
		if string(p.data[at:at+4]) == name {
			return true
		}
	}
	return false
}
