// Running one of lmg's own commands.

package main

import (
	"bufio"
	"context"
)

// read runs one of lmg's own commands until ctx ends, and returns what it printed, up to maxOutput.
func (s *sandbox) read(ctx context.Context, command string) string {
	var output []byte
	s.exec(ctx, "exec 2>/dev/null\n"+command, commandTimeout, func(out *bufio.Reader) bool {
		var err error
		output, err = readUpTo(out, maxOutput)
		return err != nil
	})
	return string(decodeText(output))
}
