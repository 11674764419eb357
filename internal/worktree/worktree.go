// Package worktree gives a teammate a git checkout of its own, and brings the
// work back.
//
// No work is lost here: a merge that cannot finish leaves both sides as they
// were, and [Tree.Remove] keeps whatever no branch of the user's has. Files that
// git ignores do not count as work when a worktree is removed, unless they are
// in a repository of their own, nor do those that it was supplied with, until
// they are edited. Merging needs git 2.38 or later.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ciurma/internal/spelling"
	"ciurma/internal/worktree/globs"
)

// BranchPrefix begins the name of every worktree's branch. Such a branch goes
// with its worktree, so work is not safe for being on one.
const BranchPrefix = "ciurma/"

// Tree is a teammate's worktree.
type Tree struct {
	Repo   string `json:"repo"` // the top of the lead's checkout
	Path   string `json:"path"`
	Branch string `json:"branch"`

	// Older records have neither of these.
	Base      string `json:"base,omitempty"`      // the commit that the branch started from
	CommonDir string `json:"commonDir,omitempty"` // the git folder that all the repository's checkouts share

	// HookFailure is what the repository's post-checkout hook said, if it failed
	// as Create or Restore made the folder.
	HookFailure string `json:"-"`
}

func (t Tree) own() checkout { return checkout(t.Path) }
func (t Tree) ref() string   { return "refs/heads/" + t.Branch }

// lead returns the lead's checkout. That may be a worktree too, and once it is
// removed the repository's git folder stands in for it.
func (t Tree) lead() checkout {
	if t.CommonDir != "" && !exists(t.Repo) {
		return checkout(t.CommonDir)
	}
	return checkout(t.Repo)
}

// Repository returns the top of the checkout that dir is in.
func Repository(ctx context.Context, dir string) (string, error) {
	repo, err := output(ctx, gitCommand(ctx, dir, "rev-parse", "--show-toplevel"))
	if err != nil {
		return "", fmt.Errorf("a worktree needs a git repository, and none was found at %s: %w", dir, err)
	}
	return repo, nil
}

// Create checks out the HEAD of dir's repository at path, on a new branch.
// If it fails, neither the folder nor the branch is left.
func Create(ctx context.Context, dir, path, branch string) (Tree, error) {
	repo, err := Repository(ctx, dir)
	if err != nil {
		return Tree{}, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return Tree{}, err
	}
	t := Tree{Repo: repo, Path: path, Branch: branch}
	if t.CommonDir, err = t.lead().commonDir(ctx); err != nil {
		return Tree{}, err
	}
	err = t.lead().withLock(ctx, func() error {
		if err := t.checkUnused(ctx); err != nil {
			return err
		}
		if t.Base, err = t.startBranch(ctx); err != nil {
			return err
		}
		if err := t.add(ctx); err != nil {
			return errors.Join(err, t.discard(context.WithoutCancel(ctx)))
		}
		return nil
	})
	if err != nil {
		return Tree{}, err
	}
	return t, nil
}

func (t Tree) checkUnused(ctx context.Context) error {
	e, err := t.entry(ctx)
	switch {
	case err != nil:
		return err
	case e.tip != "":
		return fmt.Errorf("branch %s already exists: merge and delete it, or choose another name", t.Branch)
	case exists(t.Path):
		return fmt.Errorf("%s already exists: move it away, or choose another name", t.Path)
	case e.path != "":
		return fmt.Errorf("git still has a worktree at %s, whose folder is gone: choose another name", t.Path)
	}
	return nil
}

// startBranch creates the branch at the lead's HEAD, and returns that commit.
func (t Tree) startBranch(ctx context.Context) (string, error) {
	head, err := t.lead().resolve(ctx, "HEAD")
	switch {
	case err != nil:
		return "", err
	case head == "":
		return "", fmt.Errorf("%s has no commit for a worktree to start from: commit something first", t.Repo)
	}
	return head, t.createBranch(ctx, head)
}

func (t Tree) createBranch(ctx context.Context, commit string) error {
	// Cut short, git might have made the branch and yet fail.
	if _, err := t.lead().git(context.WithoutCancel(ctx), "branch", "--no-track", "--", t.Branch, commit); err != nil {
		return fmt.Errorf("create branch %s: %w", t.Branch, err)
	}
	return nil
}

// add checks the branch out in the worktree's folder.
func (t *Tree) add(ctx context.Context) error {
	err := os.MkdirAll(filepath.Dir(t.Path), 0o700)
	if err == nil {
		_, err = t.lead().git(ctx, "worktree", "add", "--quiet", "--", t.Path, t.Branch)
	}
	// Git takes back a checkout that fails, and runs the hook only after one that is whole.
	if _, ran := errors.AsType[*exec.ExitError](err); ran && ctx.Err() == nil && t.isWhole(ctx) {
		t.HookFailure = strings.TrimPrefix(err.Error(), "git: ")
	} else if err != nil {
		return fmt.Errorf("create a worktree at %s: %w", t.Path, err)
	}
	return nil
}

// isWhole reports whether git has finished making the worktree, which is locked until then.
func (t Tree) isWhole(ctx context.Context) bool {
	e, err := t.entry(ctx)
	return err == nil && e.path != "" && !e.locked && !t.Missing()
}

// Workdir returns the folder of the worktree that matches dir, a folder of the
// lead's checkout. If there is no such folder, it returns the worktree's top.
func (t Tree) Workdir(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	rel, inside := spelling.Rel(t.Repo, dir)
	if !inside {
		return t.Path
	}
	match := filepath.Join(t.Path, rel)
	if info, err := os.Stat(match); err != nil || !info.IsDir() {
		return t.Path
	}
	return match
}

// SharesRepository reports whether the real path dir is in a checkout of the worktree's repository.
func (t Tree) SharesRepository(ctx context.Context, dir string) bool {
	common, err := checkout(dir).commonDir(ctx)
	return err == nil && spelling.Same(globs.Resolve(common), globs.Resolve(t.CommonDir))
}
