package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"ciurma/internal/plain"
)

// A finding is some work that would be lost with a worktree and its branch.
type finding struct {
	why     string   // for the user
	objects []string // the ids of its commits, or of what is staged
	files   []string // its files and folders, as absolute paths
}

type findings []finding

func (found findings) String() string {
	reasons := make([]string, len(found))
	for i, f := range found {
		reasons[i] = f.why
	}
	return strings.Join(reasons, "; ")
}

// findWork looks everywhere that work can be. A stash is not among those
// places: it belongs to the repository, and outlives the worktree.
func (t Tree) findWork(ctx context.Context, e entry) (findings, error) {
	var all findings
	// Files come last, so that the look at them is fresh when they are deleted.
	for _, find := range []func(context.Context, entry) (findings, error){t.unmerged, t.strayCommits, t.nestedWork, t.uncommitted} {
		found, err := find(ctx, e)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// Fingerprint sums up the work that the worktree holds, for [Tree.RemoveUnused].
func (t Tree) Fingerprint(ctx context.Context) (string, error) {
	e, err := t.entry(ctx)
	if err != nil {
		return "", err
	}
	found, err := t.findWork(ctx, e)
	if err != nil {
		return "", err
	}
	return found.fingerprint(), nil
}

func (found findings) fingerprint() string {
	sum := sha256.New()
	for _, f := range found {
		_, _ = fmt.Fprintln(sum, f.why, f.objects, f.files)
		for _, top := range f.files {
			_ = filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
				if err == nil && !info.IsDir() {
					_, _ = fmt.Fprintln(sum, path, info.Mode(), info.Size(), info.ModTime().UnixNano())
				}
				return nil // a deleted file has nothing to add
			})
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (t Tree) uncommitted(ctx context.Context, e entry) (findings, error) {
	if exists(t.Path) {
		return t.own().uncommitted(ctx, "it")
	}
	if e.path == "" {
		return nil, nil
	}
	staged, err := e.gitDir.git(ctx, "diff-index", "--cached", "-z", "--name-only", "HEAD", "--")
	if staged == "" {
		return nil, err
	}
	return findings{{why: "its folder is gone, but git still has staged changes: " + plain.List(splitNUL(staged))}}, err
}

// uncommitted finds what the checkout has not committed. subject names it for the user.
func (c checkout) uncommitted(ctx context.Context, subject string) (findings, error) {
	operation, operationErr := c.operationInProgress(ctx)
	changes, changesErr := c.allChanges(ctx)
	changes, workErr := c.work(ctx, changes, true)
	if err := errors.Join(operationErr, changesErr, workErr); err != nil {
		return nil, err
	}
	var found findings
	if operation != "" {
		found = append(found, finding{why: subject + " is in the middle of a " + operation})
	}
	if len(changes) == 0 {
		return found, nil
	}
	index, err := c.git(ctx, "ls-files", "--stage")
	changed := finding{why: subject + " has uncommitted changes: " + plain.List(paths(changes)), objects: []string{index}}
	for _, path := range paths(changes) {
		changed.files = append(changed.files, c.path(path))
	}
	return append(found, changed), err
}
