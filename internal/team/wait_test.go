package team_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestAnEmptyListIsNotDoneInTheLeadsFirstTurn(t *testing.T) {
	t.Parallel()
	now := time.Now()
	first := team.Activity{State: team.Working, Since: now, Turn: 1, InTurn: true}
	for name, tc := range map[string]struct {
		lead   team.Activity
		waiter string
		waits  bool
	}{
		"it starts":              {team.Activity{State: team.Starting, Since: now}, "", true},
		"its prompt is due":      {team.Activity{State: team.Idle, Since: now, PromptDue: true}, "", true},
		"it is in the turn":      {first, "", true},
		"it is the waiter":       {first, team.Lead, false},
		"it has no prompt":       {team.Activity{State: team.Idle, Since: now}, "", false},
		"its prompt was no turn": {team.Activity{State: team.Idle, Since: now.Add(-team.TurnPatience), PromptDue: true}, "", false},
		"the turn has ended":     {team.Activity{State: team.Idle, Since: now, Turn: 1}, "", false},
		"a resume prompted it":   {team.Activity{State: team.Working, Since: now, Turn: 2, InTurn: true, OnPrompt: true}, "", true},
		"it is in a later turn":  {team.Activity{State: team.Working, Since: now, Turn: 2, InTurn: true}, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			c := teamtest.New(t)
			require.NoError(t, c.SaveActivity(team.Lead, tc.lead))
			ctx, cancel := context.WithCancel(t.Context())
			err := c.AwaitTasks(ctx, tc.waiter, func(team.Progress) { cancel() })
			assert.Equal(t, tc.waits, err != nil, err)
		})
	}
}
