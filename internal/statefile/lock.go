package statefile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
)

// Locked runs fn while holding an exclusive flock on path. It excludes other
// goroutines as well as other processes, and is not reentrant. It waits until
// ctx is done, or one holder has kept it waiting for twelve seconds, and the
// error then names that holder.
//
// It creates the file but not its folder, so a caller that was waiting while the
// folder was removed gets fs.ErrNotExist.
func Locked(ctx context.Context, path string, fn func() error) error {
	file, err := takeLock(ctx, path)
	if err != nil {
		return pathError("lock", path, err)
	}
	defer file.Close()
	defer signAsHolder(file)()
	return fn()
}

func takeLock(ctx context.Context, path string) (*os.File, error) {
	file, err := openLocked(path)
	if !errors.Is(err, syscall.EWOULDBLOCK) {
		return file, err
	}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	taken := make(chan takenLock)
	go waitInKernel(ctx, path, taken)
	// Each holder is timed apart, so a long queue is no failure.
	for last := readSignature(path); ; {
		select {
		case lock := <-taken:
			return lock.file, lock.err
		case <-ctx.Done():
			return nil, gaveUp(context.Cause(ctx), path)
		case <-time.After(lockTimeout):
		}
		now := readSignature(path)
		if now == last {
			return nil, heldTooLong(path)
		}
		last = now
	}
}

type takenLock struct {
	file *os.File
	err  error
}

// kernelWaits has a channel for each path, which is full while a goroutine waits
// for that lock in the kernel. Such a wait cannot be called off, so without
// this, each caller who gave up on a stuck holder would leave a thread behind.
var kernelWaits sync.Map

// waitInKernel sends the lock on taken, or lets it go at once if ctx has ended.
func waitInKernel(ctx context.Context, path string, taken chan<- takenLock) {
	stored, _ := kernelWaits.LoadOrStore(path, make(chan struct{}, 1))
	waiting := stored.(chan struct{})
	select {
	case waiting <- struct{}{}:
	case <-ctx.Done():
		return
	}
	lock := takenLock{err: syscall.EINTR}
	for errors.Is(lock.err, syscall.EINTR) || errors.Is(lock.err, syscall.EWOULDBLOCK) {
		lock.file, lock.err = openFlocked(path, syscall.LOCK_EX)
	}
	<-waiting
	select {
	case taken <- lock:
	case <-ctx.Done():
		_ = lock.file.Close() // It is nil after an error.
	}
}

// openLocked opens the file at path for writing, creating it if need be, and
// holds a flock on it until it is closed. It fails with EWOULDBLOCK if the file
// is another's.
func openLocked(path string) (*os.File, error) {
	return openFlocked(path, syscall.LOCK_EX|syscall.LOCK_NB)
}

func openFlocked(path string, how int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), how)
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
