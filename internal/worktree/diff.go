package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Diff is a teammate's work at one moment. Later edits do not change it.
// The zero value is a diff of nothing.
type Diff struct {
	// Omitted names the uncommitted files that it leaves out, each with the reason.
	Omitted []string

	tree     Tree
	base     string // the commit that the work builds on; empty if it shares none with the lead
	from, to string // what is compared: commits or git's trees
}

// Diff returns what the worktree has changed since its branch left the lead's,
// uncommitted and untracked files included, but not what it was supplied with.
// It takes no lock, writes to neither index, and runs no program of the worktree's.
func (t Tree) Diff(ctx context.Context) (Diff, error) {
	ctx, err := t.runningNothing(ctx)
	if err != nil {
		return Diff{}, err
	}
	head, err := t.Head(ctx)
	if head == "" {
		return Diff{}, cmp.Or(err, fmt.Errorf("both the worktree %s and the branch %s are gone", t.Path, t.Branch))
	}
	// With Base, the user's own commits stay out even after a switch to a branch that lacks them.
	d, err := t.diffUpTo(ctx, head, "HEAD", t.Base)
	if err != nil {
		return Diff{}, err
	}
	d.to, d.Omitted, err = t.snapshot(ctx, head)
	return d, err
}

// DiffOf returns what merging one commit would bring to the lead's branch.
func (t Tree) DiffOf(ctx context.Context, name string) (Diff, error) {
	commit, err := t.lead().resolve(ctx, name)
	if commit == "" {
		return Diff{}, cmp.Or(err, fmt.Errorf("the repository has no commit %q", name))
	}
	return t.diffUpTo(ctx, commit, "HEAD")
}

// diffUpTo compares a commit with the last of its history that one of the others has.
func (t Tree) diffUpTo(ctx context.Context, commit string, others ...string) (Diff, error) {
	base, err := t.lastShared(ctx, commit, others)
	d := Diff{tree: t, base: base, from: base, to: commit}
	if base == "" && err == nil {
		d.from, err = t.lead().git(ctx, "hash-object", "-t", "tree", "--stdin") // the empty tree
	}
	return d, err
}

// lastShared passes over a name that stands for nothing. It returns "" if no commit is shared.
func (t Tree) lastShared(ctx context.Context, commit string, names []string) (string, error) {
	others, err := revList(ctx, t.lead(), slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil, "--no-walk")
	if len(others) == 0 {
		return "", err
	}
	branches, branchesErr := t.userBranches(ctx, entry{})
	squashed, squashedErr := t.squashed(ctx, commit, branches)
	if err := errors.Join(branchesErr, squashedErr); squashed || err != nil {
		return commit, err
	}
	shared, err := t.lead().git(ctx, append([]string{"merge-base", commit}, others...)...)
	if exited(err, 1) {
		return "", nil
	}
	return shared, err
}
