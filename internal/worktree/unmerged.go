package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// userBranches are the branches that will stay: all but ciurma's own, and the
// one that the worktree has checked out.
type userBranches struct {
	tips    []string
	current string // the tip of the one that the lead has checked out, if any
}

func (t Tree) userBranches(ctx context.Context, e entry) (userBranches, error) {
	out, err := t.lead().git(ctx, "for-each-ref", "--format=%(objectname):%(refname):%(symref):%(HEAD)", "refs/heads")
	var branches userBranches
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) != 4 {
			return userBranches{}, errors.Join(err, fmt.Errorf("git listed a branch as %q", line))
		}
		tip, ref, alias, current := fields[0], fields[1], fields[2] != "", fields[3] == "*"
		if alias || ref == e.checkedOut || strings.HasPrefix(ref, "refs/heads/"+BranchPrefix) {
			continue
		}
		branches.tips = append(branches.tips, tip)
		if current {
			branches.current = tip
		}
	}
	return branches, err
}

// unmerged finds the commits of the worktree's branch, and of its HEAD, that no
// branch of the user's has.
func (t Tree) unmerged(ctx context.Context, e entry) (findings, error) {
	branches, err := t.userBranches(ctx, e)
	if err != nil {
		return nil, err
	}
	found, err := t.unmergedBehind(ctx, e.tip, "branch "+t.Branch, branches)
	if err != nil || e.head == e.tip {
		return found, err
	}
	more, err := t.unmergedBehind(ctx, e.head, "its HEAD", branches)
	return append(found, more...), err
}

func (t Tree) unmergedBehind(ctx context.Context, tip, subject string, branches userBranches) (findings, error) {
	if tip == "" {
		return nil, nil
	}
	if idle, err := t.isLeadsOwn(ctx, tip); idle || err != nil {
		return nil, err
	}
	landed, err := t.lead().squashedInto(ctx, t.CommonDir, branches.tips...)
	if err != nil {
		return nil, err
	}
	missing, err := revList(ctx, t.lead(), []string{tip}, append(landed, branches.tips...))
	if err != nil {
		return nil, err
	}
	if len(missing) == 0 {
		return t.droppedByMerges(ctx, tip, branches)
	}
	if squashed, err := t.squashed(ctx, tip, branches); squashed || err != nil {
		return nil, err
	}
	return findings{{why: subject + " has " + counted(len(missing), "unmerged commit"), objects: missing}}, nil
}

// isLeadsOwn reports whether tip is only where the worktree started, and the
// lead, who may be on no branch, still has it.
func (t Tree) isLeadsOwn(ctx context.Context, tip string) (bool, error) {
	if tip != t.Base {
		return false, nil
	}
	count, err := t.lead().countMissing(ctx, tip)
	return count == 0 && err == nil, err
}

// squashed reports whether the lead's branch has all that tip changed, without its commits.
func (t Tree) squashed(ctx context.Context, tip string, branches userBranches) (bool, error) {
	if branches.current == "" {
		return false, nil
	}
	_, files, err := t.lead().changedSinceFork(ctx, tip, branches.current)
	if len(files) == 0 || err != nil {
		return false, err
	}
	return t.lead().sameIn(ctx, files, tip, branches.current)
}

// droppedByMerges finds merges that have the worktree's commits as a parent but
// none of their changes. Git counts those commits as merged, and never brings
// them again. `git commit` makes such a merge after a `git merge` that failed.
func (t Tree) droppedByMerges(ctx context.Context, tip string, branches userBranches) (findings, error) {
	own, start := []string{tip}, tip
	if t.Base != "" {
		var err error
		if own, err = revList(ctx, t.lead(), []string{tip}, []string{t.Base}, "--first-parent"); len(own) == 0 {
			return nil, err
		}
		start = t.Base
	}
	merges, err := revList(ctx, t.lead(), branches.tips, []string{start}, "--merges", "--parents")
	if err != nil {
		return nil, err
	}
	var found findings
	for _, line := range merges {
		ids := strings.Fields(line)
		merge, into := ids[0], ids[1]
		for _, parent := range ids[2:] {
			if !slices.Contains(own, parent) {
				continue
			}
			fork, files, err := t.lead().changedSinceFork(ctx, parent, into)
			if err != nil {
				return nil, err
			}
			ignored, ignoredErr := t.lead().sameIn(ctx, files, merge, into)
			needless, needlessErr := t.lead().sameIn(ctx, files, merge, parent)
			madeGood, madeGoodErr := t.lead().sameIn(ctx, files, tip, cmp.Or(branches.current, merge))
			if err := errors.Join(ignoredErr, needlessErr, madeGoodErr); err != nil {
				return nil, err
			}
			if ignored && !needless && !madeGood {
				why := fmt.Sprintf("the merge %.12s took none of its changes: `git cherry-pick %.12s..%.12s` brings them", merge, fork, parent)
				found = append(found, finding{why: why, objects: ids})
			}
		}
	}
	return found, nil
}

// strayCommits finds commits that only the worktree's git folder remembers:
// those under refs/worktree, and those left behind on a detached HEAD. What was
// amended or reset on its own branch was given up on purpose.
func (t Tree) strayCommits(ctx context.Context, e entry) (findings, error) {
	if e.path == "" {
		return nil, nil
	}
	private, privateErr := e.gitDir.git(ctx, "for-each-ref", "--format=%(objectname)", "refs/worktree")
	visited, visitedErr := e.gitDir.reflog(ctx, "HEAD")
	onBranch, onBranchErr := e.gitDir.reflog(ctx, t.ref())
	if err := errors.Join(privateErr, visitedErr, onBranchErr); err != nil {
		return nil, err
	}
	visited = slices.DeleteFunc(visited, func(id string) bool { return slices.Contains(onBranch, id) })
	stray, err := revList(ctx, e.gitDir, append(strings.Fields(private), visited...), []string{e.head, t.Base}, "--not", "--branches", "--tags", "--remotes")
	if len(stray) == 0 {
		return nil, err
	}
	return findings{{why: fmt.Sprintf("it has %s on no branch, up to %.12s", counted(len(stray), "commit"), stray[0]), objects: stray}}, err
}

// changedSinceFork returns where tip's history left that of other, and the
// files that tip has changed since. Unrelated histories have neither.
func (c checkout) changedSinceFork(ctx context.Context, tip, other string) (fork string, files []string, err error) {
	fork, err = c.git(ctx, "merge-base", tip, other)
	if exited(err, 1) {
		return "", nil, nil
	} else if err != nil {
		return "", nil, err
	}
	files, err = c.differing(ctx, fork, tip)
	return fork, files, err
}

// sameIn reports whether each of the files is the same in two commits.
func (c checkout) sameIn(ctx context.Context, files []string, a, b string) (bool, error) {
	differing, err := c.differing(ctx, a, b)
	differs := func(file string) bool {
		_, found := slices.BinarySearch(differing, file)
		return found
	}
	return err == nil && !slices.ContainsFunc(files, differs), err
}

// differing returns, sorted, the files in which two commits or trees differ.
func (c checkout) differing(ctx context.Context, a, b string) ([]string, error) {
	out, err := c.git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", a, b, "--")
	return slices.Sorted(slices.Values(splitNUL(out))), err
}

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
