// Package ptys opens pseudo-terminals that cannot hold up the process at their master's end.
package ptys

import (
	"errors"
	"os"

	"github.com/charmbracelet/x/termios"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Open returns a master whose reads and writes end at a deadline or a Close,
// whatever the program on tty does.
func Open() (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if errors.Is(err, unix.ENOSPC) { // whose own words blame a disk
		return nil, nil, errors.New("the system has no PTY left: close some terminals")
	} else if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, errors.Join(err, tty.Close())
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, nil, errors.Join(err, unix.Close(fd), tty.Close())
	}
	return os.NewFile(uintptr(fd), blocking.Name()), tty, nil
}

// Control calls use with the master's descriptor, unless that has been closed.
// A Close waits for use to return.
func Control(master *os.File, use func(fd int)) {
	if conn, err := master.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { use(int(fd)) })
	}
}

// EndInput has each read of tty return nothing where it would wait, which a program
// takes for the end of its input. Ctrl-C and a hang-up still send their signals.
func EndInput(tty *os.File) error {
	fd := int(tty.Fd())
	modes, err := termios.GetTermios(fd)
	if err != nil {
		return err
	}
	modes.Lflag &^= unix.ICANON
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 0, 0
	return unix.IoctlSetTermios(fd, setTermios, modes) // package termios cannot set those two
}
