package team_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
)

// writeTasks writes tasks 1 to n as another program would. fields gives the rest of each one's object.
func writeTasks(c *teamtest.Fixture, n int, fields func(id int) string) {
	for id := 1; id <= n; id++ {
		c.Write(fmt.Sprintf("tasks/shop/%d.json", id), fmt.Sprintf(`{"id": "%d", "subject": "chore", %s}`, id, fields(id)))
	}
}

func allocations(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs - before.Mallocs)
}

// Allocations stand in for time, since they do not vary with the machine's load.
// They are the whole process's, so the test is not parallel.
func TestCostGrowsNoFasterThanTheList(t *testing.T) {
	const files = `"metadata": {"ciurma": {"files": ["src/%v/**"]}}`
	for name, job := range map[string]func(c *teamtest.Fixture, n int) func(){
		"a claim when one task has the files of all": func(c *teamtest.Fixture, n int) func() {
			writeTasks(c, n, func(int) string { return fmt.Sprintf(`"status": "pending", `+files, "all") })
			// No claim, which would read the list: how much of it is read again depends on the files' age.
			writeTasks(c, 1, func(int) string { return fmt.Sprintf(`"owner": "ana", "status": "in_progress", `+files, "all") })
			return func() { assert.ErrorIs(t, claim(t, c.As("bo"), ""), team.ErrNothingToClaim) }
		},
		"the list when half of it is in progress": func(c *teamtest.Fixture, n int) func() {
			writeTasks(c, n, func(id int) string {
				return fmt.Sprintf(`"owner": "ana", "status": %q, `+files, []string{"pending", "in_progress"}[id%2], id)
			})
			return func() {
				_, err := c.Tasks()
				assert.NoError(t, err)
			}
		},
		"the list while a change to all of it is in the journal": func(c *teamtest.Fixture, n int) func() {
			writeTasks(c, n, func(int) string { return `"status": "pending"` })
			c.Write("ciurma/shop/tasks.journal", `{"task": "0", "peers": [`+strings.Repeat(`"11", `, 10*n)+`"1"]}`)
			return func() {
				_, err := c.Tasks()
				assert.NoError(t, err)
			}
		},
		"releasing a member's tasks": func(c *teamtest.Fixture, n int) func() {
			writeTasks(c, n, func(int) string { return `"owner": "ana", "status": "pending"` })
			return func() {
				released, _ := c.ReleaseTasks("ana")
				assert.Len(t, released, n)
			}
		},
		"completing what all of a member's tasks wait for": func(c *teamtest.Fixture, n int) func() {
			c.Add("first", team.Edit{})
			for range n / 2 {
				_, err := c.As("ana").AddTask(t.Context(), team.Edit{Subject: new("next"), Owner: new("ana"), After: list("1")})
				require.NoError(t, err)
			}
			return func() { assert.NoError(t, complete(t, c.User(), "1")) }
		},
	} {
		small, large := job(teamtest.New(t, "ana", "bo"), 10), job(teamtest.New(t, "ana", "bo"), 100)
		assert.Less(t, allocations(large)/allocations(small), 12.0, name)
	}
}

func TestAListThatWasReadBeforeShowsWhatOtherProgramsDidSince(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	writeTasks(c, 60, func(int) string { return `"status": "pending"` })
	for range 4 {
		for _, owner := range []string{"ana", "bo"} {
			c.Write("tasks/shop/7.json", fmt.Sprintf(`{"id": "7", "owner": %5q, "status": "in_progress", "metadata": {"ciurma": {"files": ["a"]}}}`, owner))
			assert.Equal(t, owner == "ana", c.As("ana").MayEdit(c.Dir+"/a") == nil)
		}
	}

	// A writer died after it had made task 2 wait for task 1, and before it told task 1.
	c.Write("ciurma/shop/tasks.journal", `{"task": "2", "peers": ["1"]}`)
	c.Write("tasks/shop/2.json", `{"id": "2", "status": "pending", "blockedBy": ["1"]}`)
	c.Write("tasks/shop/3.json", `[]`)
	all, err := c.Tasks()
	require.NoError(t, err)
	assert.Equal(t, []string{"2"}, all.Tasks[0].Blocks)
	assert.Equal(t, []string{"1"}, all.Tasks[1].Blockers)
	assert.Len(t, all.Damaged, 1)

	// The dependency is taken back, so the repair has nothing to write to task 1.
	c.Write("tasks/shop/2.json", `{"id": "2", "status": "pending"}`)
	c.Add("next", team.Edit{})
	all, err = c.Tasks()
	require.NoError(t, err)
	assert.Empty(t, all.Tasks[0].Blocks)
}

func TestAClaimThatLosesARaceForFilesTriesNoOtherTaskOnThem(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana", "bo")
	for range 3 {
		c.Add("chore", team.Edit{Files: list("src/**")})
	}
	free := c.Add("docs", team.Edit{Files: list("docs/**")})
	bo, mend := c.As("bo"), c.BreakWrites()
	bo.OnWriteFailure = func(error) { // bo has read the list, and has yet to take the lock
		mend()
		require.NoError(t, claim(t, c.As("ana"), "1"))
		c.Write("tasks/shop/3.json", "an attempt on this one fails the claim")
	}
	task, err := bo.Claim(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, free, task.ID)
}
