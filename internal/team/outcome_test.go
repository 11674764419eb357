package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestARunThatWasKilledIsNotDone(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	v, err := c.View()
	require.NoError(t, err)
	v.Condition = team.TeamEnded
	require.Equal(t, team.RunDone, v.Verdict(team.TaskList{}).Outcome, "it was no run")

	c.BeginRun(v.Meta)
	assert.Equal(t, team.RunFailedf("the run was killed"), v.Verdict(team.TaskList{}))
	v.Condition = team.TeamRunning
	assert.Equal(t, team.RunDone, v.Verdict(team.TaskList{}).Outcome, "as it stands")
}
