package team

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"ciurma/internal/statefile"
	"ciurma/tasks"
)

// Deleted is the status that has UpdateTask delete a task. No task ever has it.
const Deleted tasks.Status = "deleted"

// An Update is what UpdateTask did.
type Update struct {
	Status tasks.Status   // the one that it gave the task; empty if it only made the edit
	Task   Task           // the task, if it was claimed
	Ready  iter.Seq[Task] // what the actor could take next, if the task was completed
}

// UpdateTask edits a task and gives it a status, as Claim, Complete, Release or
// RemoveTask would. It does both, or fails and does neither.
func (a Actor) UpdateTask(ctx context.Context, id string, e Edit, status tasks.Status) (u Update, err error) {
	assigned := e.Owner != nil && *e.Owner != "" && a.Team.ResolveName(*e.Owner) != a.Name
	if assigned && (status == tasks.Pending || status == tasks.InProgress) {
		status = "" // its new owner starts it
	}
	if status == tasks.Completed && e.Result != "" {
		if task, err := a.Team.taskFiles().Get(id); err == nil && task.Status == tasks.Completed {
			status = "" // only its result changes
		}
	}
	u.Status, e.MayKeep = status, e.MayKeep && status == ""
	switch status {
	case "":
		err = a.EditTask(ctx, id, e)
	case tasks.InProgress:
		if !a.Leads() {
			e.Owner = nil // the claim takes it, if it is free to take
		}
		u.Task, err = a.claim(ctx, id, e)
	case tasks.Completed:
		u.Ready, err = a.complete(ctx, id, e)
	case tasks.Pending:
		err = a.release(ctx, id, e)
	case Deleted:
		err = a.RemoveTask(ctx, id)
	default:
		err = Usagef("%.40q is not a status: use completed, in_progress, pending or deleted", status)
	}
	return u, err
}

// A transition takes a task to another status, or refuses to. It may run more than once.
type transition func(snapshot, *tasks.Task) error

// stay is the transition of a change that is only an edit.
func stay(snapshot, *tasks.Task) error { return nil }

// A taskChange is one write of a task: an edit, a transition, or the one and then the other.
type taskChange struct {
	before, edited, after tasks.Task
	hasEdit               bool
	revoked               []BypassDelivery // what the user had allowed of the old words
}

// changeTask makes a prepared edit and then a transition, under the team's
// lock and in one write of the task. It tells nobody.
func (a Actor) changeTask(ctx context.Context, id string, e Edit, then transition) (c taskChange, err error) {
	err = a.change(ctx, func(s snapshot) (err error) {
		c, err = a.rewrite(ctx, s, id, e, then)
		return err
	})
	return c, err
}

// rewrite is changeTask for a caller who holds the lock. The task's file decides
// whether the change is made. Whatever else needs room on the disk is written
// before it, so that only a rename is left to finish the change or take it back.
func (a Actor) rewrite(ctx context.Context, s snapshot, id string, e Edit, then transition) (c taskChange, err error) {
	var command, oldMeta statefile.Staged
	defer command.Discard()
	defer oldMeta.Discard()
	c.hasEdit = e != Edit{}
	c.after, err = a.Team.tasksWithin(ctx).Update(id, func(task *tasks.Task) error {
		c.before = *task
		if err := a.edit(s, e, task); err != nil {
			return err
		}
		c.edited = *task
		if !sameWords(c.before, c.edited) {
			s.Approved, c.revoked = withoutTask(s.Approved, id)
		}
		if err := then(s, task); err != nil {
			return err
		}
		if e.Run != nil && *e.Run != "" {
			if err := command.Stage(a.Team.commandFile(id), []byte(*e.Run)); err != nil {
				return err
			}
		}
		if len(c.revoked) == 0 {
			return nil
		}
		// The approval goes first, so that no crash leaves it standing for the new words.
		if err := oldMeta.StageCopy(a.Team.metaFile(), maxFile); err != nil {
			return err
		}
		return a.Team.writeMeta(s.Meta)
	})
	if err != nil {
		// A failure to flush the folder leaves the new words in place, and they must stay unapproved.
		if now, _ := a.Team.taskFiles().Get(id); sameWords(now, c.before) {
			err = errors.Join(err, oldMeta.Commit())
		}
		return c, err
	}
	if e.Run != nil && *e.Run == "" {
		a.Team.removeCommand(id)
	}
	return c, command.Commit()
}

func sameWords(a, b tasks.Task) bool { return a.Subject == b.Subject && a.Description == b.Description }

// withoutTask splits approvals into those of other things and those of one task.
func withoutTask(approved []BypassDelivery, id string) (others, ofTask []BypassDelivery) {
	for _, p := range approved {
		if p.Task == id {
			ofTask = append(ofTask, p)
		} else {
			others = append(others, p)
		}
	}
	return others, ofTask
}

// revert takes back a claim, and the edit that came with it, unless the task has moved on since.
func (a Actor) revert(ctx context.Context, c taskChange) error {
	defer a.Team.tasksChanged()
	return a.change(ctx, func(s snapshot) error {
		_, err := a.Team.tasksWithin(ctx).Update(c.after.ID, func(task *tasks.Task) error {
			if task.Owner != c.after.Owner || task.Status != c.after.Status {
				return Refusef("task %s is no longer yours", task.ID)
			}
			task.Owner, task.Status = c.before.Owner, c.before.Status
			if c.hasEdit {
				task.Subject, task.Description = c.before.Subject, c.before.Description
				task.BlockedBy, task.Metadata = c.before.BlockedBy, c.before.Metadata
			}
			return nil
		})
		if err != nil || len(c.revoked) == 0 {
			return err
		}
		s.Approved = slices.Concat(s.Approved, c.revoked)
		return a.Team.writeMeta(s.Meta)
	})
}

// logEdit records the edit in a change, if it has one.
func (a Actor) logEdit(c taskChange) {
	switch {
	case c.edited.Owner != c.before.Owner:
		a.logTask(c.edited, "assigned to "+cmp.Or(c.edited.Owner, "nobody"))
	case c.hasEdit:
		a.logTask(c.edited, "updated")
	}
}

// announceEdit records the edit in a change, and tells those whose task it took or freed.
func (a Actor) announceEdit(ctx context.Context, c taskChange) {
	a.logEdit(c)
	if c.edited.Owner != c.before.Owner {
		a.takeFrom(ctx, "given to "+cmp.Or(c.edited.Owner, "nobody"), c.before)
	}
	if c.hasEdit {
		a.wakeWaiters(ctx, c.before)
	}
}
