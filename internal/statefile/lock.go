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
		return failed("lock", path, err)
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

// isAt reports whether path still leads to the open file.
func isAt(path string, open interface{ Stat() (fs.FileInfo, error) }) bool {
	opened, err := open.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(opened, named)
}
