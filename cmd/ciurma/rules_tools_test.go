package main_test

import (
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

// toolsOf runs 'ciurma mcp' as a member. The function that it returns gives a
// tool's answer, after "refused: " if that is an error.
func toolsOf(t *testing.T, w *testkit.World, member string) func(tool, arguments string) string {
	t.Helper()
	transport := &sdk.CommandTransport{Command: w.Command("ciurma", "mcp", "--as", member)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return func(tool, arguments string) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		require.NoError(t, err)
		text := result.Content[0].(*sdk.TextContent).Text
		if result.IsError {
			return "refused: " + text
		}
		return text
	}
}

func TestTheToolsThatNeedTheSupervisor(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	w.Must("start", "--detach", "--agent", "command", "--", "cat")
	lead := toolsOf(t, w, "team-lead")
	for arguments, want := range map[string]string{
		`{"name": "../x", "prompt": "p"}`:                               "is not a valid name",
		`{"name": "User", "prompt": "p"}`:                               "is reserved",
		`{"name": "w", "prompt": "p", "agent": "sh"}`:                   "is not an agent: use one of",
		`{"name": "w", "prompt": "p", "agent": "claude"}`:               "PATH",
		`{"name": "w", "prompt": "p", "role": "nope"}`:                  "general-purpose",
		`{"name": "w", "prompt": "p", "task": "9"}`:                     "task 9 not found",
		`{"name": "w", "prompt": "p", "agent": "worker", "plan": true}`: "cannot be made to plan first",
	} {
		assert.Regexp(t, "^refused: .*"+want, lead("spawn_teammate", arguments))
	}
	assert.Len(t, w.Panes(), 1)

	assert.Regexp(t, "^w is up and has its prompt.\nDo not poll", lead("spawn_teammate", `{"name": "w", "prompt": "p", "agent": "worker"}`))
	assert.Regexp(t, "^refused: w already exists", lead("spawn_teammate", `{"name": "W", "prompt": "p", "agent": "worker"}`))
	assert.Regexp(t, "^refused: w has no plan waiting", lead("review_plan", `{"name": "w", "approve": true}`))
	assert.Equal(t, "[]", w.Must("approvals", "--json"))

	teammate := toolsOf(t, w, "w")
	assert.Regexp(t, "^refused: nobody has asked you to shut down", teammate("respond_shutdown", `{"approve": true}`))
	assert.Regexp(t, "^refused: the lead goes only with the team", lead("shutdown_teammate", `{"name": "team-lead"}`))
	assert.Regexp(t, "^w has stopped", lead("shutdown_teammate", `{"name": "w"}`))
	assert.Regexp(t, "^refused: w has stopped, and can no longer act", teammate("task_create", `{"subject": "late"}`))
}

func TestTheToolsTakeNamesAndIDsAsTheyAreWritten(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	w.InstallCiurma()
	w.Must("start", "--detach", "--agent", "command", "--", "cat")
	lead := toolsOf(t, w, "Lead")
	lead("task_create", `{"subject": "one"}`)
	lead("task_create", `{"subject": "two", "blocked_by": ["#1"], "owner": "@lead"}`)
	assert.Regexp(t, "^Claimed ", lead("task_update", `{"id": "#1", "status": "In Progress", "owner": "Team-Lead"}`))
	assert.Regexp(t, "^Task 1 completed", lead("task_update", `{"id": "#1", "status": "Completed"}`))
	assert.Contains(t, lead("task_get", `{"id": "#2"}`), "team-lead")
	assert.Regexp(t, "^Claimed ", lead("task_claim", `{"id": "#2"}`))
	assert.Regexp(t, "^w is up", lead("spawn_teammate", `{"name": "@w", "prompt": "p", "agent": "Worker"}`))
	assert.Regexp(t, "^sent to w", lead("send_message", `{"to": "@W", "message": "hello"}`))
	assert.Regexp(t, "^w has stopped", lead("shutdown_teammate", `{"name": "@W"}`))
}
