package tasks

import (
	"bytes"
	"encoding/json"
	"slices"

	"ciurma/internal/statefile"
)

// Update lets change edit a task under its lock, and returns it as stored. If
// change fails or its edit breaks a rule, nothing is written.
//
// New entries in BlockedBy must exist and make no cycle; the other ends follow.
// ID and Blocks cannot change, and a blocked task cannot be put in progress.
// The callback may read the list but not change it, and finds Metadata not nil.
func (l *List) Update(id string, change func(*Task) error) (t Task, err error) {
	err = l.changeExisting(id, func() error {
		return l.withTask(id, func() error {
			t, err = l.rewrite(id, change)
			return err
		})
	})
	return t, err
}

// Claim makes owner the task's owner and puts it in progress, unless it is
// completed, someone else's or blocked. Claiming one's own task again succeeds.
//
// If check is not nil it is called on every claim that the rules allow, with
// the task as it was, and may edit or refuse it as in Update.
func (l *List) Claim(id, owner string, check func(*Task) error) (Task, error) {
	return l.Update(id, func(t *Task) error {
		if err := l.checkClaim(*t, owner); err != nil {
			return err
		}
		if check != nil {
			if err := check(t); err != nil {
				return err
			}
		}
		t.Owner, t.Status = owner, InProgress
		return nil
	})
}

func (l *List) rewrite(id string, change func(*Task) error) (Task, error) {
	before, err := l.read(id)
	if err != nil {
		return Task{}, err
	}
	after := before.editableCopy()
	if err := change(&after); err != nil {
		return Task{}, err
	}
	after.BlockedBy = except(after.BlockedBy, nil)
	after.fillLists()
	if len(after.Metadata) == 0 {
		after.Metadata = nil
	}
	if err := l.checkChange(before, after); err != nil {
		return Task{}, err
	}
	if err := l.replace(before, after); err != nil {
		return Task{}, err
	}
	return after, nil
}

func (l *List) replace(before, after Task) error {
	data, err := encode(after)
	if err != nil {
		return err
	}
	if old, err := encode(before); err == nil && bytes.Equal(old, data) {
		return nil
	}
	peers := append(except(after.BlockedBy, before.BlockedBy), except(before.BlockedBy, after.BlockedBy)...)
	if err := l.writeJournal(after.ID, peers); err != nil {
		return err
	}
	return statefile.Write(l.path(after.ID), data)
}

// editableCopy returns a copy of t that can be edited without touching t.
func (t Task) editableCopy() Task {
	metadata := make(map[string]json.RawMessage, len(t.Metadata))
	for key, value := range t.Metadata {
		metadata[key] = bytes.Clone(value)
	}
	t.Blocks, t.BlockedBy, t.Metadata = slices.Clone(t.Blocks), slices.Clone(t.BlockedBy), metadata
	return t
}
