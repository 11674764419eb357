package testkit

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBuildAndRun(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	ended := filepath.Join(cache, strconv.Itoa(math.MaxInt32))
	require.NoError(t, os.Mkdir(ended, 0o700))

	echo, err := build("./internal/testkit/testdata/echo", cache)
	require.NoError(t, err)
	w := NewWorld(t)
	w.Link("ciurma", echo)

	assert.Equal(t, "out [a]", w.Must("a"))
	assert.Equal(t, Result{Stdout: "out [a b c]\n", Stderr: "err [a b c]\n", Code: 2}, w.Run("a", "b", "c"))
	assert.NoDirExists(t, ended, "the folder of an ended test process is pruned")
}
