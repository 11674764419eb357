package team

import (
	"context"
	"errors"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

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
		if err := m.Tree.Reveal(ctx); err != nil {
			return "", err
		}
		return "", Refusef("task %s cannot be completed with uncommitted changes in %s: commit %s first", id, m.Tree.Path, plain.List(stat.Changed))
	}
	return m.Tree.Head(ctx)
}

// mergeBlockers merges the work of a task's blockers into the member's worktree, and returns its commits.
func (t Team) mergeBlockers(ctx context.Context, m Member, task tasks.Task) ([]string, error) {
	if m.Tree == nil {
		return nil, nil
	}
	commits := t.commitsBehind(task, t.otherRepository(ctx, m), map[string]bool{})
	if len(commits) == 0 {
		return nil, nil
	}
	asJob, done := t.beginMerge(ctx)
	defer done()
	err := m.Tree.Absorb(asJob, commits)
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		if conflict.Unfinished != "" {
			return nil, Refusef("task %s starts from its blockers' work, but in %s %v. Then claim the task again", task.ID, m.Tree.Path, conflict)
		}
		obstacle := "conflicts with your branch"
		if conflict.Dirty {
			obstacle = "would overwrite uncommitted changes"
		}
		return nil, Refusef("task %s starts from its blockers' work, which %s in %s. Nothing was changed: in %s, commit your work, run 'git merge' for %s and resolve it, then claim the task again",
			task.ID, obstacle, plain.List(conflict.Files), m.Tree.Path, strings.Join(commits, " and "))
	}
	return commits, err
}

// commitsFor lists the commits that a claim of the task by name would merge.
func (t Team) commitsFor(ctx context.Context, name string, task tasks.Task) []string {
	if len(task.BlockedBy) == 0 {
		return nil
	}
	m, _ := t.Member(name) // the user is no member, and is told of the team's repository
	return t.commitsBehind(task, t.otherRepository(ctx, m), map[string]bool{})
}

// commitsBehind lists the commits recorded by a task's blockers in one repository, as
// otherRepository names it. It looks through a blocker that was done in no worktree of that.
func (t Team) commitsBehind(task tasks.Task, repo string, seen map[string]bool) (commits []string) {
	for _, id := range task.BlockedBy {
		if seen[id] {
			continue
		}
		seen[id] = true
		blocker, err := t.taskFiles().Get(id)
		if notes := notesOf(blocker); notes.Commit != "" && notes.Repo == repo {
			commits = append(commits, notes.Commit)
		} else if err == nil {
			commits = append(commits, t.commitsBehind(blocker, repo, seen)...)
		}
	}
	return commits
}
