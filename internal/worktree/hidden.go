package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// seeingAll prefixes git's arguments with settings that undo the user's ways of
// making it look at less.
func seeingAll(args ...string) []string {
	return slices.Concat([]string{
		"-c", "core.fsmonitor=", "-c", "core.untrackedCache=false", "-c", "core.ignoreStat=false",
		"-c", "core.checkStat=default", "-c", "core.trustctime=true", "-c", "status.showUntrackedFiles=all",
	}, args)
}

// An indexedFile is one line of `git ls-files -v --stage`.
type indexedFile struct {
	tag  byte
	info string // mode, object id and stage
	path string
}

func (f indexedFile) isSubmodule() bool     { return strings.HasPrefix(f.info, "160000 ") }
func (f indexedFile) assumeUnchanged() bool { return f.tag == 'h' }
func (f indexedFile) skipWorktree() bool    { return f.tag == 'S' || f.tag == 's' }

func (c checkout) indexedFiles(ctx context.Context) ([]indexedFile, error) {
	out, err := c.git(ctx, "ls-files", "-v", "--stage", "-z")
	if err != nil {
		return nil, fmt.Errorf("list the files of %s: %w", c, err)
	}
	return parseIndex(out), nil
}

func parseIndex(out string) (files []indexedFile) {
	for _, line := range splitNUL(out) {
		info, path, _ := strings.Cut(line[len("H "):], "\t")
		files = append(files, indexedFile{tag: line[0], info: info, path: path})
	}
	return files
}

// allChanges is [checkout.changes], and those that git's status passes over: in
// files that are marked assume-unchanged or skip-worktree, and in the folder of
// a submodule that is not checked out.
func (c checkout) allChanges(ctx context.Context, flags ...string) ([]change, error) {
	files, err := c.indexedFiles(ctx)
	if err != nil {
		return nil, err
	}
	var marked []indexedFile
	var hidden []string
	for _, file := range files {
		switch {
		case file.isSubmodule() && !exists(c.path(file.path, ".git")):
			if !isEmpty(c.path(file.path)) {
				hidden = append(hidden, file.path+"/")
			}
		case file.assumeUnchanged(), file.skipWorktree() && exists(c.path(file.path)): // a sparse checkout leaves files out
			marked = append(marked, file)
		}
	}
	edited, editedErr := c.edited(ctx, marked)
	changes, changesErr := c.changes(ctx, flags...)
	for _, path := range append(hidden, edited...) {
		changes = append(changes, change{index: ' ', file: 'M', path: path})
	}
	return changes, errors.Join(editedErr, changesErr)
}

// edited returns the files whose content is not what the index says. It asks
// git about a scratch index, in which they have no marks.
func (c checkout) edited(ctx context.Context, files []indexedFile) (edited []string, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	err = c.withScratchIndex(ctx, files, func(git scratchGit) error {
		out, err := git("", "ls-files", "--modified", "-z")
		edited = splitNUL(out)
		return err
	})
	return edited, err
}

// A scratchGit runs git on a checkout's files, with an index that is not the checkout's.
type scratchGit func(input string, args ...string) (string, error)

// withScratchIndex calls use while there is an index of just these files.
func (c checkout) withScratchIndex(ctx context.Context, files []indexedFile, use func(scratchGit) error) error {
	scratch, err := os.MkdirTemp("", "ciurma-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	git := func(input string, args ...string) (string, error) {
		plainIndex := []string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"}
		ctx, cancel := bounded(ctx)
		defer cancel()
		cmd := c.command(ctx, input, seeingAll(append(plainIndex, args...)...)...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		return output(ctx, cmd)
	}
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(file.info + "\t" + file.path + "\x00")
	}
	if _, err := git(lines.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return use(git)
}
