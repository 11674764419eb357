package team

import (
	"context"
	"fmt"
	"slices"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/worktree/globs"
	"ciurma/tasks"
)

// readsNotices reports whether a task's owner should be written to. Nobody is
// told of their own act, and a worker watches the list itself.
func (a Actor) readsNotices(owner string) bool {
	if owner == "" || owner == a.Name {
		return false
	}
	m, err := a.Team.Member(owner)
	return err == nil && m.Kind != Worker && !m.Phase.Down()
}

// tellOwner sends a task's owner the assignment. One that cannot be started
// yet costs no turn of its own.
func (a Actor) tellOwner(ctx context.Context, id string) {
	task, err := a.Team.Task(id)
	if err != nil || task.Status != tasks.Pending || !a.readsNotices(task.Owner) {
		return
	}
	notice := Notice{Type: TaskAssignment, TaskID: id, Subject: task.Subject, Description: &task.Description, AssignedBy: a.Name}
	if !task.Ready() {
		notice.Summary = "It cannot start yet (" + task.WhyNotReady() + "). You will be told when it can."
	}
	letter := notice.Letter()
	letter.Marks = Marks{Topic: TopicTask, Task: id, Author: task.Notes.Creator, Quiet: !task.Ready()}
	a.Team.withdrawTask(ctx, task.Owner, id)
	if err := a.SendNotice(ctx, task.Owner, letter); err != nil {
		a.Team.Log(EventProblem, a.Name, "%s was not told of task %s: %v", task.Owner, id, err)
	}
}

// takeFrom drops the notices of a task that is no longer its owner's to do,
// and stops an owner who is in the middle of it.
func (a Actor) takeFrom(ctx context.Context, task tasks.Task, fate string) {
	if CheckName(task.Owner) != nil {
		return
	}
	a.Team.withdrawTask(ctx, task.Owner, task.ID)
	if task.Status == tasks.InProgress && a.readsNotices(task.Owner) {
		a.Team.sendFromSystem(ctx, task.Owner, Letter{
			Text:  fmt.Sprintf("Task %s was %s. Stop working on it.", task.ID, fate),
			Marks: Marks{Quiet: true},
		})
	}
}

func (t Team) withdrawTask(ctx context.Context, owner, id string) {
	diag.Ignore("withdraw mail", t.withdraw(ctx, owner, "overtaken by a change to the task", func(m Mail) bool {
		return m.Marks.Topic == TopicTask && m.Marks.Task == id
	}))
}

// wakeWaiters tells the owners of tasks that were waiting for this one, as it
// stood before it changed, and are ready now. It returns all ready tasks.
func (a Actor) wakeWaiters(ctx context.Context, was tasks.Task) []Task {
	list, err := a.Team.Tasks()
	diag.Ignore("read the tasks", err) // the supervisor reminds an owner that this misses
	ready := list.Where(Task.Ready)
	for _, task := range ready {
		freed := slices.Contains(was.Blocks, task.ID) && !list.unfinished(was.ID) ||
			was.Status == tasks.InProgress && globs.Overlap(notesOf(was).Files, task.Notes.Files)
		if freed && task.ID != was.ID && a.readsNotices(task.Owner) {
			a.Team.withdrawTask(ctx, task.Owner, task.ID)
			a.Team.sendFromSystem(ctx, task.Owner, task.Letter("Your task %s is ready now", "Claim it with task_claim and do it."))
		}
	}
	return ready
}

func (l TaskList) unfinished(id string) bool {
	return slices.ContainsFunc(l.Tasks, func(t Task) bool { return t.ID == id && t.Status != tasks.Completed })
}

// Letter describes the task between a headline, which takes its id, and a last line.
func (t Task) Letter(headline, closing string) Letter {
	const room = 16 << 10
	return Letter{
		Text:  plain.Lines(fmt.Sprintf(headline, t.ID)+": "+clip(t.Subject, room), clip(t.Description, room), closing),
		Marks: Marks{Topic: TopicTask, Task: t.ID, Author: t.Notes.Creator},
	}
}
