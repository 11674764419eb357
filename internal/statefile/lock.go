package statefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// Locked runs fn while holding an exclusive flock on path, waiting as long as
// it takes. It excludes other goroutines as well as other processes, and is not
// reentrant. It creates the file but not its folder, so a caller that was
// waiting while the folder was removed gets fs.ErrNotExist.
func Locked(path string, fn func() error) error {
	lock, err := waitForLock(path)
	if err != nil {
		return pathError("lock", path, err)
	}
	defer lock.Close()
	return fn()
}

func waitForLock(path string) (*flock.Flock, error) {
	for {
		lock := flock.New(path)
		err := lock.Lock()
		switch {
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return nil, err
		case isAt(path, lock):
			return lock, nil
		}
		// The file was deleted or replaced while we waited: this lock guards nothing.
		_ = lock.Close()
	}
}

// openLocked opens the file at path for writing, creating it if need be, and
// holds a flock on it until it is closed. It fails with EWOULDBLOCK if the file
// is another's.
func openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil && !isAt(path, file) { // Its last holder renamed or removed it after we opened it.
		err = syscall.EWOULDBLOCK
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// isAt reports whether path still leads to the open file.
func isAt(path string, open interface{ Stat() (fs.FileInfo, error) }) bool {
	opened, err := open.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(opened, named)
}
