package prose

import (
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// Task gives all of a task.
func Task(t team.Task) string {
	return plain.Lines(
		fmt.Sprintf("task %s: %s", t.ID, t.Subject),
		"status: "+string(t.Status)+plain.Labelled(", ", t.WhyNotReady()),
		plain.Labelled("owner: ", t.Owner),
		plain.Labelled("after: ", strings.Join(t.BlockedBy, ", ")),
		plain.Labelled("blocks: ", strings.Join(t.Blocks, ", ")),
		plain.Labelled("files: ", strings.Join(t.Notes.Files, ", ")),
		plain.Labelled("commit: ", t.Notes.Commit),
		plain.Labelled("description: ", t.Description),
		plain.Labelled("failure: ", t.Notes.Failure),
		t.Results.String(),
	)
}

// TaskLine gives a task in one short line.
func TaskLine(t team.Task) string {
	return fmt.Sprintf("%s [%s] %s", t.ID, string(t.Status)+plain.Labelled(", ", t.Owner)+plain.Labelled(", ", t.WhyNotReady()), plain.Short(t.Subject, 120))
}

// ReadyTasks names the first few of the tasks that can be taken next.
func ReadyTasks(ready []team.Task) string {
	if len(ready) == 0 {
		return "nothing else is ready for you"
	}
	names := make([]string, len(ready))
	for i, t := range ready {
		names[i] = fmt.Sprintf("%s (%s)", t.ID, plain.Short(t.Subject, 80))
	}
	return "ready now: " + plain.ListFirst(8, names)
}
