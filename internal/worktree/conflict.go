package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/poll"
)

// ConflictError is a merge that was refused, with nothing changed.
type ConflictError struct {
	// Files are relative to the top of the checkout.
	Files []string
	// Dirty means that uncommitted work is in the way. Otherwise the two
	// sides' commits conflict.
	Dirty bool
	// Unfinished names the operation, such as "rebase", that the checkout is
	// in the middle of. It comes with Dirty, and without Files.
	Unfinished string
	// Empty means that the unfinished operation is a merge that has brought
	// nothing. Committing it would mark a branch as merged without its changes.
	Empty bool
}

func (e *ConflictError) Error() string {
	switch {
	case e.Empty:
		return "a merge that brought no change is in progress: run `git merge --abort` first, and do not commit it"
	case e.Unfinished != "":
		return fmt.Sprintf("a %s is in progress: finish or abort it first", e.Unfinished)
	case e.Dirty:
		return "uncommitted work is in the way: commit or move " + plain.List(e.Files)
	}
	return "conflict in " + plain.List(e.Files)
}

// dryRunMerge merges commit without touching the checkout. It returns the tree
// that the real merge will make, and the files that it will write or delete.
func (c checkout) dryRunMerge(ctx context.Context, commit string) (tree string, touched []string, err error) {
	tree, err = c.mergedTree(ctx, "HEAD", commit)
	if err != nil {
		return "", nil, err
	}
	touched, diffErr := c.differing(ctx, "HEAD", tree)
	local, localErr := c.allChanges(ctx, "--ignored=matching")
	if err := errors.Join(diffErr, localErr); err != nil {
		return "", nil, err
	}
	inTheWay := slices.DeleteFunc(local, func(local change) bool {
		return !local.staged() && !c.collidesWithAny(local.path, touched)
	})
	if len(inTheWay) > 0 {
		return "", nil, &ConflictError{Files: paths(inTheWay), Dirty: true}
	}
	return tree, touched, nil
}

// mergedTree returns the tree that a merge would make. Beside a ConflictError, that has git's markers in it.
func (c checkout) mergedTree(ctx context.Context, onto, commit string) (string, error) {
	const conflicted, badUsage = 1, 129
	out, err := c.git(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", onto, commit)
	switch fields := splitNUL(out); {
	case exited(err, conflicted) && len(fields) > 0:
		return fields[0], &ConflictError{Files: fields[1:]}
	case exited(err, badUsage):
		return "", errors.New("merging needs git 2.38 or later: upgrade git, or merge by hand")
	case err != nil:
		return "", err
	default:
		return fields[0], nil
	}
}

func (c checkout) collidesWithAny(local string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return c.collides(local, file) })
}

// collides reports whether writing file would destroy something at local. Git
// checks this too, but would overwrite files that it ignores.
func (c checkout) collides(local, file string) bool {
	if strings.HasSuffix(local, "/") && strings.HasPrefix(file, local) {
		return exists(filepath.Join(string(c), file))
	}
	return local == file || strings.HasPrefix(local, file+"/") || strings.HasPrefix(file, local+"/")
}

func (c checkout) checkNothingInProgress(ctx context.Context) error {
	operation, err := c.operationInProgress(ctx)
	if operation == "" {
		return err
	}
	staged, err := c.staged(ctx)
	return &ConflictError{Dirty: true, Unfinished: operation, Empty: operation == "merge" && err == nil && len(staged) == 0}
}

// checkIndexFree refuses while the index is locked. Git would begin the merge
// all the same, and nothing could then be put back.
func (c checkout) checkIndexFree(ctx context.Context) error {
	dir, err := c.gitDir(ctx)
	if err != nil {
		return err
	}
	lock := filepath.Join(string(dir), "index.lock")
	if poll.For(indexLockTimeout, lockRetry, func() bool { return !exists(lock) }) { // an editor's `git status` holds it for a moment
		return nil
	}
	return fmt.Errorf("%s exists: if no git is running there, remove it; then try again", lock)
}

func (c checkout) staged(ctx context.Context) ([]string, error) {
	out, err := c.git(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "HEAD", "--")
	return splitNUL(out), err
}
