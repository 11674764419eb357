package tasks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func TestGoroutinesLoseNoTaskAndNoDependency(t *testing.T) {
	const each = 10
	l := listOf(t, nil)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(l.dir, link))

	var writers sync.WaitGroup
	for _, list := range []*List{l, l, New(l.dir, l.journal+"2"), New(link, l.journal+"3")} {
		writers.Go(func() {
			for range each {
				assert.NoError(t, errOf(list.Create(Task{Subject: "work", BlockedBy: after("1")})))
			}
		})
	}
	writers.Wait()

	assert.Equal(t, 1+4*each, len(all(t, l).Tasks))
	assert.Equal(t, 4*each, len(get(t, l, "1").Blocks))
}

// overlap starts second while the callback of an Update of task 1 runs, and
// returns its error.
func overlap(t *testing.T, l *List, first func(*Task) error, second func() error) error {
	result := make(chan error, 1)
	require.NoError(t, errOf(l.Update("1", func(task *Task) error {
		go func() { result <- second() }()
		synctest.Wait()
		assert.Empty(t, result, "the second change should wait for the first")
		return first(task)
	})))
	return <-result
}

func TestAClaimWaitsForTheOneUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listOf(t, nil)
		err := overlap(t, l,
			func(task *Task) error { task.Owner = "alice"; return nil },
			func() error { return errOf(l.Claim("1", "bob", nil)) })
		assertRefused(t, err, "task 1 is already claimed by alice")
	})
}

func TestListsWithTheirOwnJournalsMakeNoCycle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listOf(t, nil, nil)
		other := New(l.dir, l.journal+"2")
		err := overlap(t, l, waitFor("2"), func() error { return errOf(other.Update("2", waitFor("1"))) })
		assertRefused(t, err, "task 2 cannot depend on task 1: that makes a cycle (2 -> 1 -> 2)")
	})
}

func TestRepairLeavesTheJournalOfAChangeUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listOf(t, nil, nil)
		repaired := make(chan error, 1)
		require.NoError(t, errOf(l.Update("1", func(*Task) error {
			require.NoError(t, l.writeJournal("1", after("2")))
			go func() { repaired <- l.Repair() }()
			synctest.Wait()
			assert.FileExists(t, l.journal)
			return nil
		})))
		assert.NoError(t, <-repaired)
	})
}

func TestACallerMayHoldAnyFlockOfItsOwn(t *testing.T) {
	for _, name := range []string{".", "..", ".lock", ".flock", "lock", "1.json", "../tasks.lock", "../journal.lock"} {
		l := listOf(t, nil)
		crashtest.Flock(t, filepath.Join(l.dir, name))
		assert.NoError(t, errOf(l.Create(Task{Subject: "work", BlockedBy: after("1")})), name)
	}
}

func TestCallbacksMayReadTheList(t *testing.T) {
	l := listOf(t, nil)
	read := func(task *Task) error {
		return errors.Join(errOf(l.All()), errOf(l.Get(task.ID)))
	}
	assert.NoError(t, errOf(l.Update("1", read)))
	assert.NoError(t, errOf(l.Claim("1", "alice", read)))
}

func TestAChangeInsideACallbackFailsAndDoesNotHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listOf(t, nil)
		_, err := l.Update("1", func(*Task) error { return errOf(l.Create(Task{Subject: "nested"})) })
		assert.ErrorContains(t, err, fmt.Sprintf("lock %s: ", l.dir))
		assert.ErrorContains(t, err, "has held it for over 12s")
	})
}
