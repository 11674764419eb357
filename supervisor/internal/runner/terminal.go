package runner

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"ciurma/internal/diag"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// chunk is the most that is copied at once, in either direction.
const chunk = 32 << 10

// resetModes turns off what a program may have left on: mouse and focus reports,
// bracketed paste, the keyboard protocols, a hidden cursor and colours.
const resetModes = "\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2026l\x1b[<99u\x1b[>4m\x1b[?25h\x1b[0m"

// A terminal is the pane, which the runner lends to one child after another.
type terminal struct {
	in, out *os.File
	cooked  *term.State // nil if the input is no terminal
	child   atomic.Pointer[child]
	sizing  sync.Mutex // or an older size could overtake a newer
}

func openTerminal(ctx context.Context) *terminal {
	t := &terminal{in: os.Stdin, out: os.Stdout}
	var err error
	t.cooked, err = term.MakeRaw(int(t.in.Fd()))
	diag.Ignore("put the pane in raw mode", err)
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		defer signal.Stop(resized)
		for {
			select {
			case <-resized:
				t.passSize()
			case <-ctx.Done():
				return
			}
		}
	}()
	return t
}

func (t *terminal) restore() {
	if t.cooked != nil {
		_ = term.Restore(int(t.in.Fd()), t.cooked)
	}
}

func (t *terminal) passSize() {
	t.sizing.Lock()
	defer t.sizing.Unlock()
	size, err := unix.IoctlGetWinsize(int(t.in.Fd()), unix.TIOCGWINSZ)
	if c := t.child.Load(); c != nil && err == nil {
		c.control(func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size) })
	}
}

// passKeys copies the keyboard to the current child, for the runner's whole life.
func (t *terminal) passKeys() {
	keys := make([]byte, 4096)
	for {
		n, err := t.in.Read(keys)
		if err != nil {
			return
		}
		c := t.child.Load()
		c.write(keys[:n])
		if hasCtrlZ(keys[:n]) {
			go c.keepAwake()
		}
	}
}

// hasCtrlZ knows the key in its legacy, kitty and modifyOtherKeys forms.
func hasCtrlZ(keys []byte) bool {
	return bytes.IndexByte(keys, 0x1a) >= 0 || bytes.Contains(keys, []byte("\x1b[122;5")) || bytes.Contains(keys, []byte("\x1b[27;5;122~"))
}

// passOutput copies a child's output to the pane until it ends. A pane that has
// gone must not block the child, so write errors are dropped.
func (t *terminal) passOutput(from io.Reader, watch func([]byte), log io.Writer) {
	output := make([]byte, chunk)
	for {
		n, err := from.Read(output)
		if err != nil {
			return
		}
		watch(output[:n])
		_, _ = t.out.Write(output[:n])
		_, _ = log.Write(output[:n])
	}
}

// typeKeys writes to the current child, if there is one.
func (t *terminal) typeKeys(keys []byte) {
	if c := t.child.Load(); c != nil {
		c.write(keys)
	}
}
