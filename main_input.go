// What the user hands to lmg: a question, its attachment, or a saved codemap.

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	maxPiped    = 32 * MiB
	maxSavedMap = 16 * MiB
)

// readInquiry takes the question from its operand, or from stdin for "-".
func (v *invocation) readInquiry(ctx context.Context) (asked inquiry, err error) {
	if (v.attach || v.operand == "-") && isSameRegularFile(os.Stdin, os.Stdout) {
		return asked, errors.New("stdin is the file that stdout goes to, which > empties before lmg can read it\n" +
			"  write each answer to a new file: lmg 'QUESTION' - < 1.json > 2.json")
	}
	question, attached := plainText([]byte(v.operand)), ""
	switch {
	case v.operand == "-":
		question, err = readPiped(ctx)
	case v.attach:
		attached, err = readPiped(ctx)
	}
	if err != nil {
		return asked, fmt.Errorf("stdin: %w\n  attach the part that matters, as with head or tail", err)
	}
	asked = parseInquiry(question, attached)
	switch {
	case len(asked.question) > maxQuestion:
		return asked, fmt.Errorf("the question: %w\n  ask a shorter one, and attach the rest: lmg 'QUESTION' - < FILE",
			limitError(maxQuestion))
	case asked.question == "" && asked.kind == nothingAttached:
		return asked, errors.New("no question was given\n" +
			"  type lmg 'Where is session expiry handled?', or see lmg --help")
	case v.attach && isBlank(attached):
		v.con.warn("stdin is empty, so nothing is attached to the question")
	}
	return asked, nil
}

func isSameRegularFile(a, b *os.File) bool {
	first, _ := a.Stat()
	second, _ := b.Stat()
	return os.SameFile(first, second) && first.Mode().IsRegular()
}

var (
	terminalCode  = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	spelledColour = regexp.MustCompile(`\^\[\[[\d;]*[mK]`) // as gh prints some
	holeInLog     = regexp.MustCompile("\x00{4,}")         // left by logrotate or a crash; binary data has shorter runs too
)

// plainText drops the colours that diffs and test runners add. It keeps every line, since each has its number.
func plainText(data []byte) string {
	text := string(decodeText(data))
	if strings.Contains(text, "\x1b") {
		text = terminalCode.ReplaceAllString(text, "")
	}
	if strings.Contains(text, "^[[") {
		text = spelledColour.ReplaceAllString(text, "")
	}
	return withLineFeeds(text)
}

func readPiped(ctx context.Context) (string, error) {
	data, err := readInput(ctx, "-", maxPiped)
	if err != nil {
		return "", err
	}
	text := plainText(data)
	if !strings.Contains(text, "\x00") {
		return text, nil
	}
	const leastPerNUL = 2000 // bytes; a log may have the output of find -print0, but binary data has far more
	text = holeInLog.ReplaceAllString(text, "")
	if isBlank(text) || strings.Count(text, "\x00")*leastPerNUL > len(text) {
		return "", errNotText
	}
	return strings.ReplaceAll(text, "\x00", " "), nil
}

// warnIfStdinUnread warns, once, of input that the user piped in and lmg will not read.
func (v *invocation) warnIfStdinUnread() {
	if v.attach || v.operand == "-" || v.warnedOfStdin || bytesWaiting(os.Stdin) == 0 {
		return
	}
	v.warnedOfStdin = true
	v.con.warn("stdin has input that is not read; to attach it, put - after the question: lmg 'QUESTION' -")
}

// bytesWaiting counts what a pipe or file holds, without taking any. What is typed ahead is not lmg's.
func bytesWaiting(f *os.File) int {
	if info, err := f.Stat(); err != nil || info.Mode()&fs.ModeDevice != 0 {
		return 0
	}
	var fionread uint = 0x541B
	if runtime.GOOS == "darwin" {
		fionread = 0x4004667F
	}
	n, _ := unix.IoctlGetInt(int(f.Fd()), fionread)
	return n
}

func (v *invocation) readSaved(ctx context.Context) (*codemap, error) {
	file := v.operand
	var m *codemap
	data, err := readInput(ctx, file, maxSavedMap)
	if file == "-" {
		file = "stdin"
	}
	if err == nil {
		stray := func(key string) { v.con.warn("%s: unknown key %q is left out", file, clip(key, 40)) }
		m, err = parseSaved(data, stray)
	}
	if v.mode == modeRender && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w\n"+
			"  with --render, a question needs a space in it", file, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n  give a codemap that lmg printed, as in: lmg QUESTION > map.json", file, err)
	}
	return m, nil
}

// readInput reads a file, or stdin for "-".
func readInput(ctx context.Context, file string, limit int) ([]byte, error) {
	return unlessCancelled(ctx, func() ([]byte, error) {
		if file != "-" {
			return readNamed(file, limit)
		}
		data, err := readUpTo(os.Stdin, limit)
		return data, withoutPath(err)
	})
}
