package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// proposed returns a member in plan mode whose turn has ended with a plan.
func proposed(t *testing.T, name string) *rig {
	spec := inMode(team.ModePlan)
	spec.Member.Name = name
	r := newRig(t, spec)
	r.start("first", "readOnly")
	assert.Contains(t, r.server.serve("thread/settings/update", "{}"), `{"mode":"plan","settings":{"model":"m","reasoning_effort":"low"}}`)
	r.takeRecap()
	r.Await(agent.Ready{})
	r.begin("1")
	r.complete("plan", "Sail north.")
	r.end("1", "completed")
	return r
}

func TestAnApprovedPlanIsCarriedOutBeforeAnyMail(t *testing.T) {
	r := proposed(t, "alice")
	ask := r.NextAsk()
	assert.Equal(t, agent.Plan, ask.Kind)
	assert.JSONEq(t, `{"plan": "Sail north."}`, string(ask.Input))
	assert.Contains(t, r.shown("Sail north."), "turn/completed", "the screen would open a dialog of its own")
	r.Await(agent.State{State: team.Blocked, Reason: "its plan waits for review"})

	r.deliver("a")
	ask.Decide <- agent.Decision{Allow: true, Mode: team.ModeAcceptEdits}
	assert.JSONEq(t, `{"threadId": "first", "permissions": ":workspace", "approvalPolicy": "on-request", "approvalsReviewer": "user",
		"collaborationMode": {"mode": "default", "settings": {"model": "m", "reasoning_effort": "low"}}}`, r.server.serve("thread/settings/update", "{}"))
	assert.Contains(t, r.accept("2").text(), "approved")
	r.begin("2")
	assert.Contains(t, r.accept("2").text(), "text of a")
}

func TestARejectedPlanStaysInPlanMode(t *testing.T) {
	r := proposed(t, "alice")
	r.NextAsk().Decide <- agent.Decision{Reason: "mind the ice"}
	assert.Contains(t, r.accept("2").text(), "mind the ice")
}

func TestATurnBegunInThePaneWithdrawsThePlan(t *testing.T) {
	r := proposed(t, "alice")
	ask := r.NextAsk()
	r.begin("2")
	agenttest.Receive(t, ask.Withdrawn, "the plan to be withdrawn")
	r.complete("userMessage", "")
	r.end("2", "completed")
	r.Await(agent.TurnEnded{})
}

func TestAnInterruptWithdrawsThePlan(t *testing.T) {
	r := proposed(t, "alice")
	ask := r.NextAsk()
	assert.NoError(t, r.session.Interrupt(t.Context()))
	agenttest.Receive(t, ask.Withdrawn, "the plan to be withdrawn")
	r.Await(agent.TurnEnded{Interrupted: true})
}

func TestTheLeadsPlanIsLeftToItsOwnDialog(t *testing.T) {
	r := proposed(t, team.Lead)
	assert.NotContains(t, r.shown("Sail north."), "turn/completed")
	r.Await(agent.TurnEnded{})
	assert.False(t, r.HasAsk())
}
