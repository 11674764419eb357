package prose_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/prose"
	"ciurma/internal/team"
)

func TestNoStructuredMessageIsLoggedAsJSON(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`{"type":"task_assignment","taskId":"1","subject":"Schema"}`:                    "Task 1 is assigned to you: Schema",
		`{"type":"idle_notification","idleReason":"available","result":"Twelve."}`:      "Final answer: Twelve.",
		`{"type":"shutdown_request","reason":"done"}`:                                   "Reason: done",
		`{"type":"shutdown_approved","paneId":"%1"}`:                                    "I agreed",
		`{"type":"shutdown_rejected","reason":"busy"}`:                                  "Reason: busy",
		`{"type":"plan_approval_request","planContent":"Sail."}`:                        "Sail.",
		`{"type":"plan_approval_response","approved":false,"feedback":"Row."}`:          "no to your plan. Reason: Row.",
		`{"type":"permission_request","tool_name":"Bash","description":"ls","input":1}`: "Bash: ls",
		`{"type":"permission_response","subtype":"success"}`:                            "yes to your request",
		`{"type":"teammate_terminated","message":"bob has shut down."}`:                 "bob has shut down.",
	} {
		for _, kind := range []team.EventKind{team.EventMessage, team.EventUndelivered, team.EventOvertaken} {
			line := prose.Event(team.Event{Kind: kind, Text: text})
			assert.Contains(t, line, want)
			assert.NotContains(t, line, "{")
		}
	}
	const own = `{"type": "Feature"}`
	assert.Equal(t, own, prose.Logged(team.Event{Kind: team.EventMessage, Text: own}), "JSON that someone sends is their text")
}
