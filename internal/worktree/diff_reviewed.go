package worktree

import (
	"context"
	"strings"
)

// reviewedRef keeps the work as it was last reviewed, as a commit on top of its base. It is
// no ref of the worktree's own, since `git gc` in another checkout would not see that.
func (t Tree) reviewedRef() string {
	return "refs/ciurma/reviewed/" + strings.TrimPrefix(t.Branch, BranchPrefix)
}

// MarkReviewed makes the diff's work what later ones are compared with by [Diff.SinceReview].
func (d Diff) MarkReviewed(ctx context.Context) error {
	commit, err := d.tree.lead().privateCommit(ctx, "The work of "+d.tree.Branch+", as last reviewed", d.to, d.base)
	if err == nil {
		_, err = d.tree.lead().git(ctx, "update-ref", "--no-deref", d.tree.reviewedRef(), commit)
	}
	return err
}

// SinceReview narrows the diff to what has changed since the last review. With none, it stays whole and reviewed is false.
func (d Diff) SinceReview(ctx context.Context) (since Diff, reviewed bool, err error) {
	if d.to == "" {
		return d, false, nil
	}
	then, err := d.tree.lead().resolve(ctx, d.tree.reviewedRef())
	if then == "" {
		return d, false, err
	}
	d.from = then
	// What the teammate has merged from the lead meanwhile is not its work. After a conflict it is shown all the same.
	if merged, err := d.tree.lead().mergedTree(ctx, then, d.base); err == nil {
		d.from = merged
	}
	return d, true, nil
}

func (t Tree) forgetReview(ctx context.Context) error {
	_, err := t.lead().git(ctx, "update-ref", "--no-deref", "-d", t.reviewedRef())
	return err
}
