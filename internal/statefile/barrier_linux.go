package statefile

import (
	"errors"
	"os"
)

func barrier(*os.File) error { return errors.ErrUnsupported }
