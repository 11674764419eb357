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

// withResultDue returns a team whose only task ana has completed, in a turn that goes on.
func withResultDue(t *testing.T, state team.State) *teamtest.Fixture {
	t.Helper()
	c := teamtest.New(t, "ana")
	require.NoError(t, c.SaveActivity("ana", team.Activity{State: state, Turn: 1, InTurn: true}))
	_, err := c.As("ana").Complete(t.Context(), c.Add("schema", team.Edit{}))
	require.NoError(t, err)
	return c
}

func TestWaitingForTheTasksWaitsForTheirResults(t *testing.T) {
	t.Parallel()
	c := withResultDue(t, team.Working)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	require.NoError(t, c.AwaitTasks(ctx, "", func(team.Progress) {}), "the tasks are completed, so this is no time-out")
	require.Error(t, ctx.Err(), "it did not wait")

	ctx, cancel = context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	settled := make(chan error)
	require.NoError(t, c.AwaitTasks(ctx, "", func(team.Progress) {
		go func() { settled <- c.As("ana").SettleResults(t.Context(), 1, "three tables") }()
	}))
	task, err := c.Task("1")
	require.NoError(t, <-settled)
	require.NoError(t, err)
	assert.Equal(t, "three tables", task.Notes.Result.Text)
	assert.NoError(t, ctx.Err(), "nothing woke it")
}

func TestNobodyWaitsForAResultThatIsNotAboutToCome(t *testing.T) {
	t.Parallel()
	for state, waiter := range map[team.State]string{team.Working: "ana", team.Blocked: "", team.Failed: ""} {
		c := withResultDue(t, state)
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		assert.NoError(t, c.AwaitTasks(ctx, waiter, func(team.Progress) {}))
		assert.NoError(t, ctx.Err(), state)
		cancel()
	}
}

func TestAKeptTaskCanProceedWhileTheLeadMaySpawnItsOwner(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	c.Add("schema", team.Edit{Owner: new("ana"), MayKeep: true})
	assert.ErrorContains(t, c.AwaitTasks(t.Context(), team.Lead, func(team.Progress) {}), "task 1 belongs to ana")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	assert.ErrorIs(t, c.AwaitTasks(ctx, "", func(team.Progress) { cancel() }), context.Canceled)
}
