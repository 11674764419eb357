package runner

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// pauseTurn pauses the team in a turn of alice's, and returns the context of the request to yield.
func (g *rig) pauseTurn() context.Context {
	g.t.Helper()
	g.Report(agent.State{State: team.Working})
	require.NoError(g.t, g.team.System().Pause(g.t.Context(), "the cap"))
	bell.Nudge(g.runner.mail)
	require.Eventually(g.t, func() bool { return g.snapshot().Reason == "it stops after the step in hand" }, timeout, time.Millisecond)
	return receiveOne(g.t, g.yields)
}

func TestOnlyATurnThatYieldedIsToldToGoOn(t *testing.T) {
	for name, test := range map[string]struct {
		end  agent.TurnEnded
		want string
	}{
		"it yielded":              {agent.TurnEnded{Interrupted: true, Yielded: true}, "hello | " + goOnText},
		"it finished first":       {agent.TurnEnded{Answer: "done"}, "hello"},
		"the user interrupted it": {agent.TurnEnded{Interrupted: true}, "hello"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, team.ModeManual)
			request := g.pauseTurn()
			g.end(test.end)
			g.send("bob", "hello")
			require.NoError(t, g.team.UpdateMeta(t.Context(), func(m *team.Meta) error { m.Paused = ""; return nil }))
			bell.Nudge(g.runner.mail)
			assert.Equal(t, test.want, g.take())
			assert.Error(t, request.Err(), "the request is withdrawn")
		})
	}
}

func TestAnInterruptFailsIfTheTurnGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &host{run: &run{ctx: t.Context()}, member: team.Member{Kind: team.Model}, activity: team.Activity{InTurn: true}}
		require.ErrorContains(t, h.interrupt(&rig{}), "has not")

		time.AfterFunc(time.Second, func() { h.mu.Update(func() { h.activity.InTurn = false }) })
		assert.NoError(t, h.interrupt(&rig{}))
	})
}

func TestStatusSaysWhatAnInterruptedMemberWaitsFor(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.Report(agent.State{State: team.Working})
	g.end(agent.TurnEnded{Interrupted: true})
	assert.Equal(t, "interrupted: it waits for a message", g.snapshot().Reason)

	g.Report(agent.NeedsPrompt{Reason: "type in its pane"})
	g.send("bob", "go on")
	g.take()
	g.end(agent.TurnEnded{})
	assert.Equal(t, "type in its pane", g.snapshot().Reason, "a message does not do")

	g.Report(agent.NeedsPrompt{})
	assert.Empty(t, g.snapshot().Reason)
}
