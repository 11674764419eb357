package runner

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func (g *rig) reported() Status {
	g.runner.link.mu.Lock()
	defer g.runner.link.mu.Unlock()
	return g.runner.link.status
}

func TestANewConversationOwesWhatTheOldOneDid(t *testing.T) {
	g := newRig(t, team.ModeManual)
	require.NoError(t, g.team.SaveActivity(team.Lead, team.Activity{Turn: 7, InTurn: true}))
	g.hears("bob", "which port?")
	g.hears(team.Lead, "count the tables")
	g.end(agent.TurnEnded{Failure: "prompt is too long"})
	h := newHost(g.runner, g.run, Launch{Member: g.member.HandedOver(team.Setup{Handover: "h"}), GoOn: true})
	assert.True(t, h.untried)
	old, next := g.snapshot(), h.snapshot()
	assert.Equal(t, 7, next.Request)
	assert.Equal(t, old.Questions, next.Questions)
	assert.False(t, next.CutOff, "its first message says to go on")
}

func TestAHandOverStandsOnceItsModelHasAnswered(t *testing.T) {
	for name, sign := range map[string]agent.Event{"with a call": agent.ToolCalled{}, "in words": answer("done")} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, team.ModeManual)
			g.mu.Update(func() { g.untried = true })
			g.hears("bob", "which port?")
			assert.True(t, g.reported().Untried)
			g.Report(sign)
			assert.False(t, g.reported().Untried)
			require.Eventually(t, func() bool { return g.inbox("alice") == "" }, timeout, time.Millisecond)
			g.Report(agent.State{State: team.Working})
			g.end(agent.TurnEnded{Failure: "429"})
			assert.NoError(t, g.run.stopping.Err())
		})
	}
}

func TestAHandOverWhoseFirstRequestFailsEndsAndLeavesTheMail(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.mu.Update(func() { g.untried = true })
	g.hears("bob", "which port?")
	g.Report(agent.TurnEnded{Failure: "no such model"})
	require.ErrorContains(t, context.Cause(g.run.stopping), "its first request failed: no such model")
	g.close(Exit{})
	assert.Equal(t, "which port?", g.inbox("alice"))
	assert.Empty(t, g.inbox(team.Lead), "the supervisor tells of it")
}
