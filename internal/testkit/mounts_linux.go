package testkit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// envMounts is set in a process that WithPrivateMounts started.
const envMounts = "TESTKIT_PRIVATE_MOUNTS"

// WithPrivateMounts runs test in a mount namespace of its own, where it may call
// Mount. It does so by running the test binary again for this test alone, so it
// should be the test's whole body. Where the system has no namespace to give,
// the test is skipped and says so.
func WithPrivateMounts(t *testing.T, test func(*testing.T)) {
	t.Helper()
	if HasPrivateMounts() {
		test(t)
		return
	}
	if err := CanMount(); err != nil {
		t.Skipf("this test needs a mount namespace with a tmpfs: %v", err)
	}
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	cmd := inMountNamespace(os.Args[0], "-test.v", "-test.timeout=10m", "-test.run="+strings.Join(parts, "/"))
	cmd.Env = append(os.Environ(), envMounts+"=1", "CIURMA_TEST_BINARY="+Binary(t))
	output, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name()+" ")) {
		t.Fatalf("in its mount namespace (%v):\n%s", err, output)
	}
	t.Logf("in its mount namespace:\n%s", output)
}

// HasPrivateMounts reports whether this process was started by WithPrivateMounts.
func HasPrivateMounts() bool { return os.Getenv(envMounts) != "" }

// CanMount says why WithPrivateMounts would skip a test, if it would.
func CanMount() error { return inMountNamespace("/bin/sh", "-c", ":").Run() }

// inMountNamespace keeps the user's id, since ciurma's folder in /tmp is named for it.
func inMountNamespace(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	}
	return cmd
}

// A Disk is a small filesystem that only this test can see.
type Disk struct {
	Dir string
	t   testing.TB
}

// NoExec is the flag of a Mount from which no program can be run.
const NoExec = unix.MS_NOEXEC

// Mount puts a tmpfs of the given size over dir, which it makes if need be,
// until the test ends. flags is 0 or NoExec.
func Mount(t testing.TB, dir string, size int, flags uintptr) *Disk {
	t.Helper()
	require.True(t, HasPrivateMounts(), "Mount is only for a test that WithPrivateMounts runs")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, unix.Mount("tmpfs", dir, "tmpfs", flags, fmt.Sprintf("size=%d,mode=0700", size)))
	t.Cleanup(func() { require.NoError(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return &Disk{Dir: dir, t: t}
}

// Fill takes all the room that is left. A file that is removed afterwards gives its room back.
func (d *Disk) Fill() {
	d.t.Helper()
	filler, err := os.OpenFile(d.filler(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(d.t, err)
	defer filler.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	require.ErrorIs(d.t, err, syscall.ENOSPC)
}

// Free undoes Fill.
func (d *Disk) Free() {
	d.t.Helper()
	if err := os.Remove(d.filler()); !errors.Is(err, os.ErrNotExist) {
		require.NoError(d.t, err)
	}
}

func (d *Disk) filler() string { return filepath.Join(d.Dir, ".filler") }
