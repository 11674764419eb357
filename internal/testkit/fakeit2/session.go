package fakeit2

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/google/uuid"
	"golang.org/x/sys/unix"
)

const windowID = "pty-6E1B0D52-3F7A-4C0B-9A51-0C2D7E8F4A13"

// A Session is a pane, as `it2 session list --json` prints it.
type Session struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Title  string `json:"title"`
	TTY    string `json:"tty"`
	Rows   int    `json:"rows"`
	Cols   int    `json:"cols"`
	IsTmux bool   `json:"is_tmux"`
	Window string `json:"window_id"`
	Tab    string `json:"tab_id"`
}

// A session is guarded by its App's mutex, as is everything in this file.
type session struct {
	Session
	pty       *os.File
	shell     *exec.Cmd
	exited    chan struct{}
	variables map[string]string
	output    []byte
	typedInto bool
}

func (s *session) text() string { return ansi.Strip(string(s.output)) }

func (a *App) list() []Session {
	all := []Session{}
	for _, s := range a.sessions {
		all = append(all, s.Session)
	}
	return all
}

func (a *App) find(id string) *session {
	if i := slices.IndexFunc(a.sessions, func(s *session) bool { return s.ID == id }); i >= 0 {
		return a.sessions[i]
	}
	return nil
}

func (a *App) newTab() (*session, error) {
	a.tabs++
	return a.newSession(strconv.Itoa(a.tabs), a.options.Cols, a.options.Rows)
}

func (a *App) newSession(tab string, cols, rows int) (*session, error) {
	id := strings.ToUpper(uuid.NewString())
	s := &session{
		Session:   Session{ID: id, Name: "Default", Title: "Default", Window: windowID, Tab: tab},
		shell:     a.shell(id),
		exited:    make(chan struct{}),
		variables: map[string]string{},
	}
	if err := s.start(cols, rows); err != nil {
		return nil, err
	}
	a.sessions, a.focused = append(a.sessions, s), id
	a.running.Go(func() { a.record(s) })
	a.running.Go(func() { a.reap(s) })
	return s, nil
}

func (a *App) shell(id string) *exec.Cmd {
	program, home := "/bin/sh", ""
	for _, entry := range a.options.Env {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "SHELL":
			program = value
		case "HOME":
			home = value
		}
	}
	cmd := exec.Command(program)
	cmd.Dir, cmd.Env = home, slices.Concat(a.options.Env, a.EnvIn(id))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return cmd
}

func (s *session) start(cols, rows int) error {
	master, tty, err := pty.Open()
	if err != nil {
		return err
	}
	defer tty.Close()
	s.pty, s.TTY = master, tty.Name()
	s.resize(cols, rows)
	s.shell.Stdin, s.shell.Stdout, s.shell.Stderr = tty, tty, tty
	if err := s.shell.Start(); err != nil {
		master.Close()
		return err
	}
	return nil
}

func (s *session) resize(cols, rows int) {
	s.Cols, s.Rows = cols, rows
	if conn, err := s.pty.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { // It fails only for a session that is going.
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
		})
	}
}

// deviceQuery is the one question that a terminal must answer: fish waits for it.
var deviceQuery = regexp.MustCompile(`\x1b\[0?c`)

func (a *App) record(s *session) {
	buf := make([]byte, 4096)
	for {
		n, err := s.pty.Read(buf)
		if err != nil {
			return
		}
		if deviceQuery.Match(buf[:n]) {
			_, _ = s.pty.WriteString("\x1b[?62c") // The next read sees any error.
		}
		a.mu.Lock()
		s.output = append(s.output, buf[:n]...)
		a.mu.Unlock()
	}
}

func (a *App) reap(s *session) {
	_ = s.shell.Wait() // However it ended, its pane goes.
	close(s.exited)
	a.CloseByHand(s.ID)
}

// remove hangs up on a session. Its neighbours do not grow into its room.
func (a *App) remove(s *session) {
	a.sessions = slices.DeleteFunc(a.sessions, func(other *session) bool { return other == s })
	if a.focused == s.ID && len(a.sessions) > 0 {
		a.focused = a.sessions[0].ID
	}
	_ = s.shell.Process.Signal(syscall.SIGHUP) // It may have exited.
	s.pty.Close()
	a.running.Go(func() {
		select {
		case <-s.exited:
		case <-time.After(10 * time.Second):
			_ = s.shell.Process.Kill() // So that no test waits for ever.
		}
	})
}

// busy reports whether a program that it2 started is still running.
func (s *session) busy() bool {
	return s.typedInto && s.shell.Process.Signal(syscall.Signal(0)) == nil
}
