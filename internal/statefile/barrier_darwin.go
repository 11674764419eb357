package statefile

import (
	"os"

	"golang.org/x/sys/unix"
)

// HasBarrier says that this system has a flush that is cheaper than a full one.
const HasBarrier = true

func barrier(file *os.File) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_BARRIERFSYNC, 0)
	return os.NewSyscallError("fcntl", err)
}
