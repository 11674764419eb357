package supervisor

import (
	"context"
	"fmt"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

func (s *supervisor) restart(ctx context.Context, a team.Actor, name string) (none, error) {
	m, err := s.teammate(a, name, "restart a teammate")
	if err == nil && m.settled() {
		err = s.checkRoom()
	}
	if err != nil {
		return none{}, err
	}
	m.do(func() {
		m.goOn = !m.life.Phase.Settled()
		m.fire(lifecycle.Restart, "restarted by "+a.Name)
	})
	phase, err := m.await(ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Restarting && p != lifecycle.Starting })
	if err == nil && phase != lifecycle.Running {
		m.do(func() {
			if !m.exit.Wanted || !m.life.MayExitEarly {
				err = fmt.Errorf("%s did not come back (%s)%s", name, m.record.Reason, m.lastOutputNote())
			}
		})
	}
	return none{}, err
}

// revive brings back a member that has mail from the lead or the user.
func (s *supervisor) revive(name string) {
	m, err := s.member(name)
	if err != nil {
		return // it is another program's
	}
	full := s.checkRoom()
	m.do(func() {
		switch {
		case !m.life.Phase.Settled():
		case full != nil:
			m.record.Reason, m.record.Since = "it cannot be brought back: "+full.Error(), time.Now()
			m.save()
			s.Team.ReportProblem(name + " has mail, but " + m.record.Reason)
		default:
			m.goOn = false
			m.fire(lifecycle.Begin, "brought back by a message")
		}
	})
}

func (s *supervisor) interrupt(_ context.Context, a team.Actor, name string) (none, error) {
	if err := a.OnlyLead("interrupt a member"); err != nil {
		return none{}, err
	}
	m, err := s.member(name)
	if err != nil {
		return none{}, err
	}
	m.do(func() {
		if m.link == nil || m.life.Phase.Settled() {
			err = team.Refusef("%s is not running, so there is nothing to interrupt", name)
			return
		}
		m.link.order(runner.Order{Interrupt: true})
	})
	return none{}, err
}

func (s *supervisor) focus(ctx context.Context, a team.Actor, name string) (none, error) {
	if err := a.OnlyUser("move the keyboard's focus"); err != nil {
		return none{}, err
	}
	m, err := s.member(name)
	if err != nil {
		return none{}, err
	}
	record := m.snapshot()
	backend := s.backendAt(record.Place)
	if m.settled() || backend == nil {
		return none{}, team.Refusef("%s has no pane now: 'ciurma log %[1]s' shows its last output", name)
	}
	if record.Place == s.console.Place() {
		s.viewed.Store(&name)
	}
	return none{}, backend.Focus(ctx, record.Pane())
}

func (s *supervisor) stop(_ context.Context, a team.Actor, force bool) ([]string, error) {
	if err := a.OnlyLead("end the team"); err != nil {
		return nil, err
	}
	if force {
		s.hurry.Store(true)
	}
	s.quit()
	<-s.ended
	return s.ending.Summary, nil
}
