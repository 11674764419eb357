package team

import (
	"fmt"
	"strings"

	"ciurma/internal/plain"
)

// Describe gives all of a task, for a person or a model.
func (t Task) Describe() string {
	return lines(
		fmt.Sprintf("task %s: %s", t.ID, t.Subject),
		"status: "+string(t.Status)+labelled(", ", t.Holdup()),
		labelled("owner: ", t.Owner),
		labelled("after: ", strings.Join(t.BlockedBy, ", ")),
		labelled("blocks: ", strings.Join(t.Blocks, ", ")),
		labelled("files: ", strings.Join(t.Notes.Files, ", ")),
		labelled("commit: ", t.Notes.Commit),
		labelled("description: ", t.Description),
		labelled("failure: ", t.Notes.Failure),
	)
}

// Line gives a task in one short line.
func (t Task) Line() string {
	return fmt.Sprintf("%s [%s] %s", t.ID, string(t.Status)+labelled(", ", t.Owner)+labelled(", ", t.Holdup()), plain.Short(t.Subject, 120))
}

// DescribeReady names the first few of the tasks that can be taken next.
func DescribeReady(ready []Task) string {
	if len(ready) == 0 {
		return "nothing else is ready for you"
	}
	names := make([]string, len(ready))
	for i, t := range ready {
		names[i] = fmt.Sprintf("%s (%s)", t.ID, plain.Short(t.Subject, 80))
	}
	return "ready now: " + plain.ListFirst(8, names)
}
