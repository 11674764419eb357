package lead

// This file makes a member's files say what the supervisor knows. Whoever
// changes a member marks what is owed and calls reconcile, which writes all of
// that, and comes back by itself for whatever fails.

import (
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/retry"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/tasks"
)

// owed is what is yet to be written for a member.
type owed struct {
	record  bool // the stored record is out of date
	release bool // it is down, and its tasks and mail have not been seen to

	failures int         // how many times in a row reconcile has failed
	retry    *time.Timer // set while it is due again
}

// save stores the member's record: now, or as soon as that can be done.
func (m *member) save() {
	m.owed.record = true
	_ = m.reconcile() // it comes back by itself
}

// reconcile writes what is owed. If it fails, it is called again after a while.
func (m *member) reconcile() error {
	if m.owed.retry != nil {
		m.owed.retry.Stop()
	}
	err := m.writeOwed()
	if err == nil {
		m.owed.failures = 0
		return nil
	}
	diag.Ignore("write what is owed for "+m.record.Name, err)
	m.owed.failures++
	m.owed.retry = time.AfterFunc(retry.Delay(m.owed.failures), func() {
		m.do(func() {
			if m.s.ctx.Err() == nil { // the team's end has a last try, and a resume the next
				_ = m.reconcile()
			}
		})
	})
	return err
}

// writeOwed stops at the first write that fails, since each rests on those before it.
func (m *member) writeOwed() error {
	if m.life.Phase == lifecycle.Aborted {
		return m.owing("the failed spawn of %s could not be taken back", m.removeFromTeam())
	}
	if err := m.writeRecord(); err != nil {
		return err
	}
	if m.life.Spawned && m.former != nil {
		if err := m.owing("the earlier member named %s could not be removed", m.s.Team.ForgetReplaced(m.record.Name)); err != nil {
			return err
		}
		m.former = nil
	}
	if m.owed.release {
		if err := m.releaseTasksAndMail(); err != nil {
			return err
		}
		m.owed.release = false
	}
	return m.writeRecord() // the lead may have been told since
}

func (m *member) writeRecord() error {
	if !m.owed.record {
		return nil
	}
	err := m.owing("the record of %s could not be written", m.s.Team.Save(m.record))
	m.owed.record = err != nil
	return err
}

// owing returns an error that another try may mend. Any other it reports, as
// what could not be done for the member.
func (m *member) owing(what string, err error) error {
	if err != nil && !team.IsWriteFailure(err) {
		m.s.outbox.report(what+": %v", m.record.Name, err)
		return nil
	}
	return err
}

// reconcileEarlierRun releases the members that were down when the last
// supervisor died, or could not write, before it had done so.
func (s *supervisor) reconcileEarlierRun() {
	list, err := s.Team.Tasks()
	diag.Ignore("read the tasks", err) // the watcher reports it
	for _, m := range s.everyone() {
		m.do(func() {
			if m.isLead() || !m.record.Phase.Down() {
				return
			}
			holds := slices.ContainsFunc(list.Tasks, func(t team.Task) bool { return t.Owner == m.record.Name && t.Status != tasks.Completed })
			m.record.Unreported = m.record.Unreported || holds
			m.owed.release = m.record.Unreported
			_ = m.reconcile() // it comes back by itself
		})
	}
}

// logRetry is the OnWriteFailure of a notice that has a deadline of its own.
func logRetry(err error) { diag.Ignore("write a notice, which is tried again", err) }
