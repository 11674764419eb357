package prose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// Message returns a message's text: a structured one in words, and any other as it is.
func Message(text string) string {
	var n team.Notice
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &n) != nil {
		return text
	}
	switch n.Type {
	case team.TaskAssignment:
		return plain.Lines(fmt.Sprintf("Task %s is assigned to you: %s", n.TaskID, n.Subject), *cmp.Or(n.Description, new("")),
			cmp.Or(n.Summary, "Claim it with task_claim when you start on it."))
	case team.IdleNotification:
		return plain.Lines(idle(n), plain.Labelled("Earlier I said: ", strings.Join(n.Earlier, "\nThen: ")))
	case team.ShutdownRequest:
		return plain.Lines("You are asked to shut down."+plain.Labelled(" Reason: ", n.Reason),
			"Answer with respond_shutdown: approve, or decline with a reason. With no answer you will be stopped.")
	case team.ShutdownApproved:
		return "I agreed to shut down."
	case team.ShutdownRejected:
		return "I declined to shut down." + plain.Labelled(" Reason: ", n.Reason)
	case team.PlanRequest:
		return plain.Lines("My plan waits for review_plan:", n.PlanContent)
	}
	return text
}

func idle(n team.Notice) string {
	switch n.IdleReason {
	case team.IdleFailed:
		return "My turn failed: " + n.FailureReason + "\nciurma will retry; a message from the lead retries at once."
	case team.IdleInterrupted:
		return "My turn was interrupted, and I am idle."
	}
	return plain.Lines("Idle now."+plain.Labelled(" Final answer: ", n.Result), n.Summary)
}
