package team

import (
	"cmp"

	"ciurma/internal/spelling"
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
