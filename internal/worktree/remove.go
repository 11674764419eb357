package worktree

import (
	"context"
	"fmt"
	"path/filepath"
)

// Remove deletes the worktree and its branch if that loses no work. Otherwise
// it deletes neither, and kept says why. What is already gone is no error.
func (t Tree) Remove(ctx context.Context) (kept string, err error) {
	return t.RemoveUnused(ctx, "")
}

// RemoveUnused is [Tree.Remove], except that it also deletes a worktree whose
// [Tree.Fingerprint] is still the one given: all that it holds was there before
// any teammate used it.
func (t Tree) RemoveUnused(ctx context.Context, fingerprint string) (kept string, err error) {
	err = t.lead().withLock(ctx, func() error {
		e, err := t.entry(ctx)
		if err != nil {
			return err
		}
		if kept = t.obstacle(e); kept != "" {
			return nil
		}
		found, err := t.findWork(ctx, e)
		switch {
		case err != nil:
			return err
		case len(found) == 0 && !e.hasSubmodules(ctx) && !e.hasSupplies():
			return t.delete(ctx, e) // git looks for changes once more
		case len(found) == 0 || found.fingerprint() == fingerprint:
			return t.delete(ctx, e, "--force")
		}
		kept = found.String()
		return nil
	})
	return kept, err
}

// obstacle says why the worktree is not ours to remove, whatever it holds.
func (t Tree) obstacle(e entry) string {
	switch {
	case e.locked:
		return "it is locked"
	case e.branchInUse != "":
		return fmt.Sprintf("branch %s is checked out in %s", t.Branch, e.branchInUse)
	case e.path == "" && exists(t.Path):
		return "git no longer knows it as a worktree"
	}
	return ""
}

// hasSubmodules reports whether git would refuse to remove the worktree for
// its submodules, as it does even if they are clean.
func (e entry) hasSubmodules(ctx context.Context) bool {
	if e.path == "" {
		return false
	}
	files, _ := checkout(e.path).indexedFiles(ctx) // git's own check then decides
	for _, file := range files {
		if file.isSubmodule() && exists(checkout(e.path).path(file.path, ".git")) {
			return true
		}
	}
	return exists(e.gitDir.modules())
}

// hasSupplies reports whether git might take the supplied files for work.
func (e entry) hasSupplies() bool { return exists(filepath.Join(string(e.gitDir), recordFile)) }

// Discard undoes a [Create] whose worktree no teammate ever used. Unlike
// [Tree.Remove], it deletes whatever is there.
func (t Tree) Discard(ctx context.Context) error {
	return t.lead().withLock(ctx, func() error { return t.discard(ctx) })
}

func (t Tree) discard(ctx context.Context) error {
	e, err := t.entry(ctx)
	if err != nil {
		return err
	}
	return t.delete(ctx, e, "--force", "--force") // twice, for the lock of an interrupted checkout
}

// delete removes the worktree, and then the branch unless that has moved since e was read.
func (t Tree) delete(ctx context.Context, e entry, flags ...string) error {
	if e.path != "" {
		whole := context.WithoutCancel(ctx) // half a worktree would pass for uncommitted work
		if _, err := t.lead().git(whole, seeingAll(append([]string{"worktree", "remove", e.path}, flags...)...)...); err != nil {
			return fmt.Errorf("remove the worktree %s: %w", t.Path, err)
		}
	}
	if err := t.forgetReview(ctx); e.tip == "" || err != nil {
		return err
	}
	if _, err := t.lead().git(ctx, "update-ref", "--no-deref", "-d", t.ref(), e.tip); err != nil {
		return fmt.Errorf("delete branch %s: %w", t.Branch, err)
	}
	_, _ = t.lead().git(ctx, "config", "--local", "--remove-section", "branch."+t.Branch) // most branches have none
	return nil
}
