// Which files are worth reading, and how much of each.

package main

import (
	"bytes"
	"io"
	"slices"
)

const (
	maxSurveyed     = 4 * MiB  // read of one file
	maxGenerated    = 64 * KiB // the same, of one that a program wrote
	maxSurveyedLine = 2 * KiB  // a longer one is a picture, data or minified code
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
	if utf16Order(s.buffer[:n]) == nil && bytes.IndexByte(s.buffer[:n], 0) >= 0 {
		return nil, false
	}
	generated = looksGenerated(s.buffer[:min(n, KiB/2)])
	if !generated {
		more, _ := io.ReadFull(f, s.buffer[n:])
		n += more
	}
	text = dropLongLines(decodeText(s.buffer[:n]))
	if len(bytes.TrimLeft(text, ellipsis+" \n")) == 0 {
		return nil, false
	}
	return text, generated
}

// dropLongLines puts an ellipsis in place of each long line, in the text's own memory.
func dropLongLines(text []byte) []byte {
	kept := text[:0]
	for len(text) > maxSurveyedLine {
		if end := bytes.LastIndexByte(text[:maxSurveyedLine], '\n') + 1; end > 0 {
			kept = append(kept, text[:end]...)
			text = text[end:]
		} else {
			_, text, _ = bytes.Cut(text, []byte{'\n'})
			kept = append(kept, ellipsis+"\n"...)
		}
	}
	return append(kept, text...)
}

// generatedMarks lack their first letters, which may be of either case.
var generatedMarks = []string{"DO NOT EDIT", "o not edit", "@generated", "uto-generated", "utomatically generated"}

func looksGenerated(top []byte) bool {
	return slices.ContainsFunc(generatedMarks, func(mark string) bool { return bytes.Contains(top, []byte(mark)) })
}
