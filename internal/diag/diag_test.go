package diag

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLogIsOnePrivateFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Cleanup(func() { current.Store(nil) })
	require.NoError(t, Start("logs", "runner-ana"))
	require.NoError(t, Start("elsewhere", "again"))
	Log("delivered", slog.String("id", "m1\nforged"))
	Ignore("close a pane", errors.New("no server"))
	Ignore("label a pane", nil)

	assert.True(t, filepath.IsAbs(Dir()))
	files, err := filepath.Glob("*/*")
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.Contains(t, files[0], "-runner-ana-")
	info, err := os.Stat(files[0])
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	text, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Regexp(t, `^[^\n]* msg=start process=runner-ana [^\n]*\n[^\n]* msg=delivered id="m1\\nforged"\n[^\n]* action="close a pane" error="no server"\n$`, string(text))
}

func TestAFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	assert.ErrorContains(t, Start(filepath.Join(os.DevNull, "logs"), "send"), "set CIURMA_DEBUG to a folder that you can write")
	assert.False(t, On())
}

func TestItAllocatesNothingWhenOff(t *testing.T) {
	require.NoError(t, Start("", "send"))
	name, err := t.Name(), errors.New("lost")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		Log("delivered", slog.String("to", name), slog.Int("count", len(name)))
		Fallback(name, name)
		Ignore(name, err)
	}))
}
