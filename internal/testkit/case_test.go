package testkit

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADiskThatIgnoresCaseTreatsNamesAsAMacsDoes(t *testing.T) {
	t.Parallel()
	dir := DirIgnoringCase(t)
	first, other := dir+"/Caf\u00e9", dir+"/CAFE\u0301"
	require.NoError(t, os.WriteFile(first, []byte("the first"), 0o600))
	require.NoError(t, os.WriteFile(other, []byte("second"), 0o600))

	content, err := os.ReadFile(first)
	require.NoError(t, err)
	assert.Equal(t, "second", string(content))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.Equal(t, "Caf\u00e9", entries[0].Name())
	assert.ErrorIs(t, os.Mkdir(other, 0o700), os.ErrExist)
	assert.ErrorIs(t, os.Mkdir(dir+"/caf\xe9", 0o700), syscall.EILSEQ)

	require.NoError(t, os.Remove(other))
	assert.NoFileExists(t, first)
}
