package team

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ciurma/tasks"
)

// keepsFor reports whether an edit gives a task that nobody has begun to a name
// that a spawn may yet take.
func (a Actor) keepsFor(s snapshot, e Edit, task tasks.Task) bool {
	if !e.MayKeep || e.Owner == nil || task.Status != tasks.Pending || s.External || CheckTeammateName(*e.Owner) != nil {
		return false
	}
	_, err := a.Team.member(s.Meta, *e.Owner)
	return IsRefused(err)
}

// KeptFor reports whether the task waits for a member of that name to be spawned.
func (t Task) KeptFor(name string) bool {
	return t.Notes.Kept && t.Status == tasks.Pending && strings.EqualFold(t.Owner, name)
}

// KeptRemark says that a task's owner is yet to be spawned, if that is so.
func (t Team) KeptRemark(id string) string {
	task, err := t.Task(id)
	if err != nil || !task.Notes.Kept {
		return ""
	}
	meta, _ := t.Meta()
	members, _ := t.members(meta) // the remark stands without their names
	if slices.ContainsFunc(members, func(m Member) bool { return m.Name == task.Owner }) {
		return ""
	}
	return fmt.Sprintf("It is kept for %s, who is not spawned yet; the team has %s.", task.Owner, memberNames(members))
}

// AssignKept gives a member that has just joined the tasks that were kept for its name.
func (a Actor) AssignKept(ctx context.Context, name string) error {
	list, err := a.Team.Tasks()
	for _, task := range list.Where(func(t Task) bool { return t.KeptFor(name) }) {
		if _, err := a.changeTask(ctx, task.ID, Edit{Owner: &name}, stay); err != nil {
			return fmt.Errorf("task %s is kept for %s: %w", task.ID, name, err)
		}
		a.tellOwner(ctx, task.ID)
	}
	return err
}
