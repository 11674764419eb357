package team

import (
	"slices"

	"ciurma/tasks"
)

// CloseIfIdle marks a member as stopping if it has nothing to do, and reports
// whether it did. The look and the mark share the team's lock, so a message
// either keeps the member at work or is refused.
func (t Team) CloseIfIdle(m Member) (closed bool, err error) {
	err = t.locked(func() error {
		if idle, err := t.hasNothingToDo(m.Name); err != nil || !idle {
			return err
		}
		m.Phase, m.Closed = PhaseStopping, true
		err := t.writeMember(m)
		closed = err == nil
		return err
	})
	return closed, err
}

// hasNothingToDo reports whether a member is idle, with no mail, no background
// job, no turn to go on with and no unfinished task.
func (t Team) hasNothingToDo(name string) (bool, error) {
	mail, err := t.Mail(name) // before the activity, as in View
	if err != nil {
		return false, err
	}
	activity, err := t.Activity(name)
	if err != nil || activity.State != Idle || activity.HasJobs || activity.CutOff || len(activity.withoutUnsaved(mail)) > 0 {
		return false, err
	}
	list, err := t.Tasks()
	return !list.keepsBusy(name), err
}

// keepsBusy reports whether name owns an unfinished task, blocked or not.
func (l TaskList) keepsBusy(name string) bool {
	return slices.ContainsFunc(l.Tasks, func(task Task) bool { return task.Owner == name && task.Status != tasks.Completed })
}

// leaving reports whether CloseIfIdle has closed the member, which has yet to stop.
func (m Member) leaving() bool { return m.Closed && m.Phase == PhaseStopping }
