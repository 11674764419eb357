package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Merge merges the worktree's branch into the lead's current one, and returns
// how many commits that brought. The repository's commit hooks run as usual.
//
// After any error both checkouts are as they were. A conflict, or uncommitted
// work in the way, is a [*ConflictError]. All staged work is in the way;
// other changes are only if the merge would write to the same files.
func (t Tree) Merge(ctx context.Context) (commits int, err error) {
	err = t.lead().withLock(ctx, func() error {
		tip, err := t.Landable(ctx)
		if err != nil {
			return err
		}
		if commits, err = t.countUnlanded(ctx, tip); err != nil {
			return err
		}
		if commits == 0 {
			return t.checkReallyMerged(ctx, tip)
		}
		return t.lead().mergeAll(ctx, []string{tip}, t.mergeMessage())
	})
	if err != nil {
		return 0, fmt.Errorf("merge %s: %w", t.Branch, err)
	}
	return commits, nil
}

func (t Tree) mergeMessage() string { return fmt.Sprintf("Merge branch '%s'", t.Branch) }

// Absorb merges commits into the worktree: all of them or, after an error,
// none. Those that it already contains are skipped. Errors are as for [Tree.Merge].
func (t Tree) Absorb(ctx context.Context, commits []string) error {
	if t.Missing() {
		return fmt.Errorf("the worktree %s is gone: restarting its member brings it back", t.Path)
	}
	return t.own().withLock(ctx, func() error {
		return t.own().yielding(ctx, func() error {
			return t.own().mergeAll(ctx, t.own().independent(ctx, commits), "Merge the work that the next task builds on")
		})
	})
}

// independent leaves out each commit that another contains, since that one may have resolved a conflict between them.
func (c checkout) independent(ctx context.Context, commits []string) []string {
	tips, err := c.git(ctx, append([]string{"merge-base", "--independent", "--end-of-options"}, commits...)...)
	if err != nil {
		return commits // merging them says which is at fault
	}
	return strings.Fields(tips)
}

// Landable returns the tip of the branch, unless merging it would mislead.
func (t Tree) Landable(ctx context.Context) (string, error) {
	if !exists(t.Repo) {
		return "", fmt.Errorf("the lead's checkout %s is gone: run `git merge %s` in another", t.Repo, t.Branch)
	}
	if err := t.lead().checkNothingInProgress(ctx); err != nil {
		return "", err
	}
	current, currentErr := t.lead().git(ctx, "branch", "--show-current")
	tip, tipErr := t.lead().resolve(ctx, t.ref())
	switch err := errors.Join(currentErr, tipErr); {
	case err != nil:
		return "", err
	case current == "":
		return "", fmt.Errorf("%s is on no branch: switch to the one to merge into", t.Repo)
	case tip == "":
		return "", errors.New("the branch no longer exists")
	}
	return tip, t.checkOnBranch(ctx, tip)
}

func (t Tree) checkOnBranch(ctx context.Context, tip string) error {
	e, err := t.entry(ctx)
	if e.head == "" {
		return err
	}
	offBranch, err := t.lead().countMissing(ctx, e.head, tip)
	if offBranch > 0 {
		return fmt.Errorf("%s has left the branch and has commits elsewhere: bring them onto it, or run `git merge %s`", t.Path, e.head)
	}
	return err
}

// checkReallyMerged refuses to call a branch merged whose changes were left out.
func (t Tree) checkReallyMerged(ctx context.Context, tip string) error {
	head, err := t.lead().head(ctx)
	if err != nil {
		return err
	}
	dropped, err := t.droppedByMerges(ctx, tip, userBranches{tips: []string{head}, current: head})
	if len(dropped) > 0 {
		return errors.New(dropped.String())
	}
	return err
}

// A merger merges commits one by one, and remembers enough to take them back.
type merger struct {
	checkout
	message    string
	start, tip string          // HEAD before the first merge, and after the latest
	touched    map[string]bool // files it wrote, none of which held uncommitted work

	// Of the latest `git merge`; empty until one has run.
	commit string // what it was to merge
	tree   string // what it was to make
}

func (c checkout) mergeAll(ctx context.Context, commits []string, message string) error {
	start, err := c.head(ctx)
	if err != nil {
		return err
	}
	m := merger{checkout: c, message: message, start: start, tip: start, touched: map[string]bool{}}
	for _, commit := range commits {
		if err := m.merge(ctx, commit); err != nil {
			if undoErr := m.undo(context.WithoutCancel(ctx)); undoErr != nil {
				return fmt.Errorf("%s; undoing the merge failed too, so check `git status` in %s: %w", err.Error(), c, undoErr)
			}
			return err
		}
	}
	return nil
}

func (m *merger) merge(ctx context.Context, name string) error {
	commit, err := m.missing(ctx, name)
	if commit == "" {
		return err
	}
	if err := m.checkNothingInProgress(ctx); err != nil {
		return err
	}
	if err := m.checkIndexFree(ctx); err != nil {
		return err
	}
	tree, files, err := m.dryRunMerge(ctx, commit)
	if err != nil {
		return err
	}
	m.commit, m.tree = commit, tree
	for _, file := range files {
		m.touched[file] = true
	}
	// The flags overrule settings that would leave the merge half done.
	_, err = m.git(ctx, "merge", "--quiet", "--ff", "--commit", "--no-squash", "--no-autostash", "--no-edit", "-m", m.message, commit)
	return errors.Join(err, m.noteTip(context.WithoutCancel(ctx), commit))
}

// missing returns the commit that name stands for, or "" if HEAD has merged or squashed it.
func (m *merger) missing(ctx context.Context, name string) (string, error) {
	commit, err := m.resolve(ctx, name)
	switch {
	case err != nil:
		return "", err
	case commit == "":
		return "", fmt.Errorf("the repository has no commit %q", name)
	}
	squashed, err := m.squashedInto(ctx, "", "HEAD")
	if err != nil {
		return "", err
	}
	if count, err := m.countMissing(ctx, commit, squashed...); count == 0 {
		return "", err
	}
	return commit, nil
}

// noteTip records HEAD if the merge of commit landed, which it may have even
// though git was interrupted. A HEAD that someone else moved is not ours to undo.
func (m *merger) noteTip(ctx context.Context, commit string) error {
	count, err := m.countMissing(ctx, commit)
	if count == 0 && err == nil {
		m.tip, err = m.head(ctx)
	}
	return err
}
