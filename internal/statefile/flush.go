package statefile

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"ciurma/internal/diag"
)

// Flush returns once what was written to file survives a power cut, along with
// all that passed a Barrier on the same drive. On macOS it waits for the drive
// to empty its whole cache, so it is for what ciurma has promised to keep.
func Flush(file *os.File) error {
	logFlush("full", file)
	return file.Sync()
}

// Barrier has what was written to file reach its drive before anything that is
// written later. On Linux, which has no cheaper way to do that, it is Flush.
func Barrier(file *os.File) error {
	logFlush("barrier", file)
	err := barrier(file)
	if CannotFlush(err) || errors.Is(err, syscall.EINTR) {
		return file.Sync()
	}
	return err
}

// BarrierOnly is Barrier with no Flush to fall back on. It needs HasBarrier.
func BarrierOnly(file *os.File) error { return barrier(file) }

// BarrierBefore has what was written to file survive any power cut that a later
// write in folder does. A barrier holds for one drive, so two take a Flush.
func BarrierBefore(file *os.File, folder string) error {
	var here, there syscall.Stat_t
	if syscall.Stat(file.Name(), &here) == nil && syscall.Stat(folder, &there) == nil && here.Dev == there.Dev {
		return Barrier(file)
	}
	return Flush(file)
}

// CannotFlush reports whether err says that a filesystem has no such flush at all.
func CannotFlush(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.ENOTTY)
}

func logFlush(form string, file *os.File) {
	diag.Log("flush", slog.String("form", form), slog.String("file", filepath.Base(file.Name())))
}

// flushFolderOf follows a change to the name path with Flush or Barrier.
func flushFolderOf(path string, flush func(*os.File) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err == nil {
		defer folder.Close()
		err = flush(folder)
	}
	if err == nil || CannotFlush(err) {
		return nil
	}
	return fmt.Errorf("%s was changed, but that may not survive a power cut: %w", path, err)
}
