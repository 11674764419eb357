package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/worktree/globs"
)

// Remove deletes the worktree and its branch if that loses nothing: no file is
// uncommitted, and the lead's HEAD contains both the branch and whatever the
// worktree has checked out. Otherwise it deletes neither, and kept says why.
// What is already gone is no error.
func (t Tree) Remove(ctx context.Context) (kept string, err error) {
	err = t.lead().withLock(ctx, func() error {
		if kept, err = t.reasonToKeep(ctx); kept != "" || err != nil {
			return err
		}
		return t.delete(ctx)
	})
	return kept, err
}

// Discard undoes a [Create] whose worktree no teammate ever used. Unlike
// [Tree.Remove], it deletes whatever is there.
func (t Tree) Discard(ctx context.Context) error {
	return t.lead().withLock(ctx, func() error { return t.discard(ctx) })
}

func (t Tree) discard(ctx context.Context) error {
	return t.delete(ctx, "--force", "--force") // twice, for the lock of an interrupted checkout
}

func (t Tree) delete(ctx context.Context, flags ...string) error {
	entry, entryErr := t.listEntry(ctx)
	tip, tipErr := t.lead().resolve(ctx, t.ref())
	if err := errors.Join(entryErr, tipErr); err != nil {
		return err
	}
	if entry.path != "" {
		if _, err := t.lead().git(ctx, append([]string{"worktree", "remove", entry.path}, flags...)...); err != nil {
			return fmt.Errorf("remove the worktree %s: %w", t.Path, err)
		}
	}
	if tip != "" {
		if _, err := t.lead().git(ctx, "branch", "-D", "--", t.Branch); err != nil {
			return fmt.Errorf("delete branch %s: %w", t.Branch, err)
		}
	}
	return nil
}

func (t Tree) reasonToKeep(ctx context.Context) (string, error) {
	entry, err := t.listEntry(ctx)
	switch {
	case err != nil:
		return "", err
	case entry.locked:
		return "it is locked", nil
	case entry.branchInUse != "":
		return fmt.Sprintf("branch %s is checked out in %s", t.Branch, entry.branchInUse), nil
	case entry.path == "" && exists(t.Path):
		return "git no longer knows it as a worktree", nil
	}
	if reason, err := t.uncommitted(ctx); reason != "" || err != nil {
		return reason, err
	}
	if reason, err := t.unmerged(ctx, t.ref(), "branch "+t.Branch); reason != "" || err != nil {
		return reason, err
	}
	if entry.head == "" {
		return "", nil
	}
	return t.unmerged(ctx, entry.head, "its HEAD")
}

func (t Tree) uncommitted(ctx context.Context) (string, error) {
	if !exists(t.Path) {
		return "", nil
	}
	operation, operationErr := t.own().operationInProgress(ctx)
	changes, changesErr := t.own().changes(ctx)
	switch err := errors.Join(operationErr, changesErr); {
	case err != nil:
		return "", err
	case operation != "":
		return "it is in the middle of a " + operation, nil
	case len(changes) > 0:
		return "it has uncommitted changes: " + plain.List(paths(changes)), nil
	}
	return "", nil
}

func (t Tree) unmerged(ctx context.Context, revision, label string) (string, error) {
	commit, err := t.lead().resolve(ctx, revision)
	if commit == "" {
		return "", err
	}
	switch count, err := t.lead().countMissing(ctx, commit); count {
	case 0:
		return "", err
	case 1:
		return label + " has 1 unmerged commit", nil
	default:
		return fmt.Sprintf("%s has %d unmerged commits", label, count), nil
	}
}

// A listEntry is what git knows of a worktree, even after its folder was deleted.
type listEntry struct {
	path, head  string // empty if git knows nothing
	locked      bool
	branchInUse string // another checkout that has the worktree's branch
}

func (t Tree) listEntry(ctx context.Context) (listEntry, error) {
	list, err := t.lead().git(ctx, "worktree", "list", "--porcelain")
	var found listEntry
	var path string
	own := globs.Resolve(t.Path)
	for line := range strings.SplitSeq(list, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "worktree":
			path = value
		case key == "HEAD" && path == own:
			found.path, found.head = path, value
		case key == "locked" && path == own:
			found.locked = true
		case key == "branch" && path != own && value == t.ref():
			found.branchInUse = path
		}
	}
	return found, err
}
