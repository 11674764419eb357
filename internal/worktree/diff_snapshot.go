package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxUncommitted is the size of the largest uncommitted file that a diff takes in, and so writes to the repository.
const maxUncommitted = 64 << 20

// snapshot writes the worktree's work to the repository as a tree: what a commit of all of it would hold.
func (t Tree) snapshot(ctx context.Context, head string) (tree string, omitted []string, err error) {
	if t.Missing() {
		tree, err = t.staged(ctx, head)
		return tree, nil, err
	}
	own := t.own()
	files, filesErr := own.indexedFiles(ctx)
	// To look inside a submodule is to obey its configuration.
	changes, changesErr := own.allChanges(ctx, "--ignore-submodules=dirty")
	changes, workErr := own.work(ctx, changes, false)
	if err := errors.Join(filesErr, changesErr, workErr); err != nil {
		return "", nil, err
	}
	deleted := map[string]bool{}
	var written []string
	for _, change := range changes {
		if change.file == ' ' { // the index has it
			continue
		}
		if change.file == 'D' && change.index != 'U' {
			deleted[change.path] = true
		} else if why := own.whyOmitted(ctx, change.path); why != "" {
			omitted = append(omitted, change.path+" ("+why+")")
		} else {
			written = append(written, strings.TrimSuffix(change.path, "/"))
		}
	}
	tree, err = own.writeTree(ctx, slices.DeleteFunc(files, func(f indexedFile) bool { return deleted[f.path] }), written)
	return tree, omitted, err
}

// staged returns what git still has of a worktree whose folder is gone.
func (t Tree) staged(ctx context.Context, head string) (string, error) {
	e, err := t.entry(ctx)
	if e.path == "" || err != nil {
		return head, err
	}
	out, err := e.gitDir.git(ctx, "ls-files", "-v", "--stage", "-z")
	if err != nil {
		return "", err
	}
	return t.lead().writeTree(ctx, parseIndex(out), nil)
}

// whyOmitted says why an uncommitted file cannot be in a snapshot, if it cannot.
func (c checkout) whyOmitted(ctx context.Context, path string) string {
	switch info, err := os.Lstat(c.path(path)); {
	case err != nil, info.Mode()&os.ModeSymlink != 0:
	case info.IsDir():
		if head, _ := checkout(c.path(path)).head(ctx); head == "" {
			return "a repository with no commit"
		}
	case !info.Mode().IsRegular():
		return "not a regular file"
	case info.Size() > maxUncommitted:
		return fmt.Sprintf("over the limit of %d MiB", maxUncommitted>>20)
	case unix.Access(c.path(path), unix.R_OK) != nil:
		return "unreadable"
	}
	return ""
}

// writeTree writes a tree of the indexed files, with those at paths as they now are in the checkout.
func (c checkout) writeTree(ctx context.Context, files []indexedFile, paths []string) (tree string, err error) {
	for i, file := range files {
		files[i].info = file.info[:len(file.info)-1] + "0" // a tree holds one side of a conflict
	}
	err = c.withScratchIndex(ctx, files, func(git scratchGit) error {
		if _, err := git(strings.Join(paths, "\x00"), "-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
			return err
		}
		tree, err = git("", "write-tree", "--missing-ok") // a partial clone need fetch nothing
		return err
	})
	return tree, err
}
