package tasks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ciurma/internal/statefile"
)

// change runs fn on a locked and repaired list, and then finishes what fn put
// in the journal. The lock is in the list's own folder, so that every List on
// that folder finds it, whatever its journal and whichever path it was given.
func (l *List) change(fn func() error) error {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	return statefile.WriterLocked(l.writer, l.dir, filepath.Join(l.dir, statefile.WriterLockSuffix), func() error {
		if err := l.repair(); err != nil {
			return err
		}
		err := fn()
		// By now the change is made or not, and err says which. If the peers cannot
		// be written, the journal stays: readers use it, and the next change reports why.
		_ = l.repair()
		return err
	})
}

// changeExisting is change for a task that must exist, so it never creates the folder.
func (l *List) changeExisting(id string, fn func() error) error {
	if _, err := os.Stat(l.dir); errors.Is(err, fs.ErrNotExist) {
		return notFound(id)
	}
	return l.change(fn)
}

// withTask runs fn under Claude Code's lock on an existing task. It must be
// called inside change.
func (l *List) withTask(id string, fn func() error) error {
	if !l.exists(id) {
		return notFound(id)
	}
	return statefile.DirLockedBy(l.writer, l.path(id), fn)
}

// withIDs runs fn under Claude Code's lock on the giving out of IDs, which is
// named after a permanent empty file. It must be called inside change.
func (l *List) withIDs(fn func() error) error {
	target := filepath.Join(l.dir, ".lock")
	if _, err := os.Lstat(target); err != nil {
		if err := statefile.Publish(target, nil); err != nil {
			return err
		}
	}
	return statefile.DirLockedBy(l.writer, target, fn)
}
