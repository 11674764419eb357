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
		meta, err := t.Ours()
		if err != nil {
			return err
		}
		if old, err := t.record(m.Name); err == nil {
			if meta, err = t.retire(meta, old); err != nil {
				return err
			}
		}
		return t.save(meta, m)
	})
}

// retire clears a name for a new member. The caller holds the lock.
func (t Team) retire(meta Meta, old Member) (Meta, error) {
	if doing, _ := t.Activity(old.Name); doing.Tokens() != nil {
		meta.Retired = meta.Retired.Plus(*doing.Tokens())
	}
	meta.Cleared = slices.DeleteFunc(meta.Cleared, func(p Passage) bool { return p.From == old.Name || p.To == old.Name })
	if err := statefile.WriteJSON(t.metaFile(), meta); err != nil {
		return meta, err
	}
	return meta, t.forget(old, t.inbox(old.Name), "a new member took the name")
}

// Expel undoes Join, for a spawn that failed.
func (t Team) Expel(m Member) error {
	defer t.Changed()
	m.Phase = PhaseStopped
	return t.locked(func() error {
		meta, err := t.Ours()
		if err != nil {
			return err
		}
		if _, err := t.seatMembers(meta, []Member{m}); err != nil {
			return err
		}
		if err := t.forget(m, t.inbox(m.Name), "the spawn failed"); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(t.InboxDir(), m.Name+".json"))
	})
}

// forget removes a member's files, and moves its mail to the history.
func (t Team) forget(m Member, box *inbox.Box, reason string) error {
	mail, _, err := t.peekAt(box)
	if err == nil && len(mail) > 0 {
		_, err = t.archive(box, m.Name, IDs(mail), EventUndelivered, reason)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(t.own("members", m.Name))
}
