// The commits behind the best leads, for a question about why or when.

package main

import "fmt"

// historyCommand returns a shell command, or "" unless the question asks why or when. It prints the last
// commits to change the best leads, and the whole message of the one behind the best line of the first.
func (s *survey) historyCommand() string {
	const maxLeads, listBytes, messageBytes = 2, 600, 1800
	if !s.wantsHistory || s.isWeak() || len(s.leads) == 0 {
		return ""
	}
	command := ""
	for _, l := range s.leads[:min(len(s.leads), maxLeads)] {
		at := l.location(l.first, l.last)
		command += gitLogCommand(at.String(), at, "-6", "%h %ad %s", listBytes)
	}
	best := s.leads[0]
	at := best.location(best.first, best.last)
	if len(best.marks) > 0 {
		at = best.location(best.marks[0], best.marks[0])
	}
	title := "The last change to " + at.String()
	return command + gitLogCommand(title, at, "-1", "%h %ad %s%n%w(0,2,2)%b", messageBytes)
}

func (l *lead) location(first, last int) location {
	return location{path: l.file.path, first: first + 1, last: last + 1}
}

func gitLogCommand(title string, at location, count, format string, maxBytes int) string {
	lines := fmt.Sprintf("-L%d,%d:%s", at.first, at.last, at.path)
	log := shellQuote("git", "log", count, "--no-patch", "--date=short", "--format="+format, lines)
	return fmt.Sprintf("%s; %s 2>/dev/null | sed '/^[[:space:]]*$/d' | head -c %d; echo\n",
		shellQuote("printf", `%s\n`, title), log, maxBytes)
}
