package team

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/hooks"
	"ciurma/internal/typed"
	"ciurma/internal/worktree/globs"
	"ciurma/tasks"
)

// An Edit is a new task, or a change to one. Nil fields stay as they are.
type Edit struct {
	Subject     *string
	Description *string
	After       *[]string
	Owner       *string
	Run         *string
	Files       *[]string
	Result      string // of a task that is completed, or is being completed

	AlsoAfter *[]string // ids to add to those that it comes after
	MayKeep   bool      // an Owner who is no member is not refused: the task is kept for that name
}

// prepare loads the team, checks what can be checked of an edit without its
// task, and settles how its ids, owner and paths are written.
func (a Actor) prepare(e *Edit) (snapshot, error) {
	s, err := a.load()
	if err != nil {
		return s, err
	}
	if e.Subject != nil && strings.TrimSpace(*e.Subject) == "" {
		return s, UsageError("a task needs a subject")
	}
	if err := e.prepareResult(); err != nil {
		return s, err
	}
	if e.After != nil {
		e.After = new(typed.TaskIDs(*e.After...))
	}
	if e.AlsoAfter != nil {
		e.AlsoAfter = new(typed.TaskIDs(*e.AlsoAfter...))
	}
	if e.Owner != nil {
		e.Owner = new(a.Team.ResolveName(*e.Owner))
	}
	if e.Run != nil {
		if err := a.OnlyUser("give a task a command"); err != nil {
			return s, err
		}
		if s.External {
			return s, a.Team.refuseExternal()
		}
	}
	if e.Files != nil {
		var owner Member
		if e.Owner != nil && CheckName(*e.Owner) == nil {
			owner, _ = a.Team.readMember(*e.Owner) // it may not be spawned yet
		}
		files, err := s.CleanFiles(s.self, owner, *e.Files)
		if err != nil {
			return s, UsageError(err.Error())
		}
		e.Files = &files
	}
	return s, nil
}

// CleanFiles resolves the file patterns that self gives a task. Those for an owner
// in a folder of its own may lead there from self's, or else start there.
func (m Meta) CleanFiles(self, owner Member, patterns []string) ([]string, error) {
	root := cmp.Or(m.filesRoot(self), m.Dir)
	cwd := workingDirIn(root)
	if owner.Folder != self.Folder && m.hasOwnFiles(owner) {
		if files, err := globs.Clean(owner.Folder, cwd, patterns); err == nil {
			return files, nil
		}
		root, cwd = owner.Folder, workingDirIn(owner.Folder)
	}
	return globs.Clean(root, cwd, patterns)
}

// workingDirIn returns this process's folder if it lies in root, and else root.
func workingDirIn(root string) string {
	if cwd, err := os.Getwd(); err == nil && globs.Covers(root, []string{"**"}, cwd) {
		return cwd
	}
	return root
}

// apply makes the edit on a task, and checks the result against the team.
func (a Actor) apply(s snapshot, e Edit, task *tasks.Task) error {
	if e.Result != "" && task.Status != tasks.Completed {
		return Refusef("task %s is not completed: give its result when you complete it", task.ID)
	}
	set(&task.Subject, e.Subject)
	set(&task.Description, e.Description)
	set(&task.BlockedBy, e.After)
	if e.AlsoAfter != nil {
		task.BlockedBy = slices.Concat(task.BlockedBy, *e.AlsoAfter)
	}
	keeps, owned := a.keepsFor(s, e, *task), task.Owner
	if e.Owner != nil && *e.Owner != task.Owner {
		if task.Status == tasks.Completed {
			return Refusef("task %s is completed: release it first to have it done again", task.ID)
		}
		task.Owner, task.Status = *e.Owner, tasks.Pending
	}
	annotate(task, func(n *Notes) {
		set(&n.Files, e.Files)
		if e.Run != nil {
			n.Run = *e.Run != ""
		}
		if e.Owner != nil {
			n.Failure, n.Kept = "", keeps || n.Kept && strings.EqualFold(owned, task.Owner)
		}
		if e.Result != "" {
			n.Result = a.newResult(s, e.Result)
		}
	})
	if task.Status == tasks.InProgress && e.Files != nil {
		if err := a.Team.checkFilesFree(*task, task.Owner); err != nil {
			return err
		}
	}
	if task.Owner == "" || keeps || e.Owner == nil && e.Run == nil {
		return nil
	}
	owner, err := a.Team.member(s.Meta, task.Owner)
	if err != nil {
		return err
	}
	if owner.Phase.Down() {
		return Refusef("%s has %s: bring it back first, or choose another owner", owner.Name, owner.Phase)
	}
	return checkSuits(owner, *task)
}

