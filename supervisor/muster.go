package supervisor

import (
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
)

// loadMembers gives the lead, and each teammate of an earlier run, its loop.
func (s *supervisor) loadMembers() error {
	records, damage := s.Team.OwnMembers()
	if damage != nil {
		s.Team.ReportProblem("Some members could not be brought back: " + damage.Error())
	}
	s.members[team.Lead] = s.newMember(s.Lead, true)
	for _, record := range records {
		if record.Name != team.Lead {
			m := s.newMember(record, true)
			s.members[record.Name] = m
			m.do(m.recall) // before any runner can call
		}
	}
	lead := s.Lead
	lead.Phase, lead.Reason, lead.Since = team.PhaseStarting, "", time.Now()
	return s.Team.Save(lead)
}

// launchAll launches the lead and those who were running but no longer are, and
// reports whether the lead came up.
func (s *supervisor) launchAll() bool {
	lead, _ := s.member(team.Lead)
	lead.do(func() {
		if lead.prompt = s.Prompt; s.Prompt != "" && s.Lead.Kind != team.Model {
			person := team.Actor{Team: s.Team, Name: team.User, Person: true, Env: s.agentEnv}
			if err := person.SendNotice(s.ctx, team.Lead, team.Letter{Text: s.Prompt}); err != nil {
				s.Team.ReportProblem("The prompt did not reach the lead: " + err.Error())
			}
		}
		lead.resume()
	})
	teammates := slices.DeleteFunc(s.everyone(), func(m *member) bool { return m == lead || m.snapshot().Phase.Down() })
	slices.SortFunc(teammates, func(a, b *member) int { return a.snapshot().JoinedAt.Compare(b.snapshot().JoinedAt) })
	for _, m := range teammates {
		m.do(m.resume) // one by one, so that the panes keep their order
	}
	phase, _ := lead.await(s.ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Starting })
	return phase == lifecycle.Running
}

func (m *member) attended() bool {
	attended, _ := m.s.Team.RunnerAlive(m.record.Name)
	return attended
}

// recall adopts a member whose runner has outlived the last supervisor. Any
// other that was running is shown as starting, so that the lead never sees it crashed.
func (m *member) recall() {
	switch {
	case m.life.Phase != lifecycle.New:
	case m.endsWithLead() || !m.attended():
		m.record.Phase, m.record.Reason, m.record.Since = team.PhaseStarting, "", time.Now()
		m.save()
	default:
		m.goOn = true
		m.dropShutdownRequests()
		m.fire(lifecycle.Adopt, "")
		m.expectOrphan(connectTimeout)
	}
}

// expectOrphan waits for an adopted runner to call. One that was on its way
// out never does, and its member is launched like the others.
func (m *member) expectOrphan(patience time.Duration) {
	const step = 100 * time.Millisecond
	m.s.Team.Wake(m.record.Name)
	m.after(step, func() {
		switch {
		case !m.attended():
			m.clearAway()
			m.launch()
		case patience > 0:
			m.expectOrphan(patience - step)
		default:
			m.kill("its runner did not answer the resume")
		}
	})
}

// resume launches a member that was not adopted.
func (m *member) resume() {
	if m.life.Phase != lifecycle.New {
		return
	}
	if m.s.Resume {
		awaitRunners(m.s.Team, m.record)
		m.clearAway()
	}
	m.goOn = true
	m.fire(lifecycle.Begin, "")
}
