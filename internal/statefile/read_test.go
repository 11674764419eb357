package statefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadGivesPlainText(t *testing.T) {
	for name, tt := range map[string]struct{ saved, want string }{
		"empty":         {"", ""},
		"UTF-8":         {"é\r\n", "é\r\n"},
		"UTF-8 BOM":     {"\xEF\xBB\xBFé", "é"},
		"UTF-16LE":      {"\xFF\xFE\xE9\x00", "é"},
		"UTF-16BE":      {"\xFE\xFF\x00\xE9", "é"},
		"invalid bytes": {"\xFFa\xFF", "\xFFa\xFF"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Read(fileWith(t, tt.saved), 100)
			require.NoError(t, err)
			assert.Equal(t, tt.want, string(got))
		})
	}
}

func TestReadAcceptsTheLimitAndNoMore(t *testing.T) {
	path := fileWith(t, "12345")
	_, err := Read(path, 5)
	require.NoError(t, err)

	require.NoError(t, os.Truncate(path, 1<<36)) // Sparse, and too large to have been read.
	for limit, named := range map[int64]string{5: "5 bytes", 256 << 10: "256 KiB", 1 << 20: "1 MiB"} {
		_, err = Read(path, limit)
		require.ErrorIs(t, err, ErrTooLarge)
		assert.EqualError(t, err, path+" is too large: the limit is "+named)
	}
}

func TestReadRefusesWhatIsNotAFile(t *testing.T) {
	dir := t.TempDir()
	fifo := filepath.Join(dir, "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	for _, path := range []string{dir, fifo} {
		_, err := Read(path, 100)
		assert.EqualError(t, err, path+" is not a regular file")
	}
	_, err := Read(filepath.Join(dir, "missing"), 100)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
