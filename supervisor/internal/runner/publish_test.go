package runner

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/supervisor/internal/agent"
)

func (g *rig) published() team.Recent {
	activity, err := g.team.Activity("alice")
	assert.NoError(g.t, err)
	return activity.Recent
}

func TestAToolCallDoesNotWaitForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crew := teamtest.New(t)
		g := &rig{t: t, team: crew.Team}
		g.host = &host{runner: &runner{family: &family{}}, actor: crew.AddMember("alice", team.Model), activity: team.Activity{Answering: true}}
		g.Report(agent.ToolCalled{ID: "1", Tool: "Read"})
		g.Report(agent.ToolEnded{ID: "1", Outcome: team.CallDone})
		g.Report(agent.ToolCalled{ID: "2", Tool: "Bash", Detail: "npm test"})
		assert.Empty(t, g.published())
		time.Sleep(time.Second)
		assert.Equal(t, "Bash: npm test", g.published().Line())

		g.Report(agent.ToolEnded{ID: "2", Outcome: team.CallFailed})
		time.Sleep(time.Second)
		assert.Equal(t, "Bash: npm test (failed)", g.published().Line())
	})
}

func TestNoCallOutlastsItsTurnOrItsRun(t *testing.T) {
	g := newRig(t, team.ModeManual)
	for _, end := range []func(){func() { g.Report(agent.TurnEnded{Interrupted: true}) }, func() { g.close(Exit{}) }} {
		g.Report(agent.State{State: team.Working})
		g.Report(agent.ToolCalled{Tool: "Bash", Detail: "sleep 9"})
		end()
		assert.Equal(t, "Bash: sleep 9 (unfinished)", g.published().Line())
	}
}
