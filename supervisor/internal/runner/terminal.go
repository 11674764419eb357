package runner

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"ciurma/internal/diag"
	"ciurma/internal/ptys"
	"ciurma/internal/spool"
)

// chunk is the most output that is copied at once.
const chunk = 32 << 10

// resetModes turns off what a program may have left on: mouse and focus reports,
// bracketed paste, the keyboard protocols, a hidden cursor and colours.
const resetModes = "\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2026l\x1b[<99u\x1b[>4m\x1b[?25h\x1b[0m"

// A terminal is the pane, which the runner lends to one child after another.
// Nothing but a child that prints much ever waits for it to be read.
type terminal struct {
	in       *os.File
	out      *spool.Writer
	title    *title      // nil if the title is the child's to set
	cooked   *term.State // nil if the input is no terminal
	boardKey *boardKey
	child    atomic.Pointer[child]
	sizing   sync.Mutex // or an older size could overtake a newer
}

func openTerminal(ctx context.Context, firstTitle string) *terminal {
	t := &terminal{in: os.Stdin, out: spool.New(os.Stdout)}
	if firstTitle != "" {
		t.title = borrowTitle(t.out, firstTitle)
	}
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

// flush gives the pane its title back and what is left of the output, unless it is not being read.
func (t *terminal) flush() {
	t.title.giveBack()
	t.out.Flush()
}

// screen returns where a new child's output goes.
func (t *terminal) screen() io.Writer {
	if t.title == nil {
		return t.out
	}
	return t.title.newFilter()
}

func (t *terminal) restore() {
	if t.cooked != nil {
		_ = term.Restore(int(t.in.Fd()), t.cooked)
	}
}

func (t *terminal) passSize() { t.resize(0) }

// resize gives the child the pane's size, less some columns.
func (t *terminal) resize(less uint16) {
	t.sizing.Lock()
	defer t.sizing.Unlock()
	size, err := unix.IoctlGetWinsize(int(t.in.Fd()), unix.TIOCGWINSZ)
	if c := t.child.Load(); c != nil && err == nil {
		size.Col -= min(less, size.Col)
		ptys.Control(c.master, func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size) })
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
		c, typed := t.child.Load(), t.boardKey.filter(keys[:n])
		if hasCtrlZ(typed) {
			t.refuseSuspend(c)
		}
		c.passKeys(typed)
		if rest := t.boardKey.unfinished(int(t.in.Fd())); len(rest) > 0 {
			c.passKeys(rest)
		}
	}
}

// typeKeys writes to the current child, if there is one.
func (t *terminal) typeKeys(keys []byte) {
	if c := t.child.Load(); c != nil {
		c.typeKeys(keys)
	}
}

// resumeOutput undoes a Ctrl-S for the current child, if there is one.
func (t *terminal) resumeOutput() {
	if c := t.child.Load(); c != nil {
		c.resumeOutput()
	}
}
