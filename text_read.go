// Bounded reading, and the one way that bytes become text.

package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf16"
	"unicode/utf8"
)

// A limitError is the size in bytes that some input went past.
type limitError int

func (n limitError) Error() string {
	if n%MiB == 0 {
		return fmt.Sprintf("larger than the limit of %d MiB", n/MiB)
	}
	return fmt.Sprintf("larger than the limit of %d KiB", n/KiB)
}

// readUpTo reads all of r, and stops as soon as that proves to be more than limit.
func readUpTo(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return data[:limit], limitError(limit)
	}
	return data, err
}

// readNamed reads a file that the user named. Its error leaves the name to the caller.
func readNamed(path string, limit int) (data []byte, err error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		data, err = readUpTo(f, limit)
	}
	return data, withoutPath(err)
}

func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

var errNotText = errors.New("it has NUL bytes: it is not text, or is UTF-16 with no BOM; save it as UTF-8")

// utf16Order returns the byte order that the data's BOM declares, or nil if it has no UTF-16 BOM.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	}
	return nil
}

// windowsLatin1 is what Windows means by the bytes from 0x80, where Latin-1 has controls.
var windowsLatin1 = []rune("€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ")

// decodeText returns UTF-8 with no BOM and no CRLF. A BOM may declare UTF-16; with none, each byte
// that is not UTF-8 is read as Windows reads Latin-1. Text that is already clean is not copied.
func decodeText(data []byte) []byte {
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		binary.Decode(data, order, units)
		data = []byte(string(utf16.Decode(units)))
	}
	if !utf8.Valid(data) {
		data = fromLatin1(data)
	}
	if bytes.Contains(data, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

func fromLatin1(data []byte) (text []byte) {
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = rune(data[0])
			if r < 0xA0 {
				r = windowsLatin1[r-0x80]
			}
		}
		text = utf8.AppendRune(text, r)
		data = data[size:]
	}
	return text
}

// unlessCancelled abandons a call that may block for ever, such as reading a pipe, when ctx ends.
func unlessCancelled[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
