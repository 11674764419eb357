package statefile

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"ciurma/internal/poll"

	"github.com/gofrs/flock"
)

// ErrHeld is Hold's answer when the lock already has a holder.
var ErrHeld = errors.New("held by another process")

// holdTimeout is how long Hold retries, since IsHeld takes the lock for an instant.
const holdTimeout = 200 * time.Millisecond

// Held is a flock that proves that its holder is alive. Keep it reachable: the
// garbage collector closes a forgotten file, and the lock goes with it.
type Held struct {
	lock *flock.Flock
}

// Hold locks path until Release or the end of the process, creating the file if
// need be. Programs that the process starts do not inherit the lock.
func Hold(path string) (held *Held, err error) {
	settled := poll.For(holdTimeout, lockRetry, func() bool {
		held = &Held{lock: flock.New(path)}
		if _, err = held.lock.TryLock(); err != nil || held.Intact() {
			return true
		}
		held.Release()
		return false
	})
	if !settled {
		err = ErrHeld
	}
	if err != nil {
		return nil, pathError("lock", path, err)
	}
	return held, nil
}

// Release gives the lock up and leaves the file. A second call does nothing.
func (h *Held) Release() {
	_ = h.lock.Close()
}

// Intact reports whether others can still see the lock: it was not released,
// and its file was neither deleted nor replaced.
func (h *Held) Intact() bool {
	return h.lock.Locked() && isAt(h.lock.Path(), h.lock)
}

// IsHeld reports whether a live process holds path. It creates nothing: a
// missing file is not held.
func IsHeld(path string) (bool, error) {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()

	free, err := probe.TryRLock()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, pathError("check lock", path, err)
	}
	return !free, nil
}
