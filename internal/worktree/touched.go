package worktree

import (
	"context"
	"slices"
)

// Touched lists the files that differ from the commit that the worktree began at, committed or not.
func (t Tree) Touched(ctx context.Context) ([]string, error) {
	stat, err := t.Stat(ctx)
	if err != nil || t.Base == "" || t.Missing() {
		return stat.Changed, err
	}
	committed, err := t.own().git(ctx, "diff-tree", "-r", "--name-only", "-z", "--end-of-options", t.Base, "HEAD")
	files := append(splitNUL(committed), stat.Changed...)
	slices.Sort(files)
	return slices.Compact(files), err
}

// Uncommitted lists the files with uncommitted changes in the checkout that dir is in.
func Uncommitted(ctx context.Context, dir string) ([]string, error) {
	changes, err := checkout(dir).changes(ctx)
	return paths(changes), err
}
