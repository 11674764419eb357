package lead

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

// A member is what the supervisor knows of one spawn. Everything that happens
// to it happens inside do, one thing at a time, so a member that is slow to
// start or to die holds up nobody else.
type member struct {
	s *supervisor

	// busy is full during do. It is held across waits, so it is a channel, which
	// a test's clock can wait on, and not a mutex.
	busy chan struct{}

	// These may be used only inside do.
	life         lifecycle.Life
	began        lifecycle.Event // what began the current phase
	record       team.Member     // as it is stored
	link         *link           // nil while it has no runner
	timer        *time.Timer     // see after
	timerID      int             // changes with timer, so that an old one that has just fired does nothing
	prompt       string          // the user's first words, for the next launch
	goOn         bool            // whether the next launch carries on a turn that was cut off
	launchOwed   bool            // true if the last supervisor left it starting, until this one launches it
	cameUp       bool            // true once it has been up under this supervisor
	terminated   bool            // true if the supervisor had the latest run ended
	exit         runner.Exit     // how the latest run ended
	shutdown     shutdown        // the shutdown under way, or the one that ended it
	handover     *handover       // the latest, if it has had one under this supervisor
	spawnErr     error           // why its spawn was taken back
	worktreeKept error           // why that left its worktree, if it did
	remarked     []string        // what has been said of its worktree
	former       *member         // the one that had its name, until its spawn has succeeded
	owed         owed            // see reconcile

	// These are copies as of the last do, which can be read during the next.
	mu        sync.Mutex
	published team.Member
	phase     lifecycle.Phase
	spawned   bool
	linked    *link
	changed   chan struct{} // closed when those above may have changed
	connected func()        // tells the backend that is opening its pane that the runner has called

	mode team.Mode // as its runner last said; guarded by mu
}

func (s *supervisor) newMember(record team.Member, spawned bool) *member {
	m := &member{
		s: s, busy: make(chan struct{}, 1), record: record,
		published: record, changed: make(chan struct{}), connected: func() {},
		life: lifecycle.Life{
			Spawned:      spawned,
			Recovers:     record.Kind == team.Model && record.Name != team.Lead,
			MayExitEarly: record.Kind == team.Command,
		},
	}
	if record.Phase.Down() && record.Name != team.Lead {
		m.life.Phase, m.phase = lifecycle.Stopped, lifecycle.Stopped
	}
	return m
}

// do runs fn as the only thing happening to the member, and then lets the
// waiters see what came of it.
func (m *member) do(fn func()) {
	m.busy <- struct{}{}
	defer func() { <-m.busy }()
	fn()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.published, m.phase, m.spawned, m.linked = m.record, m.life.Phase, m.life.Spawned, m.link
	close(m.changed)
	m.changed = make(chan struct{})
}

func (m *member) snapshot() team.Member {
	record, _ := m.spawnedRecord()
	return record
}

// spawnedRecord returns the member's record, and whether its spawn has succeeded.
func (m *member) spawnedRecord() (team.Member, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.published, m.spawned
}

// linkOf returns the link to a member's runner, or nil. Outside do, it is good only for orders.
func (s *supervisor) linkOf(name string) *link {
	m := s.lookUp(name)
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.linked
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
	m.life, action = m.life.Next(event, time.Now())
	diag.Log("transition", slog.String("member", m.record.Name), slog.String("event", event.String()),
		slog.String("from", was.String()), slog.String("to", m.life.Phase.String()), slog.String("action", action.String()))
	if m.life.Phase != was {
		m.after(m.life.Deadline(), m.timeOut)
		m.savePhase(reason)
		m.began = event
	}
	m.perform(action)
}

func (m *member) perform(action lifecycle.Action) {
	switch action {
	case lifecycle.Launch:
		m.launch()
	case lifecycle.UndoSpawn:
		m.undoSpawn()
	case lifecycle.AskToStop:
		m.askToStop()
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
	}
}

// after sets the member's one timer, or with 0 clears it. Go's timers stand
// still while a laptop sleeps.
func (m *member) after(wait time.Duration, fn func()) {
	m.timerID++
	if m.timer != nil {
		m.timer.Stop()
	}
	if wait <= 0 {
		return
	}
	id := m.timerID
	m.timer = time.AfterFunc(wait, func() {
		m.do(func() {
			if m.timerID == id {
				fn()
			}
		})
	})
}

// timeOut applies the passing of the current phase's deadline.
func (m *member) timeOut() {
	var reason string
	if m.life.Phase == lifecycle.Asked {
		reason = "it did not answer the shutdown request within " + m.shutdown.timeout.String()
	}
	m.fire(lifecycle.Due, reason)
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

// savePhase stores the phase that has just begun.
func (m *member) savePhase(reason string) {
	phase, stored := storedPhases[m.life.Phase]
	if !stored || phase == team.PhaseStarting && !m.life.Spawned { // join has stored that
		return
	}
	switch m.life.Phase {
	case lifecycle.Running:
		if m.record.Phase == team.PhaseStarting {
			m.log("is up")
		}
		m.cameUp = true
	case lifecycle.Recovering:
		reason += "; restarting in " + m.life.Deadline().String()
	case lifecycle.Stopped:
		if m.record.Phase == team.PhaseStopping {
			reason = m.stoppedReason()
		}
	}
	m.record.Phase, m.record.Reason, m.record.Since = phase, reason, time.Now()
	m.record.Closed = m.record.Closed && phase == team.PhaseStopping
	m.owed.release = false // if it is down, release sets that
	m.record.Unreported = phase.Down() && !m.isLead() && m.s.ctx.Err() == nil && !m.shutdown.leadWaits
	m.save()
}

// log adds a line about the member to the history, after its name.
func (m *member) log(what string) {
	m.s.outbox.log(team.EventMember, m.record.Name, "%s %s", m.record.Name, what)
}

func (m *member) isLead() bool { return m.record.Name == team.Lead }
