package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestTheQueueAnswersEachKindOfDialog(t *testing.T) {
	for _, c := range []struct{ method, params, tool, input, yes, no string }{
		{
			"item/commandExecution/requestApproval", `"itemId": "i", "command": "ls", "cwd": "/", "reason": "to see", "additionalPermissions": null`,
			"shell", `{"command": "ls", "cwd": "/", "description": "to see"}`, `{"decision": "accept"}`, `{"decision": "decline"}`,
		},
		{
			"item/fileChange/requestApproval", `"itemId": "patch"`,
			"apply_patch", `{"changes": [{"path": "hull", "kind": {"type": "add"}, "diff": "blue"}]}`, `{"decision": "accept"}`, `{"decision": "decline"}`,
		},
		{
			"item/permissions/requestApproval", `"permissions": {"network": {"enabled": true}}`,
			"request_permissions", `{"permissions": {"network": {"enabled": true}}}`,
			`{"permissions": {"network": {"enabled": true}}, "scope": "turn"}`, `{"permissions": {}, "scope": "turn"}`,
		},
		{
			"mcpServer/elicitation/request", `"serverName": "charts", "_meta": {"codex_approval_kind": "mcp_tool_call", "tool_name": "plot", "tool_params": {"x": 1}}`,
			"mcp__charts__plot", `{"x": 1}`, `{"action": "accept"}`, `{"action": "decline"}`,
		},
	} {
		t.Run(c.tool, func(t *testing.T) {
			r := ready(t)
			r.begin("1")
			r.notify("item/started", `"item": {"type": "fileChange", "id": "patch", "changes": [{"path": "hull", "kind": {"type": "add"}, "diff": "blue"}]}`)

			r.request(c.method, c.params)
			ask := r.NextAsk()
			assert.Equal(t, []string{"permission", c.tool}, []string{string(ask.Kind), ask.Tool})
			assert.JSONEq(t, c.input, string(ask.Input))
			ask.Decide <- agent.Decision{Allow: true}
			assert.JSONEq(t, c.yes, string(r.server.read().Result))

			r.request(c.method, c.params)
			r.NextAsk().Decide <- agent.Decision{Reason: "too risky"}
			assert.Contains(t, r.server.serve("thread/inject_items", "{}"), "too risky")
			assert.JSONEq(t, c.no, string(r.server.read().Result))
		})
	}
}

func TestADialogAnsweredInThePaneLeavesTheQueue(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.notify("thread/status/changed", `"status": {"type": "active", "activeFlags": ["waitingOnUserInput"]}`)
	r.request("item/tool/requestUserInput", `"questions": ["which way?"]`)
	ask := r.NextAsk()
	assert.Equal(t, agent.Question, ask.Kind)
	assert.Contains(t, r.shown("which way?"), "item/tool/requestUserInput")
	r.Await(agent.State{State: team.Blocked, Reason: "question: request_user_input"})

	r.notify("serverRequest/resolved", `"requestId": 7`)
	agenttest.Receive(t, ask.Withdrawn, "the request to be withdrawn")
	r.notify("thread/status/changed", `"status": {"type": "active", "activeFlags": []}`)
	r.Await(agent.State{State: team.Working})
}

func TestAnEditOfAnothersFileIsRefusedWithNobodyAsked(t *testing.T) {
	r := ready(t)
	r.begin("1")
	r.notify("item/started", `"item": {"type": "fileChange", "id": "patch", "changes": [{"path": "mine", "kind": {"type": "update", "move_path": %q}}]}`, agenttest.OwnedFile)
	r.request("item/fileChange/requestApproval", `"itemId": "patch"`)
	assert.Contains(t, r.server.serve("thread/inject_items", "{}"), agenttest.ErrOwned.Error())
	assert.JSONEq(t, `{"decision": "decline"}`, string(r.server.read().Result))
	assert.False(t, r.HasAsk())
}
