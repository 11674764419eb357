package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func TestANewCapAtResumeEndsThePauseOfTheOldOne(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	require.NoError(t, s.team.UpdateMeta(t.Context(), func(m *team.Meta) error {
		m.MaxTokens, m.FormerTokens.Input = 100, 500
		return nil
	}))
	s.awaitTeam(team.TeamPaused)
	resumeWith := func(limit string) string {
		s.Must("stop")
		s.Must("resume", "--detach", "--max-tokens", limit)
		return s.Must("status")
	}

	assert.Contains(t, resumeWith("200"), "500 tokens of its cap of 200")
	assert.Contains(t, resumeWith("1M"), "team ship: running")
	s.Must("pause")
	assert.Contains(t, resumeWith("2M"), "paused by user", "a pause that was asked for stays")
}
