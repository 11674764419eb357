package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestOnlyConversationsBegunForATeammateAreSetAside(t *testing.T) {
	for name, own := range map[string]bool{"alice": true, team.Lead: false} {
		r := newRig(t, agent.Spec{Member: team.Member{Name: name}, Resume: team.Conversation{ID: "earlier", Aside: own}})
		for _, step := range []struct {
			method, id, forkedFrom string
			aside                  bool
		}{
			{"thread/resume", "earlier", "", own},
			{"thread/start", "new", "", own},
			{"thread/fork", "branch", "new", own},
			{"thread/resume", "theirs", "", false},
			{"thread/fork", "their-branch", "theirs", false},
			{"thread/resume", "forked-by-hand", "new", false},
		} {
			var o openResult
			o.Thread.ID, o.Thread.ForkedFromID = step.id, step.forkedFrom
			r.session.noteAside(step.method, o)
			assert.Equal(t, step.aside, r.session.aside[step.id], "%s: %v", name, step)
		}
	}
}

func TestOnlyARefusalToUnarchiveMakesANewConversation(t *testing.T) {
	spec := agent.Spec{Scratch: agenttest.Scratch(t), Resume: team.Conversation{ID: "earlier", Aside: true}}
	require.Error(t, unarchive(t.Context(), spec), "the server cannot be asked")

	accepted, done := acceptOne(t, serverSocket(spec)), make(chan error, 1)
	go func() { done <- unarchive(t.Context(), spec) }()
	server := peer{t, agenttest.Receive(t, accepted, "a connection")}
	server.serve("initialize", "{}")
	server.send(`{"method": "thread/status/changed"}`)
	call := server.read()
	assert.JSONEq(t, `{"threadId": "earlier"}`, string(call.Params))
	server.send(`{"id": %s, "error": {"message": "no archived rollout found"}}`, call.ID)
	assert.NoError(t, agenttest.Receive(t, done, "unarchive to return"))
}
