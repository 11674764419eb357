package team

import (
	"context"
	"fmt"

	"ciurma/internal/worktree"
)

// Diff returns the work in the worktree made for name, which may have outlived its
// member or its team. It is empty once that was merged and removed.
func (t Team) Diff(ctx context.Context, name string) (worktree.Diff, error) {
	if m, err := t.Member(name); err == nil && !t.HasWorktree(name) {
		if m.Tree == nil {
			return worktree.Diff{}, Refusef("%s has no worktree, so its changes cannot be told from others': run 'git diff' in its folder, or spawn it with --worktree", name)
		}
		return worktree.Diff{}, nil
	}
	tree, err := t.treeOf(name)
	if err != nil {
		return worktree.Diff{}, err
	}
	return tree.Diff(ctx)
}

// DiffOf returns what one commit of name's branch would bring to the lead's.
func (t Team) DiffOf(ctx context.Context, name, commit string) (worktree.Diff, error) {
	tree, err := t.treeOf(name)
	if err != nil {
		return worktree.Diff{}, err
	}
	return tree.DiffOf(ctx, commit)
}

// SendReview sends the comments on a diff to its teammate as one message, which revives
// it if need be, and marks that diff as reviewed. After an error it has done neither.
func (a Actor) SendReview(ctx context.Context, name string, diff worktree.Diff, comments []Comment) (Receipt, error) {
	if err := a.OnlyUser("send a review"); err != nil {
		return Receipt{}, err
	}
	if len(comments) == 0 {
		return Receipt{}, UsageError("the review is empty: comment on a line first")
	}
	if m, err := a.Team.Member(name); err == nil && m.Tree == nil {
		return Receipt{}, Refusef("this is the work of an earlier member named %s: the present one has no worktree", name)
	}
	text, err := reviewText(comments)
	if err != nil {
		return Receipt{}, err
	}
	receipts, err := a.Send(ctx, []string{name}, Letter{Text: text, Summary: "Review of your work"})
	if err != nil {
		return Receipt{}, err
	}
	receipt := receipts[0]
	if err := diff.MarkReviewed(context.WithoutCancel(ctx)); err != nil {
		receipt.Outlook += fmt.Sprintf("; but the work was not marked as reviewed: %v", err)
	}
	return receipt, nil
}
