// How macOS spells a folder. APFS takes a name in any letter case, and lmg compares paths as text.

package main

import (
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// storedSpelling returns a path with its folders in the letter case that they have on disk.
func storedSpelling(path string) string {
	if !isFolder(path) && path != "/" { // a file may have several names
		return filepath.Join(storedSpelling(filepath.Dir(path)), filepath.Base(path))
	}
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return path
	}
	defer unix.Close(fd)
	var buffer [unix.PathMax]byte
	//lint:ignore SA1019 x/sys has no form of fcntl that takes a buffer
	unix.Syscall(unix.SYS_FCNTL, uintptr(fd), unix.F_GETPATH, uintptr(unsafe.Pointer(&buffer)))
	if stored := unix.ByteSliceToString(buffer[:]); strings.EqualFold(stored, path) {
		return stored
	}
	return path
}
