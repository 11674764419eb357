package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/hooks"
	"ciurma/internal/plain"
	"ciurma/tasks"
)

// ErrNothingToClaim means that no task is ready for the claimer.
const ErrNothingToClaim = RefusedError("no task is ready to claim")

// Claim makes the actor the one owner of a task and starts it. With no id it
// takes the first that is ready: one assigned to it, else one that is nobody's.
func (a Actor) Claim(ctx context.Context, id string) (Task, error) {
	if !a.isMember() {
		return Task{}, UsageError("only a member can claim a task: add --as NAME, or use 'ciurma task assign'")
	}
	s, err := a.load()
	if err != nil {
		return Task{}, err
	}
	candidates := []string{id}
	if id == "" {
		if candidates, err = a.claimable(s); err != nil {
			return Task{}, err
		}
	}
	for _, candidate := range candidates {
		before, task, err := a.take(ctx, candidate)
		if id == "" && IsRefused(err) {
			continue // another was quicker
		}
		if err == nil {
			err = a.begin(ctx, s.self, before, task)
		}
		return Task{Task: task, Notes: notesOf(task)}, err
	}
	return Task{}, ErrNothingToClaim
}

func (a Actor) claimable(s snapshot) ([]string, error) {
	list, err := a.Team.Tasks()
	var own, free []string
	for _, task := range list.Tasks {
		task.WaitsFor = nil // take decides that, for this member's checkout
		switch {
		case s.self.Kind == Worker && task.Owner == a.Name && task.Status == tasks.InProgress: // a restart cut it short
			own = slices.Insert(own, 0, task.ID)
		case !task.Ready() || checkSuits(s.self, task.Task) != nil:
		case task.Owner == a.Name:
			own = append(own, task.ID)
		case task.Owner == "":
			free = append(free, task.ID)
		}
	}
	return append(own, free...), err
}

func (a Actor) take(ctx context.Context, id string) (before, after tasks.Task, err error) {
	err = a.change(ctx, func(s snapshot) error {
		if s.Paused != "" && s.self.Kind == Worker {
			return RefusedError("the team is paused")
		}
		if before, err = a.Team.taskFiles().Get(id); err != nil {
			return err
		}
		after, err = a.Team.tasksWithin(ctx).Claim(id, a.Name, func(task *tasks.Task) error {
			return a.checkClaim(s, *task)
		})
		return err
	})
	return before, after, err
}

func (a Actor) checkClaim(s snapshot, task tasks.Task) error {
	notes := notesOf(task)
	if notes.Failure != "" {
		return Refusef("task %s failed: release it to have it tried again", task.ID)
	}
	if err := checkSuits(s.self, task); err != nil {
		return err
	}
	if _, needed := a.Team.taskDelivery(s.Meta, BypassDelivery{To: a.Name, Task: task.ID}, notes.Creator, notes.Editors); needed {
		return Refusef("task %s comes from a member with fewer permissions than you, so the user must allow it: end your turn, and it will be offered to you", task.ID)
	}
	return a.Team.checkFilesFree(task, a.Name)
}

// begin readies the claimer's worktree, and undoes the claim if it cannot. A
// repeated claim readies it too, since a crash may have cut the first one short.
func (a Actor) begin(ctx context.Context, self Member, before, task tasks.Task) error {
	if err := a.Team.mergeBlockers(ctx, self, task); err != nil {
		if self.Kind != Model {
			a.Team.sendFromSystem(ctx, a.Name, Letter{Text: err.Error()})
		}
		if self.Kind == Worker { // it would only try again
			return errors.Join(err, a.Fail(ctx, task.ID, err.Error(), ""))
		}
		_, undo := a.updateTask(context.WithoutCancel(ctx), task.ID, func(_ snapshot, task *tasks.Task) error {
			task.Owner, task.Status = before.Owner, before.Status
			return nil
		})
		a.Team.tasksChanged()
		return errors.Join(err, undo)
	}
	if before.Status != tasks.InProgress {
		a.logTask(task, "claimed")
	}
	return nil
}

