package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/prose"
	"ciurma/internal/team/teamtest"
)

func TestWhatATeamLeftBelongsToOneEndOfIt(t *testing.T) {
	t.Parallel()
	const kept = "kept the worktree of ana"
	c := teamtest.New(t, "ana")
	assert.Equal(t, []string{prose.GoesOn(c.Team)}, prose.Parting(c.Team))
	require.NoError(t, c.End(t.Context()))
	c.SaveLeftovers([]string{kept})
	assert.Equal(t, append([]string{kept}, prose.Summary(c.Team)...), prose.Parting(c.Team))

	meta, err := c.Meta()
	require.NoError(t, err)
	require.NoError(t, c.Reopen(t.Context(), meta))
	require.NoError(t, c.End(t.Context()))
	assert.Equal(t, prose.Summary(c.Team), prose.Parting(c.Team))
}
