package team

// This file is a landing as the lead asks for it: what the user is shown, and then held to.

import (
	"cmp"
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
	pins, err := t.PinLanding(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	list, err := t.Tasks()
	if err != nil {
		return nil, nil, err
	}
	for _, pin := range pins {
		tree, err := t.treeOf(pin.Name)
		if err != nil {
			return nil, nil, err
		}
		log, err := tree.Unlanded(ctx, pin.Commit)
		if err != nil {
			return nil, nil, err
		} else if len(log) == 0 {
			empty = append(empty, pin.Name)
			continue
		}
		folder, _ := t.originOf(pin.Name, tree)
		s, err := settingsOf(folder)
		if err = cmp.Or(err, refuseUntrustedCheck(s)); err != nil {
			return nil, nil, err
		}
		stat, err := tree.Stat(ctx)
		if err != nil {
			return nil, nil, err
		}
		branch := effect.Branch{
			Member: pin.Name, Name: pin.Branch, Commit: pin.Commit, Repo: pin.Repo, Onto: worktree.CurrentBranch(ctx, pin.Repo),
			More: max(len(log)-maxCommitsListed, 0), Setup: s.WorktreeSetup, Check: s.CheckCommand,
			Unfinished: list.whyPassOver(pin.Name, stat.Changed),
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
