package testkit

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

// WithPrivateMounts skips the test, and says why.
func WithPrivateMounts(t *testing.T, _ func(*testing.T)) {
	t.Helper()
	t.Skip(CanMount())
}

// HasPrivateMounts is never true on macOS.
func HasPrivateMounts() bool { return false }

// CanMount says why WithPrivateMounts skips a test.
func CanMount() error {
	return errors.New("this test needs a mount namespace, which macOS does not have")
}

// A Disk cannot be had on macOS.
type Disk struct{ Dir string }

// NoExec is a flag of Mount.
const NoExec = unix.MNT_NOEXEC

// Mount fails the test.
func Mount(t testing.TB, _ string, _ int, _ uintptr) *Disk {
	t.Helper()
	t.Fatal(CanMount())
	return nil
}

// Fill is never reached on macOS.
func (*Disk) Fill() {}

// Free is never reached on macOS.
func (*Disk) Free() {}
