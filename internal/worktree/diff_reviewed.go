package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// reviewedRef keeps the work as it was last reviewed, as a commit on top of its base. It is
// no ref of the worktree's own, since `git gc` in another checkout would not see that.
func (t Tree) reviewedRef() string {
	return "refs/ciurma/reviewed/" + strings.TrimPrefix(t.Branch, BranchPrefix)
}

// MarkReviewed makes the diff's work what later ones are compared with by [Diff.SinceReview].
func (d Diff) MarkReviewed(ctx context.Context) error {
	if d.to == "" {
		return nil
	}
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
	// What the teammate has merged from the lead meanwhile is not its work. If git cannot tell, that is shown too.
	if merged, err := d.tree.lead().mergedWhereClean(ctx, then, d.base); err == nil {
		d.from = merged
	}
	return d, true, nil
}

// mergedWhereClean is mergedTree, but a file that conflicts stays as it is in onto.
func (c checkout) mergedWhereClean(ctx context.Context, onto, commit string) (string, error) {
	tree, err := c.mergedTree(ctx, onto, commit)
	conflict, conflicts := errors.AsType[*ConflictError](err)
	if !conflicts {
		return tree, err
	}
	merged, mergedErr := c.filesIn(ctx, tree)
	before, beforeErr := c.filesIn(ctx, onto)
	if err := errors.Join(mergedErr, beforeErr); err != nil {
		return "", err
	}
	merged = slices.DeleteFunc(merged, func(f indexedFile) bool { return slices.Contains(conflict.Files, f.path) })
	before = slices.DeleteFunc(before, func(f indexedFile) bool { return !slices.Contains(conflict.Files, f.path) })
	return c.writeTree(ctx, append(merged, before...), nil)
}

// filesIn lists a tree's files as an index would have them.
func (c checkout) filesIn(ctx context.Context, tree string) (files []indexedFile, err error) {
	out, err := c.git(ctx, "ls-tree", "-r", "-z", tree)
	if err != nil {
		return nil, err
	}
	for _, line := range splitNUL(out) {
		info, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(info) // mode, type and object id
		files = append(files, indexedFile{info: fields[0] + " " + fields[2] + " 0", path: path})
	}
	return files, nil
}

func (t Tree) forgetReview(ctx context.Context) error {
	_, err := t.lead().git(ctx, "update-ref", "--no-deref", "-d", t.reviewedRef())
	return err
}
