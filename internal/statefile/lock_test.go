package statefile

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/poll"
	"ciurma/internal/statefile/crashtest"
)

func TestLockedExcludesGoroutines(t *testing.T) {
	for name, last := range map[string]func(string) error{
		"the lock file stays":      func(string) error { return nil },
		"each holder deletes it":   os.Remove,
		"each holder swaps it out": func(path string) error { return Publish(path, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "lock")
			var inside atomic.Int32
			var workers sync.WaitGroup
			for range 8 {
				workers.Go(func() {
					for range 25 {
						assert.NoError(t, Locked(t.Context(), path, func() error {
							assert.EqualValues(t, 1, inside.Add(1))
							assert.True(t, isHeld(t, path))
							inside.Add(-1)
							return last(path)
						}))
					}
				})
			}
			workers.Wait()
		})
	}
}

func TestLockedReturnsTheCallbacksErrorAndUnlocks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	assert.Same(t, assert.AnError, Locked(t.Context(), path, func() error { return assert.AnError }))
	assert.False(t, isHeld(t, path))
}

func TestLockedDoesNotCreateTheFolder(t *testing.T) {
	assert.ErrorIs(t, Locked(t.Context(), filepath.Join(t.TempDir(), "gone", "lock"), nothing), fs.ErrNotExist)
}

func TestLocksDieWithTheirHolder(t *testing.T) {
	target := fileWith(t, "")
	lock := target + ".flock"
	child := crashtest.Start(t, "lock", lock, target)
	require.Equal(t, "paused", child.Next(t))
	require.True(t, isHeld(t, lock))
	child.Kill()

	require.True(t, Writer{inTeam: true}.mayBreak(target+".lock", 0), "the lock directory should be known as a dead process's")
	require.NoError(t, Locked(t.Context(), lock, func() error { return DirLocked(target, nothing) }))
	assert.NoDirExists(t, target+".lock")
}

func TestAWaitForAStuckHolderEndsAndNamesIt(t *testing.T) {
	target := fileWith(t, "")
	lock := target + ".flock"
	child := crashtest.Start(t, "lock", lock, target)
	require.Equal(t, "paused", child.Next(t))
	holder := fmt.Sprintf("process %d (", holderPID(lock))
	assert.NotContains(t, []int{0, os.Getpid()}, holderPID(lock))

	before := runtime.NumGoroutine()
	for range 20 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		err := Locked(ctx, lock, nothing)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorContains(t, err, holder)
	}
	assert.True(t, poll.For(time.Minute, time.Millisecond, func() bool { return runtime.NumGoroutine() <= before+1 }), "one wait at most stays in the kernel")

	child.Kill()
	require.NoError(t, Locked(t.Context(), lock, nothing), "the wait that was given up lets the lock go")
	assert.Zero(t, holderPID(lock))
}
