package runner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// completeTask has a member that is in a turn complete a new task without a result.
// If next is not empty, that member has a task after it.
func (g *rig) completeTask(name, next string) (id string) {
	g.t.Helper()
	task, err := g.as(team.User).AddTask(g.t.Context(), team.Edit{Subject: new("first")})
	require.NoError(g.t, err)
	_, err = g.as(team.User).AddTask(g.t.Context(), team.Edit{Subject: new("second"), After: &[]string{task.ID}, Owner: &next})
	require.NoError(g.t, err)
	_, err = g.as(name).Complete(g.t.Context(), task.ID)
	require.NoError(g.t, err)
	return task.ID
}

func TestWhichTurnsAnswerBecomesTheResult(t *testing.T) {
	for name, test := range map[string]struct {
		first agent.TurnEnded
		want  string
	}{
		"the one that completed it":  {agent.TurnEnded{Answer: "first"}, "first"},
		"the retry of a failure":     {agent.TurnEnded{Failure: "429"}, "second"},
		"the one after a pause":      {agent.TurnEnded{Answer: "half", Interrupted: true, Yielded: true}, "second"},
		"none after an interruption": {agent.TurnEnded{Answer: "half", Interrupted: true}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, team.ModeManual)
			g.Report(agent.State{State: team.Working})
			id := g.completeTask("alice", "")
			g.end(test.first)
			g.Report(agent.State{State: team.Working})
			g.end(agent.TurnEnded{Answer: "second"})
			task, err := g.team.Task(id)
			require.NoError(t, err)
			assert.Equal(t, test.want, task.Notes.Result.Text)
			assert.Zero(t, task.Notes.Result.DueTurn)
		})
	}
}

func TestAReadyNoticeWaitsAMomentForTheResult(t *testing.T) {
	g := newRig(t, team.ModeManual)
	require.NoError(t, g.team.SaveActivity("bob", team.Activity{Turn: 1, InTurn: true}))
	g.completeTask("bob", "alice")
	bell.Nudge(g.runner.mail)
	g.awaitDelay("task 2 waits a moment for the result of task 1")

	mail, err := g.team.Mail("alice")
	require.NoError(t, err)
	found := time.Now()
	list := []pending{{Mail: mail[0], foundAt: found}}
	g.awaitResults(list)
	assert.Equal(t, time.Second, sortMail(list, team.Idle, false, found.Add(team.ResultWait-time.Second)).again)
	assert.Equal(t, mail, sortMail(list, team.Idle, false, found.Add(team.ResultWait)).due, "bob's turn may go on for hours")
	assert.Len(t, sortMail(append(list, pending{}), team.Idle, false, found).due, 2, "other mail does not wait")

	require.NoError(t, g.as("bob").SettleResults(t.Context(), 1, "three tables"))
	bell.Nudge(g.runner.mail)
	assert.Contains(t, g.take(), "Your task 2 is ready now: second\nresult of task 1, from bob:\n> three tables")

	list = []pending{{Mail: mail[0], foundAt: found}}
	g.awaitResults(list)
	assert.Empty(t, sortMail(list, team.Idle, false, found).due, "the notice without the result, read just before it was replaced")
}
