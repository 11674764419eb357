package statefile

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABarrierIsAWholeFsyncOnLinux(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	defer writer.Close()

	// A pipe cannot be flushed, so the error tells which call was made.
	assert.Equal(t, &os.PathError{Op: "sync", Path: writer.Name(), Err: syscall.EINVAL}, Barrier(writer))
}
