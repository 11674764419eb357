package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/lifecycle"
)

// enlist gives the lead, and each teammate of an earlier run, its loop.
func (s *supervisor) enlist() error {
	records, damage := s.Team.Records()
	if damage != nil {
		s.Team.Report("Some members could not be brought back: " + damage.Error())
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

// muster launches the lead and those who were running but no longer are, and
// reports whether the lead came up.
func (s *supervisor) muster() bool {
	lead, _ := s.member(team.Lead)
	lead.do(func() {
		lead.prompt = s.Prompt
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
	attended, _ := m.s.Team.Attended(m.record.Name)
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
		m.expectOrphan(linkPatience)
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

// disband ends every member at once, and then the team.
func (s *supervisor) disband() error {
	ctx := context.WithoutCancel(s.ctx)
	places := []panes.Place{}
	var all sync.WaitGroup
	for _, m := range s.everyone() {
		places = append(places, m.snapshot().Place)
		all.Go(func() {
			m.do(func() { m.fire(lifecycle.End, "the team ended") })
			_, _ = m.await(ctx, lifecycle.Phase.Settled)
		})
	}
	all.Wait()
	// Every runner is gone, so a terminal that cannot be asked has no pane of ours left either.
	_ = s.panes.Release(ctx)
	for _, place := range distinct(places) {
		if backend := s.backendAt(place); backend != nil && backend != s.panes {
			_ = backend.Release(ctx)
		}
	}
	kept := s.Team.ClearTrees(ctx, team.All)
	err := s.Team.End()
	lead, _ := s.member(team.Lead)
	var cameUp bool
	lead.do(func() { s.ending, cameUp = lead.ending(), lead.cameUp })
	if list, _ := s.Team.Tasks(); !cameUp && s.ending.Code != 0 && !s.Resume && len(list.Tasks) == 0 && len(places) == 1 {
		return errors.Join(err, s.Team.Erase()) // nothing happened that is worth keeping
	}
	s.ending.Summary = slices.Concat(kept, summary(s.Team))
	return err
}

// ending is the lead's part in how the team ended.
func (m *member) ending() (e ending) {
	if m.life.Phase == lifecycle.Parked && m.exit.Cause == "" || m.ordered {
		return e // it was ended, and has no status of its own
	}
	switch e.Code = m.exit.Code; {
	case m.isScript() && !m.s.Resume: // after a resume, the log has the earlier run too
		e.Output = m.s.Team.Output(team.Lead)
	case m.record.Kind != team.Model || !m.exit.Wanted:
		e.Output = m.lastWords()
	}
	return e
}

// summary says what an ended team used and did, and how to bring it back.
func summary(t team.Team) (lines []string) {
	v, _ := t.View() // what cannot be read is left out
	for _, m := range v.Members {
		if m.Kind == team.Model {
			lines = append(lines, fmt.Sprintf("%s: %s", m.Name, m.Doing.Tokens().Describe()))
		}
	}
	if total := v.Tokens(); len(lines) > 1 && total != (team.Tokens{}) {
		lines = append(lines, "in all: "+total.Describe())
	}
	ended := "team " + t.Name + " has ended"
	if list, _ := t.Tasks(); len(list.Tasks) > 0 {
		ended += ", with " + list.Progress().String()
	}
	return append(lines, ended+"; 'ciurma resume --team "+t.Name+"' brings it back")
}

// distinct returns one place for each terminal among places.
func distinct(places []panes.Place) (unique []panes.Place) {
	for _, p := range places {
		if !slices.ContainsFunc(unique, func(u panes.Place) bool { return u.Backend == p.Backend && u.Server == p.Server }) {
			unique = append(unique, p)
		}
	}
	return unique
}
