package fakeit2

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"ciurma/internal/environ"
	"ciurma/internal/ptys"
)

const (
	firstWindow = "pty-6E1B0D52-3F7A-4C0B-9A51-0C2D7E8F4A13"

	undoDelay = 5 * time.Second // for which a closed pane can be brought back
	shortLife = 3 * time.Second // a session that ends sooner raises an alert
)

// A Session is a pane, as `it2 session list --json` prints it.
type Session struct {
	ID     string `json:"id"`
	Name   string `json:"name"` // the title as the user sees it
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
	title     title
	opened    time.Time
	undo      *time.Timer // set once the pane is closed
	hungUp    bool
	noStatus  bool   // see Options
	fault     *Fault // its App's
}

func (s *session) text() string { return ansi.Strip(string(s.output)) }

func (s *session) typeLine(text string) {
	_, _ = s.pty.WriteString(text + "\r") // it2 does not learn whether it was read.
}

func (s *session) describe() Session {
	described := s.Session
	described.Name = s.title.render(filepath.Base(s.shell.Path))
	described.Title = described.Name
	return described
}

func newID() string { return strings.ToUpper(uuid.NewString()) }

// activate selects a session's tab and raises its window.
func (a *App) activate(s *session) { a.window, a.active[s.Window] = s.Window, s.ID }

func (a *App) find(id string) *session {
	if i := slices.IndexFunc(a.sessions, func(s *session) bool { return s.ID == id }); i >= 0 {
		return a.sessions[i]
	}
	return nil
}

func (a *App) isHidden(s *session) bool {
	return a.maximized != nil && a.maximized != s && a.maximized.Tab == s.Tab
}

func (a *App) newTab(window string) (*session, error) {
	a.tabs++
	s, err := a.newSession(window, strconv.Itoa(a.tabs), a.options.Cols, a.options.Rows)
	if err == nil {
		a.active[window] = s.ID
	}
	return s, err
}

func (a *App) newSession(window, tab string, cols, rows int) (*session, error) {
	id := newID()
	s := &session{
		Session:   Session{ID: id, Window: window, Tab: tab},
		shell:     a.shell(id),
		noStatus:  a.options.NoStatus,
		fault:     &a.fault,
		exited:    make(chan struct{}),
		variables: map[string]string{"id": id},
		title:     title{name: "Default"},
		opened:    time.Now(),
	}
	if err := s.start(cols, rows); err != nil {
		return nil, err
	}
	a.sessions = append(a.sessions, s)
	a.running.Go(func() { a.record(s) })
	a.running.Go(func() { a.reap(s) })
	return s, nil
}

func (a *App) shell(id string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(environ.Get(a.options.Env, "SHELL"), "/bin/sh"))
	cmd.Dir, cmd.Env = environ.Get(a.options.Env, "HOME"), slices.Concat(a.options.Env, a.EnvIn(id))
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
	ptys.Control(s.pty, func(fd int) { // It fails only for a session that is going.
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

func (a *App) record(s *session) {
	buf, parser := make([]byte, 4096), s.newParser()
	for {
		n, err := s.pty.Read(buf)
		if err != nil {
			return
		}
		a.mu.Lock()
		if s.undo == nil {
			s.output = append(s.output, buf[:n]...)
			for _, b := range buf[:n] {
				parser.Advance(b)
			}
		}
		a.mu.Unlock()
	}
}

func (a *App) reap(s *session) {
	_ = s.shell.Wait() // How it ended makes no difference.
	close(s.exited)
	a.mu.Lock()
	defer a.mu.Unlock()
	if !s.hungUp && time.Since(s.opened) < shortLife {
		a.alerts++
	}
	if !a.options.KeepsPanes {
		a.remove(s)
		a.hangUp(s)
	}
}

// remove takes a pane off the screen. Its neighbours do not grow into its room.
func (a *App) remove(s *session) {
	a.sessions = slices.DeleteFunc(a.sessions, func(other *session) bool { return other == s })
	if a.maximized == s {
		a.maximized = nil
	}
	if i := slices.IndexFunc(a.sessions, func(other *session) bool { return other.Window == s.Window }); i >= 0 && a.active[s.Window] == s.ID {
		a.active[s.Window] = a.sessions[i].ID
	}
}

func (a *App) closeUndoably(s *session) {
	a.remove(s)
	a.closed = append(a.closed, s)
	s.undo = time.AfterFunc(undoDelay, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.hangUp(s)
	})
}

func (a *App) hangUp(s *session) {
	if s.hungUp {
		return
	}
	s.hungUp = true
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
