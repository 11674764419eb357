package lead

import (
	"context"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

// interrupt ends a member's turn, or the command that it is running.
func (s *supervisor) interrupt(_ context.Context, a team.Actor, name string) (control.None, error) {
	if err := a.OnlyLead("interrupt a member"); err != nil {
		return control.None{}, err
	}
	m, err := s.member(name)
	if err != nil {
		return control.None{}, err
	}
	m.do(func() {
		if m.link == nil || m.life.Phase.Settled() {
			err = team.Refusef("%s is not running, so there is nothing to interrupt", name)
			return
		}
		m.link.Order(runner.Order{Interrupt: true})
	})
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
		return control.None{}, team.Refusef("%s has no pane now: 'ciurma log %[1]s' shows its last output", name)
	}
	if record.Place == s.console.Place() {
		s.viewed.Store(&name)
	}
	return control.None{}, backend.Focus(ctx, record.Pane())
}
