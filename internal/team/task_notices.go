package team

import (
	"cmp"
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
	a.replaceNotice(ctx, task, letter)
}

// tellOfEdit sends the owner of a task in progress the task as an edit has left it.
func (a Actor) tellOfEdit(ctx context.Context, c taskChange) {
	task := Task{Task: c.after, Notes: notesOf(c.after)}
	var changes []string
	if !slices.Equal(task.Notes.Files, notesOf(c.before).Files) {
		changes = append(changes, "Its files are now: "+cmp.Or(plain.List(task.Notes.Files), "any")+".")
	}
	if !slices.Equal(task.BlockedBy, c.before.BlockedBy) {
		changes = append(changes, "It now comes after: "+cmp.Or(plain.List(task.BlockedBy), "nothing")+".")
	}
	if len(changes) == 0 && sameWords(c.before, c.after) || !a.readsNotices(task.Owner) {
		return
	}
	letter := task.Letter("Your task %s was changed, and now reads", plain.Lines(append(changes, "Work to this, even if you have just completed it.")...))
	letter.Marks.Topic = TopicEdit
	a.replaceNotice(ctx, task, letter)
}

// replaceNotice sends a task's owner a letter in place of those that still wait about the task.
func (a Actor) replaceNotice(ctx context.Context, task Task, letter Letter) {
	a.withdrawTasks(ctx, task.Owner, map[string]bool{task.ID: true})
	if err := a.SendNotice(ctx, task.Owner, letter); err != nil {
		a.Team.Log(EventProblem, a.Name, "%s was not told of task %s: %v", task.Owner, task.ID, err)
	}
}

// takeFrom drops the notices of tasks that are no longer their owners' to do,
// and stops an owner who is in the middle of one.
func (a Actor) takeFrom(ctx context.Context, fate string, taken ...tasks.Task) {
	ids, owners := map[string]bool{}, map[string]bool{}
	for _, task := range taken {
		ids[task.ID], owners[task.Owner] = true, true
	}
	for owner := range owners {
		if CheckName(owner) == nil {
			a.withdrawTasks(ctx, owner, ids)
		}
	}
	for _, task := range taken {
		if task.Status == tasks.InProgress && a.readsNotices(task.Owner) {
			a.notify(ctx, task.Owner, Letter{
				Text:  fmt.Sprintf("Task %s was %s. Stop working on it.", task.ID, fate),
				Marks: Marks{Quiet: true},
			})
		}
	}
}

// withdrawTasks takes the notices about some tasks out of their owner's inbox. Word of an edit
// stays if the owner is the actor, who has then changed the task without knowing of that edit.
func (a Actor) withdrawTasks(ctx context.Context, owner string, ids map[string]bool) {
	diag.Ignore("withdraw mail", a.Team.withdraw(ctx, owner, "overtaken by a change to the task", func(m Mail) bool {
		return ids[m.Marks.Task] && (m.Marks.Topic == TopicTask || m.Marks.Topic == TopicEdit && owner != a.Name)
	}))
}

// wakeWaiters tells the owners of tasks that were waiting for these, as they
// stood before they changed, and are ready now.
func (a Actor) wakeWaiters(ctx context.Context, were ...tasks.Task) {
	for owner, ready := range a.freedBy(were) {
		a.tellReady(ctx, owner, ready)
	}
}

// freedBy returns the tasks that wakeWaiters must tell of, by owner.
func (a Actor) freedBy(were []tasks.Task) map[string][]Task {
	var files globs.Set
	changed, hasDependents := map[string]bool{}, false
	for _, was := range were {
		changed[was.ID], hasDependents = true, hasDependents || len(was.Blocks) > 0
		if was.Status == tasks.InProgress {
			files = append(files, globs.Compile(notesOf(was).Files)...)
		}
	}
	if !hasDependents && len(files) == 0 {
		return nil
	}
	index, err := a.Team.taskIndex()
	diag.Ignore("read the tasks", err) // the supervisor reminds an owner that this misses
	unblocked := map[string]bool{}
	for _, was := range were {
		if !index.blocks(was.ID) {
			for _, id := range was.Blocks {
				unblocked[id] = true
			}
		}
	}
	claims := a.Team.fileClaims(index)
	reads := map[string]bool{} // readsNotices, by owner
	waited := func(t *parsedTask) bool {
		if t.Owner == "" {
			return false
		}
		if _, known := reads[t.Owner]; !known {
			reads[t.Owner] = a.readsNotices(t.Owner)
		}
		return reads[t.Owner] && !changed[t.ID] && (unblocked[t.ID] || claims.overlap(claims.checkout(t.Owner), files, t.files))
	}
	freed := map[string][]Task{}
	for task := range index.ready(claims, waited) {
		freed[task.Owner] = append(freed[task.Owner], task)
	}
	return freed
}

// tellReady replaces what an owner was told of tasks that can start now. Past the
// first few it leaves their assignments and adds a list, since each letter rewrites the whole inbox.
func (a Actor) tellReady(ctx context.Context, owner string, ready []Task) {
	const inFull = 10
	ids, listed := map[string]bool{}, []string{}
	for i, task := range ready {
		if i < inFull {
			ids[task.ID] = true
		} else {
			listed = append(listed, task.ID)
		}
	}
	a.withdrawTasks(ctx, owner, ids)
	for _, task := range ready[:len(ready)-len(listed)] {
		delay := a.Team.ResultDelay(task, owner)
		letter := task.Letter("Your task %s is ready now", plain.Lines(a.ResultsFor(ctx, owner, task).String(), "Claim it with task_claim and do it."))
		letter.Marks.ResultDelay = delay
		a.notify(ctx, owner, letter)
	}
	if len(listed) > 0 {
		a.notify(ctx, owner, Letter{Text: "These tasks of yours are ready too: " + plain.ListFirst(50, listed) + ".", Marks: Marks{Quiet: true}})
	}
}

// Letter describes the task between a headline, which takes its id, and a last line.
func (t Task) Letter(headline, closing string) Letter {
	const room = 16 << 10
	return Letter{
		Text:  plain.Lines(fmt.Sprintf(headline, t.ID)+": "+clip(t.Subject, room), clip(t.Description, room), closing),
		Marks: Marks{Topic: TopicTask, Task: t.ID, Author: t.Notes.Creator},
	}
}
