package team

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/worktree"
	"ciurma/internal/worktree/globs"
	"ciurma/tasks"
)

// A fileClaim is the hold that a task in progress has on its files.
type fileClaim struct {
	FileHolder
	files    []string
	checkout string
}

type fileClaims []fileClaim

func (t Team) fileClaims(list []Task) fileClaims {
	var claims fileClaims
	for _, task := range list {
		if task.Status == tasks.InProgress && len(task.Notes.Files) > 0 {
			claims = append(claims, fileClaim{FileHolder{task.ID, task.Owner}, task.Notes.Files, t.checkout(task.Owner)})
		}
	}
	return claims
}

// checkout returns the folder of a member's worktree, or "" for the team's own.
func (t Team) checkout(name string) string {
	if CheckName(name) == nil {
		if m, err := t.readMember(name); err == nil && m.Tree != nil {
			return m.Dir
		}
	}
	return ""
}

func (claims fileClaims) holder(id string, files []string, checkout string) *FileHolder {
	for _, c := range claims {
		if c.ID != id && c.checkout == checkout && globs.Overlap(c.files, files) {
			return &c.FileHolder
		}
	}
	return nil
}

// fileHolder finds the task that keeps a member from working on this one's files.
func (t Team) fileHolder(task tasks.Task, member string) (*FileHolder, error) {
	files := notesOf(task).Files
	if len(files) == 0 {
		return nil, nil
	}
	list, err := t.Tasks()
	return t.fileClaims(list.Tasks).holder(task.ID, files, t.checkout(member)), err
}

func (t Team) checkFilesFree(task tasks.Task, member string) error {
	holder, err := t.fileHolder(task, member)
	if holder != nil {
		return Refusef("task %s waits for %s, whose task %s has its files: take another for now", task.ID, holder.Owner, holder.ID)
	}
	return err
}

// MayEdit refuses an edit of a file that another member's running task covers.
func (a Actor) MayEdit(path string) error {
	meta, err := a.Team.Meta()
	if err != nil {
		return err
	}
	list, err := a.Team.Tasks()
	for _, c := range a.Team.fileClaims(list.Tasks) {
		if c.Owner != a.Name && globs.Covers(cmp.Or(c.checkout, meta.Dir), c.files, path) {
			return Refusef("%s belongs to %s while task %s is in progress: ask %[2]s with send_message to make the change, or wait for the task", path, c.Owner, c.ID)
		}
	}
	return err
}

// committed returns the commit that holds a member's work, if it has a
// worktree, and refuses while some of that work is not committed.
func committed(ctx context.Context, m Member, id string) (string, error) {
	if m.Tree == nil {
		return "", nil
	}
	stat, err := m.Tree.Stat(ctx)
	if err != nil {
		return "", err
	}
	if len(stat.Changed) > 0 {
		return "", Refusef("task %s cannot be completed with uncommitted changes in %s: commit %s first", id, m.Tree.Path, plain.List(stat.Changed))
	}
	return m.Tree.Head(ctx)
}

// mergeBlockers merges the work of a task's blockers into the member's worktree.
func (t Team) mergeBlockers(ctx context.Context, m Member, task tasks.Task) error {
	if m.Tree == nil {
		return nil
	}
	commits := t.commitsBehind(task, map[string]bool{})
	err := m.Tree.Absorb(ctx, commits)
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		if conflict.Unfinished != "" {
			return Refusef("task %s starts from its blockers' work, but in %s %v. Then claim the task again", task.ID, m.Tree.Path, conflict)
		}
		obstacle := "conflicts with your branch"
		if conflict.Dirty {
			obstacle = "would overwrite uncommitted changes"
		}
		return Refusef("task %s starts from its blockers' work, which %s in %s. Nothing was changed: in %s, commit your work, run 'git merge' for %s and resolve it, then claim the task again",
			task.ID, obstacle, plain.List(conflict.Files), m.Tree.Path, strings.Join(commits, " and "))
	}
	return err
}

// commitsBehind lists the commits recorded by a task's blockers. It looks
// through a blocker that has none, since that one was done in no worktree.
func (t Team) commitsBehind(task tasks.Task, seen map[string]bool) (commits []string) {
	for _, id := range task.BlockedBy {
		if seen[id] {
			continue
		}
		seen[id] = true
		blocker, err := t.taskFiles().Get(id)
		if commit := notesOf(blocker).Commit; commit != "" {
			commits = append(commits, commit)
		} else if err == nil {
			commits = append(commits, t.commitsBehind(blocker, seen)...)
		}
	}
	return commits
}
