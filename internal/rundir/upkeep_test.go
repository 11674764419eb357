package rundir

import (
	"io/fs"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func opened(t *testing.T) *Claim {
	t.Helper()
	claim, err := Open()
	require.NoError(t, err)
	t.Cleanup(claim.Close)
	return claim
}

func TestRefreshMarksFilesAsReadOnceADay(t *testing.T) {
	claim := opened(t)
	file, old := claim.File("watched"), time.Now().Add(-refreshAfter-time.Hour)
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, os.Chtimes(claim.LockFile(), old, old))
	refreshes := func() bool {
		require.NoError(t, os.Chtimes(file, old, old))
		claim.Refresh()
		var stat unix.Stat_t
		require.NoError(t, unix.Stat(file, &stat))
		assert.Equal(t, old.Unix(), stat.Mtim.Sec, "an agent that watches it sees no change")
		return stat.Atim.Sec > old.Unix()
	}

	assert.True(t, refreshes())
	assert.False(t, refreshes())
}

func TestRestoreBringsBackAllThatIsKept(t *testing.T) {
	claim := opened(t)
	inner, script, signal := claim.File("run"), claim.File("run/sh"), claim.File("run/signal")
	require.NoError(t, os.Mkdir(inner, 0o700))
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh"), 0o700))
	require.NoError(t, os.WriteFile(signal, nil, 0o600))
	require.NoError(t, claim.Keep(inner))
	assert.ElementsMatch(t, []string{string(claim.Dir), script}, claim.Watched())

	require.NoError(t, os.RemoveAll(string(claim.Dir)))
	require.False(t, claim.Intact())
	served := make(chan net.Listener)
	require.NoError(t, claim.Restore(func(l net.Listener) { served <- l }))

	assert.Same(t, claim.Listener, <-served)
	assert.True(t, claim.Intact())
	assert.NoFileExists(t, signal)
	info, err := os.Stat(script)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode())

	claim.Forget(inner)
	require.NoError(t, os.RemoveAll(inner))
	assert.True(t, claim.Intact())
}

func TestRestoreLeavesASocketThatIsStillThere(t *testing.T) {
	claim := opened(t)
	listener := claim.Listener
	require.NoError(t, os.Remove(claim.LockFile()))

	require.NoError(t, claim.Restore(func(net.Listener) {}))

	assert.True(t, claim.Intact())
	assert.Same(t, listener, claim.Listener)
}
