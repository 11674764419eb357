package statefile

import (
	"os"

	"golang.org/x/sys/unix"
)

func barrier(file *os.File) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_BARRIERFSYNC, 0)
	return os.NewSyscallError("fcntl", err)
}
