package opencode

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestOnlyTheRepliesOfThisRunAreCountedAndEachOnce(t *testing.T) {
	r := newRig(t, team.ModeManual)
	reply := func(id, conversation string, created int64, output int) {
		r.emit("message.updated", `{"info": {"id": %q, "sessionID": %q, "role": "assistant", "time": {"created": %d}, "tokens": {"output": %d, "reasoning": 1}}}`,
			id, conversation, created, output)
	}
	r.emit("session.updated", `{"info": {"id": "ses_1", "tokens": {"output": 1000}}}`)
	reply("msg_old", "ses_1", r.clock-1, 1000)
	reply("msg_own", "ses_1", r.clock, 1)
	reply("msg_own", "ses_1", r.clock, 1)
	r.emit("session.created", `{"info": {"id": "ses_fork", "time": {"created": %d}}}`, r.clock+1)
	reply("msg_copy", "ses_fork", r.clock, 1)
	r.emit("session.created", `{"info": {"id": "ses_sub", "parentID": "ses_1", "time": {"created": %d}}}`, r.clock+1)
	reply("msg_subagents", "ses_sub", r.clock+1, 9)

	assert.Equal(t, team.Tokens{Output: 2}, agenttest.Next[agent.TokenUsage](r.host).Tokens)
	assert.Equal(t, team.Tokens{Output: 12}, agenttest.Next[agent.TokenUsage](r.host).Tokens)
}
