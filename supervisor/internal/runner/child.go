package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"ciurma/supervisor/internal/agent"
)

// A child is the agent's process, the leader of a session on its own PTY.
type child struct {
	pid     int
	master  *os.File
	pane    io.Writer
	drained chan struct{}
	exited  chan struct{}
}

// spawn starts a command on a PTY with the pane's size and settings.
func (t *terminal) spawn(command agent.Command, dir string, watch func([]byte), log io.Writer) (*child, error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer tty.Close()
	_ = pty.InheritSize(t.in, master)
	if t.cooked != nil {
		_ = term.Restore(int(tty.Fd()), t.cooked)
	}
	cmd := exec.Command(command.Argv[0], command.Argv[1:]...)
	cmd.Dir, cmd.Env = dir, command.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		master.Close()
		return nil, err
	}
	c := &child{pid: cmd.Process.Pid, master: master, pane: t.out, drained: make(chan struct{}), exited: make(chan struct{})}
	_ = cmd.Process.Release() // wait has to see stops too, which os/exec does not report
	if t.child.Swap(c) == nil {
		go t.passKeys() // not before, or early typing would be lost
	}
	t.passSize()
	go func() {
		defer close(c.drained)
		t.passOutput(master, watch, log)
	}()
	return c, nil
}

func (c *child) write(keys []byte) { _, _ = c.master.Write(keys) }

// signal reaches the child's process group, unless its id may be another's by now.
func (c *child) signal(sig syscall.Signal) {
	select {
	case <-c.exited:
	default:
		_ = syscall.Kill(-c.pid, sig)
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
	// A descendant may hold the PTY open for ever.
	const drainPatience = 50 * time.Millisecond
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
	select {
	case <-c.drained:
	case <-time.After(drainPatience):
	}
	c.master.Close()
	_, _ = io.WriteString(c.pane, resetModes)
	if status.Signaled() {
		return Exit{Cause: fmt.Sprintf("signal %d (%s)", status.Signal(), status.Signal()), Code: 128 + int(status.Signal())}
	}
	return Exit{Cause: fmt.Sprintf("exit status %d", status.ExitStatus()), Code: status.ExitStatus(), Wanted: status.ExitStatus() == 0}
}
