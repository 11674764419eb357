package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor"
)

// This file imports nothing internal, as another program could not.
func TestAnotherProgramCanSteerATeam(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	ship, err := supervisor.OpenTeam(s.team.Root, "ship")
	require.NoError(t, err)
	me, err := supervisor.Caller(ship)
	require.NoError(t, err)
	// apidiff does not look inside these two, so their fields are held here.
	assert.Equal(t, supervisor.Actor{Team: supervisor.Team{Root: s.team.Root, Name: "ship"}, Name: "user", Person: true}, me)

	spawned, err := supervisor.Spawn(t.Context(), me, supervisor.SpawnRequest{Name: "wes", Agent: "worker"})
	require.NoError(t, err)
	assert.Equal(t, s.member("wes").Pane, spawned.Pane)
	_, err = supervisor.Spawn(t.Context(), me, supervisor.SpawnRequest{Name: "wes", Agent: "worker"})
	assert.True(t, supervisor.IsRefused(err))
	report, err := supervisor.Shutdown(t.Context(), me, supervisor.ShutdownRequest{Name: "wes"})
	require.NoError(t, err)
	assert.Equal(t, []string{"wes has stopped (shut down)"}, report)

	_, err = supervisor.Stop(t.Context(), me, s.Env, false)
	require.NoError(t, err)
	s.AwaitNoLeftovers()
}
