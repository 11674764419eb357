package team

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/spelling"
	"ciurma/internal/worktree"
	"ciurma/internal/worktree/globs"
	"ciurma/tasks"
)

// A fileClaim is the hold that a task in progress has on its files.
type fileClaim struct {
	FileHolder
	files globs.Set
}

// fileClaims are the holds of all tasks in progress, for one goroutine to consult.
type fileClaims struct {
	team       Team
	byCheckout map[string][]fileClaim
	checkouts  map[string]string // by member, as far as they have been read
	anyCase    map[string]bool   // whether a checkout's disk ignores case, as far as that was asked
}

func (t Team) fileClaims(index taskIndex) *fileClaims {
	claims := &fileClaims{team: t, byCheckout: map[string][]fileClaim{}, checkouts: map[string]string{}, anyCase: map[string]bool{}}
	for _, task := range index {
		if task.Status == tasks.InProgress && len(task.files) > 0 {
			checkout := claims.checkout(task.Owner)
			claims.byCheckout[checkout] = append(claims.byCheckout[checkout], fileClaim{FileHolder{task.ID, task.Owner}, task.files})
		}
	}
	return claims
}

// checkout returns a member's worktree or other folder, or "" for the team's own.
func (claims *fileClaims) checkout(name string) string {
	dir, known := claims.checkouts[name]
	if !known && CheckName(name) == nil {
		if m, err := claims.team.readMember(name); err == nil && (m.Tree != nil || m.Folder != "") {
			meta, _ := claims.team.Meta() // whoever changes a task reports what cannot be read
			dir = meta.filesRoot(m)
		}
		claims.checkouts[name] = dir
	}
	return dir
}

// overlap reports whether two sets have a file in common on a checkout's disk.
func (claims *fileClaims) overlap(checkout string, a, b globs.Set) bool {
	return a.OverlapsInAnyCase(b) && (a.Overlaps(b) || claims.ignoresCase(checkout))
}

func (claims *fileClaims) ignoresCase(checkout string) bool {
	ignores, known := claims.anyCase[checkout]
	if !known {
		meta, _ := claims.team.Meta() // whoever changes a task reports what cannot be read
		ignores = spelling.IgnoresCase(cmp.Or(checkout, meta.Dir))
		claims.anyCase[checkout] = ignores
	}
	return ignores
}

// holder finds the task that keeps a member from working on the files of task id.
func (claims *fileClaims) holder(id string, files globs.Set, member string) *FileHolder {
	if len(files) == 0 || len(claims.byCheckout) == 0 {
		return nil
	}
	checkout := claims.checkout(member)
	held := claims.byCheckout[checkout]
	for i := range held {
		if c := &held[i]; c.ID != id && claims.overlap(checkout, c.files, files) {
			return &c.FileHolder
		}
	}
	return nil
}

// fileHolder is holder for one task, which reads the list only if the task has
// files. It also returns the claims that it consulted.
func (t Team) fileHolder(task tasks.Task, member string) (*FileHolder, *fileClaims, error) {
	files := notesOf(task).Files
	if len(files) == 0 {
		return nil, nil, nil
	}
	index, err := t.taskIndex()
	claims := t.fileClaims(index)
	return claims.holder(task.ID, globs.Compile(files), member), claims, err
}

// A filesHeldError refuses a task whose files another task has.
type filesHeldError struct {
	refusal error
	claims  *fileClaims // as they stood at the refusal
}

func (e filesHeldError) Error() string { return e.refusal.Error() }

func (e filesHeldError) Unwrap() error { return e.refusal }

func (t Team) checkFilesFree(task tasks.Task, member string) error {
	holder, claims, err := t.fileHolder(task, member)
	if holder != nil {
		refusal := Refusef("task %s waits for %s, whose task %s has its files: take another for now", task.ID, holder.Owner, holder.ID)
		return filesHeldError{refusal, claims}
	}
	return err
}

// MayEdit refuses an edit of a file that another member's running task covers.
func (a Actor) MayEdit(path string) error {
	meta, err := a.Team.Meta()
	if err != nil {
		return err
	}
	index, err := a.Team.taskIndex()
	claims := a.Team.fileClaims(index)
	for checkout, held := range claims.byCheckout {
		file := globs.File(cmp.Or(checkout, meta.Dir), path)
		for _, c := range held {
			if c.Owner != a.Name && claims.overlap(checkout, c.files, file) {
				return Refusef("%s belongs to %s while task %s is in progress: ask %[2]s with send_message to make the change, or wait for the task", path, c.Owner, c.ID)
			}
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
