package statefile

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// WriterLockSuffix ends the name of every file that WriterLocked is given. It
// is no name that a caller would pick for a lock of its own.
const WriterLockSuffix = ".ciurma-writer"

// leastWait gives a writer that has just taken the lock over the time to say so.
const leastWait = 200 * time.Millisecond

// WriterLocked runs fn while holding a flock on lockFile, which the writers of
// subject share, in a team or not. It excludes goroutines as well as processes.
//
// Unlike Locked it suits a folder that belongs to other programs too: the file
// exists only while it is held or after its holder was killed, and a holder
// that is stuck fails the others rather than hangs them.
func WriterLocked(w Writer, subject, lockFile string, fn func() error) error {
	lock, err := w.waitForWriterLock(lockFile)
	if err != nil {
		return pathError("lock", subject, err)
	}
	defer lock.Close()
	_ = os.Chtimes(lockFile, time.Time{}, time.Now()) // One taken over from a dead writer has that one's time.
	defer func() {
		// If the folder was moved meanwhile, the name may be another writer's lock.
		if isAt(lockFile, lock) {
			_ = os.Remove(lockFile) // The next writer takes over one that stays.
		}
	}()
	return fn()
}

// waitForWriterLock times each holder apart, so a long queue is no failure.
// The file's time is when its holder took it, so those who come to a writer that
// is stuck already fail soon, and do not each hold up their team in turn.
func (w Writer) waitForWriterLock(path string) (*os.File, error) {
	var made, deadline time.Time
	for {
		lock, err := openLocked(path)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return lock, err
		}
		info, err := os.Lstat(path)
		switch {
		case err != nil: // It was just released.
			continue
		case !info.ModTime().Equal(made):
			made = info.ModTime()
			deadline = time.Now().Add(min(max(lockTimeout-time.Since(made), leastWait), lockTimeout))
		case time.Now().After(deadline):
			return nil, heldTooLong(path)
		}
		if err := w.pause(); err != nil {
			return nil, gaveUp(err, path)
		}
	}
}
