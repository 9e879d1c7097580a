// Which files are worth reading, and how much of each.

package main

import (
	"bytes"
	"io"
	"slices"
)

const (
	maxSurveyed  = 4 * MiB  // read of one file
	maxGenerated = 64 * KiB // the same, of one that a program wrote
)

// A surveyReader reads one file after another into the same buffer.
type surveyReader struct{ buffer []byte }

// read returns a file's text, which lasts until the next read, or nothing if it is binary or minified.
func (s *surveyReader) read(r *repo, file listed) (text []byte, generated bool) {
	f, size, err := r.openListed(file)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	size = min(size, maxSurveyed)
	s.buffer = slices.Grow(s.buffer[:0], int(size))[:size]
	n, _ := io.ReadFull(f, s.buffer[:min(size, maxGenerated)])
	if !looksLikeSource(s.buffer[:n]) {
		return nil, false
	}
	generated = looksGenerated(s.buffer[:min(n, KiB)])
	if !generated {
		more, _ := io.ReadFull(f, s.buffer[n:])
		n += more
	}
	return decodeText(s.buffer[:n]), generated
}

func looksLikeSource(start []byte) bool {
	const minifiedLine = 500 // bytes, on average
	if utf16Order(start) != nil {
		return true
	}
	return bytes.IndexByte(start, 0) < 0 && bytes.Count(start, []byte{'\n'}) >= len(start)/minifiedLine
}

func looksGenerated(top []byte) bool {
	return bytes.Contains(top, []byte("DO NOT EDIT")) || bytes.Contains(top, []byte("@generated"))
}
