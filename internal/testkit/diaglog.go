package testkit

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/diag"
)

// CaptureLog turns on the diagnostic log of the test's own process, for good,
// and returns a function that reads what was logged since the last read. The
// test must not be parallel, or it sees the lines of others too.
func CaptureLog(t testing.TB) (read func() string) {
	t.Helper()
	file, err := openLog()
	require.NoError(t, err)
	read = func() string {
		t.Helper()
		text, err := io.ReadAll(file)
		require.NoError(t, err)
		return string(text)
	}
	read() // what earlier tests logged
	return read
}

// openLog leaves nothing on disk: the file lasts only while it is open.
var openLog = sync.OnceValues(func() (*os.File, error) {
	dir, err := os.MkdirTemp("", "ciurma-log-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := diag.Start(dir, "test"); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	return os.Open(filepath.Join(dir, entries[0].Name()))
})
