package opencode

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestOnlyConversationsBegunForATeammateAreBackdated(t *testing.T) {
	for name, c := range map[string]struct {
		member string
		fresh  bool
		resume team.Conversation
		want   string
	}{
		"a teammate's first run":     {member: "alice", fresh: true, want: "IN ('ses_1', 'ses_2')"},
		"a later run":                {member: "alice", resume: team.Conversation{ID: "ses_1", Aside: true}, want: "IN ('ses_1', 'ses_2')"},
		"a run in one of the user's": {member: "alice", resume: team.Conversation{ID: "ses_1"}, want: "IN ('ses_2')"},
		"the lead":                   {member: team.Lead, fresh: true},
	} {
		t.Run(name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "opencode")
			require.NoError(t, os.Symlink("/bin/sh", program)) // which runs the script "db"
			r := newRig(t, team.ModeManual, func(r *rig) {
				r.spec.Program, r.spec.Member.Name, r.spec.Resume, r.fresh = program, c.member, c.resume, c.fresh
				r.session = sessionFor(t, r.launch, r.host)
				r.clock = r.mail.since
			})
			require.NoError(t, os.WriteFile(filepath.Join(r.spec.Scratch, "db"), []byte(`echo "$1" >query`), 0o600))
			r.emit("session.created", `{"info": {"id": "ses_sub", "parentID": "ses_1"}}`)
			r.user("ses_theirs", buildAgent, "picked from the list")
			r.host.Await(agent.ConversationChanged{ID: "ses_theirs"})
			r.emit("session.created", `{"info": {"id": "ses_2"}}`)
			r.user("ses_2", buildAgent, "a new start")
			r.host.Await(agent.ConversationChanged{ID: "ses_2", Aside: c.want != ""})

			r.Tidy(t.Context())
			query, err := os.ReadFile(filepath.Join(r.spec.Scratch, "query"))
			assert.Equal(t, c.want != "", err == nil)
			assert.Contains(t, string(query), c.want)
		})
	}
}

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

func TestTheContextIsThatOfTheConversationsLatestRequest(t *testing.T) {
	r := newRig(t, team.ModeManual)
	reply := func(conversation string, created int64, input int, summary bool) {
		r.emit("message.updated", `{"info": {"id": "msg_%d", "sessionID": %q, "role": "assistant", "time": {"created": %[1]d}, "summary": %[4]t, `+
			`"tokens": {"input": %[3]d, "output": 7, "cache": {"read": %[3]d}}}}`, r.clock+created, conversation, input, summary)
	}
	r.emit("session.created", `{"info": {"id": "ses_sub", "parentID": "ses_1"}}`)
	reply("ses_1", 2, 100, false)
	reply("ses_1", 1, 50, false) // an older one
	reply("ses_sub", 3, 900, false)
	reply("ses_1", 4, 0, false) // it has only begun
	reply("ses_1", 5, 120, true)
	r.host.Await(agent.ContextUsed{Tokens: 7})
	assert.Equal(t, []agent.ContextUsed{{Tokens: 200}, {Tokens: 7}}, agenttest.Reported[agent.ContextUsed](r.host))
}
