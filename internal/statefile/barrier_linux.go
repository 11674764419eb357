package statefile

import (
	"errors"
	"os"
)

// HasBarrier says that this system has a flush that is cheaper than a full one.
const HasBarrier = false

func barrier(*os.File) error { return errors.ErrUnsupported }
