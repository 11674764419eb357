package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestInARunASlowStartIsNoDialog(t *testing.T) {
	g := newRig(t, team.ModeManual)
	announces := func(state agent.State) (announced bool) {
		g.Report(state)
		g.mu.Update(func() { announced = g.unannounce != nil })
		return announced
	}
	slow := agent.State{State: team.Blocked, Reason: "slow to start", Slow: true}
	assert.True(t, announces(slow))

	g.Report(agent.State{State: team.Idle})
	g.mu.Update(func() { g.unattended = true })
	assert.False(t, announces(slow))
	assert.True(t, announces(agent.State{State: team.Blocked, Reason: "trust this folder?"}))
}
