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

func (g *rig) unpause() {
	g.t.Helper()
	require.NoError(g.t, g.team.UpdateMeta(g.t.Context(), func(m *team.Meta) error { m.Paused = ""; return nil }))
	bell.Nudge(g.runner.mail)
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
			g.unpause()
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

// sendInterrupting sends alice a message of the user's or the lead's that interrupts.
func (g *rig) sendInterrupting(from, text string) {
	g.t.Helper()
	_, err := g.as(from).Send(g.t.Context(), []string{"alice"}, team.Letter{Text: text, Marks: team.Marks{Interrupts: true}})
	require.NoError(g.t, err)
	bell.Nudge(g.runner.mail)
}

func (g *rig) awaitDelay(reason string) {
	g.t.Helper()
	require.Eventually(g.t, func() bool { return g.snapshot().MailDelay == reason }, timeout, time.Millisecond)
}

var yielded = agent.TurnEnded{Interrupted: true, Yielded: true}

func TestAMessageThatInterruptsBeginsTheNextTurn(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.Report(agent.State{State: team.Working})
	g.sendInterrupting(team.Lead, "use v2")
	request := receiveOne(t, g.yields)
	g.send("bob", "hello")
	g.awaitDelay("its turn is being interrupted for a message")
	assert.Empty(t, g.given, "it would join the turn that it ends")

	g.end(yielded)
	assert.Error(t, request.Err(), "the request is withdrawn")
	assert.Equal(t, "use v2 | hello", g.take(), "with no word to go on")
	g.end(agent.TurnEnded{Answer: "Done in v2."})
	assert.Empty(t, g.given)
	assert.Empty(t, g.yields)
	assert.Contains(t, g.inbox(team.Lead), "Done in v2.")
	assert.NotContains(t, g.inbox(team.Lead), "interrupted")
	assert.NotContains(t, g.inbox(team.Lead), "(quiet)")
}

func TestAnIdleMemberIsNotInterrupted(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.sendInterrupting(team.User, "start over")
	assert.Equal(t, "start over", g.take())
	g.send("bob", "hello")
	assert.Equal(t, "hello", g.take())
	assert.Empty(t, g.yields, "nor is the turn that the message began")
}

func TestATurnThatTheUserTakesOverJustGetsTheMessage(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.Report(agent.State{State: team.Working})
	g.sendInterrupting(team.Lead, "use v2")
	request := receiveOne(t, g.yields)
	g.Report(agent.Prompted{Text: "and the docs"})
	assert.Equal(t, "use v2", g.take())
	assert.Error(t, request.Err())
}

func TestAMessageThatAwaitsApprovalInterruptsNothing(t *testing.T) {
	g := newRig(t, team.ModeBypass)
	require.NoError(t, g.team.SaveActivity(team.Lead, team.Activity{Mode: team.ModeManual}))
	g.Report(agent.State{State: team.Working})
	g.sendInterrupting(team.Lead, "use v2")
	g.awaitDelay("mail from team-lead waits for approval")
	assert.Empty(t, g.yields)

	g.answers <- agent.Decision{Allow: true}
	receiveOne(t, g.yields)
	g.end(yielded)
	assert.Equal(t, "use v2", g.take())
}

func TestAPauseHoldsAMessageThatInterrupts(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.pauseTurn()
	g.end(yielded)
	g.Report(agent.State{State: team.Working}) // a turn of the user's
	g.sendInterrupting(team.Lead, "use v2")
	g.end(agent.TurnEnded{})
	g.unpause()
	assert.Equal(t, "use v2", g.take())
	assert.Empty(t, g.yields)
}

func TestAnIdleMemberShowsThatItHasJobs(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.Report(agent.State{State: team.Working})
	g.end(agent.TurnEnded{Background: "running 1 shell in the background"})
	assert.True(t, g.snapshot().HasJobs)
	g.Report(agent.State{State: team.Idle})
	assert.False(t, g.snapshot().HasJobs)
}
