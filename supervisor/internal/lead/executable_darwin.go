package lead

import (
	"os"

	"golang.org/x/sys/unix"
)

// ShareExecutable makes a clone, which takes no room. A hard link would not do:
// macOS lets cp write over the file of a running program.
func ShareExecutable(from, to string) error {
	return os.NewSyscallError("clonefile", unix.Clonefile(from, to, 0))
}
