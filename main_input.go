// What the user hands to lmg: a question, a saved codemap, or a file that they named.

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	maxQuestion = 256 * KiB
	maxSavedMap = 16 * MiB
)

func readInquiry(ctx context.Context, operand string) (inquiry, error) {
	data, err := readUpTo(strings.NewReader(operand), maxQuestion)
	if operand == "-" {
		data, err = readInput(ctx, operand, maxQuestion)
	}
	if err != nil {
		return inquiry{}, fmt.Errorf("the question: %w\n  ask a shorter one, and name files instead of pasting them", err)
	}
	question := strings.TrimSpace(string(decodeText(data)))
	if question == "" {
		return inquiry{}, errors.New("no question was given\n  type lmg 'Where is session expiry handled?', or see lmg --help")
	}
	return inquiry{question: question}, nil
}

func readSaved(ctx context.Context, file string, con *console) (*codemap, error) {
	var m *codemap
	data, err := readInput(ctx, file, maxSavedMap)
	if file == "-" {
		file = "stdin"
	}
	if err == nil {
		m, err = parseSaved(data, func(key string) { con.warn("%s: unknown key %q is left out", file, clip(key, 40)) })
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
