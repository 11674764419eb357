package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/hooks"
	"ciurma/internal/plain"
	"ciurma/tasks"
)

// ErrNothingToClaim means that no task is ready for the claimer.
const ErrNothingToClaim = RefusedError("no task is ready to claim")

const errPaused = RefusedError("the team is paused")

// Claim makes the actor the one owner of a task and starts it. With no id it
// takes the first that is ready: one assigned to it, else one that is nobody's.
func (a Actor) Claim(ctx context.Context, id string) (Task, error) {
	if id != "" {
		return a.claim(ctx, id, Edit{})
	}
	s, err := a.prepareClaim(&Edit{})
	if err != nil {
		return Task{}, err
	}
	index, err := a.Team.taskIndex()
	if err != nil {
		return Task{}, err
	}
	claims := a.Team.fileClaims(index)
	for candidate := range index.claimable(s.self, claims) {
		c, err := a.changeTask(ctx, candidate, Edit{}, a.take)
		if held, ok := errors.AsType[filesHeldError](err); ok {
			*claims = *held.claims // or each later task on those files would take the lock to be refused
		}
		switch {
		case err == nil:
			return a.begin(ctx, s.self, c)
		case errors.Is(err, errPaused):
			return Task{}, ErrNothingToClaim
		case !IsRefused(err): // a refusal means that another was quicker
			return Task{}, err
		}
	}
	return Task{}, ErrNothingToClaim
}

func (a Actor) claim(ctx context.Context, id string, e Edit) (Task, error) {
	s, err := a.prepareClaim(&e)
	if err != nil {
		return Task{}, err
	}
	c, err := a.changeTask(ctx, id, e, a.take)
	if err != nil {
		return Task{}, err
	}
	return a.begin(ctx, s.self, c)
}

func (a Actor) prepareClaim(e *Edit) (snapshot, error) {
	if !a.isMember() {
		return snapshot{}, UsageError("only a member can claim a task: add --as NAME, or use 'ciurma task assign'")
	}
	return a.prepare(e)
}

// claimable yields the ids of the tasks that a member could claim, the best first.
func (index taskIndex) claimable(m Member, claims *fileClaims) iter.Seq[string] {
	worker := m.Kind == Worker
	canStart := func(t *parsedTask) bool {
		return t.notes.Run == worker && t.notes.Failure == "" &&
			!slices.ContainsFunc(t.BlockedBy, index.blocks) && claims.holder(t.ID, t.files, m.Name) == nil
	}
	return func(yield func(string) bool) {
		for _, t := range slices.Backward(index) {
			cutShort := worker && t.Status == tasks.InProgress && t.Owner == m.Name // by a restart
			if cutShort && !yield(t.ID) {
				return
			}
		}
		for _, owner := range []string{m.Name, ""} {
			for _, t := range index {
				if t.Status == tasks.Pending && t.Owner == owner && canStart(t) && !yield(t.ID) {
					return
				}
			}
		}
	}
}

// take is the transition of a claim. Claiming one's own task again succeeds.
func (a Actor) take(s snapshot, task *tasks.Task) error {
	switch {
	case (s.Paused != "" || s.Forming) && s.self.Kind == Worker:
		return errPaused
	case task.Status == tasks.Completed:
		return Refusef("task %s is already completed", task.ID)
	case task.Owner != "" && task.Owner != a.Name:
		return Refusef("task %s is already claimed by %s", task.ID, task.Owner)
	case task.Status != tasks.InProgress || task.Owner == "":
		if err := a.Team.checkUnblocked(*task); err != nil {
			return err
		}
	}
	task.Owner, task.Status = a.Name, tasks.InProgress
	return a.checkClaim(s, *task)
}

