package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// nestedWork finds work in the worktree's submodules, and in any other
// repository inside it, even in a folder that git ignores.
func (t Tree) nestedWork(ctx context.Context, e entry) (findings, error) {
	if e.path == "" {
		return nil, nil
	}
	checkouts, clones, folderErr := repositoriesUnder(t.Path)
	_, modules, modulesErr := repositoriesUnder(e.gitDir.modules())
	if err := errors.Join(folderErr, modulesErr); err != nil || len(checkouts)+len(clones)+len(modules) == 0 {
		return nil, err
	}
	leadDir, err := t.lead().gitDir(ctx)
	if err != nil {
		return nil, err
	}
	var all findings
	add := func(found findings, findErr error) { all, err = append(all, found...), errors.Join(err, findErr) }
	for _, name := range modules {
		own, leads := filepath.Join(e.gitDir.modules(), name), filepath.Join(leadDir.modules(), name)
		add(gitDir(own).unpushed(ctx, "its submodule "+name, gitDir(leads)))
	}
	for _, name := range clones {
		add(gitDir(t.own().path(name)).unpushed(ctx, "the repository "+name, gitDir(t.lead().path(name))))
	}
	for _, name := range checkouts {
		add(checkout(t.own().path(name)).uncommitted(ctx, "the repository in "+name))
	}
	return all, err
}

// repositoriesUnder returns the checkouts and the git folders beneath top, relative to it.
func repositoriesUnder(top string) (checkouts, gitDirs []string, err error) {
	if !exists(top) {
		return nil, nil, nil
	}
	err = filepath.WalkDir(top+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		parent := filepath.Dir(path)
		name, err := filepath.Rel(top, parent)
		switch base := filepath.Base(path); {
		case name == ".":
		case base == ".git" && (isGitDir(path) || isGitLink(path)):
			checkouts = append(checkouts, name)
		case base == "HEAD" && isGitDir(parent):
			gitDirs = append(gitDirs, name)
		}
		return err
	})
	return checkouts, gitDirs, err
}

func isGitDir(dir string) bool {
	for _, name := range []string{"HEAD", "objects", "refs"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}

// isGitLink tells a .git file that leads to a git folder from the empty ones that some tools leave.
func isGitLink(file string) bool {
	content, _ := os.ReadFile(file)
	return bytes.HasPrefix(content, []byte(gitLinkPrefix))
}

// unpushed finds the stashes and commits that neither a remote nor the lead's
// copy of the repository has. It reads the reflogs too, since `git submodule
// update` leaves commits there that the superproject may still name.
func (d gitDir) unpushed(ctx context.Context, subject string, leadsCopy gitDir) (findings, error) {
	stashes, stashErr := d.reflog(ctx, "refs/stash")
	commits, commitsErr := revList(ctx, d, []string{"HEAD"}, []string{"FETCH_HEAD"}, "--branches", "--reflog", "--not", "--remotes")
	switch err := errors.Join(stashErr, commitsErr); {
	case err != nil:
		return nil, fmt.Errorf("look for work in %s: %w", d, err)
	case len(stashes) > 0:
		return findings{{why: subject + " has stashed changes", objects: append(stashes, commits...)}}, nil
	case len(commits) == 0 || leadsCopy.keeps(ctx, commits):
		return nil, nil
	}
	return findings{{why: subject + " has " + counted(len(commits), "unpushed commit"), objects: commits}}, nil
}

// keeps reports whether the repository's refs lead to all of the commits. One
// that is missing, or lacks a commit, makes git fail.
func (d gitDir) keeps(ctx context.Context, commits []string) bool {
	ctx, cancel := bounded(ctx)
	defer cancel()
	count, err := output(ctx, d.command(ctx, strings.Join(commits, "\n"), "rev-list", "--count", "--stdin", "--not", "--all"))
	return err == nil && count == "0"
}
