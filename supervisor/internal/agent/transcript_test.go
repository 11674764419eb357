package agent

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
)

// transcriptWithMail returns a transcript that has yet to read a file with one message.
func transcriptWithMail(t *testing.T) (transcript *Transcript, path, ref string) {
	mail := team.Mail{Message: inbox.NewMessage("bob", "hello")}
	path = filepath.Join(t.TempDir(), "transcript.jsonl")
	require.NoError(t, os.WriteFile(path, []byte("a prompt\n"), 0o600))
	return NewTranscript(t.TempDir(), func([]byte) string { return FrameOne(mail) }), path, Ref(mail)
}

func TestMailIsFoundOnceAFailedSyncSucceeds(t *testing.T) {
	transcript, path, ref := transcriptWithMail(t)
	working := transcript.sync
	transcript.sync = func(string) error { return syscall.ENOSPC }
	assert.Empty(t, transcript.Read(path))
	assert.False(t, transcript.Holds(ref))

	transcript.sync = working
	assert.Equal(t, []string{ref}, transcript.Read(path))
	assert.True(t, transcript.Holds(ref))
	assert.Empty(t, transcript.Read(path), "it is new only once")
}

func TestMailIsFoundOnAFilesystemThatCannotSync(t *testing.T) {
	for _, refusal := range []error{syscall.EINVAL, syscall.ENOTSUP, syscall.ENOSYS} {
		transcript, path, ref := transcriptWithMail(t)
		transcript.sync = func(string) error { return &fs.PathError{Op: "sync", Path: path, Err: refusal} }
		assert.Equal(t, []string{ref}, transcript.Read(path), refusal.Error())
	}
}
