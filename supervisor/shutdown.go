package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

// ShutdownPatience is how long a teammate has to answer a shutdown request,
// unless the request says otherwise.
const ShutdownPatience = 30 * time.Second

// A ShutdownRequest asks one teammate to leave.
type ShutdownRequest struct {
	Name     string        `json:"name"`
	Reason   string        `json:"reason,omitempty"`
	Force    bool          `json:"force,omitempty"`    // do not ask
	Patience time.Duration `json:"patience,omitempty"` // 0 is ShutdownPatience
}

// A Response is a teammate's answer to a ShutdownRequest.
type Response struct {
	Approve bool   `json:"approve"`
	Reason  string `json:"reason,omitempty"`
}

// A leave is one attempt at ending a member, and what came of it.
type leave struct {
	by       team.Actor // zero if nobody asked
	why      string
	id       string
	patience time.Duration
	toldLead bool // the lead asked with a tool, whose result says it all

	declined string
	released []string
	kept     []string
	failure  error // of a spawn
}

// reason is what status shows for a member that was shut down.
func (l leave) reason(last string) string {
	if l.by.Name == "" || strings.HasPrefix(last, "asked") {
		return "shut down"
	}
	return last
}

func (s *supervisor) teammate(a team.Actor, name, do string) (*member, error) {
	if err := a.OnlyLead(do); err != nil {
		return nil, err
	}
	if name == team.Lead {
		return nil, team.Refusef("the lead goes only with the team: use 'ciurma stop'")
	}
	return s.member(name)
}

func (s *supervisor) shutdown(ctx context.Context, a team.Actor, r ShutdownRequest) (report []string, err error) {
	m, err := s.teammate(a, r.Name, "shut a teammate down")
	if err != nil {
		return nil, err
	}
	if m.settled() {
		return []string{fmt.Sprintf("%s has %s already", r.Name, m.snapshot().Phase)}, nil
	}
	m.do(func() {
		if m.leave.by.Name == "" || m.life.Phase == lifecycle.Running {
			m.leave = leave{
				by: a, why: r.Reason, patience: cmp.Or(r.Patience, ShutdownPatience),
				id: fmt.Sprintf("shutdown-%d@%s", time.Now().UnixMilli(), r.Name), toldLead: a.Name == team.Lead && s.Lead.Kind == team.Model,
			}
		}
		// A command member cannot be asked.
		if r.Force || m.record.Kind == team.Command || m.life.Phase == lifecycle.Starting {
			m.fire(lifecycle.Force, "shut down by "+a.Name)
		} else {
			m.fire(lifecycle.Ask, "asked by "+a.Name+" to shut down")
		}
	})
	phase, err := m.await(ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Asked && p != lifecycle.Stopping })
	if err != nil {
		return nil, err
	}
	m.do(func() {
		if phase == lifecycle.Restarting || phase == lifecycle.Starting {
			err = team.Refusef("%s was restarted before it answered: ask again", r.Name)
			return
		}
		if !phase.Settled() {
			err = team.Refusef("%s declined to shut down: %s", r.Name, cmp.Or(m.leave.declined, "it gave no reason"))
			m.leave.by = team.Actor{}
			return
		}
		report = append(report, fmt.Sprintf("%s has stopped (%s)", r.Name, m.record.Reason))
		if len(m.leave.released) > 0 {
			report = append(report, "its tasks are free for others: "+strings.Join(m.leave.released, ", "))
		}
		report = append(report, m.leave.kept...)
	})
	return report, err
}

// request asks the member to leave. The deadline runs whether or not the request gets through.
func (m *member) request() {
	m.after(m.leave.patience, func() { m.fire(lifecycle.Due, m.overdue()) })
	if m.record.Kind == team.Worker {
		m.link.order(runner.Order{Finish: true})
		return
	}
	letter := team.Notice{Type: team.ShutdownRequest, RequestID: m.leave.id, From: m.leave.by.Name, Reason: m.leave.why}.Letter()
	letter.Marks = team.Marks{Topic: team.TopicShutdown}
	go func(by team.Actor, name string, patience time.Duration) {
		ctx, cancel := context.WithTimeout(m.s.ctx, patience)
		defer cancel()
		if err := by.SendNotice(ctx, name, letter); err != nil && ctx.Err() == nil {
			m.s.Team.Log(team.EventProblem, name, "the shutdown request did not reach %s: %v", name, err)
		}
	}(m.leave.by, m.record.Name, m.leave.patience)
}

// dropShutdownRequests keeps a member that comes back from obeying an old request.
func (m *member) dropShutdownRequests() {
	m.s.Team.Withdraw(m.record.Name, "its recipient was launched again", func(mail team.Mail) bool { return mail.Marks.Topic == team.TopicShutdown })
}

func (s *supervisor) respond(ctx context.Context, a team.Actor, r Response) (none, error) {
	m, err := s.member(a.Name)
	if err != nil {
		return none{}, err
	}
	var asked leave
	m.do(func() {
		if m.life.Phase == lifecycle.Asked {
			asked = m.leave
		}
	})
	if asked.id == "" {
		return none{}, team.RefusedError("nobody has asked you to shut down: go on with your work, or end your turn")
	}
	notice := team.Notice{Type: team.ShutdownRejected, RequestID: asked.id, From: a.Name, Reason: r.Reason}
	if r.Approve {
		notice.Type = team.ShutdownApproved
	}
	letter, pass := notice.Letter(), a.SendNotice
	if letter.Marks.Quiet = true; asked.toldLead {
		pass = a.RunSendHook
	}
	if err := pass(ctx, team.Lead, letter); err != nil {
		r.Reason = "its reason was withheld: " + err.Error()
	}
	m.do(func() {
		switch {
		case m.life.Phase != lifecycle.Asked:
		case r.Approve:
			m.fire(lifecycle.Force, "it agreed to shut down")
		default:
			m.leave.declined = plain.Short(r.Reason, 1000)
			m.note("declined to shut down: " + m.leave.declined)
			m.fire(lifecycle.Decline, "")
		}
	})
	return none{}, nil
}
