package runner

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/supervisor/internal/agent"
)

const stalled = "no progress for over 10m"

// withVitals runs a test on a fake clock, with a lead of the given kind that has just begun a turn.
func withVitals(t *testing.T, kind team.Kind, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		crew := teamtest.New(t)
		r := &runner{team: crew.Team, family: &family{}, link: &link{status: Status{Up: true}}}
		g := &rig{t: t, team: crew.Team}
		g.host = newHost(r, &run{ctx: t.Context()}, Launch{Member: team.Member{Name: team.Lead, Kind: kind}, StallAfter: 10 * time.Minute})
		g.Report(agent.State{State: team.Working})
		test(g)
	})
}

// after returns what is published once so much time has passed.
func (g *rig) after(d time.Duration) team.Activity {
	time.Sleep(d)
	synctest.Wait()
	activity, err := g.team.Activity(team.Lead)
	require.NoError(g.t, err)
	return activity
}

func TestEachSignOfProgressEndsAStallAndPutsOffTheNext(t *testing.T) {
	withVitals(t, team.Model, func(g *rig) {
		for _, sign := range []agent.Event{agent.Progressed{}, agent.ToolCalled{ID: "1"}, agent.ToolEnded{ID: "1"}, agent.Said{Text: "so"}, agent.TokenUsage{}} {
			assert.Empty(t, g.after(9*time.Minute).Troubles)
			g.Report(agent.State{State: team.Working, Reason: "retrying"})
			g.Report(agent.MailSeen{})
			assert.Equal(t, stalled, g.after(time.Minute).Troubles.String())
			g.Report(sign)
			assert.Empty(t, g.after(0).Troubles, "%T", sign)
		}
	})
}

func TestAStreamingReplyCostsNoWrite(t *testing.T) {
	withVitals(t, team.Model, func(g *rig) {
		require.NoError(t, g.team.SaveActivity(team.Lead, team.Activity{Reason: "not written over"}))
		for range 30 {
			g.Report(agent.Progressed{})
			require.Equal(t, "not written over", g.after(time.Minute).Reason)
		}
	})
}

func TestOnlyAMemberAtWorkStalls(t *testing.T) {
	reports := func(e agent.Event) func(*rig) { return func(g *rig) { g.Report(e) } }
	works := reports(agent.State{State: team.Working})
	for name, tc := range map[string]struct{ wait, goOn func(*rig) }{
		"blocked": {reports(agent.State{State: team.Blocked}), works},
		"idle":    {reports(agent.TurnEnded{}), works},
		"failed":  {reports(agent.TurnEnded{Failure: "429"}), works},
		"a spawn": {reports(agent.ToolCalled{ID: "1", Tool: "spawn_teammate"}), reports(agent.ToolEnded{ID: "1", Outcome: team.CallDone})},
		"paused":  {func(g *rig) { g.notePause(true) }, func(g *rig) { g.notePause(false) }},
	} {
		withVitals(t, team.Model, func(g *rig) {
			g.after(9 * time.Minute)
			tc.wait(g)
			assert.False(t, g.vitals.alarm.Stop(), "%s: nothing is set to wake it", name)
			assert.Empty(t, g.after(time.Hour).Troubles, name)
			tc.goOn(g)
			assert.Empty(t, g.after(9*time.Minute).Troubles, name)
			assert.Equal(t, stalled, g.after(time.Minute).Troubles.String(), name)
		})
	}
	withVitals(t, team.Command, func(g *rig) { assert.Empty(t, g.after(time.Hour).Troubles, "a script is always working") })
}

func TestAContextBelongsToItsConversationAndItsLimitToItsModel(t *testing.T) {
	withVitals(t, team.Model, func(g *rig) {
		g.Report(agent.ContextLimit{Tokens: 100})
		g.Report(agent.ContextUsed{Tokens: 90})
		assert.Equal(t, "context 90% full", g.after(0).Troubles.String())
		g.Report(agent.ConversationChanged{ID: "cleared"})
		assert.Equal(t, team.ContextUse{Limit: 100}, g.after(0).Context)
		assert.Empty(t, g.after(0).Troubles)
		g.Report(agent.SettingsChanged{Model: "another"})
		assert.Zero(t, g.after(0).Context)
	})
}
