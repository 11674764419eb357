package team

// This file is a landing as the lead asks for it: what the user is shown, and then held to.

import (
	"context"

	"ciurma/internal/effect"
	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/worktree"
)

// Of each branch in a request, so many commits are listed, and so much of their subjects.
const maxCommitsListed, maxCommitWidth = 20, 200

// ProposeLanding pins the branches of the named teammates, or of All, and describes them. It runs
// no command and changes nothing. It leaves out, and names, those that have nothing to land.
func (t Team) ProposeLanding(ctx context.Context, names []string, settingsOf func(folder string) (settings.Settings, error)) (proposed []effect.Branch, empty []string, err error) {
	branches, err := t.branchesToLand(names)
	if err != nil {
		return nil, nil, err
	}
	for _, b := range branches {
		tip, err := b.tree.Landable(ctx)
		if err != nil {
			return nil, nil, Refusef("%s cannot land: %v", b.Branch, err)
		}
		log, err := b.tree.Unlanded(ctx, tip)
		if err != nil {
			return nil, nil, err
		} else if len(log) == 0 {
			empty = append(empty, b.Name)
			continue
		}
		s, err := settingsOf(b.folder)
		if err != nil {
			return nil, nil, err
		}
		branch := effect.Branch{
			Member: b.Name, Name: b.Branch, Commit: tip, Repo: b.Repo, Onto: worktree.CurrentBranch(ctx, b.Repo),
			More: max(len(log)-maxCommitsListed, 0), Setup: s.WorktreeSetup, Check: s.CheckCommand,
		}
		for _, commit := range log[:len(log)-branch.More] {
			branch.Log = append(branch.Log, plain.Head(commit, maxCommitWidth))
		}
		proposed = append(proposed, branch)
	}
	return proposed, empty, nil
}

// MayApproveLanding refuses a hook, even one of the user's, and a landing that would not go where it was shown to.
func (a Actor) MayApproveLanding(ctx context.Context, branches []effect.Branch) error {
	if a.HookDepth > 0 {
		return RefusedError("no hook or notifyCommand may approve a landing: do it yourself, on the board or with 'ciurma approve'")
	}
	for _, b := range branches {
		if worktree.CurrentBranch(ctx, b.Repo) != b.Onto {
			return Refusef("this would land on %s, which is no longer checked out in %s: switch back to it, or deny the request", b.Onto, b.Repo)
		}
	}
	return nil
}

// EnvInHook marks a program that the user configured as a hook, and not as the user.
const EnvInHook = envHookDepth + "=1"
