package team_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

func TestWaitDoesNotJudgeHalfACrew(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	require.NoError(t, c.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Forming = true
		return nil
	}))
	ctx, cancel := context.WithCancel(t.Context())
	assert.ErrorContains(t, c.AwaitTasks(ctx, "", func(team.Progress) { cancel() }), "the crew is still starting")
	require.NoError(t, c.User().Pause(t.Context(), "lunch"))
	assert.ErrorContains(t, c.AwaitTasks(ctx, "", func(team.Progress) {}), "the crew is still starting", "nor one that is paused")

	require.NoError(t, c.Formed(t.Context()))
	assert.NoError(t, c.AwaitTasks(t.Context(), "", func(team.Progress) {}))
}
