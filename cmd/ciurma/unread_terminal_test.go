package main_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"ciurma/internal/ptys"
	"ciurma/internal/team"
)

// flood prints far more than the PTYs and buffers on its way can hold.
const (
	floodLines = 50_000
	flood      = "seq 50000; echo flooded; "
)

// A farEnd is the user's end of a terminal. Nothing reads it until read is called.
type farEnd struct {
	pty *os.File
	pid int // of the program on it

	mu     sync.Mutex
	output bytes.Buffer
}

// onTerminal runs a command on a terminal that is not being read.
func (s *ship) onTerminal(name string, args ...string) *farEnd {
	s.t.Helper()
	master, tty, err := ptys.Open()
	require.NoError(s.t, err)
	defer tty.Close()
	cmd := s.Command(name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(s.t, cmd.Start())
	go cmd.Wait() //nolint:errcheck // the tests look at what it did
	s.t.Cleanup(func() { master.Close() })
	return &farEnd{pty: master, pid: cmd.Process.Pid}
}

// startInProcess starts a team that a script leads, on a terminal that is not being read.
func (s *ship) startInProcess(script string) *farEnd {
	s.t.Helper()
	term := s.onTerminal("ciurma", "start", "--teammate-mode", "in-process", "--agent", "command", "--", "sh", "-c", script)
	s.awaitState(team.Lead, team.Working)
	return term
}

func (f *farEnd) read() { go io.Copy(f, f.pty) } //nolint:errcheck // it ends with the terminal

func (f *farEnd) Write(output []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.output.Write(output)
}

func (f *farEnd) raw() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.output.String()
}

// text leaves out escape sequences, since a title may come in the middle of a line.
func (f *farEnd) text() string { return strings.ReplaceAll(ansi.Strip(f.raw()), "\r", "") }

func (s *ship) spawnScript(name, script string) team.MemberStatus {
	s.t.Helper()
	s.Must("spawn", name, "--agent", "command", "--", "sh", "-c", script)
	return s.awaitState(name, team.Working)
}

func TestATerminalThatNobodyReadsHoldsNothingUpAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	term := s.startInProcess(flood + "exec cat")
	s.awaitOutput(team.Lead, "flooded")
	_, err := term.pty.WriteString("\x1d") // the board key
	require.NoError(t, err)

	s.spawnScript("ada", "exec cat")
	s.Must("restart", "ada")
	s.Must("shutdown", "ada")
	s.Must("stop")
	supervised, err := s.team.Supervised()
	require.NoError(t, err)
	assert.False(t, supervised, "the team could not be resumed elsewhere")

	term.read()
	s.Await("the summary", func() bool { return strings.Contains(term.text(), "has ended") })
	var want strings.Builder
	for i := range floodLines {
		fmt.Fprintln(&want, i+1)
	}
	before, _, _ := strings.Cut(term.text(), "has ended")
	assert.True(t, strings.Contains(before, want.String()+"flooded\n"), "the output is whole, in order, and before the summary")
	s.AwaitNoLeftovers()
}

func TestAQuestionThatNobodyReadsDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	term := s.startInProcess(flood + "until-file fail; exit 1")
	s.spawnScript("ada", "exec cat")
	s.WriteFile("fail", "")
	s.awaitState(team.Lead, team.Crashed)
	s.Must("stop")
	term.read()
	s.AwaitNoLeftovers()
}

func TestAControlClientThatStopsReadingHoldsNoMemberUp(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.onTerminal("tmux", "-CC", "attach")
	s.Await("the client", func() bool { return s.Tmux("list-clients") != "" })

	ada := s.spawnScript("ada", flood+"exec cat")
	s.awaitOutput("ada", "flooded")
	s.Must("restart", "ada")
	s.Await("a new run", func() bool { return s.awaitState("ada", team.Working).PID != ada.PID })
	s.signal(s.member("ada").PID, syscall.SIGKILL)
	s.awaitState("ada", team.Crashed)

	s.spawnScript("bob", "exec yes")
	s.Must("shutdown", "bob")
	s.Must("stop")
	s.awaitPanes(0)
}

func TestCtrlSDoesNotKeepAMemberFromItsLastWords(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	ada := s.spawnScript("ada", `trap 'echo goodbye; exit' TERM; echo ready; read line; echo "$line" >heard; sleep 600 & wait`)
	s.awaitOutput("ada", "ready")
	s.Tmux("send-keys", "-t", ada.Pane, "C-s", "stopped", "Enter")
	s.awaitFile("heard", "stopped")
	s.Must("shutdown", "ada")
	s.awaitOutput("ada", "goodbye")
	s.stop()
}

func TestCtrlSDoesNotKeepAWorkerFromFinishing(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.Must("spawn", "w1", "--agent", "worker")
	s.Must("task", "add", "Build", "--run", `echo ready >begun; read line </dev/tty; echo "$line" >heard; echo built`)
	s.awaitFile("begun", "ready")
	s.Tmux("send-keys", "-t", s.member("w1").Pane, "C-s", "stopped", "Enter")
	s.awaitFile("heard", "stopped")
	s.Must("shutdown", "w1")
	task, err := s.team.Task("1")
	require.NoError(t, err)
	assert.EqualValues(t, "completed", task.Status)
	s.stop()
}

func TestInputThatIsNotReadHoldsNothingUp(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	term := s.startInProcess("exec cat")
	term.read()
	s.spawnScript("ada", `[ -e again ] && exec cat >heard; stty -icanon -echo; trap 'echo interrupted' INT; echo ready; while :; do sleep 600 & wait; done`)
	s.awaitOutput("ada", "ready")
	s.Must("focus", "ada")

	go term.pty.WriteString(strings.Repeat("a long paste\n", 150_000) + "\x1d") //nolint:errcheck // the board shows that it was all taken
	s.Await("the board", func() bool { return strings.Contains(term.text(), "running") })
	s.Must("interrupt", "ada")
	s.awaitOutput("ada", "interrupted")

	s.WriteFile("again", "")
	s.Must("restart", "ada")
	// The rest of the paste may have been dropped while nothing ran, so type more.
	_, err := term.pty.WriteString("\x1d")
	require.NoError(t, err)
	s.Await("keys to reach the new process", func() bool {
		s.Must("focus", "ada")
		_, err := term.pty.WriteString("###\n")
		return err == nil && strings.Contains(s.file("heard"), "###")
	})
	s.stop()
}

func TestAPipeThatNobodyReadsHoldsNothingUp(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	unread, pipe, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	defer pipe.Close()
	fillPipe(t, pipe)
	cmd := s.Command("ciurma", "start", "--agent", "command", "--", "cat")
	cmd.Stdout = pipe
	require.NoError(t, cmd.Start())
	go cmd.Wait() //nolint:errcheck // it is ended by a signal
	s.awaitState(team.Lead, team.Working)

	s.spawnScript("ada", "exec cat")
	s.Must("stop")
	s.signal(cmd.Process.Pid, syscall.SIGTERM)
	s.AwaitNoLeftovers()
}

func fillPipe(t *testing.T, pipe *os.File) {
	t.Helper()
	fd := int(pipe.Fd())
	require.NoError(t, unix.SetNonblock(fd, true))
	for err := error(nil); err == nil; {
		_, err = unix.Write(fd, make([]byte, 512))
	}
	require.NoError(t, unix.SetNonblock(fd, false))
}
