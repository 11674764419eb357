package statefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

const (
	// ourLockMode tells our lock directories from those of other programs.
	ourLockMode = fs.ModeDir | 0o500
	// staleAfter is the age at which the protocol lets anyone break a lock.
	staleAfter = 10 * time.Second
	// dirLockPatience outlasts staleAfter, so that only a live holder can use it up.
	dirLockPatience = staleAfter + 2*time.Second
)

// DirLocked runs fn while holding Claude Code's lock on target, which is the
// directory target+".lock". Another program's lock is waited for, and broken
// once it is ten seconds old.
//
// The caller must hold the flock that all ciurma writers of target share. That
// is how a lock directory of ours, if one is found, is known to be a dead
// process's, and is broken at once. DirLocked is not reentrant.
func DirLocked(target string, fn func() error) error {
	dir := target + ".lock"
	if err := makeLockDir(dir); err != nil {
		return failed("lock", target, err)
	}
	// What fn did stands even if this fails, and the next caller clears the lock.
	defer func() { _ = os.Remove(dir) }()
	return fn()
}

func makeLockDir(dir string) error {
	deadline := time.Now().Add(dirLockPatience)
	for {
		err := os.Mkdir(dir, ourLockMode.Perm())
		switch {
		case !errors.Is(err, fs.ErrExist):
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("another program has held it for %v; try again, or remove %s if that program is gone", dirLockPatience, dir)
		case abandoned(dir):
			if err := os.RemoveAll(dir); err != nil {
				return err
			}
		default:
			time.Sleep(2 * time.Millisecond)
		}
	}
}

func abandoned(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil {
		return false
	}
	return info.Mode()&(fs.ModeType|fs.ModePerm) == ourLockMode || time.Since(info.ModTime()) > staleAfter
}
