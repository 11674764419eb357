package rundir

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderIsPrivateFoundByIDAndGoneAtClose(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	claim, err := Open()
	require.NoError(t, err)
	dir := Of(os.Getpid())

	assert.True(t, dir.Live())
	assert.NoError(t, checkPrivate(string(dir)))
	conn, err := net.Dial("unix", dir.Socket())
	require.NoError(t, err)
	conn.Close()

	claim.Close()
	assert.False(t, dir.Live())
	assert.NoDirExists(t, string(dir))
}

func TestNothingIsInheritedFromAnEarlierProcessWithTheSameID(t *testing.T) {
	dir := Of(os.Getpid())
	require.NoError(t, os.MkdirAll(string(dir), 0o700))
	require.NoError(t, os.WriteFile(dir.File("alive"), nil, 0o600))
	require.NoError(t, os.WriteFile(dir.File("secret"), nil, 0o600))
	assert.False(t, dir.Live(), "that the id is in use proves nothing")

	claim, err := Open()
	require.NoError(t, err)
	defer claim.Close()

	assert.NoFileExists(t, dir.File("secret"))
}

func TestALiveFolderIsNeverRemoved(t *testing.T) {
	claim, err := Open()
	require.NoError(t, err)
	defer claim.Close()

	claim.RemoveIfDead()
	_, err = Open()

	assert.Error(t, err)
	assert.True(t, claim.Live())
}

func TestAFolderThatLostItsLockIsNotPruned(t *testing.T) {
	claim := opened(t)
	old := time.Now().Add(-time.Hour)
	require.NoError(t, os.Remove(claim.LockFile()))
	require.NoError(t, os.Chtimes(string(claim.Dir), old, old))
	assert.True(t, claim.Live(), "its socket answers")

	// On macOS a socket with a full queue refuses a call, as this one does.
	claim.Listener.(*net.UnixListener).SetUnlinkOnClose(false)
	claim.Listener.Close()
	prune(os.Getpid())
	assert.FileExists(t, claim.Socket())

	require.NoError(t, os.WriteFile(claim.LockFile(), nil, 0o600))
	require.NoError(t, os.Chtimes(string(claim.Dir), old, old))
	prune(os.Getpid())
	assert.NoDirExists(t, string(claim.Dir), "a free lock shows that the id is another process's now")
}

func TestAPlaceThatOthersCouldReachIsRefused(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Chmod(dir, 0o700))
	require.NoError(t, os.Symlink(dir, link))
	require.NoError(t, checkPrivate(dir))

	assert.Error(t, checkPrivate(link))
	require.NoError(t, os.Chmod(dir, 0o750))
	assert.ErrorContains(t, checkPrivate(dir), "only you can read")
}
