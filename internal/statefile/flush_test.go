package statefile_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile"
	"ciurma/internal/testkit"
)

func TestContentIsFlushedBeforeItsName(t *testing.T) {
	readLog := testkit.CaptureLog(t)
	flushes := func() []string { return regexp.MustCompile(`form=\w+ file=\w+`).FindAllString(readLog(), -1) }
	path := filepath.Join(t.TempDir(), "folder", "state.json")
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))

	require.NoError(t, statefile.Persist(path, nil))
	assert.Equal(t, []string{"form=barrier file=state", "form=full file=folder"}, flushes())

	require.NoError(t, statefile.Write(path, nil))
	assert.Equal(t, []string{"form=barrier file=state", "form=barrier file=folder"}, flushes())

	require.NoError(t, statefile.Publish(path, nil))
	assert.Empty(t, flushes())

	require.NoError(t, statefile.Remove(path))
	assert.Equal(t, []string{"form=barrier file=folder"}, flushes())
}

func TestABarrierIsNotTrustedAcrossDrives(t *testing.T) {
	readLog := testkit.CaptureLog(t)
	file, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	defer file.Close()

	for folder, form := range map[string]string{t.TempDir(): "barrier", "/dev": "full", "/no/such/folder": "full"} {
		require.NoError(t, statefile.BarrierBefore(file, folder))
		assert.Contains(t, readLog(), "form="+form, folder)
	}
}
