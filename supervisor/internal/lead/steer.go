package lead

import (
	"context"
	"fmt"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

// interrupt ends a member's turn, or the command that it is running. It fails if the turn goes on.
func (s *supervisor) interrupt(ctx context.Context, a team.Actor, name string) (control.None, error) {
	if err := a.OnlyLead("interrupt a member"); err != nil {
		return control.None{}, err
	}
	m, err := s.member(name)
	if err != nil {
		return control.None{}, err
	}
	var l *link
	answered := make(chan runner.Interrupted, 1)
	m.do(func() {
		if m.link != nil && !m.life.Phase.Settled() {
			l = m.link
			if l.current {
				l.interrupts = append(l.interrupts, answered)
			}
			l.Order(runner.Order{Interrupt: true})
		}
	})
	if l == nil {
		return control.None{}, team.Refusef("%s is not running, so there is nothing to interrupt", name)
	}
	if !l.current {
		return control.None{}, nil
	}
	var outcome runner.Interrupted
	select {
	case outcome = <-answered:
	case <-l.gone: // and its turn with it
	case <-time.After(runner.InterruptTimeout + 2*time.Second):
		outcome.Failure = "its runner does not answer"
	case <-ctx.Done():
		return control.None{}, fmt.Errorf("the turn of %s has not ended yet: %w", name, context.Cause(ctx))
	}
	if outcome.Failure != "" {
		err = fmt.Errorf("the turn of %s has not ended: %s; look at its pane with 'ciurma focus %[1]s', or run 'ciurma restart %[1]s'", name, outcome.Failure)
	}
	return control.None{}, err
}

// focus gives the keyboard to a member's pane.
func (s *supervisor) focus(ctx context.Context, a team.Actor, name string) (control.None, error) {
	if err := a.OnlyUser("move the keyboard's focus"); err != nil {
		return control.None{}, err
	}
	m, err := s.member(name)
	if err != nil {
		return control.None{}, err
	}
	record := m.snapshot()
	backend := s.backendAt(record.Place)
	if m.settled() || backend == nil {
		return control.None{}, team.Refusef("%s has no pane now: 'ciurma log %[1]s' shows what it did", name)
	}
	if record.Place == s.console.Place() {
		s.viewed.Store(&name)
	}
	s.board.returnTo.Store(nil) // the user has chosen where to go
	return control.None{}, backend.Focus(ctx, record.Pane())
}
