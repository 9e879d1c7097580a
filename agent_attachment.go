// What the model is told of an attachment. None of it is in the prompt, which every question pays for.

package main

import (
	"cmp"
	"fmt"
)

const (
	aboutLog = "Cite the lines that decide it, beside the code, as `<stdin>:first-last`.\n"

	aboutShortLog = "All of it, with the numbers of its lines in the file `$ATTACHMENT`. "

	aboutLongLog = "Of its %d lines, these are the last and those near errors, with their numbers; the cause may be " +
		"among the rest. All are in the file `$ATTACHMENT`, where they may be longer and start with a job or a time, " +
		"so search it with no `^`, with context, and in the same turn as the code.\n"

	aboutDiff = "A diff, which is also in the file `$ATTACHMENT`. The numbers are those of each new file.\n"

	aboutLongDiff = "It is too large to show whole, so search that file. Left out: %s\n"

	aboutAppliedDiff = "The working tree has its changes, so cite the files, by their own numbers.\n"

	aboutUnappliedDiff = "The diff's changes to these files are not in the working tree: %s\n" +
		"So the leads and the files have the old code. In those files, cite the diff's lines as " +
		"`<stdin>:path:first-last`, within one hunk, and old lines in or near a hunk as `%s:first-last`. " +
		"Cite all other code as usual.\n"

	aboutBlobs = "If this clone has a new file, `git show BLOB` prints all of it; BLOB is the second on its `index` line.\n"

	aboutMap = "An earlier answer, which is also in the file `$ATTACHMENT`. Its lines may have moved, and any " +
		"`<stdin>` in it was another input. Cite the code itself.\n"
)

func (a *agent) describeAttachment() string {
	switch {
	case a.kind == nothingAttached:
		return ""
	case a.kind == attachedMap && a.isPartial:
		return aboutMap + "Only its start is shown.\n"
	case a.kind == attachedMap:
		return aboutMap
	case a.kind == attachedDiff && a.isPartial:
		leftOut := fmt.Sprintf(aboutLongDiff, nameFiles(a.filesLeftOut()))
		return aboutDiff + leftOut + cmp.Or(a.describeLacking(), aboutAppliedDiff)
	case a.kind == attachedDiff:
		return aboutDiff + cmp.Or(a.describeLacking(), aboutAppliedDiff)
	case a.isPartial:
		return fmt.Sprintf(aboutLongLog, len(splitLines(a.file))) + aboutLog + a.describeLacking()
	}
	return aboutShortLog + aboutLog + a.describeLacking()
}

// describeLacking is "" unless the working tree lacks some of a diff's changes.
func (a *agent) describeLacking() string {
	lacking := a.filesLacking()
	if lacking == nil {
		return ""
	}
	if a.box.whyNoHistory() != "" {
		return fmt.Sprintf(aboutUnappliedDiff, nameFiles(lacking), "./path")
	}
	return fmt.Sprintf(aboutUnappliedDiff, nameFiles(lacking), "HEAD:path") + aboutBlobs
}

func nameFiles(names []string) string { return listWithin(names, 8*KiB) }
