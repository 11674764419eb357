package team

import (
	"errors"
	"os"
	"slices"

	"ciurma/inbox"
	"ciurma/internal/statefile"
)

// Until a spawn under an old name has succeeded, the member that had the name is
// only set aside. That takes two renames, and so no room on the disk.

func (t Team) replacedDir(name string) string   { return t.privatePath("replaced", name) }
func (t Team) replacedInbox(name string) string { return t.inboxFile(name) + ".replaced" }

// Join adds a new spawn to the team. It inherits nothing from an earlier
// member of its name, which must be down. UndoJoin or ForgetReplaced must follow.
func (t Team) Join(m Member) error {
	if err := t.ReleaseUnkept(m.Name); err != nil {
		return err
	}
	defer t.Changed()
	return t.locked(func() error {
		meta, err := t.OwnMeta()
		if err != nil {
			return err
		}
		if _, err := t.readMember(m.Name); err == nil {
			if err := t.setMemberAside(meta, m.Name); err != nil {
				return err
			}
		}
		if err := t.save(meta, m); err != nil {
			return err
		}
		return t.saveSpawnPrompt(m)
	})
}

func (t Team) setMemberAside(meta Meta, name string) error {
	concerns := func(d BypassDelivery) bool { return d.From == name || d.To == name }
	if slices.ContainsFunc(meta.Approved, concerns) {
		meta.Approved = slices.DeleteFunc(meta.Approved, concerns)
		if err := t.writeMeta(meta); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(t.privatePath("replaced"), 0o700); err != nil {
		return err
	}
	if err := os.Rename(t.memberDir(name), t.replacedDir(name)); err != nil {
		return err
	}
	return renameIfPresent(t.inboxFile(name), t.replacedInbox(name))
}

// UndoJoin undoes as much as was done of a Join, for a spawn that failed. The
// member that had the name is as it was.
func (t Team) UndoJoin(m Member) error {
	defer t.Changed()
	m.Phase = PhaseStopped
	return t.locked(func() error {
		meta, err := t.OwnMeta()
		if err != nil {
			return err
		}
		now, err := t.readMember(m.Name)
		if joined := now.Spawn == m.Spawn || err != nil && !exists(t.replacedDir(m.Name)); joined {
			if _, err := t.updateRoster(meta, []Member{m}); err != nil {
				return err
			}
			if err := t.archiveAll(t.inbox(m.Name), m.Name, "the spawn failed"); err != nil {
				return err
			}
			if err := errors.Join(os.RemoveAll(t.inboxFile(m.Name)), os.RemoveAll(t.memberDir(m.Name))); err != nil {
				return err
			}
		}
		return t.restoreReplaced(m.Name)
	})
}

func (t Team) restoreReplaced(name string) error {
	if !exists(t.replacedDir(name)) {
		return nil
	}
	if err := errors.Join(renameIfPresent(t.replacedInbox(name), t.inboxFile(name)), os.RemoveAll(t.memberDir(name))); err != nil {
		return err
	}
	return os.Rename(t.replacedDir(name), t.memberDir(name))
}

// ForgetReplaced removes the member whose name a spawn has taken for good. Its
// mail goes to the history, its tokens stay in the team's count, and it becomes a Former.
func (t Team) ForgetReplaced(name string) error {
	defer t.Changed()
	return t.locked(func() error { return t.forgetReplaced(name) })
}

func (t Team) forgetReplaced(name string) error {
	if err := t.archiveAll(t.inboxAt(t.replacedInbox(name)), name, "a new member took the name"); err != nil {
		return err
	}
	var activity Activity
	_ = statefile.ReadJSON(t.privatePath("replaced", name, "activity.json"), maxFile, &activity) // without one it has used nothing
	if err := t.keepFormer(name, activity.Tokens()); err != nil {
		return err
	}
	if activity.Tokens() != nil {
		meta, err := t.OwnMeta()
		if err != nil {
			return err
		}
		meta.FormerTokens = meta.FormerTokens.Plus(*activity.Tokens())
		if err := t.writeMeta(meta); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(t.replacedInbox(name)), os.RemoveAll(t.replacedDir(name)))
}

// settleReplaced finishes the joins that a supervisor was killed in. One that
// has its record stands, since a resume takes that member on. The caller holds the lock.
func (t Team) settleReplaced() (err error) {
	entries, _ := os.ReadDir(t.privatePath("replaced")) // there are seldom any
	for _, entry := range entries {
		if name := entry.Name(); exists(t.memberFile(name, "member.json")) {
			err = errors.Join(err, t.forgetReplaced(name))
		} else {
			err = errors.Join(err, t.restoreReplaced(name))
		}
	}
	return err
}

// archiveAll moves all of an inbox's mail to the history, unread. The caller holds the lock.
func (t Team) archiveAll(box *inbox.Box, name, reason string) error {
	mail, _, err := t.peekAt(box)
	if err == nil && len(mail) > 0 {
		_, err = t.archive(box, name, IDs(mail), EventUndelivered, reason)
	}
	return ignoreMissing(err)
}

func renameIfPresent(from, to string) error { return ignoreMissing(os.Rename(from, to)) }
