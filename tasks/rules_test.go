package tasks

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARefusedChangeSaysWhyAndWritesNothing(t *testing.T) {
	l := listOf(t, nil, after("1"), after("2"), nil)
	require.NoError(t, errOf(l.Claim("1", "alice", nil)))
	require.NoError(t, errOf(l.Update("4", setStatus(Completed))))
	before := filesOf(t, l)
	edit := func(change func(*Task)) error {
		return errOf(l.Update("1", func(t *Task) error { change(t); return nil }))
	}

	for _, tt := range []struct {
		err  error
		want string
	}{
		{errOf(l.Claim("1", "bob", nil)), "task 1 is already claimed by alice"},
		{errOf(l.Claim("2", "bob", nil)), "task 2 is blocked by 1"},
		{errOf(l.Claim("4", "bob", nil)), "task 4 is already completed"},
		{errOf(l.Claim("2", "", nil)), "a claim on task 2 needs an owner"},
		{errOf(l.Update("2", setStatus(InProgress))), "task 2 is blocked by 1"},
		{errOf(l.Update("2", setStatus("done"))), `status "done" is not pending, in_progress or completed`},
		{errOf(l.Update("1", waitFor("1"))), "task 1 cannot depend on itself"},
		{errOf(l.Update("1", waitFor("4", "9"))), "cannot depend on a missing task: task 9 not found"},
		{errOf(l.Update("1", waitFor("4", "3"))), "task 1 cannot depend on task 3: that makes a cycle (1 -> 3 -> 2 -> 1)"},
		{edit(func(t *Task) { t.ID = "7" }), "the id of task 1 cannot change"},
		{edit(func(t *Task) { t.Blocks[0] = "4" }), "to make a task wait for task 1, change the task that waits"},
		{edit(func(t *Task) { t.Subject = "" }), "a task needs a subject"},
		{errOf(l.Create(Task{Subject: " "})), "a task needs a subject"},
		{errOf(l.Create(Task{ID: "5", Subject: "x"})), `task id "5" was not reserved`},
		{errOf(l.Create(Task{Subject: "x", BlockedBy: after("1", "9")})), "cannot depend on a missing task: task 9 not found"},
		{
			errOf(l.Create(Task{Subject: strings.Repeat("x", maxFileSize)})),
			"task 5 would be too large: the limit is 1 MiB; put the details in a file and give its path",
		},
	} {
		assertRefused(t, tt.err, tt.want)
	}
	assert.Equal(t, before, filesOf(t, l))
	assert.NoFileExists(t, l.journal)
}

func TestABlockedTaskCanBeAssignedAndOnlyItsOwnerClaimsIt(t *testing.T) {
	l := listOf(t, nil, after("1"))
	require.NoError(t, errOf(l.Update("2", func(t *Task) error { t.Owner = "alice"; return nil })))
	require.NoError(t, errOf(l.Update("1", setStatus(Completed))))

	assertRefused(t, errOf(l.Claim("2", "bob", nil)), "task 2 is already claimed by alice")
	claimed, err := l.Claim("2", "alice", nil)
	require.NoError(t, err)
	assert.Equal(t, InProgress, claimed.Status)
	assert.Equal(t, get(t, l, "2"), claimed)
}

func TestClaimingOnesOwnTaskAgainWritesNothing(t *testing.T) {
	l := listOf(t)
	save(t, l.path("1"), `{"id":"1","owner":"alice","status":"in_progress"}`)
	before := filesOf(t, l)
	require.NoError(t, errOf(l.Claim("1", "alice", nil)))
	assert.Equal(t, before, filesOf(t, l))
}

func TestAClaimsCheckMayRefuseOrAnnotate(t *testing.T) {
	l := listOf(t, nil)
	require.ErrorIs(t, errOf(l.Claim("1", "alice", func(*Task) error { return assert.AnError })), assert.AnError)

	require.NoError(t, errOf(l.Claim("1", "bob", func(task *Task) error {
		assert.Empty(t, task.Owner)
		task.Metadata["spawn"] = []byte("7")
		return nil
	})))
	assert.Equal(t, "7", string(get(t, l, "1").Metadata["spawn"]))
}

func TestAClaimWaitsForAnOutsideWriterAndLosesToIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listOf(t, nil)
		require.NoError(t, os.Mkdir(l.path("1")+".lock", 0o755))
		result := make(chan error)
		go func() { result <- errOf(l.Claim("1", "bob", nil)) }()

		synctest.Wait()
		save(t, l.path("1"), `{"id":"1","owner":"claude","status":"in_progress"}`)
		require.NoError(t, os.Remove(l.path("1")+".lock"))
		assertRefused(t, <-result, "task 1 is already claimed by claude")
	})
}

func TestACycleMadeOutsideCanBeJoinedAndBroken(t *testing.T) {
	l := listOf(t, nil, after("1"), nil)
	save(t, l.path("1"), `{"id":"1","status":"pending","blocks":["2"],"blockedBy":["2"]}`)

	require.NoError(t, errOf(l.Update("3", waitFor("2"))))
	require.NoError(t, errOf(l.Update("1", waitFor())))
	assert.NoError(t, errOf(l.Claim("1", "alice", nil)))
}

func TestADependencyMustFitInBothFiles(t *testing.T) {
	l := listOf(t, nil)
	room := maxFileSize - len(filesOf(t, l)["1.json"])
	require.NoError(t, errOf(l.Update("1", func(t *Task) error { t.Description = strings.Repeat("x", room); return nil })))
	assert.ErrorContains(t, errOf(l.Create(Task{Subject: "x", BlockedBy: after("1")})), "task 1 would be too large")
}
