package prose

import (
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// Recorded is Event for a member's log, which also has the events of its agent's own record.
func Recorded(e team.Event) string {
	switch e.Kind {
	case team.EventPrompt:
		e.Text = "prompt for " + e.To + ": " + e.Text
	case team.EventAnswer:
		e.Text = e.From + " says: " + e.Text
	case team.EventCall:
		e.Text = plain.Lines(e.From+" calls "+e.Text, plain.Labelled("failed: ", e.Reason))
	}
	return Event(e)
}
