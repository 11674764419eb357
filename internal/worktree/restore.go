package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// gitLinkPrefix begins the .git file that leads from a worktree to its git folder.
const gitLinkPrefix = "gitdir: "

// Missing reports whether the worktree's folder is gone, or empty.
func (t Tree) Missing() bool { return isEmpty(t.Path) }

// Restore makes again whatever was deleted of the worktree, from what is left:
// its folder, git's entry for it, or its branch. With none of those it starts
// anew from the lead's HEAD, which is the Base of the tree that it returns.
// It overwrites no file and moves no branch.
func (t Tree) Restore(ctx context.Context) (Tree, error) {
	if _, err := t.own().head(ctx); err == nil {
		return t, nil
	}
	err := t.lead().withLock(ctx, func() error {
		e, err := t.entry(ctx)
		if err != nil {
			return err
		}
		switch {
		case e.tip != "":
		case e.checkedOut == t.ref():
			err = t.createBranch(ctx, cmp.Or(e.gitDir.lastHead(), t.Base, "HEAD"))
		case e.head != "":
			err = t.createBranch(ctx, e.head)
		default:
			t.Base, err = t.startBranch(ctx)
		}
		if err != nil {
			return err
		}
		return t.restoreFolder(ctx, e)
	})
	if err != nil {
		return t, fmt.Errorf("restore the worktree %s: %w", t.Path, err)
	}
	return t, nil
}

func (t *Tree) restoreFolder(ctx context.Context, e entry) error {
	switch {
	case t.Missing() && e.path == "":
		return t.add(ctx)
	case t.Missing():
		return t.refill(ctx, e.gitDir)
	case e.path == "":
		return t.register(ctx)
	case !exists(t.own().path(".git")):
		return t.link(e.gitDir)
	}
	return nil
}

// refill makes the folder again from its index. `git worktree add` would first
// need the old entry pruned, and with it what is staged or on a detached HEAD.
func (t Tree) refill(ctx context.Context, dir gitDir) error {
	if err := os.MkdirAll(t.Path, 0o700); err != nil {
		return err
	}
	err := t.link(dir)
	if err == nil {
		_, err = t.own().git(ctx, "checkout-index", "--all")
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(t.Path)) // half of it would pass for the whole
	}
	return nil
}

func (t Tree) link(dir gitDir) error {
	return os.WriteFile(t.own().path(".git"), []byte(gitLinkPrefix+string(dir)+"\n"), 0o600)
}

// register makes a worktree again of a folder that git has forgotten. Git adds
// only empty folders, so it adds one, whose link to the repository then moves over.
func (t Tree) register(ctx context.Context) error {
	empty, err := os.MkdirTemp(filepath.Dir(t.Path), filepath.Base(t.Path)+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty)
	if _, err := t.lead().git(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", empty, t.Branch); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := os.Rename(filepath.Join(empty, ".git"), t.own().path(".git")); err != nil {
		return err
	}
	if _, err := t.own().git(ctx, "worktree", "repair"); err != nil {
		return err
	}
	_, err = t.own().git(ctx, "reset", "--quiet")
	return err
}

// lastHead returns the commit that HEAD was last at, or "". It reads the
// reflog's file, as git will not once HEAD's branch is deleted.
func (d gitDir) lastHead() string {
	log, _ := os.ReadFile(filepath.Join(string(d), "logs", "HEAD"))
	for _, line := range slices.Backward(strings.Split(string(log), "\n")) {
		if fields := strings.Fields(line); len(fields) > 1 && !isNullID(fields[1]) {
			return fields[1]
		}
	}
	return ""
}
