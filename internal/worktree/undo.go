package worktree

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// undo puts back HEAD, the index and the touched files. `git merge --abort`
// would give up after a hook that edits files, and would discard unrelated work
// that a hook had staged.
func (m *merger) undo(ctx context.Context) error {
	if m.commit == "" {
		return nil
	}
	if err := m.forgetMerge(ctx); err != nil {
		return err
	}
	// A merge that is still in progress is someone else's.
	if operation, err := m.operationInProgress(ctx); operation != "" || err != nil {
		return err
	}
	if m.tip != m.start {
		if _, err := m.git(ctx, "update-ref", "-m", "undo merge", "HEAD", m.start, m.tip); err != nil {
			return err
		}
	}
	if err := m.undoStaged(ctx); err != nil {
		return err
	}
	return m.undoUnstaged(ctx)
}

// forgetMerge removes MERGE_HEAD. It comes first and needs no lock on the index,
// so whatever else fails, no later commit claims the branch without its changes.
func (m *merger) forgetMerge(ctx context.Context) error {
	merging, err := m.resolve(ctx, "MERGE_HEAD")
	if merging == m.commit {
		_, err = m.git(ctx, "merge", "--quit")
	}
	return err
}

func (m *merger) undoStaged(ctx context.Context) error {
	staged, err := m.staged(ctx)
	if len(staged) == 0 {
		return err
	}
	if err := m.restore(ctx, slices.DeleteFunc(staged, func(file string) bool { return !m.touched[file] })); err != nil {
		return err
	}
	_, err = m.git(ctx, "reset", "--quiet")
	return err
}

// undoUnstaged takes back the files of a merge that failed before it wrote the
// index. One that is not as the merge would have it was edited since, and stays.
func (m *merger) undoUnstaged(ctx context.Context) error {
	changes, err := m.changes(ctx)
	var tracked []string
	for _, change := range changes {
		switch {
		case !m.touched[change.path] || change.file != 'D' && !m.isAsMerged(ctx, change.path):
		case change.file == '?':
			err = errors.Join(err, os.Remove(m.path(change.path)))
		default:
			tracked = append(tracked, change.path)
		}
	}
	return errors.Join(err, m.restore(ctx, tracked))
}

func (m *merger) isAsMerged(ctx context.Context, file string) bool {
	have, haveErr := m.git(ctx, "hash-object", "--", file)
	want, wantErr := m.git(ctx, "rev-parse", "--verify", m.tree+":"+file)
	return haveErr == nil && wantErr == nil && have == want
}

func (c checkout) restore(ctx context.Context, files []string) error {
	if len(files) == 0 {
		return nil
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	_, err := output(ctx, c.command(ctx, strings.Join(files, "\x00"), "--literal-pathspecs",
		"restore", "--source=HEAD", "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"))
	return err
}
