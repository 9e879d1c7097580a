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
	maxQuestion = 256 * KiB // and an attachment as much again
	maxPiped    = 32 * MiB  // before a diff is reduced
	maxSavedMap = 16 * MiB
)

// readInquiry takes the question from its operand, or from stdin for "-".
func (v *invocation) readInquiry(ctx context.Context) (asked inquiry, err error) {
	asked.question = plainText([]byte(v.operand))
	if v.operand == "-" {
		asked.question, err = v.readPiped(ctx)
	} else if len(v.operand) > maxQuestion {
		err = limitError(maxQuestion)
	}
	if err != nil {
		return asked, fmt.Errorf("the question: %w\n  ask a shorter one, and name files instead of pasting them", err)
	}
	if asked.question == "" {
		return asked, errors.New("no question was given\n" +
			"  type lmg 'Where is session expiry handled?', or see lmg --help")
	}
	if !v.attach {
		return asked, nil
	}
	asked.attachment, err = v.readPiped(ctx)
	if err != nil {
		return asked, fmt.Errorf("the attachment: %w\n  attach the part that matters, as with head or tail", err)
	}
	if asked.attachment == "" {
		v.con.warn("stdin is empty, so nothing is attached to the question")
	}
	return asked, nil
}

var (
	terminalStyle = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	holeInLog     = regexp.MustCompile("\x00{4,}") // left by logrotate or a crash; binary data has shorter runs too
)

// plainText drops the colours that diffs and test runners add.
func plainText(data []byte) string {
	return strings.TrimSpace(string(terminalStyle.ReplaceAll(decodeText(data), nil)))
}

// readPiped reads a text from stdin. Of a diff that is too long, it reduces the largest files to their names.
func (v *invocation) readPiped(ctx context.Context) (string, error) {
	data, err := readInput(ctx, "-", maxPiped)
	if err != nil {
		return "", err
	}
	text := plainText(data)
	if strings.ContainsRune(text, 0) {
		text = strings.TrimSpace(holeInLog.ReplaceAllString(text, "\n"))
		if text == "" || strings.ContainsRune(text, 0) {
			return "", errNotText
		}
	}
	if len(text) <= maxQuestion {
		return text, nil
	}
	reduced, omitted, ok := reduceDiff(text, maxQuestion)
	if !ok {
		return "", limitError(maxQuestion)
	}
	v.con.warn("the diff is too large to send whole, so the model gets only the name of %s", listFew(omitted))
	return reduced, nil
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
