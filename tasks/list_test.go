package tasks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMissingFolderIsAnEmptyList(t *testing.T) {
	l := listIn(t.TempDir())
	assert.Empty(t, all(t, l).Tasks)
	assert.EqualError(t, errOf(l.Claim("1", "alice", nil)), "task 1 not found")
	assert.NoDirExists(t, l.dir)
}

func TestAllIsInNumericOrderAndIgnoresOtherFiles(t *testing.T) {
	l := listOf(t)
	for _, id := range []string{"10", "9", "100", "007", "notes"} {
		save(t, l.path(id), `{"id":"`+id+`","status":"pending"}`)
	}
	s := all(t, l)
	var ids []string
	for _, task := range s.Tasks {
		ids = append(ids, task.ID)
	}
	assert.Equal(t, []string{"9", "10", "100"}, ids)
	assert.Empty(t, s.Damaged)
}

func TestAnIDIsNeverAPath(t *testing.T) {
	l := listOf(t, nil)
	outside := filepath.Join(filepath.Dir(l.dir), "1.json")
	save(t, outside, `{"id":"../1","status":"pending"}`)
	for _, id := range []string{"", "../1", "./1", "01", "+1", "1 ", "1\x00", "99999999999999999999"} {
		assert.ErrorIs(t, errOf(l.Get(id)), ErrNotFound, id)
		assert.ErrorIs(t, errOf(l.Claim(id, "alice", nil)), ErrNotFound, id)
		assert.ErrorIs(t, errOf(l.Delete(id)), ErrNotFound, id)
	}
	assert.FileExists(t, outside)
}

func TestOnlyUnfinishedTasksBlock(t *testing.T) {
	l := listOf(t, nil, nil, nil)
	require.NoError(t, errOf(l.Update("1", setStatus(Completed))))
	require.NoError(t, errOf(l.Claim("2", "alice", nil)))
	waiting := Task{BlockedBy: after("1", "2", "3", "9")}
	assert.Equal(t, after("2", "3"), l.Blockers(waiting))
	assert.Equal(t, after("2", "3"), all(t, l).Blockers(waiting))
}

func TestADamagedFileIsReportedHidesNothingAndStillBlocks(t *testing.T) {
	for name, tt := range map[string]struct{ saved, cause string }{
		"empty":          {"", "the file is empty"},
		"torn":           {"{\n\"id\": \"1\",", "line 2: unexpected end of JSON input"},
		"wrong type":     {"{\n\"id\": 1}", `line 2: unexpected JSON number in "id"`},
		"another's id":   {`{"id":"2","status":"completed"}`, `"id" is "2" and should be "1"`},
		"null":           {"null", `"id" is "" and should be "1"`},
		"unknown status": {`{"id":"1","status":"done"}`, `status "done" is not pending, in_progress or completed`},
		"too large":      {strings.Repeat(" ", maxFileSize+1), "the limit is 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			l := listOf(t, nil, after("1"))
			save(t, l.path("1"), tt.saved)

			s := all(t, l)
			require.Len(t, s.Damaged, 1)
			assert.ErrorContains(t, s.Damaged[0], l.path("1"))
			assert.ErrorContains(t, s.Damaged[0], tt.cause)
			require.Len(t, s.Tasks, 1)
			assert.Equal(t, after("1"), s.Blockers(s.Tasks[0]))
			assertRefused(t, errOf(l.Claim("2", "alice", nil)), "task 2 is blocked by 1")
			assert.ErrorContains(t, errOf(l.Update("1", setStatus(Completed))), tt.cause)
			assert.ErrorIs(t, errOf(l.Create(Task{Subject: "x", BlockedBy: after("1")})), ErrRefused)

			require.NoError(t, errOf(l.Delete("1")))
			assert.Empty(t, get(t, l, "2").BlockedBy)
		})
	}
}

// Allocations are the whole process's, so the test is not parallel.
func TestABlockerCostsNoMoreForHavingManyDependents(t *testing.T) {
	l, waiting := listOf(t), Task{BlockedBy: after("1")}
	write := func(status Status, dependents int) {
		data, err := encode(Task{ID: "1", Status: status, Blocks: slices.Repeat(after("22"), dependents)})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(l.path("1"), data, 0o600))
	}
	cost := func(dependents int) float64 {
		write(Completed, dependents)
		return testing.AllocsPerRun(10, func() { assert.Empty(t, l.Blockers(waiting)) })
	}
	few := cost(1)
	assert.LessOrEqual(t, cost(1000), few)

	write(Pending, 1000)
	assert.Equal(t, after("1"), l.Blockers(waiting))
}
