package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// Branch is the teammate's.
func (d Diff) Branch() string { return d.tree.Branch }

// Base is the commit that the work builds on, or "" if it shares none with the lead.
func (d Diff) Base() string { return d.base }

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
	work, omitted, err := t.snapshot(ctx, head)
	if err != nil {
		return Diff{}, err
	}
	if head, err = t.withOpenMerge(ctx, head, work); err != nil {
		return Diff{}, err
	}
	// With Base, the user's own commits stay out even after a switch to a branch that lacks them.
	d, err := t.diffUpTo(ctx, head, "HEAD", t.Base)
	d.to, d.Omitted = work, omitted
	return d, err
}

// withOpenMerge returns head or, in the middle of a merge, the commit that would end that with the given work.
func (t Tree) withOpenMerge(ctx context.Context, head, work string) (string, error) {
	if t.Missing() {
		return head, nil
	}
	other, err := t.own().resolve(ctx, "MERGE_HEAD")
	if other == "" {
		return head, err
	}
	return t.lead().privateCommit(ctx, "merge", work, head, other)
}

// DiffOf returns what merging one commit would bring to the lead's branch.
func (t Tree) DiffOf(ctx context.Context, name string) (Diff, error) {
	commit, err := t.lead().resolve(ctx, name)
	if commit == "" {
		return Diff{}, cmp.Or(err, fmt.Errorf("the repository has no commit %q", name))
	}
	return t.diffUpTo(ctx, commit, "HEAD")
}

// diffUpTo compares a commit with as much of it as the others have.
func (t Tree) diffUpTo(ctx context.Context, commit string, others ...string) (Diff, error) {
	base, err := t.baseOf(ctx, commit, others)
	d := Diff{tree: t, base: base, from: base, to: commit}
	if base == "" && err == nil {
		d.from, err = t.lead().git(ctx, "hash-object", "-t", "tree", "--stdin") // the empty tree
	}
	return d, err
}

// baseOf returns a commit with all of commit's history that one of the others has, or
// that was squashed into the lead's branch. It is "" if there is none.
func (t Tree) baseOf(ctx context.Context, commit string, others []string) (string, error) {
	branches, branchesErr := t.userBranches(ctx, entry{})
	byHand, byHandErr := t.squashed(ctx, commit, branches)
	if err := errors.Join(branchesErr, byHandErr); byHand || err != nil {
		return commit, err
	}
	lead := t.lead()
	forks, forksErr := lead.lastShared(ctx, commit, others)
	tips, tipsErr := lead.squashedInto(ctx, t.CommonDir, "HEAD")
	landed, landedErr := lead.lastShared(ctx, commit, tips)
	if err := errors.Join(forksErr, tipsErr, landedErr); len(forks) == 0 || err != nil {
		return "", err
	}
	if len(landed) == 0 {
		return forks[0], nil
	}
	earlier, err := lead.squashedInto(ctx, t.CommonDir, forks[0])
	if err != nil {
		return "", err
	}
	base, err := lead.withSquashes(ctx, forks[0], earlier)
	if err != nil {
		return "", err
	}
	for _, tip := range landed {
		if merged, conflict := lead.mergedTree(ctx, base, tip); conflict == nil { // otherwise its changes are shown again
			if base, err = lead.privateCommit(ctx, "squashes", merged, base, tip); err != nil {
				return "", err
			}
		}
	}
	return base, nil
}

// lastShared returns the latest commits behind commit that one of the others has. It passes over a name that stands for nothing.
func (c checkout) lastShared(ctx context.Context, commit string, names []string) ([]string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return nil, nil
	}
	others, err := revList(ctx, c, names, nil, "--no-walk")
	if len(others) == 0 {
		return nil, err
	}
	shared, err := c.git(ctx, append([]string{"merge-base", "--all", commit}, others...)...)
	if exited(err, 1) {
		return nil, nil
	}
	return strings.Fields(shared), err
}

// privateCommit makes a commit that is for no branch, and so needs neither the user's name nor their key.
func (c checkout) privateCommit(ctx context.Context, message, tree string, parents ...string) (string, error) {
	args := []string{"-c", "user.name=ciurma", "-c", "user.email=ciurma@localhost", "commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return c.git(ctx, append(args, tree+"^{tree}")...)
}
