package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Stat is how far a worktree has come.
type Stat struct {
	// Ahead counts the commits that the lead's HEAD has neither merged nor, by a landing, squashed.
	Ahead int `json:"ahead"`
	// Changed lists uncommitted files, untracked ones included, but none that the
	// worktree was supplied with and that is still as it was.
	Changed []string `json:"changed"`
}

// Stat takes no lock, so it never gets in the way of the teammate's own git.
func (t Tree) Stat(ctx context.Context) (Stat, error) {
	head, err := t.Head(ctx)
	if head == "" {
		return Stat{}, err
	}
	ahead, err := t.countUnlanded(ctx, head)
	if err != nil || t.Missing() {
		return Stat{Ahead: ahead}, err
	}
	changes, err := t.own().changes(ctx)
	if err == nil {
		changes, err = t.own().work(ctx, changes, false)
	}
	return Stat{Ahead: ahead, Changed: paths(changes)}, err
}

// Head returns the commit that the worktree has checked out. Once its folder is
// gone, that is the last one that git knows of, or "".
func (t Tree) Head(ctx context.Context) (string, error) {
	if t.Missing() {
		e, err := t.entry(ctx)
		return cmp.Or(e.head, e.tip), err
	}
	return t.own().head(ctx)
}

func (c checkout) head(ctx context.Context) (string, error) {
	return c.git(ctx, "rev-parse", "--verify", "HEAD")
}

// resolve returns the commit that name stands for, or "" if there is none.
func (c checkout) resolve(ctx context.Context, name string) (string, error) {
	commit, err := c.git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if exited(err, 1) {
		return "", nil
	}
	return commit, err
}

// countMissing counts the commits behind commit that neither HEAD nor others contain.
// HEAD may be on a branch that has no commit yet.
func (c checkout) countMissing(ctx context.Context, commit string, others ...string) (int, error) {
	count, err := c.git(ctx, slices.Concat([]string{"rev-list", "--count", commit, "--ignore-missing", "--not", "HEAD"}, others, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// A change is one line of git's status.
type change struct {
	index, file byte
	path        string // ends in a slash if it stands for a whole folder
}

func (c change) staged() bool {
	return c.file == 'A' || c.index != ' ' && c.index != '?' && c.index != '!'
}

func (c checkout) changes(ctx context.Context, flags ...string) ([]change, error) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"}
	out, err := c.git(ctx, seeingAll(append(args, flags...)...)...)
	if err != nil {
		return nil, fmt.Errorf("list the changes in %s: %w", c, err)
	}
	var changes []change
	for _, line := range splitNUL(out) {
		changes = append(changes, change{index: line[0], file: line[1], path: line[len("XY "):]})
	}
	return changes, nil
}

func paths(changes []change) []string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// operationInProgress names the git operation that the checkout is in the middle of.
func (c checkout) operationInProgress(ctx context.Context) (string, error) {
	dir, err := c.gitDir(ctx)
	if err != nil {
		return "", err
	}
	for _, sign := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick"},
		{"BISECT_LOG", "bisect"},
	} {
		if exists(filepath.Join(string(dir), sign.file)) {
			return sign.operation, nil
		}
	}
	return "", nil
}

// exists errs on the side of yes: only "no such file" counts as absent.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !os.IsNotExist(err)
}

// isEmpty reports whether a folder is gone or has nothing in it.
func isEmpty(dir string) bool {
	names, err := os.ReadDir(dir)
	return os.IsNotExist(err) || err == nil && len(names) == 0
}
