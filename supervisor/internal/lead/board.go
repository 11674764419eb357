package lead

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/google/uuid"
	"golang.org/x/term"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/poll"
	"ciurma/internal/popup"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// EnvViewed is set for a board that the board key opened. It names the member whose screen that covers.
const EnvViewed = "CIURMA_VIEWED"

// popupCheckInterval is how often a popup that is opening is looked for.
const popupCheckInterval = 5 * time.Millisecond

// A boardOpener answers the board key. It never starts the board under a
// runner, so the board acts as the user, whichever pane the key was pressed in.
type boardOpener struct {
	env []string   // the user's, with the lead's terminal
	dir rundir.Dir // the supervisor's own

	lent     atomic.Int32           // how many boards have or await the lead's terminal
	returnTo atomic.Pointer[member] // who gets the focus when that board closes
}

// boardKeyOnConsole answers the key on the lead's terminal.
func (s *supervisor) boardKeyOnConsole() {
	viewed := team.Lead
	if name := s.viewed.Load(); name != nil {
		viewed = *name
	}
	if s.coverWithBoard(team.Member{Name: team.Lead, Place: s.panes.Place(), PaneID: s.panes.Place().Lead}) != nil {
		s.lendToBoard(viewed)
	}
}

// boardKeyInPane answers the key in a teammate's own pane, and returns once the
// board is about to have the keyboard. Where nothing can cover the pane, the user
// is taken to a board on the lead's terminal, and back afterwards.
func (s *supervisor) boardKeyInPane(name string) error {
	m, err := s.member(name)
	if err != nil {
		return err
	}
	if s.coverWithBoard(m.snapshot()) == nil {
		return nil
	}
	if err := s.focusPane(s.ctx, s.leadMember().snapshot()); err != nil {
		return err
	}
	s.board.returnTo.Store(m)
	if s.board.lent.Load() == 0 {
		go s.lendToBoard(name)
	}
	return nil
}

// coverWithBoard opens the board over the whole window of a member's pane, if its terminal
// can do that. It returns once the popup has the keyboard, or has failed.
func (s *supervisor) coverWithBoard(m team.Member) error {
	backend, ok := s.backendAt(m.Place).(terminals.Coverer)
	if !ok {
		return fmt.Errorf("%s has no popups", m.Place.Backend)
	}
	file := runner.LaunchFile(s.board.dir.File("board-" + uuid.NewString()[:8]))
	var closed <-chan error
	err := file.Write(s.boardOver(m.Name))
	if err == nil {
		closed, err = backend.Cover(s.ctx, m.Pane(), file.Command(s.executable(), "popup"))
	}
	if err != nil {
		diag.Fallback("the board on the lead's terminal", err.Error())
		file.Remove()
		return err
	}
	go func() {
		defer file.Remove()
		s.logBoardFailure(<-closed)
		if complaint := file.Said(); complaint != "" {
			s.logBoardFailure(errors.New(complaint))
		}
	}()
	return poll.Until(s.ctx, popupCheckInterval, file.Gone)
}

// lendToBoard shows the board on the lead's terminal, until the user closes it.
func (s *supervisor) lendToBoard(viewed string) {
	s.board.lent.Add(1)
	s.borrowTerminal(s.ctx, func() {
		defer s.board.lent.Add(-1)
		// The board leaves the terminal as it found it. If that were cooked, a key
		// typed just after it closes would be echoed onto the lead's screen.
		_, err := term.MakeRaw(int(os.Stdin.Fd()))
		diag.Ignore("put the terminal in raw mode", err)
		board := s.boardOver(viewed)
		cmd := exec.CommandContext(s.ctx, s.executable(), board.Args()...)
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = board.Env, os.Stdin, os.Stdout, os.Stderr
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
		s.logBoardFailure(cmd.Run())
	})
	if m := s.board.returnTo.Swap(nil); m != nil {
		diag.Ignore("go back from the board", s.focusPane(s.ctx, m.snapshot())) // it may have been stopped from there
	}
}

func (s *supervisor) boardOver(viewed string) popup.Board {
	env := environ.With(s.board.env, team.EnvHome+"="+s.Team.Root, string(s.Meta.JobMark()), EnvViewed+"="+viewed)
	return popup.Board{Team: s.Team.Name, Key: s.settings.BoardKey, Env: env}
}

func (s *supervisor) logBoardFailure(err error) {
	if err != nil && s.ctx.Err() == nil {
		s.Team.Log(team.EventProblem, "", "the board failed: %v", err)
	}
}

func (s *supervisor) focusPane(ctx context.Context, m team.Member) error {
	backend := s.backendAt(m.Place)
	if backend == nil {
		return fmt.Errorf("%s has no pane", m.Name)
	}
	return backend.Focus(ctx, m.Pane())
}