// Complete marks a task completed, if the TaskCompleted hook lets it, and
// returns the tasks that the actor could take next.
func (a Actor) Complete(ctx context.Context, id string) (ready []Task, err error) {
	s, err := a.load()
	if err != nil {
		return nil, err
	}
	task, err := a.Team.taskFiles().Get(id)
	if err == nil {
		err = a.checkComplete(s, task)
	}
	if err != nil {
		return nil, err
	}
	owner := s.self
	if task.Owner != "" && task.Owner != a.Name {
		owner, _ = a.Team.member(s.Meta, task.Owner) // the lead may complete the task of one who has gone
	}
	if _, err := a.runBlockingHook(ctx, s, owner, Task{Task: task}.HookInput(hooks.TaskCompleted)); err != nil {
		return nil, err
	}
	commit, err := committed(ctx, owner, id)
	if err != nil {
		return nil, err
	}
	var before tasks.Task
	task, err = a.updateTask(ctx, id, func(s snapshot, task *tasks.Task) error {
		before = *task
		task.Status, task.Owner = tasks.Completed, cmp.Or(task.Owner, s.self.Name)
		annotate(task, func(n *Notes) { n.Commit, n.Failure = commit, "" })
		return a.checkComplete(s, before)
	})
	if err != nil {
		return nil, err
	}
	a.logTask(task, "completed")
	a.takeFrom(ctx, before, "completed by "+a.Name)
	return slices.DeleteFunc(a.wakeWaiters(ctx, before), func(t Task) bool {
		return t.Owner != "" && t.Owner != a.Name || s.self.Kind == Model && t.Notes.Run
	}), nil
}

func (a Actor) checkComplete(s snapshot, task tasks.Task) error {
	if task.Status == tasks.Completed {
		return Refusef("task %s is completed already", task.ID)
	}
	if blockers := a.Team.taskFiles().Blockers(task); len(blockers) > 0 {
		return Refusef("task %s is blocked by %s", task.ID, strings.Join(blockers, ", "))
	}
	if notesOf(task).Run && !a.Person && s.self.Kind != Worker {
		return Refusef("task %s has a command: only a worker or the user completes it", task.ID)
	}
	return a.checkMine(task)
}

// Fail gives up a task whose command failed. It stays pending with the cause
// on it, is not offered again until it is released, and the lead is told.
func (a Actor) Fail(ctx context.Context, id, cause, output string) error {
	const room = 8 << 10
	failure := clip(plain.Lines(cause, output), room)
	var before tasks.Task
	task, err := a.updateTask(ctx, id, func(_ snapshot, task *tasks.Task) error {
		before = *task
		if task.Owner != a.Name || task.Status != tasks.InProgress {
			return Refusef("task %s is no longer yours", id)
		}
		task.Owner, task.Status = "", tasks.Pending
		annotate(task, func(n *Notes) { n.Failure = failure })
		return nil
	})
	if err != nil {
		return err
	}
	// The lead hears first, so that it has the output by the time a wait ends.
	report := fmt.Sprintf("Task %s (%s) failed: %s\nRelease the task to have it run again.", id, clip(task.Subject, 200), failure)
	err = a.SendNotice(ctx, Lead, Letter{Text: report})
	a.logTask(task, "failed ("+clip(cause, 200)+")")
	a.wakeWaiters(ctx, before)
	return err
}

// Release makes a task pending and nobody's, and clears a failure.
func (a Actor) Release(ctx context.Context, id string) error {
	return a.release(ctx, id, a.checkMayRerun)
}

func (a Actor) release(ctx context.Context, id string, check func(tasks.Task) error) error {
	var before tasks.Task
	task, err := a.updateTask(ctx, id, func(_ snapshot, task *tasks.Task) error {
		before = *task
		task.Owner, task.Status = "", tasks.Pending
		annotate(task, func(n *Notes) { n.Failure, n.Commit, n.ReleasedBy, n.Releases = "", "", a.Name, n.Releases+1 })
		return check(before)
	})
	if err != nil {
		return err
	}
	a.logTask(task, "released")
	a.takeFrom(ctx, before, "released by "+a.Name)
	a.wakeWaiters(ctx, before)
	return nil
}

// ReleaseTasks frees the unfinished tasks of a member that has gone, or with
// All of everyone, and returns their ids.
func (t Team) ReleaseTasks(name string) (released []string, err error) {
	held := func(task tasks.Task) bool {
		return task.Status != tasks.Completed && task.Owner != "" && (name == All || task.Owner == name)
	}
	list, err := t.Tasks()
	for _, task := range list.Where(func(t Task) bool { return held(t.Task) }) {
		failure := t.System().release(context.Background(), task.ID, func(now tasks.Task) error {
			if !held(now) {
				return RefusedError("no longer held")
			}
			return nil
		})
		if failure == nil {
			released = append(released, task.ID)
		} else if !IsRefused(failure) {
			err = errors.Join(err, failure)
		}
	}
	return released, err
}
