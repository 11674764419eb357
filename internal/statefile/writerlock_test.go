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
	lock := func(fn func() error) error { return WriterLocked(Writer{}, path, path+WriterLockSuffix, fn) }
	holder := crashtest.Start(t, "writer-lock", path)
	require.Equal(t, "paused", holder.Next(t))
	synctest.Test(t, func(t *testing.T) {
		assert.ErrorContains(t, lock(nothing), "has held it for over 12s")
	})

	holder.Kill()
	require.NoError(t, lock(nothing))
	assert.Equal(t, []string{"state.json"}, siblings(t, path))
}

func TestThoseBehindAStuckWriterDoNotEachWaitItOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path, start := fileWith(t, "")+WriterLockSuffix, time.Now()
		require.NoError(t, WriterLocked(Writer{}, path, path, func() error {
			for range 3 {
				assert.ErrorContains(t, WriterLocked(Writer{}, path, path, nothing), "has held it for over 12s")
			}
			return nil
		}))
		assert.Less(t, time.Since(start), lockTimeout+time.Second)
	})
}

func TestALongQueueForTheWriterLockIsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileWith(t, "") + WriterLockSuffix
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				assert.NoError(t, WriterLocked(Writer{}, path, path, func() error {
					time.Sleep(lockTimeout / 2)
					return nil
				}))
			})
		}
		writers.Wait()
	})
}

func TestAWriterWhoseFolderWasMovedLeavesTheNewLockAlone(t *testing.T) {
	path := fileWith(t, "") + WriterLockSuffix
	require.NoError(t, WriterLocked(Writer{}, path, path, func() error {
		require.NoError(t, os.Rename(path, filepath.Join(t.TempDir(), "moved")))
		return os.WriteFile(path, nil, 0o600)
	}))
	assert.FileExists(t, path)
}
