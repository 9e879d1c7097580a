// Which files are worth reading, and how much of each.

package main

import (
	"bytes"
	"io"
	"slices"
	"unsafe"
)

const (
	maxSurveyed  = 4 * MiB  // read of one file
	maxGenerated = 64 * KiB // the same, of one that a program wrote
)

// readSource returns a listed file's text, or "" if it is binary or minified. For speed the text
// is buf itself, so it lasts only until buf is used again.
func readSource(r *repo, file listed, buf *[]byte) (text string, generated bool) {
	f, size, err := r.openListed(file)
	if err != nil {
		return "", false
	}
	defer f.Close()
	size = min(size, maxSurveyed)
	data := slices.Grow((*buf)[:0], int(size))[:size]
	*buf = data
	n, _ := io.ReadFull(f, data[:min(size, maxGenerated)])
	if utf16Order(data[:n]) == nil && (bytes.IndexByte(data[:n], 0) >= 0 || bytes.Count(data[:n], []byte{'\n'}) < n/500) {
		return "", false
	}
	top := data[:min(n, KiB)]
	generated = bytes.Contains(top, []byte("DO NOT EDIT")) || bytes.Contains(top, []byte("@generated"))
	if !generated {
		more, _ := io.ReadFull(f, data[n:])
		n += more
	}
	data = decodeText(data[:n])
	return unsafe.String(unsafe.SliceData(data), len(data)), generated
}
