// Text at lmg's edges: reading it as people save it, and writing it so that it stays text.

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	KiB = 1 << 10
	MiB = 1 << 20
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

// utf16Order returns the byte order of UTF-16 text, with or without a BOM, or nil for other data.
func utf16Order(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		ascii := func(at int) bool { return len(data) >= at+2 && order.Uint16(data[at:])-'\t' <= '~'-'\t' }
		if len(data) >= 2 && order.Uint16(data) == 0xFEFF || ascii(0) && ascii(2) {
			return order
		}
	}
	return nil
}

// decodeText turns UTF-8, UTF-16 or Latin-1 into UTF-8 with no BOM and no CRLF.
func decodeText(data []byte) string {
	text := string(data)
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	return strings.ReplaceAll(strings.TrimPrefix(toUTF8(text), "\uFEFF"), "\r\n", "\n")
}

// toUTF8 reads each byte that is not UTF-8 as Windows reads Latin-1.
func toUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	high := []rune("€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ")
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			if r = rune(s[0]); r < 0xA0 {
				r = high[r-0x80]
			}
		}
		b.WriteRune(r)
		s = s[size:]
	}
	return b.String()
}

// isControl reports whether a terminal would act on r instead of showing it.
func isControl(r rune) bool {
	return r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// printable replaces every control character but tab and newline.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

// oneLine joins the words of s with single spaces.
func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// prefix returns at most n bytes of s, ending between characters.
func prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

const ellipsis = "…"

// clip is prefix, with a mark where it cut.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return prefix(s, n) + ellipsis
}

// wholeLines returns the lines of s that fit in n bytes.
func wholeLines(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:strings.LastIndexByte(s[:max(n, 0)], '\n')+1]
}

// fairShare returns the largest cap under which all sizes together fit the budget.
func fairShare(sizes []int, budget int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := budget / (len(sizes) - i); size > share {
			return max(share, 0)
		}
		budget -= size
	}
	return slices.Max(append(sizes, 0))
}

// secrets are strings that lmg never writes anywhere.
type secrets []string

func (s secrets) redact(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}

// encodeJSON is json.Marshal without HTML escaping, for values that cannot fail.
func encodeJSON(v any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// escapeControls writes as \uXXXX the characters of JSON text that need it.
func escapeControls(text string, needs func(rune) bool) string {
	var b strings.Builder
	for _, r := range text {
		if needs(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

const jsonString = `"(?:[^"\\]|\\.)*"`

// savedJSON returns the standard JSON in a file that may have any encoding, comments and
// trailing commas. Its error names the line and quotes nothing, since the file may hold a key.
func savedJSON(data []byte) ([]byte, error) {
	text := []byte(decodeText(data))
	if json.Valid(text) {
		return text, nil
	}
	// Blanking in place keeps the line numbers.
	for _, extra := range []string{`//[^\r\n]*|/\*(?s:.*?)\*/`, `,\s*[}\]]`} {
		text = regexp.MustCompile(jsonString+"|"+extra).ReplaceAllFunc(text, func(m []byte) []byte {
			switch m[0] {
			case '"':
				return m
			case ',':
				return m[1:]
			}
			return append([]byte(" "), bytes.Repeat([]byte("\n"), bytes.Count(m, []byte("\n")))...)
		})
	}
	syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !bad {
		return text, nil
	}
	cause := regexp.MustCompile(`invalid character '(.|\\.+?)'`).ReplaceAllString(syntax.Error(), "unexpected character")
	return nil, fmt.Errorf("line %d: not JSON: %s", lineAt(text, int(syntax.Offset)-1), cause)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n"))
}
