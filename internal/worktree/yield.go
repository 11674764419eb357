package worktree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// yielding runs a merge. If all that is in its way are supplied files, it runs
// it again with those out of the way. They then come back, as they may hold the
// user's guards, except what the set-up made and the merge has replaced.
func (c checkout) yielding(ctx context.Context, merge func() error) error {
	err := merge()
	conflict, ok := errors.AsType[*ConflictError](err)
	if !ok || !conflict.Dirty || len(conflict.Files) == 0 {
		return err
	}
	s, readErr := c.supply()
	if readErr != nil || slices.ContainsFunc(conflict.Files, func(path string) bool { return !s.intact(path) }) {
		return err
	}
	// Beside the worktree, a rename stays on one filesystem.
	aside, err := os.MkdirTemp(filepath.Dir(string(c)), ".merging-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	inTheWay := s.among(conflict.Files)
	states, err := c.states(ctx, inTheWay)
	spare := func(path string) string { return filepath.Join(aside, path) }
	for _, path := range inTheWay {
		err = errors.Join(err, move(c.path(path), spare(path)))
		if states[path].tracked {
			err = errors.Join(err, c.mark(ctx, "--no-", []string{path}))
			_, checkoutErr := c.git(ctx, "checkout-index", "--force", "-u", "--", path)
			err = errors.Join(err, checkoutErr)
		}
	}
	if err == nil {
		err = merge()
	}
	merged := err == nil
	for _, path := range inTheWay {
		if !merged || s.files[path].Copy || !exists(c.path(path)) {
			err = errors.Join(err, move(spare(path), c.path(path)))
		}
	}
	return errors.Join(err, s.hide(context.WithoutCancel(ctx)))
}

// among returns the supplied files that paths name. One that ends in a slash is a folder.
func (s supply) among(paths []string) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.files)), func(file string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool {
			return file == path || strings.HasSuffix(path, "/") && strings.HasPrefix(file, path)
		})
	})
}

// move renames a file, if there is one.
func move(from, to string) error {
	if !exists(from) {
		return nil
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to))
}
