package lead

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"ciurma/internal/diag"
	"ciurma/internal/proc"
)

// executable is the ciurma that every process of the team runs.
func (s *supervisor) executable() string { return filepath.Join(s.Team.BinDir(), "ciurma") }

// pinExecutable puts this program at path, where overwriting, replacing or
// removing the installed one cannot reach it. Where no program may be run, path
// only points to the installed one.
func pinExecutable(path string) error {
	exe, err := os.Executable()
	if err == nil {
		exe, err = filepath.EvalSymlinks(exe)
	}
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	fresh := path + ".new"
	_ = os.Remove(fresh)
	defer os.Remove(fresh) // a rename onto the same file leaves both names
	if err := placeExecutable(exe, fresh); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

func placeExecutable(from, to string) error {
	if proc.MountedNoExec(filepath.Dir(to)) {
		diag.Fallback("a symbolic link to ciurma", "the root is mounted noexec")
		return os.Symlink(from, to)
	}
	if err := ShareExecutable(from, to); err != nil {
		diag.Fallback("a copy of ciurma", err.Error())
		return copyExecutable(from, to)
	}
	return nil
}

func copyExecutable(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// A child forked meanwhile would hold the file open for writing, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
