package supervisor

import (
	"context"
	"sync"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

// A member is the supervisor's hold on one spawn. Everything that happens to
// it happens inside do, one thing at a time, so a member that is slow to start
// or to die holds up nobody else.
type member struct {
	s *supervisor

	turn    sync.Mutex // held by do
	life    lifecycle.Life
	record  team.Member
	timer   *time.Timer
	epoch   int // tells a timer that has been overtaken
	link    *link
	exit    runner.Exit // of the latest run
	cameUp  bool
	ordered bool   // the latest run was ended on the supervisor's order
	prompt  string // for the next launch
	goOn    bool   // the next launch carries on a turn that was cut off
	leave   leave  // the shutdown under way

	// These can be read while do is busy.
	mu        sync.Mutex
	published team.Member
	phase     lifecycle.Phase
	proven    bool
	changed   chan struct{} // closed when those above may have changed
	heard     func()        // tells the pane backend that the runner has called
}

func (s *supervisor) newMember(record team.Member, proven bool) *member {
	m := &member{s: s, record: record, published: record, changed: make(chan struct{}), heard: func() {}}
	m.life = lifecycle.Life{
		Spawned:      proven,
		Recovers:     record.Kind == team.Model && record.Name != team.Lead,
		MayExitEarly: record.Kind == team.Command,
	}
	if record.Phase.Down() && record.Name != team.Lead {
		m.life.Phase, m.phase = lifecycle.Stopped, lifecycle.Stopped
	}
	return m
}

// do runs fn as the only thing happening to the member, and then lets the
// waiters see what came of it.
func (m *member) do(fn func()) {
	m.turn.Lock()
	defer m.turn.Unlock()
	fn()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.published, m.phase, m.proven = m.record, m.life.Phase, m.life.Spawned
	close(m.changed)
	m.changed = make(chan struct{})
}

func (m *member) snapshot() team.Member {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.published
}

func (m *member) settled() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.phase.Settled()
}

// await returns the first phase that satisfies until.
func (m *member) await(ctx context.Context, until func(lifecycle.Phase) bool) (lifecycle.Phase, error) {
	for {
		m.mu.Lock()
		phase, changed := m.phase, m.changed
		m.mu.Unlock()
		if until(phase) {
			return phase, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return phase, context.Cause(ctx)
		}
	}
}

// fire applies an event. If that changes the phase, reason is what status shows for it.
func (m *member) fire(event lifecycle.Event, reason string) {
	if m.s.ctx.Err() != nil && (event == lifecycle.Begin || event == lifecycle.Restart) {
		return // the team is ending
	}
	was := m.life.Phase
	var action lifecycle.Action
	if m.life, action = m.life.Next(event, time.Now()); m.life.Phase != was {
		m.after(m.life.Deadline(), func() { m.fire(lifecycle.Due, m.overdue()) })
		m.enter(reason)
	}
	m.perform(action)
}

// after sets the member's one timer, or with 0 clears it. Go's timers stand
// still while a laptop sleeps.
func (m *member) after(wait time.Duration, fn func()) {
	if m.epoch++; m.timer != nil {
		m.timer.Stop()
	}
	if epoch := m.epoch; wait > 0 {
		m.timer = time.AfterFunc(wait, func() {
			m.do(func() {
				if m.epoch == epoch {
					fn()
				}
			})
		})
	}
}

func (m *member) overdue() string {
	if m.life.Phase == lifecycle.Asked {
		return "it did not answer the shutdown request within " + m.leave.patience.String()
	}
	return ""
}

// storedPhases are the phases that others can see. One that is missing leaves
// the record as it was, which for a member ending with its team tells a resume
// that it was running.
var storedPhases = map[lifecycle.Phase]team.Phase{
	lifecycle.Starting:   team.PhaseStarting,
	lifecycle.Restarting: team.PhaseStarting,
	lifecycle.Running:    team.PhaseRunning,
	lifecycle.Asked:      team.PhaseStopping,
	lifecycle.Stopping:   team.PhaseStopping,
	lifecycle.Recovering: team.PhaseRecovering,
	lifecycle.Stopped:    team.PhaseStopped,
	lifecycle.Crashed:    team.PhaseCrashed,
}

// enter records the phase that has just begun.
func (m *member) enter(reason string) {
	phase, stored := storedPhases[m.life.Phase]
	if !stored || phase == team.PhaseStarting && !m.life.Spawned { // joining has stored that
		return
	}
	switch m.life.Phase {
	case lifecycle.Running:
		if m.record.Phase == team.PhaseStarting {
			m.note("is up")
		}
		m.cameUp = true
	case lifecycle.Recovering:
		reason += "; restarting in " + m.life.Deadline().String()
	case lifecycle.Stopped:
		if m.record.Phase == team.PhaseStopping {
			reason = m.leave.reason(m.record.Reason)
		}
	}
	m.record.Phase, m.record.Reason, m.record.Since = phase, reason, time.Now()
	m.save()
}

func (m *member) save() {
	if err := m.s.Team.Save(m.record); err != nil {
		m.s.Team.Log(team.EventProblem, m.record.Name, "the record of %s could not be written: %v", m.record.Name, err)
	}
}

func (m *member) note(what string) {
	m.s.Team.Log(team.EventMember, m.record.Name, "%s %s", m.record.Name, what)
}

func (m *member) perform(action lifecycle.Action) {
	switch action {
	case lifecycle.Launch:
		m.launch()
	case lifecycle.AskToStop:
		m.request()
	case lifecycle.Terminate:
		m.terminate()
	case lifecycle.Kill:
		m.kill("it did not answer in time, and was killed")
	case lifecycle.ReportCrash:
		m.reportCrash()
	case lifecycle.Release:
		m.release()
	case lifecycle.ClosePane:
		m.closePane()
	case lifecycle.UndoSpawn:
		m.undoSpawn()
	}
}

// heedEnd puts the team's end before whatever comes with it, so that a member
// which that end cuts short keeps its tasks and comes back on resume.
func (m *member) heedEnd() {
	if m.s.ctx.Err() != nil {
		m.fire(lifecycle.End, "the team ended")
	}
}

// exited applies the end of a run.
func (m *member) exited(exit runner.Exit) {
	m.heedEnd()
	if !m.life.Phase.Settled() && m.life.Phase != lifecycle.Recovering {
		m.exit = exit
	}
	if exit.Wanted {
		m.fire(lifecycle.Quit, exit.Cause)
	} else {
		m.fire(lifecycle.Crash, exit.Cause)
	}
}

// joined returns the member's record, and whether its spawn has succeeded.
func (m *member) joined() (team.Member, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.published, m.proven
}
