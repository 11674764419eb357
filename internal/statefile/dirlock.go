package statefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// The mode of a lock directory says which flocks its maker holds. Whoever holds
// one of them and finds that directory knows that its maker is dead.
const (
	// outsideMode is made under the writer lock.
	outsideMode = fs.ModeDir | 0o400
	// legacyMode is made by ciurma's first release, under the team's flock. That
	// release knows of no writer lock, and breaks any 0500 directory at once.
	legacyMode = fs.ModeDir | 0o500
	// teamMode is made under both. The first release takes it for its own. On
	// macOS the sticky bit takes a second call, so a kill can leave legacyMode.
	teamMode = legacyMode | fs.ModeSticky
)

const (
	// staleAfter is the age at which Claude Code's protocol lets anyone break a lock.
	staleAfter = 10 * time.Second
	// lockTimeout outlasts staleAfter, so that only a live holder can use it up.
	lockTimeout = staleAfter + 2*time.Second
	// lockRetry is the pause between two tries at a lock.
	lockRetry = 2 * time.Millisecond
	// teamGoesFirst is how long an outside writer leaves a dead team writer's
	// directory to the team. A writer of the first release may have been woken by
	// the same death, and if both broke the lock, one could remove the other's.
	teamGoesFirst = 250 * time.Millisecond
)

// DirLocked is DirLockedBy for a file that ciurma changes only under the team's
// flock, which the caller holds. Such a file needs no writer lock.
func DirLocked(target string, fn func() error) error {
	return DirLockedBy(Writer{inTeam: true}, target, fn)
}

// DirLockedBy runs fn while holding Claude Code's lock on target, which is the
// directory target+".lock". A lock whose maker is known to be dead is broken.
// Any other is waited for, and broken once it is ten seconds old.
//
// The caller must be inside the WriterLocked that all writers of target share.
// DirLockedBy is not reentrant.
func DirLockedBy(w Writer, target string, fn func() error) error {
	dir := target + ".lock"
	if err := w.makeLockDir(dir); err != nil {
		return pathError("lock", target, err)
	}
	// What fn did stands even if this fails, and the next caller clears the lock.
	defer func() { _ = os.Remove(dir) }()
	return fn()
}

func (w Writer) makeLockDir(dir string) error {
	mode := outsideMode
	if w.inTeam {
		mode = teamMode
	}
	start := time.Now()
	for {
		err := os.Mkdir(dir, mode)
		waited := time.Since(start)
		switch {
		case !errors.Is(err, fs.ErrExist):
			return err
		case waited > lockTimeout:
			return fmt.Errorf("another program has held it for %v; try again, or remove %s if that program is gone", lockTimeout, dir)
		case w.mayBreak(dir, waited):
			if err := os.RemoveAll(dir); err != nil {
				return err
			}
		default:
			if err := w.pause(); err != nil {
				return fmt.Errorf("%w, while another program held %s", err, dir)
			}
		}
	}
}

func (w Writer) mayBreak(dir string, waited time.Duration) bool {
	info, err := os.Lstat(dir)
	if err != nil {
		return false
	}
	if time.Since(info.ModTime()) > staleAfter {
		return true
	}
	switch info.Mode() & (fs.ModeType | fs.ModePerm | fs.ModeSticky) {
	case outsideMode:
		return true
	case legacyMode:
		return w.inTeam
	case teamMode:
		return w.inTeam || waited >= teamGoesFirst
	}
	return false
}
