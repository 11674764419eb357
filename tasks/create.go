package tasks

import (
	"cmp"

	"ciurma/internal/statefile"
)

// Reserve uses up the next ID and returns it, for a task that must be shown to
// someone before it is created.
func (l *List) Reserve() (id string, err error) {
	err = l.change(func() error {
		return l.withIDs(func() error {
			if id, err = l.nextID(); err != nil {
				return err
			}
			return l.raiseMark(id)
		})
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// Create adds t, whose ID is empty or comes from Reserve, and returns it as
// stored. An empty Status means Pending. The tasks in BlockedBy must exist, and
// get the other end of the dependency.
func (l *List) Create(t Task) (Task, error) {
	t.Status = cmp.Or(t.Status, Pending)
	t.BlockedBy = except(t.BlockedBy, nil)
	t.fillLists()
	if err := checkSubject(t.Subject); err != nil {
		return Task{}, err
	}
	err := l.change(func() error {
		return l.withIDs(func() (err error) {
			if t.ID, err = l.chooseID(t.ID); err != nil {
				return err
			}
			return l.insert(t)
		})
	})
	if err != nil {
		return Task{}, err
	}
	return t, nil
}

func (l *List) chooseID(reserved string) (string, error) {
	next, err := l.nextID()
	switch {
	case err != nil || reserved == "":
		return next, err
	case !validID(reserved) || compareIDs(reserved, next) >= 0:
		return "", refuse("task id %q was not reserved", reserved)
	case l.exists(reserved):
		return "", refuse("task %s already exists", reserved)
	}
	return reserved, nil
}

func (l *List) insert(t Task) error {
	if err := l.checkChange(Task{ID: t.ID}, t); err != nil {
		return err
	}
	data, err := encode(t)
	if err != nil {
		return err
	}
	// With the mark raised now, the ID stays used even if the file is deleted by hand.
	if err := l.raiseMark(t.ID); err != nil {
		return err
	}
	if err := l.writeJournal(t.ID, t.BlockedBy); err != nil {
		return err
	}
	return statefile.Persist(l.path(t.ID), data)
}
