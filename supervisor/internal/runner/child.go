package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/termios"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"ciurma/internal/diag"
	"ciurma/internal/proc"
	"ciurma/internal/ptys"
	"ciurma/internal/spool"
	"ciurma/supervisor/internal/agent"
)

// maxLastOutput is how much a child that is ending may print without waiting for
// the pane. It is more than a PTY holds.
const maxLastOutput = 256 << 10

// A child is the agent's process, the leader of a session on its own PTY.
type child struct {
	pid     int
	master  *os.File
	typed   *spool.Writer // to master, for the keys that the driver types
	pane    *spool.Writer
	drained chan struct{}
	waiting atomic.Bool // true while a read waits, so that all earlier output has been passed on

	keyWatcher agent.KeyWatcher // nil unless its session is one

	// The child's output is held to the pane's speed only in part once running has
	// ended, as it does at a stop, and not at all once alive has, at the exit.
	running, alive         context.Context
	markStopping, markDead context.CancelFunc
}

// spawn starts a session's command on a PTY with the pane's size and settings.
func (t *terminal) spawn(session agent.Session, dir string, watch func([]byte), log io.Writer) (*child, error) {
	master, tty, err := ptys.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer tty.Close()
	diag.Ignore("size the agent's terminal", pty.InheritSize(t.in, tty))
	if t.cooked != nil {
		diag.Ignore("set up the agent's terminal", term.Restore(int(tty.Fd()), t.cooked))
	}
	command := session.Command()
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Dir, cmd.Env = dir, command.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: syscall.Stdout}
	if command.NoInput {
		cmd.Stdin = nil
		diag.Ignore("end the input of the agent's terminal", ptys.EndInput(tty))
	}
	if err := proc.Start(cmd); err != nil {
		diag.Log("the agent could not be run", slog.String("error", err.Error()))
		master.Close()
		return nil, err
	}
	diag.Log("agent started", slog.String("program", cmd.Path), slog.Int("pid", cmd.Process.Pid))
	c := &child{pid: cmd.Process.Pid, master: master, typed: spool.New(master), pane: t.out, drained: make(chan struct{})}
	c.keyWatcher, _ = session.(agent.KeyWatcher)
	c.alive, c.markDead = context.WithCancel(context.Background())
	c.running, c.markStopping = context.WithCancel(c.alive)
	_ = cmd.Process.Release() // wait has to see stops too, which os/exec does not report
	if t.child.Swap(c) == nil {
		go t.passKeys() // not before, or early typing would be lost
	}
	t.passSize()
	go func() {
		defer close(c.drained)
		c.passOutput(watch, t.screen(), log)
	}()
	return c, nil
}

// passOutput copies the child's output to the log and the pane, until it ends.
// A pane that has gone must not block the child, so write errors are dropped.
func (c *child) passOutput(watch func([]byte), screen, log io.Writer) {
	output, pacer := make([]byte, chunk), c.pane.NewPacer()
	afterStop, afterExit := 0, 0 // bytes read since each
	for {
		n, err := c.read(output)
		if err != nil {
			return
		}
		watch(output[:n])
		_, _ = screen.Write(output[:n])
		_, _ = log.Write(output[:n])
		switch {
		case c.running.Err() == nil:
			pacer.Wait(c.running, n)
		case c.alive.Err() == nil:
			afterStop += n
			if afterStop > maxLastOutput {
				pacer.Wait(c.alive, n)
			}
		default:
			afterExit += n
			if afterExit > maxLastOutput {
				return // this is a descendant's
			}
		}
	}
}

func (c *child) read(output []byte) (int, error) {
	c.waiting.Store(true)
	defer c.waiting.Store(false)
	return c.master.Read(output)
}

// passKeys gives the child the user's keys, behind those that the driver has
// typed. It waits until the child has room for them, or has exited.
func (c *child) passKeys(keys []byte) {
	if c.keyWatcher != nil {
		for _, name := range presses(keys) {
			c.keyWatcher.Pressed(name)
		}
	}
	c.typed.Drain(c.alive)
	_, _ = c.master.Write(keys)
}

// typeKeys gives the child the driver's keys, and never waits. Where Ctrl-C means
// SIGINT it is sent as that, since the key would queue behind input that is not read.
func (c *child) typeKeys(keys []byte) {
	if string(keys) == agent.CtrlC && c.interrupt() {
		c.resumeOutput()
		return
	}
	_, _ = c.typed.Write(keys)
}

// interrupt sends SIGINT to the PTY's foreground job, if Ctrl-C would, and reports whether it did.
func (c *child) interrupt() (sent bool) {
	ptys.Control(c.master, func(fd int) {
		modes, err := termios.GetTermios(fd)
		if err != nil || modes.Lflag&unix.ISIG == 0 || modes.Cc[unix.VINTR] != agent.CtrlC[0] {
			return
		}
		job, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		sent = err == nil && job > 1 && syscall.Kill(-job, syscall.SIGINT) == nil
	})
	return sent
}

// resumeOutput undoes a Ctrl-S, after which the child's next write would wait for the user.
func (c *child) resumeOutput() {
	ptys.Control(c.master, func(fd int) {
		if modes, err := termios.GetTermios(fd); err == nil && modes.Iflag&unix.IXON != 0 {
			_, _ = c.typed.Write([]byte{modes.Cc[unix.VSTART]}) // the PTY keeps this key to itself
		}
	})
}

// stop asks the child to end, and sees to it that no terminal keeps it from saying goodbye.
func (c *child) stop(sig syscall.Signal) {
	c.markStopping()
	c.resumeOutput()
	c.signal(sig)
}

// drain returns when all that the child wrote is passed on. A descendant may hold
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
	ptys.Control(c.master, func(fd int) {
		pending := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, _ = unix.Poll(pending, 0)
		has = pending[0].Revents&unix.POLLIN != 0
	})
	return has || !c.waiting.Load()
}

// signal reaches the child's process group, unless its id may be another's by now.
func (c *child) signal(sig syscall.Signal) {
	if c.alive.Err() == nil {
		diag.Log("signalling the agent", slog.String("signal", sig.String()))
		diag.Ignore("signal the agent", syscall.Kill(-c.pid, sig))
	}
}

// wait returns once the child has exited and its last output is in the log
// and on its way to the pane.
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
	c.markDead()
	c.drain()
	c.master.Close()
	<-c.drained
	_, _ = io.WriteString(c.pane, resetModes)
	if status.Signaled() {
		return Exit{Cause: fmt.Sprintf("signal %d (%s)", status.Signal(), status.Signal()), Code: 128 + int(status.Signal())}
	}
	return Exit{Cause: fmt.Sprintf("exit status %d", status.ExitStatus()), Code: status.ExitStatus(), Wanted: status.ExitStatus() == 0}
}
