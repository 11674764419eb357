package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/plain"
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
}

func (e *ConflictError) Error() string {
	switch {
	case e.Unfinished != "":
		return fmt.Sprintf("a %s is in progress: finish or abort it first", e.Unfinished)
	case e.Dirty:
		return "uncommitted work is in the way: commit or move " + plain.List(e.Files)
	}
	return "conflict in " + plain.List(e.Files)
}

// dryRunMerge merges commit without touching the checkout, and returns the files
// that the real merge will write or delete.
func (c checkout) dryRunMerge(ctx context.Context, commit string) ([]string, error) {
	tree, err := c.mergedTree(ctx, commit)
	if err != nil {
		return nil, err
	}
	diff, diffErr := c.git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", tree, "--")
	local, localErr := c.changes(ctx, "--ignored=matching")
	if err := errors.Join(diffErr, localErr); err != nil {
		return nil, err
	}
	touched := splitNUL(diff)
	inTheWay := slices.DeleteFunc(local, func(local change) bool {
		return !local.staged() && !slices.ContainsFunc(touched, func(file string) bool { return c.collides(local.path, file) })
	})
	if len(inTheWay) > 0 {
		return nil, &ConflictError{Files: paths(inTheWay), Dirty: true}
	}
	return touched, nil
}

func (c checkout) mergedTree(ctx context.Context, commit string) (string, error) {
	const conflicted, badUsage = 1, 129
	out, err := c.git(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "HEAD", commit)
	switch fields := splitNUL(out); {
	case exited(err, conflicted) && len(fields) > 0:
		return "", &ConflictError{Files: fields[1:]}
	case exited(err, badUsage):
		return "", errors.New("merging needs git 2.38 or later: upgrade git, or merge by hand")
	case err != nil:
		return "", err
	default:
		return fields[0], nil
	}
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
	if operation != "" {
		return &ConflictError{Dirty: true, Unfinished: operation}
	}
	return err
}
