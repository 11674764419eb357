package statefile

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func isHeld(t *testing.T, path string) bool {
	t.Helper()
	held, err := IsHeld(path)
	assert.NoError(t, err)
	return held
}

func TestHoldLastsAsLongAsTheProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "alive")
	assert.False(t, isHeld(t, path))
	assert.NoFileExists(t, path)

	child := crashtest.Start(t, "hold", path)
	require.Equal(t, "paused", child.Next(t))
	assert.True(t, isHeld(t, path))
	_, err := Hold(path)
	require.ErrorIs(t, err, ErrHeld)

	child.Kill()
	assert.False(t, isHeld(t, path))
}

func TestHoldOutwaitsAProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileWith(t, "")
		probe := flock.New(path)
		require.NoError(t, probe.RLock())
		assert.False(t, isHeld(t, path), "a probe is not a holder")
		result := make(chan *Held)
		go func() {
			held, err := Hold(path)
			assert.NoError(t, err)
			result <- held
		}()

		synctest.Wait()
		require.NoError(t, probe.Close())
		held := <-result
		defer held.Release()
		assert.True(t, isHeld(t, path))
	})
}

func TestIntactEndsWhenOthersCannotSeeTheLock(t *testing.T) {
	for name, end := range map[string]func(*Held, string) error{
		"released": func(h *Held, _ string) error { h.Release(); return nil },
		"deleted":  func(_ *Held, path string) error { return os.Remove(path) },
		"replaced": func(_ *Held, path string) error { return Publish(path, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, "")
			held, err := Hold(path)
			require.NoError(t, err)
			defer held.Release()
			require.True(t, held.Intact())

			require.NoError(t, end(held, path))
			assert.False(t, held.Intact())
			assert.False(t, isHeld(t, path))
		})
	}
}

func TestIsHeldSaysWhenItCannotTell(t *testing.T) {
	_, err := IsHeld(filepath.Join(fileWith(t, ""), "alive"))
	assert.ErrorContains(t, err, "not a directory")
}
