package runner

import (
	"bytes"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/termios"
	"golang.org/x/sys/unix"

	"ciurma/internal/poll"
	"ciurma/internal/ptys"
)

const notSuspended = "ciurma: a member is not suspended; 'ciurma pause' holds the team"

// ctrlZ is how the key begins in its legacy and modifyOtherKeys forms, and in
// kitty's, which also tells of Caps Lock and Num Lock.
var ctrlZ = []string{"\x1a", "\x1b[27;5;122~", "\x1b[122;5", "\x1b[122;69", "\x1b[122;133", "\x1b[122;197"}

func hasCtrlZ(keys []byte) bool {
	return slices.ContainsFunc(ctrlZ, func(form string) bool { return bytes.Contains(keys, []byte(form)) })
}

// refuseSuspend is called before the child gets a Ctrl-Z. No shell could bring
// a suspended member back, so it is kept running and the user is told.
func (t *terminal) refuseSuspend(c *child) {
	var job int
	var raw bool
	ptys.Control(c.master, func(fd int) {
		job, _ = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		modes, err := termios.GetTermios(fd)
		raw = err == nil && modes.Lflag&unix.ISIG == 0
	})
	go c.keepAwake()
	switch {
	case job != c.pid: // a job of a shell in the pane, which can be suspended
	case raw:
		go t.flash(c, notSuspended)
	default:
		fmt.Fprint(t.out, "\r\n", notSuspended, "\r\n")
	}
}

// keepAwake sends SIGCONT a few times. A program that tidies up to suspend
// itself waits for that signal even if it never stopped.
func (c *child) keepAwake() {
	for _, pause := range []time.Duration{100 * time.Millisecond, 400 * time.Millisecond, 1500 * time.Millisecond} {
		time.Sleep(pause)
		c.signal(syscall.SIGCONT)
	}
}

// flash shows a line for five seconds over a child that draws the whole screen,
// and that may draw over the line at any time.
func (t *terminal) flash(c *child, line string) {
	const step, steps = 250 * time.Millisecond, 20
	for range steps {
		if poll.Sleep(c.running, step) != nil {
			return
		}
		t.overlay(line)
	}
	// A change of size is the one request to redraw that every program knows.
	t.resize(1)
	time.Sleep(step)
	t.resize(0)
}

// overlay writes a line over the pane's first row.
func (t *terminal) overlay(line string) {
	if size, err := unix.IoctlGetWinsize(int(t.in.Fd()), unix.TIOCGWINSZ); err == nil {
		fmt.Fprint(t.out, ansi.SaveCursor, ansi.CursorHomePosition, "\x1b[0;7m", ansi.Truncate(line, int(size.Col), ""), ansi.ResetStyle, ansi.EraseLineRight, ansi.RestoreCursor)
	}
}