func set[T any](field, to *T) {
	if to != nil {
		*field = *to
	}
}

// checkSuits keeps commands and workers to each other.
func checkSuits(m Member, task tasks.Task) error { return m.CheckSuits(notesOf(task).Run) }

// CheckSuits refuses a task with a command to run for any but a worker, and one without for a worker.
func (m Member) CheckSuits(run bool) error {
	switch {
	case run && m.Kind != Worker:
		return Refusef("a task with a command is for a worker, and %s is not one", m.Name)
	case !run && m.Kind == Worker:
		return Refusef("%s is a worker, which takes only tasks with a command: add --run, or choose another member", m.Name)
	}
	return nil
}

// AddTask creates a task.
func (a Actor) AddTask(ctx context.Context, e Edit) (tasks.Task, error) {
	e.Subject = cmp.Or(e.Subject, new(""))
	s, err := a.prepare(&e)
	if err != nil {
		return tasks.Task{}, err
	}
	task := tasks.Task{Status: tasks.Pending}
	annotate(&task, func(n *Notes) { n.Creator, n.Turn = a.Name, a.turn(s) })
	if s.hooksFor(s.self).Has(hooks.TaskCreated) {
		if err := a.runCreateHook(ctx, s, e, &task); err != nil {
			return task, err
		}
	}
	err = a.change(ctx, func(s snapshot) error { return a.create(ctx, s, e, &task) })
	if err != nil {
		return task, err
	}
	a.logTask(task, "added")
	a.tellOwner(ctx, task.ID)
	return task, nil
}

// create writes a new task. One that fails keeps the id that it was given, for
// another try. The caller holds the lock.
func (a Actor) create(ctx context.Context, s snapshot, e Edit, task *tasks.Task) error {
	if err := a.apply(s, e, task); err != nil {
		return err
	}
	// Readers take no lock, so the command has to be there before the task is.
	hasCommand := notesOf(*task).Run
	if hasCommand {
		if err := a.reserve(ctx, task); err != nil {
			return err
		}
		if err := a.Team.setCommand(task.ID, *e.Run); err != nil {
			return err
		}
	}
	created, err := a.Team.tasksWithin(ctx).Create(*task)
	if err == nil {
		*task = created
	} else if hasCommand {
		a.Team.removeCommand(task.ID)
	}
	return err
}

// runCreateHook shows a task to the TaskCreated hook, under the id that it will have.
func (a Actor) runCreateHook(ctx context.Context, s snapshot, e Edit, task *tasks.Task) error {
	err := a.change(ctx, func(s snapshot) error {
		if err := a.apply(s, e, task); err != nil {
			return err
		}
		return a.reserve(ctx, task)
	})
	if err != nil {
		return err
	}
	_, err = a.runBlockingHook(ctx, s, s.self, Task{Task: *task}.HookInput(hooks.TaskCreated))
	return err
}

// reserve gives a task its id, once its blockers are known to exist.
func (a Actor) reserve(ctx context.Context, task *tasks.Task) (err error) {
	if task.ID != "" {
		return nil
	}
	for _, id := range task.BlockedBy {
		if _, err := a.Team.taskFiles().Get(id); err != nil {
			return err
		}
	}
	task.ID, err = a.Team.tasksWithin(ctx).Reserve()
	return err
}

// HookInput describes the task to the hooks of an event.
func (t Task) HookInput(event hooks.Event) hooks.Input {
	return hooks.Input{Event: event, TaskID: t.ID, TaskSubject: t.Subject, TaskDescription: t.Description}
}

