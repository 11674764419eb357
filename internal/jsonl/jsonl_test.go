package jsonl

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachLineIsReadOnceWhenItIsWhole(t *testing.T) {
	r := Reader{Path: filepath.Join(t.TempDir(), "log.jsonl")}
	read := func() (lines []string) {
		require.NoError(t, r.Read(func(line []byte) { lines = append(lines, string(line)) }))
		return lines
	}
	assert.Empty(t, read(), "the file is not there yet")

	require.NoError(t, os.WriteFile(r.Path, []byte("1\n2\n3"), 0o600))
	assert.Equal(t, []string{"1\n", "2\n"}, read())
	assert.Empty(t, read())

	require.NoError(t, os.WriteFile(r.Path, []byte("1\n2\n34\n"), 0o600))
	assert.Equal(t, []string{"34\n"}, read())
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	r := Reader{Path: t.TempDir()}
	assert.Error(t, r.Read(func([]byte) {}))
}
