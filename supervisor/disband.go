package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/lifecycle"
)

// stopAll ends every member at once, and then the team.
func (s *supervisor) stopAll() error {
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
	kept := s.Team.RemoveWorktrees(ctx, team.All)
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
			lines = append(lines, fmt.Sprintf("%s: %s", m.Name, m.Activity.Tokens().Describe()))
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
