package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ciurma/internal/plain"
	"ciurma/internal/worktree"
)

// Merge merges the branch of the worktree made for name into the checkout that it was made from, and
// says in a line what that brought. The worktree may have outlived its member,
// or its team. On a conflict nothing changes, and the teammate is told.
func (a Actor) Merge(ctx context.Context, name string) (string, error) {
	if err := a.OnlyUser("run 'ciurma merge' (a lead agent asks with land_work)"); err != nil {
		return "", err
	}
	tree, err := a.Team.treeOf(name)
	if err != nil {
		return "", err
	}
	asJob, done := a.Team.beginMerge(ctx)
	commits, err := tree.Merge(asJob)
	done()
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		return "", a.refuseMerge(ctx, name, tree, conflict)
	} else if err != nil {
		return "", err
	}
	outcome := describeMerge(tree.Branch, commits)
	if a.Team.Elsewhere(tree.Repo) != "" {
		outcome += " in " + tree.Repo
	}
	if commits > 0 {
		a.Team.Log(EventMember, name, "%s", outcome)
	}
	list, _ := a.Team.Tasks() // the merge is made
	if open := list.unfinishedBy(name); open != "" {
		outcome += fmt.Sprintf("; warning: %s has %s, so its work may be unfinished: 'ciurma land' takes only what is finished and passes your check", name, open)
	}
	if stat, _ := tree.Stat(ctx); len(stat.Changed) > 0 {
		outcome += fmt.Sprintf("; uncommitted, and so left in %s: %s", tree.Path, plain.List(stat.Changed))
	}
	return outcome, nil
}

func (t Team) treeOf(name string) (worktree.Tree, error) {
	if CheckName(name) == nil {
		if r, err := t.readWorktree(name); !errors.Is(err, fs.ErrNotExist) {
			return r.Tree, err
		}
	}
	if _, err := t.Member(name); err != nil {
		return worktree.Tree{}, err
	}
	return worktree.Tree{}, Refusef("%s has no worktree, so there is nothing to merge", name)
}

func describeMerge(branch string, commits int) string {
	switch commits {
	case 0:
		return branch + " has no commit to merge"
	case 1:
		return "merged 1 commit of " + branch
	}
	return fmt.Sprintf("merged %d commits of %s", commits, branch)
}

func (a Actor) refuseMerge(ctx context.Context, name string, tree worktree.Tree, conflict *worktree.ConflictError) error {
	if conflict.Dirty {
		return Refusef("nothing was merged: %v", conflict)
	}
	ask := fmt.Sprintf("Your branch %s conflicts with the lead's in %s. In your worktree, merge the commit that 'git -C %q rev-parse HEAD' prints, resolve the conflicts and commit.",
		tree.Branch, plain.List(conflict.Files), tree.Repo)
	next := "resolve it in " + tree.Path
	if m, err := a.Team.Member(name); err == nil && m.Tree != nil && a.SendNotice(ctx, name, Letter{Text: ask}) == nil {
		if m.Kind != Worker { // which only shows its mail
			next = name + " has been asked to resolve it on its branch"
		}
	}
	return Refusef("nothing was merged: %s conflicts in %s; %s", tree.Branch, plain.List(conflict.Files), next)
}