func (t Team) checkUnblocked(task tasks.Task) error {
	if blockers := t.taskFiles().Blockers(task); len(blockers) > 0 {
		return Refusef("task %s is blocked by %s", task.ID, strings.Join(blockers, ", "))
	}
	return nil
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
func (a Actor) begin(ctx context.Context, self Member, c taskChange) (Task, error) {
	merged, err := a.Team.mergeBlockers(ctx, self, c.after)
	if err != nil {
		if self.Kind != Model {
			a.notify(ctx, a.Name, Letter{Text: err.Error()})
		}
		if self.Kind == Worker { // it would only try again
			return Task{}, errors.Join(err, a.Fail(ctx, c.after.ID, err.Error(), ""))
		}
		return Task{}, errors.Join(err, a.revert(context.WithoutCancel(ctx), c))
	}
	a.announceEdit(ctx, c)
	if c.edited.Status != tasks.InProgress {
		a.logTask(c.after, "claimed")
	}
	if !slices.Equal(merged, notesOf(c.after).Merged) {
		record := func(_ snapshot, task *tasks.Task) error {
			annotate(task, func(n *Notes) { n.Merged = merged })
			return nil
		}
		_, err := a.changeTask(ctx, c.after.ID, Edit{}, record)
		diag.Ignore("record the commits that a claim merged", err) // the claim is made
	}
	task := Task{Task: c.after, Notes: notesOf(c.after)}
	task.Notes.Merged = merged
	return task, nil
}

// Complete marks a task completed, if the TaskCompleted hook lets it. It returns
// the tasks that the actor could take next, which are read only if they are asked for.
func (a Actor) Complete(ctx context.Context, id string) (ready iter.Seq[Task], err error) {
	return a.complete(ctx, id, Edit{})
}

func (a Actor) complete(ctx context.Context, id string, e Edit) (ready iter.Seq[Task], err error) {
	s, err := a.prepare(&e)
	if err != nil {
		return nil, err
	}
	result := e.Result
	e.Result = "" // it comes with the transition, which a worker may make though it may not edit
	commit, repo, err := a.checkWork(ctx, s, id, e)
	if err != nil {
		return nil, err
	}
	c, err := a.changeTask(ctx, id, e, func(s snapshot, task *tasks.Task) error {
		if err := a.checkComplete(s, *task); err != nil {
			return err
		}
		task.Status, task.Owner = tasks.Completed, cmp.Or(task.Owner, s.self.Name)
		annotate(task, func(n *Notes) { n.Commit, n.Repo, n.Failure, n.Result = commit, repo, "", a.newResult(s, result) })
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.announce(ctx, c, "completed")
	return a.readyFor(s.self), nil
}

// checkWork shows a task, as the edit would leave it, to the TaskCompleted hook and
// to git, which must run outside the lock. It returns the commit that holds the work, and its repository.
func (a Actor) checkWork(ctx context.Context, s snapshot, id string, e Edit) (commit, repo string, err error) {
	task, err := a.Team.taskFiles().Get(id)
	if err != nil {
		return "", "", err
	}
	if err := a.edit(s, e, &task); err != nil {
		return "", "", err
	}
	if err := a.checkComplete(s, task); err != nil {
		return "", "", err
	}
	owner := s.self
	if task.Owner != "" && task.Owner != a.Name {
		owner, _ = a.Team.member(s.Meta, task.Owner) // the lead may complete the task of one who has gone
	}
	if _, err := a.runBlockingHook(ctx, s, owner, Task{Task: task}.HookInput(hooks.TaskCompleted)); err != nil {
		return "", "", err
	}
	commit, err = committed(ctx, owner, id)
	return commit, a.Team.otherRepository(ctx, owner), err
}

// announce records a change that completed or released a task, and tells those whom it concerns.
func (a Actor) announce(ctx context.Context, c taskChange, what string) {
	a.logEdit(c)
	a.logTask(c.after, what)
	a.takeFrom(ctx, what+" by "+a.Name, c.before)
	a.passOnResult(ctx, c)
	a.wakeWaiters(ctx, c.before)
}

func (a Actor) readyFor(self Member) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		index, err := a.Team.taskIndex()
		diag.Ignore("read the tasks", err) // the change that this follows is made
		index.ready(a.Team.fileClaims(index), func(t *parsedTask) bool {
			return (t.Owner == "" || t.Owner == a.Name) && (self.Kind != Model || !t.notes.Run)
		})(yield)
	}
}

func (a Actor) checkComplete(s snapshot, task tasks.Task) error {
	if task.Status == tasks.Completed {
		return Refusef("task %s is completed already", task.ID)
	}
	if err := a.Team.checkUnblocked(task); err != nil {
		return err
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
	c, err := a.changeTask(ctx, id, Edit{}, func(_ snapshot, task *tasks.Task) error {
		if task.Owner != a.Name || task.Status != tasks.InProgress {
			return Refusef("task %s is no longer yours", id)
		}
		task.Owner, task.Status = "", tasks.Pending
		annotate(task, func(n *Notes) { n.Failure, n.LastOwner = failure, a.Name })
		return nil
	})
	if err != nil {
		return err
	}
	// The lead hears first, so that it has the output by the time a wait ends.
	report := fmt.Sprintf("Task %s (%s) failed: %s\nRelease the task to have it run again.", id, clip(c.after.Subject, 200), failure)
	if err := a.SendNotice(ctx, Lead, Letter{Text: report}); err != nil {
		a.Team.Log(EventProblem, a.Name, "%s was not told that task %s failed: %v", Lead, id, err)
	}
	a.logTask(c.after, "failed ("+clip(cause, 200)+")")
	a.wakeWaiters(ctx, c.before)
	return nil
}

// Release makes a task pending and nobody's, and clears a failure.
func (a Actor) Release(ctx context.Context, id string) error { return a.release(ctx, id, Edit{}) }

func (a Actor) release(ctx context.Context, id string, e Edit) error {
	if _, err := a.prepare(&e); err != nil {
		return err
	}
	c, err := a.changeTask(ctx, id, e, a.free)
	if err == nil {
		a.announce(ctx, c, "released")
	}
	return err
}

// free is the transition of a release.
func (a Actor) free(_ snapshot, task *tasks.Task) error {
	if err := cmp.Or(a.checkMine(*task), a.checkMayRerun(*task)); err != nil {
		return err
	}
	task.Owner, task.Status = "", tasks.Pending
	annotate(task, func(n *Notes) {
		n.Failure, n.Commit, n.Repo, n.Merged, n.Result, n.Kept = "", "", "", nil, Result{}, false
		n.ReleasedBy, n.Releases, n.LastOwner = a.Name, n.Releases+1, ""
	})
	return nil
}

// ReleaseTasks frees the unfinished tasks of a member that has gone, or with
// All of everyone, and gives up the results that were due from it. It returns the
// ids of the tasks that it freed, even if it failed to free others.
func (t Team) ReleaseTasks(name string) (released []string, err error) {
	return t.releaseTasks(name, func(tasks.Task) bool { return true })
}

// ReleaseUnkept is ReleaseTasks around a spawn. The tasks that are kept for the name stay so.
func (t Team) ReleaseUnkept(name string) error {
	_, err := t.releaseTasks(name, func(task tasks.Task) bool { return !notesOf(task).Kept || task.Status != tasks.Pending })
	return err
}

func (t Team) releaseTasks(name string, match func(tasks.Task) bool) (released []string, err error) {
	system, ctx := t.System(), context.Background()
	held := func(task tasks.Task) bool {
		return task.Status != tasks.Completed && task.Owner != "" && (name == All || task.Owner == name) && match(task)
	}
	freeIfHeld := func(s snapshot, task *tasks.Task) error {
		if !held(*task) {
			return RefusedError("no longer held")
		}
		owner := task.Owner
		err := system.free(s, task)
		annotate(task, func(n *Notes) { n.LastOwner = owner })
		return err
	}
	var were []tasks.Task
	index, err := t.taskIndex()
	for _, task := range index {
		if !held(task.Task) {
			continue
		}
		c, failure := system.changeTask(ctx, task.ID, Edit{}, freeIfHeld)
		if failure == nil {
			released, were = append(released, task.ID), append(were, c.before)
			system.logTask(c.after, "released")
		} else if !IsRefused(failure) {
			err = errors.Join(err, failure)
		}
	}
	system.takeFrom(ctx, "released by "+System, were...)
	system.wakeWaiters(ctx, were...)
	return released, errors.Join(err, system.settleResults(ctx, Result{}, func(r Result) bool { return name == All || r.From == name }))
}
