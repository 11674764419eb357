package claude

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestTheContextIsThatOfTheConversationsLatestRequest(t *testing.T) {
	r, project := startRig(t, memberSpec(team.Lead, "--continue")), newProject(t)
	request := func(input int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"usage":{"input_tokens":%d,"cache_read_input_tokens":2,"cache_creation_input_tokens":1,"output_tokens":50}}}`+"\n", input)
	}
	path := filepath.Join(project, "a.jsonl")
	appendRows(t, path, request(9000), request(100))
	r.enterConversation(t, project, "a", "resume")

	appendRows(t, filepath.Join(project, "a/subagents/agent-1.jsonl"), request(7000))
	appendRows(t, path, request(200), `{"type":"assistant","message":{"model":"<synthetic>","usage":{}}}`+"\n")
	r.Close()
	appendRows(t, path, `{"type":"system","subtype":"compact_boundary","compactMetadata":{"preTokens":253,"postTokens":30}}`+"\n")
	r.Close()

	assert.Equal(t, []agent.ContextUsed{{Tokens: 103}, {Tokens: 203}, {Tokens: 30}}, agenttest.Reported[agent.ContextUsed](r.host))
}
