package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// DirIgnoringCase returns an empty folder on a disk that ignores case, for as
// long as the test lasts. On a Mac that is the temporary folder. Elsewhere it is
// an NTFS image, which takes ntfs-3g, root and FUSE; without them the test is
// skipped and says so.
//
// Unlike a Mac's disk, the image lists every name in lower case, and keeps
// Unicode's normal forms apart.
func DirIgnoringCase(t testing.TB) string {
	t.Helper()
	dir := realTempDir(t)
	if ignoresCase(t, dir) {
		return dir
	}
	mountNTFS(t, dir)
	require.True(t, ignoresCase(t, dir), "the image keeps case apart")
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

// mountNTFS mounts a new image over dir until the test ends.
func mountNTFS(t testing.TB, dir string) {
	t.Helper()
	const needs = "this test needs a disk that ignores case, which takes ntfs-3g, root and FUSE"
	if os.Getuid() != 0 {
		t.Skip(needs + ": it is not run by root")
	}
	image := filepath.Join(t.TempDir(), "image")
	require.NoError(t, os.WriteFile(image, nil, 0o600))
	require.NoError(t, os.Truncate(image, 64<<20))
	for _, argv := range [][]string{
		{"mkntfs", "--quiet", "--force", "--quick", image},
		{"lowntfs-3g", "-o", "ignore_case", image, dir},
	} {
		if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			t.Skipf("%s: %v\n%s", needs, err, output)
		}
	}
	t.Cleanup(func() {
		// Lazily, so that a file which is still open cannot keep it mounted.
		output, err := exec.Command("umount", "--lazy", dir).CombinedOutput()
		require.NoError(t, err, "%s", output)
	})
}
