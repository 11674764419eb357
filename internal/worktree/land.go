package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ciurma/internal/diag"
	"ciurma/internal/hooks/job"
)

// maxBuilds is how often a candidate is built for a branch that keeps moving.
const maxBuilds = 5

// A Lander moves the branch of one checkout forward, and only to commits that
// have passed a check. A checkout has one at a time.
type Lander struct {
	// Branch is the one that was checked out when its turn came.
	Branch string

	checkout
	dir    gitDir
	common string
	lock   *flock.Flock
	output io.Writer

	dryRun bool
	result string // of a dry run so far; empty until a candidate has passed
}

// A Candidate is a commit of a worktree's, and how it is to be landed.
type Candidate struct {
	Tree   Tree
	Commit string
	// Squash is the message of the one commit to make. With none, the commit is merged.
	Squash string
	Check  Check
}

// A Check is what a candidate has to pass.
type Check struct {
	Setup   string        // worktreeSetup, which runs first
	Command string        // with none, nothing is checked
	Timeout time.Duration // for each of the two; 0 is none
	Dir     string        // the folder of the user's checkout in whose match the command runs
	Env     []string      // nil is this process's
}

// A CheckError is a candidate whose set-up or check failed.
type CheckError struct {
	Cause  string // which command, and how it ended
	Output string // the end of what it printed
}

func (e *CheckError) Error() string { return e.Cause }

// A StoppedError is a landing that the user's git or their own doings stopped, through no fault of the candidate's.
type StoppedError string

func (e StoppedError) Error() string { return string(e) }

