// What commands will find, for whoever writes them. It says only what is known.

package main

import (
	"cmp"
	"fmt"
	"strings"
)

func (s *sandbox) describe() string {
	r := s.policy.repo
	text := "In bash, " + s.describeSearch() + toolsNote
	if s.works["bash3"] {
		text += " bash is 3.2: no |&, **, mapfile or associative arrays."
	}
	if s.isConfined() {
		text += " Files that git ignores are unreadable, but for dependencies."
	} else {
		text += " Files that git ignores are private, but for dependencies: do not read them."
	}
	text += " " + s.describeHistory() + "\n"
	if r.top != r.root && r.isWhole() {
		const format = "You are in %s of a repository whose top is %s. To search all of it, give that path.\n"
		text += printable(fmt.Sprintf(format, oneLine(r.nameFromTop(".")), r.nameOf(r.top)))
	}
	added := filter(r.readable()[1:], func(dir string) bool { return dir != r.top })
	return text + s.describeStatus() +
		describeList("Also readable and citable: %s. Search each by its path.", added) +
		describeList("Links to folders that you cannot read, where the answer may lie: %s", r.namesOf(r.tree.linksOut)) +
		describeList("Not checked out (sparse, or a submodule), so no search sees their code: %s", r.namesOf(r.tree.absent))
}

// describeList writes a line, unless there are no items.
func describeList(format string, items []string) string {
	const maxDescribed = 12
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf(format, printable(oneLine(listFew(items, maxDescribed)))) + "\n"
}

func (s *sandbox) describeSearch() string {
	const gitGrep = "rg is not installed: search with `git grep --no-index --exclude-standard -nI%s`, not grep -r."
	switch {
	case s.works["rg"]:
		return "rg is installed."
	case s.works["pcre"]:
		return fmt.Sprintf(gitGrep, "P")
	case s.works["git"]:
		return fmt.Sprintf(gitGrep, "E") + ` It may lack \b, \d, \s and \w.`
	}
	return "rg is not installed: search with grep -rnI."
}

func (s *sandbox) describeHistory() string {
	if !s.works["history"] {
		return "There is no git history."
	}
	text := "The history is in git."
	if historyHasGaps(s.policy.repo.top) {
		text = "git has the latest history; older commits or their files may be missing."
	}
	if s.whyNoHistory() == "" {
		text += " Cite the lines of another commit, branch or tag as `REV:whole/path:8-15`."
	}
	if s.works["stash"] {
		text += " Reflogs are hidden, so git stash list is empty; the newest stash is refs/stash."
	}
	return text
}

func (s *sandbox) describeStatus() string {
	s.readingStatus.Wait()
	branch, changes, known := strings.Cut(strings.TrimPrefix(s.status, "## "), "\n")
	if !known {
		return ""
	}
	label := "Uncommitted"
	if top := s.policy.repo.top; exists(top + "/.gitmodules") {
		label = "Uncommitted, not counting any edits inside submodules (run git status in each)"
	}
	return describeList("Branch: %s.", []string{branch}) +
		describeList(label+": %s", strings.Split(cmp.Or(strings.TrimSpace(changes), "nothing."), "\n"))
}
