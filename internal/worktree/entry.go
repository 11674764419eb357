package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ciurma/internal/spelling"
	"ciurma/internal/worktree/globs"
)

// An entry is what the repository knows of a worktree, even after its folder was deleted.
type entry struct {
	tip         string // of the worktree's branch; empty if that is gone
	branchInUse string // another checkout that has that branch

	// The rest is empty if git has no such worktree.
	path       string
	head       string // empty on a branch that has no commit
	checkedOut string // the ref that HEAD points to; empty if it is detached
	locked     bool
	gitDir     gitDir // holds its HEAD, index and submodules, and is deleted with it
}

func (t Tree) entry(ctx context.Context) (entry, error) {
	list, listErr := t.lead().git(ctx, "worktree", "list", "--porcelain")
	tip, tipErr := t.lead().resolve(ctx, t.ref())
	if err := errors.Join(listErr, tipErr); err != nil {
		return entry{}, err
	}
	e, own := entry{tip: tip}, globs.Resolve(t.Path)
	var path string
	var isOwn bool
	for line := range strings.SplitSeq(list, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "worktree":
			path, isOwn = value, spelling.Same(value, own)
		case key == "HEAD" && isOwn:
			e.path = path
			if !isNullID(value) {
				e.head = value
			}
		case key == "locked" && isOwn:
			e.locked = true
		case key == "branch" && isOwn:
			e.checkedOut = value
		case key == "branch" && value == t.ref():
			e.branchInUse = path
		}
	}
	var err error
	if e.path != "" {
		e.gitDir, err = t.findGitDir(ctx, e.path)
	}
	return e, err
}

// findGitDir finds the git folder of the worktree at path, which may be gone.
func (t Tree) findGitDir(ctx context.Context, path string) (gitDir, error) {
	common, err := t.lead().commonDir(ctx)
	if err != nil {
		return "", err
	}
	names, err := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, name := range names {
		dir := filepath.Join(common, "worktrees", name.Name())
		link, _ := os.ReadFile(filepath.Join(dir, "gitdir")) // without one, it is not the worktree that git listed
		if spelling.Same(globs.Resolve(filepath.Dir(absolute(dir, strings.TrimSpace(string(link))))), path) {
			return gitDir(dir), nil
		}
	}
	return "", errors.Join(err, &fs.PathError{Op: "find the git folder of", Path: path, Err: fs.ErrNotExist})
}

// isNullID reports whether id is git's way of writing "no commit".
func isNullID(id string) bool { return strings.Trim(id, "0") == "" }