// turn returns the number of the actor's latest turn, or 0 if it has no model.
func (a Actor) turn(s snapshot) int {
	if s.self.Kind != Model {
		return 0
	}
	if a.crew {
		return crewTurn
	}
	activity, _ := a.Team.Activity(a.Name)
	return activity.Turn
}

// checkMayRerun keeps a teammate from having the user's command run early, or again.
func (a Actor) checkMayRerun(task tasks.Task) error {
	if notesOf(task).Run {
		return a.OnlyLead("change a task that has a command")
	}
	return nil
}

// EditTask changes a task. Its owner is told of it, and so is one who loses it.
func (a Actor) EditTask(ctx context.Context, id string, e Edit) error {
	if _, err := a.prepare(&e); err != nil {
		return err
	}
	c, err := a.changeTask(ctx, id, e, stay)
	if err != nil {
		return err
	}
	a.announceEdit(ctx, c)
	a.passOnResult(ctx, c)
	switch {
	case c.after.Status == tasks.InProgress:
		a.tellOfEdit(ctx, c)
	case c.after.Owner != c.before.Owner || e.After != nil || e.AlsoAfter != nil || !sameWords(c.before, c.after):
		a.tellOwner(ctx, id)
	}
	return nil
}

// edit is apply for a task that exists, which must be the actor's to change.
func (a Actor) edit(s snapshot, e Edit, task *tasks.Task) error {
	if e == (Edit{}) {
		return nil
	}
	before := *task
	if err := cmp.Or(a.checkMine(before), a.checkMayRerun(before)); err != nil {
		return err
	}
	if err := a.apply(s, e, task); err != nil {
		return err
	}
	if !sameWords(before, *task) {
		annotate(task, a.addEditor)
	}
	return nil
}

// addEditor records that a task has the actor's words in it.
func (a Actor) addEditor(n *Notes) {
	if a.Name != n.Creator && !slices.Contains(n.Editors, a.Name) {
		n.Editors = append(n.Editors, a.Name)
	}
}

func (a Actor) checkMine(task tasks.Task) error {
	if task.Owner == "" || task.Owner == a.Name || a.Leads() {
		return nil
	}
	return Refusef("task %s belongs to %s: ask them or %s", task.ID, task.Owner, Lead)
}

// RemoveTask deletes a task. A teammate may delete only one that it made.
func (a Actor) RemoveTask(ctx context.Context, id string) error {
	var task tasks.Task
	err := a.change(ctx, func(snapshot) (err error) {
		if !a.Leads() {
			if task, err = a.Team.taskFiles().Get(id); err != nil {
				return err
			}
			if notesOf(task).Creator != a.Name || a.checkMine(task) != nil {
				return a.OnlyLead("delete another's task")
			}
		}
		waiting := a.Team.dependents(id) // a damaged task cannot name them itself
		if task, err = a.Team.tasksWithin(ctx).Delete(id); err != nil {
			return err
		}
		task.Blocks = waiting
		a.Team.removeCommand(id)
		return nil
	})
	if err != nil {
		return err
	}
	task.ID = id
	a.logTask(task, "deleted")
	a.takeFrom(ctx, "deleted", task)
	a.wakeWaiters(ctx, task)
	return nil
}

func (t Team) dependents(id string) (ids []string) {
	index, _ := t.taskIndex() // Delete reports a list that cannot be read
	for _, task := range index {
		if slices.Contains(task.BlockedBy, id) {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// logTask records a change to a task, and wakes those who watch the list.
func (a Actor) logTask(task tasks.Task, what string) {
	diag.Log("task changed", slog.String("id", task.ID), slog.String("by", a.Name), slog.String("status", string(task.Status)), slog.String("owner", task.Owner))
	a.Team.logEvent(Event{Kind: EventTask, From: a.Name, ID: task.ID, Text: fmt.Sprintf("task %s %s: %s", task.ID, what, clip(task.Subject, 200))})
	a.Team.tasksChanged()
}
