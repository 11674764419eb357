package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestADialogWithNoRequestIsAnnounced(t *testing.T) {
	g := newRig(t, team.ModeManual)
	g.Report(agent.State{State: team.Blocked, Reason: "permission: Bash"})
	answered := make(chan agent.Decision)
	go func() {
		decision, _ := g.Ask(t.Context(), agent.Request{Kind: agent.Permission, Tool: "Bash"})
		answered <- decision
	}()
	assert.Equal(t, "Bash", receiveOne(t, g.asks).Request.Tool)
	g.answers <- agent.Decision{Allow: true}
	receiveOne(t, answered)

	g.Report(agent.State{State: team.Blocked, Reason: "dialog: auto mode"})
	announced := receiveOne(t, g.asks).Request
	assert.Equal(t, agent.Question, announced.Kind)
	assert.JSONEq(t, `{"message": "dialog: auto mode"}`, string(announced.Input), "the first is not announced again")
}

func TestADialogThatOutlastsARequestIsAnnounced(t *testing.T) {
	g := newRig(t, team.ModeManual)
	go g.Ask(t.Context(), agent.Request{Kind: agent.Permission, Tool: "Bash"}) //nolint:errcheck // it is answered below
	receiveOne(t, g.asks)
	g.Report(agent.State{State: team.Blocked, Reason: "dialog open"})
	g.answers <- agent.Decision{Allow: true}
	assert.Equal(t, agent.Question, receiveOne(t, g.asks).Request.Kind)
}

func TestARunDoesNotTakeASlowStartForADialog(t *testing.T) {
	late := agent.State{State: team.Blocked, Late: true}
	assert.Equal(t, lateStartDelay, (&host{agent: late, unattended: true}).announceDelay())
	assert.Equal(t, askDelay, (&host{agent: late}).announceDelay(), "a user can go and look")
	assert.Equal(t, askDelay, (&host{agent: agent.State{State: team.Blocked}, unattended: true}).announceDelay())
}
