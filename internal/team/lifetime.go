package team

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/inbox"
	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

// savedDir is where teams/<team>/ goes when the team ends, mail and all.
func (t Team) savedDir() string { return t.privatePath("saved") }

func (t Team) savedInbox(name string) *inbox.Box {
	return statefile.InTeam(inbox.New(filepath.Join(t.savedDir(), "inboxes", name+".json"), t.privatePath("damaged")))
}

// HoldSupervisorLock takes the lock that makes the caller the team's one supervisor.
func (t Team) HoldSupervisorLock() (*statefile.Held, error) {
	if err := os.MkdirAll(t.privatePath(), 0o700); err != nil {
		return nil, err
	}
	held, err := statefile.Hold(t.SupervisorLockFile())
	if errors.Is(err, statefile.ErrHeld) {
		err = t.refuseRunning()
	}
	return held, err
}

func (t Team) refuseRunning() error {
	return Refusef("team %s is already running: see it with 'ciurma attach --team %[1]s', or choose another name", t.asListed().Name)
}

// CheckFree refuses a name that a new team cannot have.
func (t Team) CheckFree() error {
	if supervised, _ := t.Supervised(); supervised {
		return t.refuseRunning()
	}
	return t.checkUnused()
}

func (t Team) checkUnused() error {
	switch meta, err := t.Meta(); {
	case errors.Is(err, ErrNoTeam):
		return nil
	case err != nil:
		return err
	case t.asListed() != t:
		return Refusef("this disk ignores case, so team %s would take the files of team %s: spell it that way, or choose another name", t.Name, t.asListed().Name)
	case meta.Ended():
		return nil
	case meta.External:
		return Refusef("team %s belongs to another program: choose another name", t.Name)
	}
	return Refusef("team %s did not end in order: bring it back with 'ciurma resume --team %[1]s', or clear it away with 'ciurma clean --team %[1]s'", t.Name)
}

// Create makes a new team for the caller, who holds the supervisor's lock. Of an
// ended team of the same name, the tasks carry over, unowned, and so does the history.
func (t Team) Create(ctx context.Context, meta Meta) error {
	err := t.lockedWithin(ctx, func() error {
		if err := t.checkUnused(); err != nil {
			return err
		}
		members, _ := t.OwnMembers()
		for _, m := range members {
			if err := t.archiveAll(t.savedInbox(m.Name), m.Name, "a new team took the name"); err != nil {
				return err
			}
		}
		if err := errors.Join(os.RemoveAll(t.privatePath("members")), os.RemoveAll(t.privatePath("replaced")), os.RemoveAll(t.formerDir()), os.RemoveAll(t.savedDir())); err != nil {
			return err
		}
		return t.writeTeam(ctx, meta, nil)
	})
	if err == nil {
		_, err = t.ReleaseTasks(All)
	}
	return err
}

// Reopen makes a team that ended or crashed live again, with its saved mail.
// The caller holds the supervisor's lock.
func (t Team) Reopen(ctx context.Context, meta Meta) error {
	return t.lockedWithin(ctx, func() error {
		if exists(t.savedDir()) && !exists(t.configFile()) {
			if err := move(t.savedDir(), t.sharedDir()); err != nil {
				return err
			}
		}
		members, _ := t.OwnMembers()
		meta.EndedAt = time.Time{}
		if err := t.writeTeam(ctx, meta, members); err != nil {
			return err
		}
		return t.settleReplaced()
	})
}

func (t Team) writeTeam(ctx context.Context, meta Meta, members []Member) error {
	meta.Version = formatVersion
	if err := t.writeMeta(meta); err != nil {
		return err
	}
	if err := os.MkdirAll(t.tasksDir(), 0o700); err != nil {
		return err
	}
	if _, err := t.updateRoster(meta, members); err != nil {
		return err
	}
	return t.tasksWithin(ctx).Repair()
}

// Restore writes again whatever has vanished or been damaged of what the
// supervisor knows, and returns what it found wrong.
func (t Team) Restore(meta Meta, members []Member) (found []error, err error) {
	err = t.locked(func() error {
		if now, err := t.Meta(); err != nil || now.External {
			found = append(found, errors.New(t.metaFile()+" was missing or unreadable"))
			meta.Version = formatVersion
			if err := t.writeMeta(meta); err != nil {
				return err
			}
		}
		for _, m := range members {
			if _, damage := t.readMember(m.Name); damage != nil {
				found = append(found, damage)
				if err := t.writeMember(m); err != nil {
					return err
				}
			}
		}
		if !exists(t.tasksDir()) {
			found = append(found, errors.New(t.tasksDir()+" was removed, and its tasks are lost"))
			if err := os.MkdirAll(t.tasksDir(), 0o700); err != nil {
				return err
			}
		}
		records, _ := t.OwnMembers()
		damage, err := t.updateRoster(meta, records)
		if damage != nil {
			found = append(found, damage)
		}
		return err
	})
	return found, err
}

