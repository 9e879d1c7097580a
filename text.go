// Text at lmg's edges: reading it as people save it, cutting it, and writing it so that it stays text.

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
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

// isUTF16 reports whether the data starts with UTF-16's byte order mark (BOM).
func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
}

// decodeText returns UTF-8 with no BOM and no CRLF. Text that is already so is not copied.
func decodeText(data []byte) []byte {
	if isUTF16(data) {
		wholeUnits := data[:len(data)/2*2]
		data, _, _ = transform.Bytes(xunicode.BOMOverride(transform.Nop), wholeUnits)
	} else {
		data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	}
	if !utf8.Valid(data) {
		data = fromWindows1252(data)
	}
	if bytes.Contains(data, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data
}

// fromWindows1252 decodes only the bytes that are not UTF-8. The excerpts and hashes of saved maps depend on that.
func fromWindows1252(data []byte) (text []byte) {
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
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

// isWordAt reports whether a word starts at text[at], and not as part of a longer one.
func isWordAt(text []byte, at int, word string) bool {
	rest, found := bytes.CutPrefix(text[at:], []byte(word))
	if !found {
		return false
	}
	before, _ := utf8.DecodeLastRune(text[:at])
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	after, _ := utf8.DecodeRune(rest)
	return !(continuesWord(before) && continuesWord(first)) && !(continuesWord(last) && continuesWord(after))
}

// continuesWord is false for scripts that have no case, since some put no space between words.
func continuesWord(r rune) bool {
	return r == '_' || unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// wordSet makes a set of the words in a list.
func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var plainShellWord = regexp.MustCompile(`^[\w./:=-]+$`)

// shellQuote writes words so that a shell reads them back unchanged.
func shellQuote(words ...string) string {
	var quoted []string
	for _, word := range words {
		if !plainShellWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}

func linesApart(a, b int) int { return max(a-b, b-a) }

// decompose gives text one spelling (NFD): a Mac often stores é as e and an accent, and a model writes one character.
func decompose(text string) string { return norm.NFD.String(text) }

// compose gives it the other (NFC), in which an é is one character.
func compose(text string) string { return norm.NFC.String(text) }

func isOnlyASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// lowerASCII keeps every offset in the text, as strings.ToLower does not, and is many times faster.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// fields is a JSON object that someone else owns: its values pass through exactly.
type fields map[string]json.RawMessage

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
	text := decodeText(data)
	if json.Valid(text) {
		return text, nil
	}
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		return nil, fmt.Errorf("line %d: %w", lineAt(text, nul), errNotText)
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
	quoted := regexp.MustCompile(`invalid character '(.|\\.+?)'`)
	cause := quoted.ReplaceAllString(syntax.Error(), "unexpected character")
	return nil, fmt.Errorf("line %d: not JSON: %s", lineAt(text, int(syntax.Offset)-1), cause)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n"))
}

// escapeRawControls escapes the newlines and tabs that a model left raw inside JSON strings.
func escapeRawControls(text string) string {
	var inString, escaped bool
	return escapeControls(text, func(r rune) bool {
		raw := inString && !escaped && r < ' '
		inString = inString != (r == '"' && !escaped)
		escaped = r == '\\' && !escaped
		return raw
	})
}

// str decodes with encoding/json, because gjson silently ends a string at a bad escape.
func (f fields) str(key string) (s string) {
	json.Unmarshal(f[key], &s)
	return s
}

// cutMiddle keeps both ends, where a log, a result or a question says most, and puts a mark between them.
func cutMiddle(text string, limit int, mark string) string {
	if len(text) <= limit {
		return text
	}
	return prefix(text, limit/2) + mark + text[len(prefix(text, len(text)-limit/2)):]
}

// withLineFeeds takes a CR for a line's end only in a text with no LF. Elsewhere it redraws a line of a log,
// or is part of a name, as in macOS's Icon.
func withLineFeeds(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r", "\n")
}

// splitLines counts lines as rg does.
func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// unspacedScripts put no space between words.
const unspacedScripts = `\p{Han}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func trimEnd(line string) string { return strings.TrimRight(line, " \t\r") }
