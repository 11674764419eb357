package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"ciurma/internal/diag"
	"ciurma/internal/jsonl"
)

// A TranscriptCheck tells an agent that keeps no transcript that we can read from
// one whose write has failed. The first never stores its mail, so the model's answer
// is all the proof there will be. The second owes it, and the mail stays in the inbox.
// It is safe for concurrent use.
type TranscriptCheck struct {
	// IsMessage reports whether a line is a prompt or an answer, in the format that the driver knows.
	IsMessage func(line []byte) bool

	mu   sync.Mutex
	file *jsonl.Reader // of what this run has added to the latest turn's transcript
	kept bool          // true once this run has written a message
}

// BeginTurn notes that a turn begins, in a conversation whose transcript belongs at path,
// or nowhere if that is empty. Call absent once the turn has been answered and its writes
// are due. It reports true if the run has written no message, though there was room for one
// before and after the turn, and no write has been cut short.
func (c *TranscriptCheck) BeginTurn(path string) (absent func() bool) {
	if path == "" {
		return func() bool { return true }
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file == nil || c.file.Path != path {
		c.file = &jsonl.Reader{Path: path}
		if info, err := os.Stat(path); err == nil {
			c.file.Offset = info.Size() // an earlier run may have been set up otherwise
		}
	}
	file := c.file
	hadRoom := c.noMessageIn(file) && hasRoom(filepath.Dir(path))
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return hadRoom && c.noMessageIn(file) && !cutShort(file) && hasRoom(filepath.Dir(path))
	}
}

// noMessageIn reads on in a file, and reports whether the run has yet to write a message.
func (c *TranscriptCheck) noMessageIn(file *jsonl.Reader) bool {
	if c.kept {
		return false
	}
	err := file.Read(func(line []byte) { c.kept = c.kept || c.IsMessage(line) })
	diag.Ignore("read a transcript", err)
	return err == nil && !c.kept
}

// cutShort reports whether a file that has been read to its end shows a failed
// write: it is empty, it ends within a line, or it cannot be added to.
func cutShort(read *jsonl.Reader) bool {
	file, err := os.OpenFile(read.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	info, err := file.Stat()
	return err != nil || info.Size() == 0 || info.Size() != read.Offset
}

// hasRoom reports whether a file can be written in a folder, or in the nearest one above it that exists.
func hasRoom(dir string) bool {
	const size = 64 << 10 // more than a full disk has to spare
	file, err := os.CreateTemp(dir, ".ciurma-")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return hasRoom(parent)
	}
	if err == nil {
		err = os.Remove(file.Name())
		_, writeErr := file.Write(make([]byte, size))
		err = errors.Join(err, writeErr, file.Close())
	}
	diag.Ignore("try a write beside a transcript", err)
	return err == nil
}
