package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// PrivateEtc lets a test that WithPrivateMounts runs write in /etc, as an
// administrator would. Only that test sees the changes, and they go when it ends.
func PrivateEtc(t testing.TB) {
	t.Helper()
	disk := Mount(t, t.TempDir(), 1<<20, 0)
	upper, work := filepath.Join(disk.Dir, "upper"), filepath.Join(disk.Dir, "work")
	require.NoError(t, os.Mkdir(upper, 0o755))
	require.NoError(t, os.Mkdir(work, 0o755))
	if err := unix.Mount("overlay", "/etc", "overlay", 0, fmt.Sprintf("lowerdir=/etc,upperdir=%s,workdir=%s", upper, work)); err != nil {
		t.Skipf("this test needs an overlay on /etc: %v", err)
	}
	t.Cleanup(func() { require.NoError(t, unix.Unmount("/etc", unix.MNT_DETACH)) })
}
