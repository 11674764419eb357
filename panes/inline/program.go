package inline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/ptys"
	"ciurma/internal/spool"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// hangUpGrace is how long a program that was hung up has to exit.
	hangUpGrace = 5 * time.Second

	// maxUnread is how much input a program may leave unread and still have its queries answered.
	maxUnread = 4 << 10

	// maxLastOutput is more than a PTY holds. It ends the reading of one that
	// is still being written to.
	maxLastOutput = 256 << 10
)

// A program is the leader of a session on a PTY of its own.
type program struct {
	cmd     *exec.Cmd
	pty     *os.File
	input   *spool.Writer // to pty
	typing  *spool.Pacer  // of input; used by the keyboard's goroutine alone
	exited  chan struct{}
	running context.Context // ended by hangUp, and so on exit
	hangUp  func()
}

// start runs argv on a PTY that is set up like the terminal, if there is one.
func start(argv, env []string, sz size, like *terminal) (*program, error) {
	if len(argv) == 0 {
		return nil, errors.New("no program was given")
	}
	master, tty, err := ptys.Open()
	if err != nil {
		return nil, fmt.Errorf("make a PTY: %w", err)
	}
	defer tty.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err = setUp(int(tty.Fd()), sz, like); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, master.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { _ = master.SetReadDeadline(time.Now()) })
	input := spool.New(master)
	return &program{
		cmd: cmd, pty: master, input: input, typing: input.NewPacer(),
		exited: make(chan struct{}), running: ctx, hangUp: cancel,
	}, nil
}

func setUp(tty int, sz size, like *terminal) error {
	if like != nil {
		if err := term.Restore(tty, like.original); err != nil {
			return fmt.Errorf("copy the terminal's settings: %w", err)
		}
	}
	return unix.IoctlSetWinsize(tty, unix.TIOCSWINSZ, &sz)
}

// run passes on the program's output, to the last, and returns once the
// program has been reaped.
func (p *program) run(output func([]byte)) {
	go func() {
		_ = p.cmd.Wait() // the status is the program's own to report
		close(p.exited)
		p.hangUp()
	}()
	p.readOutput(output)
	<-p.running.Done()
	_ = p.pty.Close() // the kernel sends SIGHUP
	select {
	case <-p.exited:
	case <-time.After(hangUpGrace):
		diag.Fallback("SIGKILL", "the program of an in-process pane outlived the hang-up")
		_ = unix.Kill(-p.cmd.Process.Pid, unix.SIGKILL)
		<-p.exited
	}
}

func (p *program) readOutput(output func([]byte)) {
	buf := make([]byte, 32<<10)
	for {
		n, err := p.pty.Read(buf)
		if err != nil {
			break
		}
		output(buf[:n])
	}
	// A descendant may keep the PTY open, so take what is there and no more.
	for left := maxLastOutput; left > 0; {
		var n int
		ptys.Control(p.pty, func(fd int) { n, _ = unix.Read(fd, buf) })
		if n <= 0 {
			return
		}
		output(buf[:n])
		left -= n
	}
}

// send queues typed input, and waits when the program is far behind.
func (p *program) send(ctx context.Context, typed []byte) {
	_, _ = p.input.Write(typed) // fails only when nobody is left to read
	p.typing.Wait(ctx, len(typed))
}

// answer queues the reply to a query, unless the program has stopped reading.
func (p *program) answer(reply []byte) {
	if p.input.Len() < maxUnread {
		_, _ = p.input.Write(reply)
	}
}

func (p *program) setSize(sz size) {
	ptys.Control(p.pty, func(fd int) { _ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &sz) })
}
