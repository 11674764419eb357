package iterm2

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ciurma/panes/internal/process"
)

// logCall records a call in the diagnostic log, without any session's name. A
// name of ours is a label, which may quote a tool's input or an error, and one of
// the user's may be a command line. The lead's mark holds such a name too.
func logCall(args []string, answer string, err error, began time.Time) {
	switch args[1] {
	case "list":
		answer = describeSessions(answer)
	case "get-var":
		answer = parseMark(unquote(answer)).role
	case "set-name", "set-var": // it2 repeats the last argument, and may do so in an error
		args = slices.Concat(args[:len(args)-1], []string{process.Omitted})
		answer = process.Omitted
		if failure, ok := errors.AsType[*process.Failure](err); ok {
			err = &process.Failure{Code: failure.Code}
		}
	}
	process.Log("it2", strings.Join(args, " "), answer, err, began)
}

func describeSessions(list string) string {
	var all sessions
	if json.Unmarshal([]byte(list), &all) != nil {
		return fmt.Sprintf("%d bytes that are no list of sessions", len(list))
	}
	lines := make([]string, len(all))
	for i, s := range all {
		lines[i] = fmt.Sprintf("%s %dx%d %s window %s tab %s", s.ID, s.Cols, s.Rows, s.TTY, s.Window, s.Tab)
	}
	return strings.Join(lines, "\n")
}
