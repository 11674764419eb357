package testkit_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/testkit"
)

func TestADiskFillsAndEmpties(t *testing.T) {
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		disk := testkit.Mount(t, t.TempDir(), 1<<20, 0)
		write := func() error { return os.WriteFile(filepath.Join(disk.Dir, "note"), []byte("x"), 0o600) }
		disk.Fill()
		assert.ErrorIs(t, write(), syscall.ENOSPC)
		disk.Free()
		assert.NoError(t, write())
	})
}
