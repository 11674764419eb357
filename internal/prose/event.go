package prose

import (
	"fmt"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// Event renders an event for a terminal. Lines after the first are indented.
func Event(e team.Event) string {
	text := Logged(e)
	switch e.Kind {
	case team.EventMessage:
		text = fmt.Sprintf("%s → %s: %s", plain.Line(e.From), e.To, text)
	case team.EventUndelivered, team.EventOvertaken:
		text = fmt.Sprintf("%s → %s, not delivered (%s): %s", plain.Line(e.From), e.To, e.Reason, text)
	case team.EventTask:
		text = e.From + ": " + e.Text
	case team.EventOutput:
		text = "the latest output of " + e.From + ":\n" + e.Text
	case team.EventProblem:
		text = "problem: " + e.Text
	}
	return e.Time.Local().Format(time.TimeOnly) + " " + strings.ReplaceAll(strings.TrimSpace(plain.Text(text)), "\n", "\n         ")
}
