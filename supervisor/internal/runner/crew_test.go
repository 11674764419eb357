package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/bell"
	"ciurma/internal/team"
)

func TestAPromptWaitsForTheRestOfTheCrew(t *testing.T) {
	g := newRig(t, team.ModeManual)
	require.NoError(t, g.team.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.Forming = true
		return nil
	}))
	g.send(team.Lead, "build it")
	g.awaitDelay("the rest of the crew is starting")
	require.NoError(t, g.team.Formed(t.Context()))
	bell.Nudge(g.runner.mail)
	assert.Equal(t, "build it", g.take())
}
