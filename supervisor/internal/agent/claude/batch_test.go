package claude

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestACallThatIsRejectedBeforeAnyHookHasFailed(t *testing.T) {
	r := startRig(t, memberSpec("alice"))
	r.hook(hookCall{Event: "PreToolUse", ToolUseID: "1", Tool: "Read"})
	rejected := json.RawMessage(`"<tool_use_error>String to replace not found in file.</tool_use_error>"`)
	r.hook(hookCall{Event: "PostToolBatch", Batch: []batchedCall{
		{ID: "1", Tool: "Read", Response: rejected},
		{ID: "2", Tool: "Edit", Input: json.RawMessage(`{"file_path": "a.go"}`), Response: rejected},
	}})

	assert.Equal(t, []agent.ToolCalled{{ID: "1", Tool: "Read"}, {ID: "2", Tool: "Edit", Detail: "a.go"}}, agenttest.Reported[agent.ToolCalled](r.host))
	assert.Contains(t, agenttest.Reported[agent.ToolEnded](r.host), agent.ToolEnded{ID: "2", Outcome: team.CallFailed})
}