// Intact is a quick look at whether Restore has anything to do beyond what View reports.
func (t Team) Intact() bool { return exists(t.tasksDir()) && exists(t.InboxDir()) }

// End takes the team out of teams/, and keeps its mail for a resume. Called
// again, it finishes what a failure left undone.
func (t Team) End(ctx context.Context) error {
	defer t.Changed()
	defer t.WakeAll() // whoever waits for mail would wait in vain
	return t.lockedWithin(ctx, func() error {
		meta, err := t.metaToEnd()
		if err != nil {
			return err
		}
		t.ReleaseRoom()
		if !meta.Ended() {
			meta.EndedAt = time.Now()
			if err := t.writeMeta(meta); err != nil {
				return err
			}
			t.logEvent(Event{Kind: EventTeam, Text: "team " + t.Name + " ended"})
		}
		if exists(t.sharedDir()) {
			err = move(t.sharedDir(), t.savedDir())
		}
		return errors.Join(err, os.RemoveAll(t.BinDir()), os.RemoveAll(t.BriefingDir()))
	})
}

// metaToEnd returns the team's description, made anew if it was lost.
func (t Team) metaToEnd() (Meta, error) {
	if meta, lost := t.remadeMeta(); lost {
		return meta, nil
	}
	meta, err := t.Meta()
	if err == nil && meta.External {
		err = t.refuseExternal()
	}
	return meta, err
}

// EndNotRecorded is the error for a team whose processes are gone, but whose End failed.
func (t Team) EndNotRecorded(cause error) error {
	return fmt.Errorf("every process of team %s is gone, but its end could not be recorded: %w\n"+
		"Once that is mended, 'ciurma stop --team %[1]s' records it, or 'ciurma resume --team %[1]s' brings the team back", t.Name, cause)
}

// FilesLost is EndNotRecorded for a team of which too little is left to mend.
func (t Team) FilesLost() error {
	advice := "start a new team"
	if left := slices.DeleteFunc([]string{t.sharedDir(), t.metaFile()}, func(path string) bool { return !exists(path) }); len(left) > 0 {
		advice = "remove " + strings.Join(left, " and ") + ", and " + advice
	}
	return fmt.Errorf("every process of team %s is gone, but so are the files that it could be resumed from: %s", t.Name, advice)
}

// move puts a folder in the place of another, also across filesystems.
func move(from, to string) error {
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if err == nil {
		return nil
	}
	diag.Fallback("copying", err.Error())
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	return os.RemoveAll(from)
}

// Erase removes all that is kept of a team that has ended, but no worktree.
func (t Team) Erase() error {
	if trees, _ := os.ReadDir(t.privatePath("worktrees")); len(trees) > 0 {
		return Refusef("it still has work in %s", resolved(t.privatePath("worktrees")))
	}
	t.removeWorktreesDir()
	return errors.Join(os.RemoveAll(t.tasksDir()), t.removeOwn())
}

// removeOwn moves the folder away first, or a watcher would make its bell anew in it.
func (t Team) removeOwn() error {
	aside := filepath.Join(filepath.Dir(t.privatePath()), ".erased-"+t.Name)
	if err := errors.Join(os.RemoveAll(aside), os.Rename(t.privatePath(), aside)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(aside)
}

// Untouched returns how long ago the team ended, or last changed as a whole.
func (t Team) Untouched() time.Duration {
	info, err := os.Stat(t.metaFile())
	if err != nil {
		return 0
	}
	return time.Since(info.ModTime())
}

// PruneStubs removes the locks and history that ciurma kept for other
// programs' teams, once those teams are gone.
func PruneStubs(root string) {
	names, _ := teamNames(root, "ciurma")
	for _, name := range names {
		t := Team{Root: root, Name: name}
		_, err := t.Meta()
		if supervised, _ := t.Supervised(); errors.Is(err, ErrNoTeam) && !supervised && !exists(t.privatePath("members")) && !exists(t.privatePath("worktrees")) {
			diag.Ignore("remove what was kept for a team", os.RemoveAll(t.privatePath())) // the next clean tries again
		}
	}
}
