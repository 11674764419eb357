package lead

import (
	"os"

	"golang.org/x/sys/unix"
)

// shareExecutable makes a clone, which takes no room. A hard link would not do:
// macOS lets cp write over the file of a running program.
func shareExecutable(from, to string) error {
	return os.NewSyscallError("clonefile", unix.Clonefile(from, to, 0))
}
