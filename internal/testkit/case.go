package testkit

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// DirIgnoringCase returns an empty folder on a disk that ignores case, for as
// long as the test lasts. On a Mac that is the temporary folder. Elsewhere it is
// a macdisk, which takes root and FUSE; without them the test is skipped and says so.
func DirIgnoringCase(t testing.TB) string {
	t.Helper()
	dir := realTempDir(t)
	if ignoresCase(t, dir) {
		return dir
	}
	mountMacDisk(t, dir)
	return dir
}

// DirKeepingCase returns an empty folder on a disk that keeps case apart, and
// skips the test if the temporary folder is on none.
func DirKeepingCase(t testing.TB) string {
	t.Helper()
	dir := realTempDir(t)
	if ignoresCase(t, dir) {
		t.Skip("this test needs a disk that keeps case apart, and the temporary folder is not on one")
	}
	return dir
}

// OnBothDisks runs test in a folder on each kind of disk.
func OnBothDisks(t *testing.T, test func(t *testing.T, dir string, ignoresCase bool)) {
	t.Helper()
	t.Run("ignoring case", func(t *testing.T) { test(t, DirIgnoringCase(t), true) })
	t.Run("keeping case", func(t *testing.T) { test(t, DirKeepingCase(t), false) })
}

func realTempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

func ignoresCase(t testing.TB, dir string) bool {
	t.Helper()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "probe"), 0o700))
	_, err := os.Stat(filepath.Join(dir, "PROBE"))
	require.NoError(t, os.Remove(filepath.Join(dir, "probe")))
	return err == nil
}

var macDisk = sync.OnceValues(func() (string, error) {
	return build("ciurma/internal/testkit/macdisk", filepath.Join(repo, ".tools", "test", "macdisk"))
})

// mountMacDisk mounts a new disk over dir until the test ends.
func mountMacDisk(t testing.TB, dir string) {
	t.Helper()
	program, err := macDisk()
	require.NoError(t, err)
	var remarks strings.Builder
	server := exec.Command(program, dir)
	server.Stderr = &remarks
	mounted, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	if _, err := bufio.NewReader(mounted).ReadString('\n'); err != nil {
		_ = server.Wait() // It has said why.
		t.Skipf("this test needs a disk that ignores case: %s", &remarks)
	}
	t.Cleanup(func() {
		// Lazily, so that a file which is still open cannot keep it mounted.
		output, err := exec.Command("umount", "--lazy", dir).CombinedOutput()
		_, _ = server.Process.Kill(), server.Wait() // It may have ended with the mount.
		require.NoError(t, err, "%s", output)
	})
}
