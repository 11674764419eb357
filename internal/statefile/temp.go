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
		temp, err := openLocked(tempName(path, slot))
		if errors.Is(err, syscall.EWOULDBLOCK) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := temp.Truncate(0); err != nil {
			_ = temp.Close()
			return nil, err
		}
		return temp, nil
	}
}

func tempName(path string, slot int) string {
	return fmt.Sprintf("%s.tmp.%08x", path, slot)
}
