package inline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/spool"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// closeTimeout is how long the last output has to get out under the raw line settings.
const closeTimeout = 500 * time.Millisecond

type size = unix.Winsize

var (
	headless = size{Col: 120, Row: 40}
	unsized  = size{Col: 80, Row: 24} // for a terminal that does not say
)

// A terminal is the user's. It is waited on with select, as poll and kqueue
// do not work on every tty of macOS, and its descriptors' flags, which the
// user's shell shares, are left alone. Writing to it never waits.
type terminal struct {
	in           int
	out          descriptor    // a copy of the caller's, since output may be queued for longer than that is open
	queue        *spool.Writer // to out
	original     *term.State
	wakeR, wakeW *os.File // a pipe that interrupts read
	wake         int      // wakeR's descriptor
}

func openTerminal(in, out *os.File) (*terminal, error) {
	t := &terminal{in: int(in.Fd())}
	var err error
	if t.original, err = term.GetState(t.in); err != nil || !term.IsTerminal(int(out.Fd())) {
		return nil, errors.New("input and output must both be a terminal: to run without one, give neither")
	}
	fd, err := unix.FcntlInt(out.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("take the terminal: %w", err)
	}
	t.out, t.queue = descriptor(fd), spool.New(descriptor(fd))
	if t.wakeR, t.wakeW, err = os.Pipe(); err != nil {
		return nil, errors.Join(fmt.Errorf("take the terminal: %w", err), unix.Close(fd))
	}
	t.wake = int(t.wakeR.Fd())
	if max(t.in, fd, t.wake) >= unix.FD_SETSIZE {
		return nil, errors.Join(errors.New("take the terminal: too many files are open"), t.close())
	}
	if err := t.raw(); err != nil {
		return nil, errors.Join(fmt.Errorf("put the terminal in raw mode: %w", err), t.close())
	}
	return t, nil
}

func (t *terminal) raw() error {
	_, err := term.MakeRaw(t.in)
	return err
}

func (t *terminal) hungUp() bool { return !term.IsTerminal(t.in) }

func (t *terminal) restore() error { return term.Restore(t.in, t.original) }

// close restores the original line settings, if there is still a terminal.
// Output that the terminal does not take now stays queued for it.
func (t *terminal) close() error {
	t.queue.FlushFor(closeTimeout)
	go func() {
		t.queue.Drain(context.Background())
		_ = unix.Close(int(t.out))
	}()
	_, _ = t.wakeR.Close(), t.wakeW.Close()
	if err := t.restore(); err != nil && term.IsTerminal(t.in) {
		return fmt.Errorf("restore the terminal (run `reset` to fix it): %w", err)
	}
	return nil
}

func (t *terminal) size() size {
	sz, err := unix.IoctlGetWinsize(int(t.out), unix.TIOCGWINSZ)
	if err != nil || sz.Col == 0 || sz.Row == 0 {
		diag.Fallback("80 columns by 24 rows", "the terminal gives no size")
		return unsized
	}
	return *sz
}

func (t *terminal) print(s string) { t.write([]byte(s)) }

func (t *terminal) write(p []byte) { _, _ = t.queue.Write(p) } // gone tells of a failure

// gone reports whether a write has failed.
func (t *terminal) gone() bool { return t.queue.Err() != nil }

// A descriptor is an open file that another process may have made non-blocking.
type descriptor int

// Write waits until all of p is written.
func (d descriptor) Write(p []byte) (written int, _ error) {
	for written < len(p) {
		n, err := unix.Write(int(d), p[written:])
		written += max(n, 0)
		if errors.Is(err, unix.EAGAIN) {
			_, err = unix.Select(int(d)+1, nil, fdSet(int(d)), nil, nil)
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			diag.Ignore("write to the terminal", err)
			return written, err
		}
	}
	return written, nil
}

// read waits for input. It returns none when interrupted, or after timeout if
// that is not zero.
func (t *terminal) read(p []byte, timeout time.Duration) (int, error) {
	for {
		n, err := t.readOnce(p, timeout)
		if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.EAGAIN) {
			return n, err
		}
	}
}

func (t *terminal) readOnce(p []byte, timeout time.Duration) (int, error) {
	var limit *unix.Timeval
	if timeout > 0 {
		limit = new(unix.NsecToTimeval(timeout.Nanoseconds()))
	}
	ready := fdSet(t.in, t.wake)
	if n, err := unix.Select(max(t.in, t.wake)+1, ready, nil, nil, limit); n <= 0 {
		return 0, err
	}
	if ready.IsSet(t.wake) {
		_, err := t.wakeR.Read(p)
		return 0, err
	}
	n, err := unix.Read(t.in, p)
	if n == 0 {
		return 0, io.EOF
	}
	return n, err
}

// interrupt ends the current read, or else the next.
func (t *terminal) interrupt() { _, _ = t.wakeW.Write([]byte{0}) }

func fdSet(fds ...int) *unix.FdSet {
	var set unix.FdSet
	for _, fd := range fds {
		set.Set(fd)
	}
	return &set
}
