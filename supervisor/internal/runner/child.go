package runner

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"ciurma/internal/diag"
	"ciurma/supervisor/internal/agent"
)

// A child is the agent's process, the leader of a session on its own PTY.
type child struct {
	pid     int
	master  *os.File
	pane    io.Writer
	drained chan struct{}
	exited  chan struct{}
	waiting atomic.Bool // true while a read waits, so that all earlier output has been shown
}

// spawn starts a command on a PTY with the pane's size and settings.
func (t *terminal) spawn(command agent.Command, dir string, watch func([]byte), log io.Writer) (*child, error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer tty.Close()
	diag.Ignore("size the agent's terminal", pty.InheritSize(t.in, master))
	if t.cooked != nil {
		diag.Ignore("set up the agent's terminal", term.Restore(int(tty.Fd()), t.cooked))
	}
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Dir, cmd.Env = dir, command.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		diag.Log("the agent could not be run", slog.String("error", err.Error()))
		master.Close()
		return nil, err
	}
	diag.Log("agent started", slog.String("program", cmd.Path), slog.Int("pid", cmd.Process.Pid))
	c := &child{pid: cmd.Process.Pid, master: master, pane: t.out, drained: make(chan struct{}), exited: make(chan struct{})}
	_ = cmd.Process.Release() // wait has to see stops too, which os/exec does not report
	if t.child.Swap(c) == nil {
		go t.passKeys() // not before, or early typing would be lost
	}
	t.passSize()
	go func() {
		defer close(c.drained)
		t.passOutput(c, watch, log)
	}()
	return c, nil
}

func (c *child) write(keys []byte) { _, _ = c.master.Write(keys) }

func (c *child) Read(output []byte) (int, error) {
	c.waiting.Store(true)
	defer c.waiting.Store(false)
	return c.master.Read(output)
}

// control holds the PTY's descriptor while act uses it, since an exit closes it.
func (c *child) control(act func(fd int)) {
	if raw, err := c.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { act(int(fd)) })
	}
}

// drain returns when all that the child wrote is shown. A descendant may hold
// the PTY open, or write to it, for ever.
func (c *child) drain() {
	const interval, timeout = 25 * time.Millisecond, 2 * time.Second
	for quiet, start := 0, time.Now(); quiet < 2 && time.Since(start) < timeout; {
		select {
		case <-c.drained:
			return
		case <-time.After(interval):
		}
		quiet++
		if c.hasOutput() {
			quiet = 0
		}
	}
}

func (c *child) hasOutput() (has bool) {
	c.control(func(fd int) {
		pending := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, _ = unix.Poll(pending, 0)
		has = pending[0].Revents&unix.POLLIN != 0
	})
	return has || !c.waiting.Load()
}

// signal reaches the child's process group, unless its id may be another's by now.
func (c *child) signal(sig syscall.Signal) {
	select {
	case <-c.exited:
	default:
		diag.Log("signalling the agent", slog.String("signal", sig.String()))
		diag.Ignore("signal the agent", syscall.Kill(-c.pid, sig))
	}
}

// keepAwake follows a Ctrl-Z. There is no shell to bring the agent back, and
// one that tidies up to suspend itself waits for SIGCONT even if it never stopped.
func (c *child) keepAwake() {
	for _, pause := range []time.Duration{100 * time.Millisecond, 400 * time.Millisecond, 1500 * time.Millisecond} {
		time.Sleep(pause)
		c.signal(syscall.SIGCONT)
	}
}

// wait returns once the child has exited and its last output is shown.
func (c *child) wait() Exit {
	var status syscall.WaitStatus
	for {
		_, err := syscall.Wait4(c.pid, &status, syscall.WUNTRACED, nil)
		if err == nil && status.Stopped() {
			c.signal(syscall.SIGCONT)
		} else if !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	close(c.exited)
	c.drain()
	c.master.Close()
	_, _ = io.WriteString(c.pane, resetModes)
	if status.Signaled() {
		return Exit{Cause: fmt.Sprintf("signal %d (%s)", status.Signal(), status.Signal()), Code: 128 + int(status.Signal())}
	}
	return Exit{Cause: fmt.Sprintf("exit status %d", status.ExitStatus()), Code: status.ExitStatus(), Wanted: status.ExitStatus() == 0}
}
