package statefile

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// claimTemp opens an empty temporary file beside path that no other writer is
// using, and holds it until it is closed.
//
// The names are numbered slots, each claimed with a flock. The kernel frees a
// killed writer's slot and the next write takes it over, so leftovers go away
// without anyone listing the folder.
func claimTemp(path string) (*os.File, error) {
	for slot := 0; ; slot++ {
		temp, err := os.OpenFile(tempName(path, slot), os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
		if err != nil {
			return nil, err
		}
		if err = claim(temp); err == nil {
			return temp, nil
		}
		_ = temp.Close()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
	}
}

func tempName(path string, slot int) string {
	return fmt.Sprintf("%s.tmp.%08x", path, slot)
}

// claim locks and empties temp, or fails with EWOULDBLOCK if it is another writer's.
func claim(temp *os.File) error {
	if err := syscall.Flock(int(temp.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return err
	}
	// Its last holder may have renamed it into place since we opened it.
	if !isAt(temp.Name(), temp) {
		return syscall.EWOULDBLOCK
	}
	return temp.Truncate(0)
}
