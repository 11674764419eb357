package team

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ciurma/inbox"
	"ciurma/internal/statefile"
)

// Join adds a new spawn to the team. It inherits nothing from an earlier
// member of its name, which must be down.
func (t Team) Join(m Member) error {
	if _, err := t.ReleaseTasks(m.Name); err != nil {
		return err
	}
	defer t.Changed()
	return t.locked(func() error {
		meta, err := t.OwnMeta()
		if err != nil {
			return err
		}
		if old, err := t.readMember(m.Name); err == nil {
			if meta, err = t.freeName(meta, old); err != nil {
				return err
			}
		}
		return t.save(meta, m)
	})
}

// freeName clears a name for a new member. The caller holds the lock.
func (t Team) freeName(meta Meta, old Member) (Meta, error) {
	if activity, _ := t.Activity(old.Name); activity.Tokens() != nil {
		meta.FormerTokens = meta.FormerTokens.Plus(*activity.Tokens())
	}
	meta.Approved = slices.DeleteFunc(meta.Approved, func(p BypassDelivery) bool { return p.From == old.Name || p.To == old.Name })
	if err := statefile.WriteJSON(t.metaFile(), meta); err != nil {
		return meta, err
	}
	return meta, t.removeMember(old, t.inbox(old.Name), "a new member took the name")
}

// UndoJoin undoes Join, for a spawn that failed.
func (t Team) UndoJoin(m Member) error {
	defer t.Changed()
	m.Phase = PhaseStopped
	return t.locked(func() error {
		meta, err := t.OwnMeta()
		if err != nil {
			return err
		}
		if _, err := t.updateRoster(meta, []Member{m}); err != nil {
			return err
		}
		if err := t.removeMember(m, t.inbox(m.Name), "the spawn failed"); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(t.InboxDir(), m.Name+".json"))
	})
}

// removeMember removes a member's files, and moves its mail to the history.
func (t Team) removeMember(m Member, box *inbox.Box, reason string) error {
	mail, _, err := t.peekAt(box)
	if err == nil && len(mail) > 0 {
		_, err = t.archive(box, m.Name, IDs(mail), EventUndelivered, reason)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(t.privatePath("members", m.Name))
}