// NewLander waits for its turn in the checkout at repo, and tidies up after one
// that was killed. It tells output what it does. In a dry run it moves nothing.
func NewLander(ctx context.Context, repo string, dryRun bool, output io.Writer) (*Lander, error) {
	l, err := checkout(repo).lander(ctx, output)
	if err != nil {
		return nil, err
	}
	l.dryRun = dryRun
	if taken, _ := l.lock.TryLock(); !taken { // awaitLock reports a failure
		l.say("waiting for another landing in %s", repo)
		if err := awaitLock(ctx, l.lock); err != nil {
			return nil, fmt.Errorf("wait for another landing in %s: %w", repo, err)
		}
	}
	if err = l.tidy(ctx); err == nil {
		l.Branch, err = l.git(ctx, "branch", "--show-current")
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// lander returns one whose turn has yet to come.
func (c checkout) lander(ctx context.Context, output io.Writer) (*Lander, error) {
	dir, dirErr := c.gitDir(ctx)
	common, commonErr := c.commonDir(ctx)
	lock := flock.New(filepath.Join(string(dir), "ciurma-landing.lock"))
	return &Lander{checkout: c, dir: dir, common: common, lock: lock, output: output}, cmp.Or(dirErr, commonErr)
}

// Close ends its turn.
func (l *Lander) Close() { diag.Ignore("end a landing's turn", l.lock.Close()) }

func (l *Lander) say(format string, args ...any) {
	_, _ = fmt.Fprintf(l.output, "ciurma: "+format+"\n", args...) // a landing goes on unwatched
}

// base returns the result so far, which the next candidate is built on.
func (l *Lander) base(ctx context.Context) (string, error) {
	if l.result != "" {
		return l.result, nil
	}
	tip, err := l.resolve(ctx, "refs/heads/"+l.Branch)
	if tip == "" && err == nil {
		err = StoppedError(fmt.Sprintf("your branch %s is gone, or has no commit: switch to the one to land on", l.Branch))
	}
	return tip, err
}

// Lacks lists the commits behind commit that the result so far has neither merged nor squashed.
func (l *Lander) Lacks(ctx context.Context, commit string) ([]string, error) {
	base, err := l.base(ctx)
	if err != nil {
		return nil, err
	}
	return l.unlanded(ctx, l.common, base, commit)
}

// CheckClear returns a [*ConflictError] if the user's uncommitted work is in the way of landing commit.
func (l *Lander) CheckClear(ctx context.Context, commit string) error {
	base, err := l.base(ctx)
	if err != nil {
		return err
	}
	_, tree, err := l.trial(ctx, base, commit)
	if err != nil {
		return nil //nolint:nilerr // what cannot be merged writes no file, and Land says why
	}
	return l.checkClear(ctx, tree)
}

// trial merges commit onto base without touching a file. ours is base as withSquashes gives it.
func (l *Lander) trial(ctx context.Context, base, commit string) (ours, tree string, err error) {
	tips, tipsErr := l.squashedInto(ctx, l.common, base)
	// A squash that the candidate has merged needs no help, and its tip would bring back the conflicts that were resolved then.
	merged, mergedErr := l.squashedInto(ctx, l.common, commit)
	if err := errors.Join(tipsErr, mergedErr); err != nil {
		return "", "", err
	}
	if ours, err = l.withSquashes(ctx, base, slices.DeleteFunc(tips, func(tip string) bool { return slices.Contains(merged, tip) })); err != nil {
		return "", "", err
	}
	tree, err = l.mergedTree(ctx, ours, commit)
	return ours, tree, err
}

// Land merges a candidate onto the result so far in a scratch worktree, checks it
// there, and moves the branch to the commit that passed. It returns that commit,
// or "" if there was nothing to land. If the branch moves meanwhile it starts again.
//
// After an error the branch and the checkout are as they were. A refusal is a
// [*ConflictError], a [*CheckError] or a [StoppedError].
func (l *Lander) Land(ctx context.Context, c Candidate) (string, error) {
	for range maxBuilds {
		base, err := l.base(ctx)
		if err != nil {
			return "", err
		}
		commit, err := l.landOn(ctx, base, c)
		if err == nil || ctx.Err() != nil {
			return commit, err
		}
		if now, _ := l.base(ctx); now == base { // the next round reports a failure to read it
			return "", err
		}
		l.say("%s has moved, so %s is merged and checked again", l.Branch, c.Tree.Branch)
	}
	return "", StoppedError(fmt.Sprintf("%s moved during each of %d checks: land again once it is still", l.Branch, maxBuilds))
}

func (l *Lander) landOn(ctx context.Context, base string, c Candidate) (string, error) {
	if lacking, err := l.Lacks(ctx, c.Commit); err != nil {
		return "", err
	} else if len(lacking) == 0 {
		return "", c.Tree.checkReallyMerged(ctx, c.Commit)
	}
	ours, tree, err := l.trial(ctx, base, c.Commit)
	if err != nil {
		return "", err
	}
	if files, err := l.differing(ctx, base, tree); err != nil {
		return "", err
	} else if len(files) == 0 && c.Squash != "" {
		if l.dryRun {
			return "", nil
		}
		return "", recordSquash(l.common, base, c.Commit)
	}
	commit, err := l.build(ctx, c, base, ours, tree)
	if err != nil {
		return "", err
	}
	if c.Squash != "" { // the record counts only on a branch that has the squash, so it can come first
		if err := recordSquash(l.common, commit, c.Commit); err != nil {
			return "", err
		}
	}
	if l.dryRun {
		err = l.checkClear(ctx, commit)
	} else {
		err = l.withLock(ctx, func() error { return l.advance(ctx, base, commit) })
	}
	if err != nil {
		return "", err
	}
	if l.dryRun {
		l.result = commit
	}
	return commit, nil
}

// checkClear refuses if going from HEAD to a commit or a tree would write over uncommitted or ignored files.
func (l *Lander) checkClear(ctx context.Context, to string) error {
	touched, diffErr := l.differing(ctx, "HEAD", to)
	local, localErr := l.allChanges(ctx, "--ignored=matching")
	if err := errors.Join(diffErr, localErr); err != nil {
		return err
	}
	if local = slices.DeleteFunc(local, func(local change) bool { return !l.collidesWithAny(local.path, touched) }); len(local) > 0 {
		return &ConflictError{Files: paths(local), Dirty: true}
	}
	return nil
}

// advance moves the branch, and the checkout with it, from one commit to a later one.
func (l *Lander) advance(ctx context.Context, from, to string) error {
	if err := l.checkNothingInProgress(ctx); err != nil {
		return err
	}
	if err := l.checkIndexFree(ctx); err != nil {
		return StoppedError(err.Error())
	}
	if err := l.checkAt(ctx, from); err != nil {
		return err
	}
	if err := l.checkClear(ctx, to); err != nil {
		return err
	}
	j := journal{From: from, To: to, Branch: l.Branch}
	if err := l.note(j); err != nil {
		return err
	}
	// The flags overrule settings that would touch the stash, or leave the move half done.
	_, err := l.git(job.WithMark(ctx, j.mark()), "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", to)
	whole := context.WithoutCancel(ctx)
	if lacking, countErr := l.countMissing(whole, to); lacking == 0 && countErr == nil { // even if git was cut short in a hook
		diag.Ignore("remove a landing's journal", os.Remove(l.journalFile()))
		return nil
	}
	if ctx.Err() == nil {
		err = StoppedError(fmt.Sprintf("%s did not move: %v", l.Branch, cmp.Or(err, errors.New("a hook took it back"))))
	}
	return errors.Join(err, l.undoAdvance(whole, j), os.Remove(l.journalFile()))
}

// checkAt refuses unless the branch is still checked out, and at commit.
func (l *Lander) checkAt(ctx context.Context, commit string) error {
	out, err := l.git(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	switch head, ref, _ := strings.Cut(out, "\n"); {
	case err != nil:
		return err
	case ref != "refs/heads/"+l.Branch:
		return StoppedError(fmt.Sprintf("%s is no longer checked out: switch back to it, or land again", l.Branch))
	case head != commit:
		return StoppedError(l.Branch + " has moved: land again")
	}
	return nil
}

// Authored lists the commits that were made on the worktree's branch, and not
// brought from another. It knows no more than git's reflog does.
func (t Tree) Authored(ctx context.Context) (commits []string, err error) {
	out, err := t.lead().git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", t.ref(), "--")
	for line := range strings.Lines(out) {
		commit, how, _ := strings.Cut(line, " ")
		if slices.ContainsFunc([]string{"commit", "cherry-pick", "revert", "am"}, func(verb string) bool { return strings.HasPrefix(how, verb) }) {
			commits = append(commits, commit)
		}
	}
	return commits, err
}

// Subjects returns the first line of each of the commits that is no merge, the oldest first.
func (l *Lander) Subjects(ctx context.Context, commits []string) ([]string, error) {
	subjects, err := revList(ctx, l, commits, nil, "--no-walk=unsorted", "--no-merges", "--no-commit-header", "--format=%s")
	slices.Reverse(subjects)
	return subjects, err
}
