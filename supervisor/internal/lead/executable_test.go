package lead

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWritingOverTheInstalledProgramLeavesTheTeamsAlone(t *testing.T) {
	installed, pinned := filepath.Join(t.TempDir(), "cat"), filepath.Join(t.TempDir(), "cat")
	original, err := os.ReadFile("/bin/cat")
	require.NoError(t, err)
	require.NoError(t, copyExecutable("/bin/cat", installed))
	require.NoError(t, placeExecutable(installed, pinned))
	running := exec.Command(pinned)
	input, err := running.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, running.Start())
	defer func() { _, _ = input.Close(), running.Wait() }()

	if err := os.WriteFile(installed, []byte("the next release"), 0o700); err != nil {
		require.ErrorIs(t, err, syscall.ETXTBSY)
	}

	now, err := os.ReadFile(pinned)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(original, now), "the team's program has changed")
}
