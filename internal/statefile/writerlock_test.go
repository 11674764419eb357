package statefile

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func TestTheWriterLockLastsAsLongAsItsHolder(t *testing.T) {
	path := fileWith(t, "")
	lock := func(fn func() error) error { return WriterLocked(path, path+WriterLockSuffix, fn) }
	holder := crashtest.Start(t, "writer-lock", path)
	require.Equal(t, "paused", holder.Next(t))
	synctest.Test(t, func(t *testing.T) {
		assert.ErrorContains(t, lock(nothing), "lock "+path+": another writer has held it for 12s")
	})

	holder.Kill()
	require.NoError(t, lock(nothing))
	assert.Equal(t, []string{"state.json"}, siblings(t, path))
}

func TestALongQueueForTheWriterLockIsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileWith(t, "") + WriterLockSuffix
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				assert.NoError(t, WriterLocked(path, path, func() error {
					err := os.Chtimes(path, time.Time{}, time.Now()) // The kernel is not on the test's clock.
					time.Sleep(lockTimeout / 2)
					return err
				}))
			})
		}
		writers.Wait()
	})
}

func TestAWriterWhoseFolderWasMovedLeavesTheNewLockAlone(t *testing.T) {
	path := fileWith(t, "") + WriterLockSuffix
	require.NoError(t, WriterLocked(path, path, func() error {
		require.NoError(t, os.Rename(path, filepath.Join(t.TempDir(), "moved")))
		return os.WriteFile(path, nil, 0o600)
	}))
	assert.FileExists(t, path)
}
