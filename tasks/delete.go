package tasks

import (
	"slices"

	"ciurma/internal/statefile"
)

// Delete removes a task and every dependency on or of it, and returns it as it
// was. Of a damaged task it returns only the ID.
func (l *List) Delete(id string) (Task, error) {
	deleted := Task{ID: id}
	err := l.changeExisting(id, func() error {
		peers, err := l.prepareDelete(id)
		if err != nil {
			return err
		}
		return l.withTask(id, func() error {
			if t, err := l.read(id); err == nil {
				deleted = t
			}
			if err := l.writeJournal(id, peers); err != nil {
				return err
			}
			return statefile.Remove(l.path(id))
		})
	})
	if err != nil {
		return Task{}, err
	}
	return deleted, nil
}

// prepareDelete makes sure that id is never given out again, and finds the
// tasks that mention it. It asks them all, since the task itself may be damaged.
func (l *List) prepareDelete(id string) (peers []string, err error) {
	if !l.exists(id) {
		return nil, notFound(id)
	}
	all, err := l.All()
	if err != nil {
		return nil, err
	}
	for _, t := range all.Tasks {
		if slices.Contains(t.Blocks, id) || slices.Contains(t.BlockedBy, id) {
			peers = append(peers, t.ID)
		}
	}
	return peers, l.withIDs(func() error { return l.raiseMark(id) })
}
