package inbox

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

const burst = 25

func sendBurst(box *Box) error {
	for n := range burst {
		if _, err := box.Send(NewMessage("script", fmt.Sprint(n))); err != nil {
			return err
		}
	}
	return nil
}

// sendBursts sends through each of boxes at the same time.
func sendBursts(t *testing.T, boxes ...*Box) {
	var senders sync.WaitGroup
	for _, box := range boxes {
		senders.Go(func() { assert.NoError(t, sendBurst(box)) })
	}
	senders.Wait()
}

func TestGoroutinesLoseNoMessage(t *testing.T) {
	dir := t.TempDir()
	shared := boxIn(dir)
	sendBursts(t, shared, shared, boxIn(dir), boxIn(dir))
	assert.Equal(t, 4*burst, len(peek(t, shared)))

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, 1, "no lock should be left")
}

func TestProcessesLoseNoMessage(t *testing.T) {
	dir := t.TempDir()
	var senders []*crashtest.Child
	for range 4 {
		senders = append(senders, crashtest.Start(t, "burst", dir))
	}
	for _, sender := range senders {
		require.Equal(t, "done", sender.Next(t))
	}
	assert.Equal(t, 4*burst, len(peek(t, boxIn(dir))))
}

func TestALinkedFolderHasTheSameInbox(t *testing.T) {
	dir, links := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(dir, filepath.Join(links, "folder")))

	send(t, boxIn(filepath.Join(links, "folder")), NewMessage("script", "before the inbox exists"))
	sendBursts(t, boxIn(dir), boxIn(dir), boxIn(filepath.Join(links, "folder")), boxIn(filepath.Join(links, "folder")))
	assert.Equal(t, 1+4*burst, len(peek(t, boxIn(dir))))
}

func TestNoWriterWritesThroughALink(t *testing.T) {
	other, box := boxWith(t, "the user's file"), boxIn(t.TempDir())
	require.NoError(t, os.Symlink(other.path, box.path))
	send(t, box, NewMessage("alice", "hello"))
	assert.Equal(t, "the user's file", contentOf(t, other.path))
}

func TestACallerMayHoldAnyFlockOfItsOwn(t *testing.T) {
	for _, name := range []string{".", "bob.json", "bob.json.flock", "bob.lock", ".lock", "lock"} {
		box := boxWith(t, "[]")
		crashtest.Flock(t, filepath.Join(filepath.Dir(box.path), name))
		assert.Equal(t, 1, send(t, box, NewMessage("script", "hello")).Waiting, name)
	}
}

func TestAcksCallbackMayReadTheInbox(t *testing.T) {
	box := boxWith(t, array(bare("a")))
	_, err := box.Ack(idsOf(peek(t, box)), func(going []Message) error {
		assert.Equal(t, going, peek(t, box))
		return nil
	})
	assert.NoError(t, err)
}
