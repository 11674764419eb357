package statefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func TestWriteReplacesTheFileWithAPrivateOne(t *testing.T) {
	for name, write := range map[string]func(string, []byte) error{"Write": Write, "Publish": Publish} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, "old and long")
			require.NoError(t, write(path, []byte("new")))

			assert.Equal(t, "new", contentOf(t, path))
			assert.Equal(t, []string{"state.json"}, siblings(t, path))
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.Equal(t, fs.FileMode(0o600), info.Mode())
		})
	}
}

func TestWriteDoesNotCreateTheFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gone", "state.json")
	err := Write(path, nil)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "write "+path+": no such file or directory")
}

func TestFullDiskLeavesTheOldFileAndNoTemp(t *testing.T) {
	path := fileWith(t, "old")
	child := crashtest.Start(t, "write-on-full-disk", path)

	assert.Equal(t, "error: write "+path+": file too large", child.Next(t))
	assert.Equal(t, "old", contentOf(t, path))
	assert.Equal(t, []string{"state.json"}, siblings(t, path))
}

func TestKilledWritersLeaveTheOldFileAndTempsDoNotPileUp(t *testing.T) {
	path := fileWith(t, "old")
	for range 3 {
		child := crashtest.Start(t, "half-write", path)
		require.Equal(t, "paused", child.Next(t))
		child.Kill()
	}
	assert.Equal(t, "old", contentOf(t, path))
	assert.Equal(t, []string{"state.json", "state.json.tmp.00000000"}, siblings(t, path))

	require.NoError(t, Write(path, []byte("new")))
	assert.Equal(t, "new", contentOf(t, path))
	assert.Equal(t, []string{"state.json"}, siblings(t, path))
}

func TestWriteLeavesALiveWritersTempAlone(t *testing.T) {
	path := fileWith(t, "old")
	require.Equal(t, "paused", crashtest.Start(t, "half-write", path).Next(t))

	require.NoError(t, Write(path, []byte("new")))
	assert.Equal(t, "new", contentOf(t, path))
	assert.Equal(t, "never published", contentOf(t, tempName(path, 0)))
}

func TestUnlockedWritersNeverShowAMixedFile(t *testing.T) {
	const size = 4096
	path := fileWith(t, strings.Repeat("z", size))
	var writers sync.WaitGroup
	for _, letter := range "abcdefgh" {
		writers.Go(func() {
			for range 50 {
				assert.NoError(t, Publish(path, []byte(strings.Repeat(string(letter), size))))
				if data, err := os.ReadFile(path); assert.NoError(t, err) && assert.Len(t, data, size) {
					assert.Equal(t, size, strings.Count(string(data), string(data[:1])))
				}
			}
		})
	}
	writers.Wait()
	assert.Equal(t, []string{"state.json"}, siblings(t, path))
}

func TestRemove(t *testing.T) {
	path := fileWith(t, "old")
	require.NoError(t, Remove(path))
	assert.NoFileExists(t, path)
	assert.ErrorIs(t, Remove(path), fs.ErrNotExist)
}
