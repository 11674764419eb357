package statefile

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"syscall"

	"ciurma/internal/diag"
)

// Write replaces the file at path with data, in mode 0600. Once it returns nil
// the new content has passed a Barrier: a power cut that undoes it undoes every
// later write to that drive too. A failure leaves the old file and no temporary
// one; the exception is a disk that fails while the folder is being flushed,
// and then the error says that the change was made.
func Write(path string, data []byte) error {
	if err := replace(path, data, Barrier); err != nil {
		return err
	}
	return flushFolderOf(path, Barrier)
}

// Persist is Write with one Flush: once it returns nil, the new content survives
// a power cut on every system.
func Persist(path string, data []byte) error {
	if err := replace(path, data, Barrier); err != nil {
		return err
	}
	return flushFolderOf(path, Flush)
}

// Publish is Write without waiting for the disk, for content that means
// nothing after a reboot.
func Publish(path string, data []byte) error {
	return replace(path, data, func(*os.File) error { return nil })
}

// Remove deletes the file at path, as durably as Write makes one.
func Remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return flushFolderOf(path, Barrier)
}

func replace(path string, data []byte, flush func(*os.File) error) error {
	temp, err := claimTemp(path)
	if err != nil {
		return pathError("write", path, err)
	}
	// Closing gives up the claim, so it comes after the rename or the removal.
	defer temp.Close()

	if _, err = temp.Write(data); err == nil {
		err = flush(temp)
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return pathError("write", path, err)
	}
	return nil
}

// pathError describes err in terms of the file the caller asked for, which is not
// always the one the system call was given.
func pathError(action, path string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return logged(&fs.PathError{Op: action, Path: path, Err: err})
}

// logged puts a failure in the diagnostic log, since many callers go on without
// the file. One that is merely missing is no news.
func logged(err error) error {
	if err != nil && diag.On() && !errors.Is(err, fs.ErrNotExist) {
		diag.Log("file error", slog.String("error", err.Error()))
	}
	return err
}
