package inbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func TestKilledSendersAndReadersLoseNothing(t *testing.T) {
	runStorm(t, 800, 40)
}

func TestAReaderKilledDuringAckSeesTheMessageAgain(t *testing.T) {
	box := boxWith(t, array(bare("a")))
	before := peek(t, box)
	reader := crashtest.Start(t, "half-ack", filepath.Dir(box.path), before[0].ID)
	require.Equal(t, "paused", reader.Next(t))
	reader.Kill()

	assert.Equal(t, before, peek(t, box))
	assert.Zero(t, ack(t, box, before[0].ID).Waiting)
}

func TestAFullDiskSendsAndDamagesNothing(t *testing.T) {
	for name, saved := range map[string]string{"clean": array(bare("a")), "damaged": "[" + bare("a")} {
		t.Run(name, func(t *testing.T) {
			box := boxWith(t, saved)
			sender := crashtest.Start(t, "send-on-full-disk", filepath.Dir(box.path))
			assert.Regexp(t, `^error: .*bob\.json.*: file too large$`, sender.Next(t))
			assert.Equal(t, saved, contentOf(t, box.path))

			leftovers, err := filepath.Glob(box.path + ".*")
			require.NoError(t, err)
			assert.Empty(t, leftovers)
		})
	}
}

func TestAnUnwritableFolderSendsNothing(t *testing.T) {
	box := boxWith(t, "[]")
	dir := filepath.Dir(box.path)
	require.NoError(t, os.Chmod(dir, 0o555))
	t.Cleanup(func() { assert.NoError(t, os.Chmod(dir, 0o700)) })

	assert.Equal(t, "error: lock "+box.path+": permission denied", crashtest.Start(t, "send-as-a-user", dir).Next(t))
	assert.Equal(t, "[]", contentOf(t, box.path))
}
