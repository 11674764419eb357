package team

// This file is which branches a landing takes, and in what order.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/spelling"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

// A landingBranch is one branch on its way. It has no Outcome until it has been dealt with.
type landingBranch struct {
	Landing
	tree    worktree.Tree
	folder  string // as Member.Folder
	spawned time.Time
	check   worktree.Check
	lander  *worktree.Lander

	blockers []Task          // all the tasks that its owner's come after
	authored []string        // the commits that were made on it
	landed   []string        // the ids of its owner's tasks that earlier landings took
	lacking  map[string]bool // its commits that have not landed; nil if they are not known
}

// branchesToLand returns the branches of the named teammates, or of All, in the order of their spawns.
func (t Team) branchesToLand(names []string) (branches []*landingBranch, err error) {
	if len(names) == 0 {
		return nil, Usagef("say whose work to land: a teammate's name, or %s", All)
	}
	var owners []string
	for _, name := range names {
		if name = t.ResolveName(name); name != All {
			owners = append(owners, name)
			continue
		}
		all, err := t.WorktreeOwners()
		if err != nil {
			return nil, err
		}
		owners = append(owners, all...)
	}
	slices.Sort(owners)
	for _, name := range slices.Compact(owners) {
		tree, err := t.treeOf(name)
		if err != nil {
			return nil, err
		}
		b := &landingBranch{Landing: Landing{Name: name, Branch: tree.Branch, Repo: tree.Repo}, tree: tree}
		b.folder, b.spawned = t.originOf(name, tree)
		branches = append(branches, b)
	}
	slices.SortStableFunc(branches, func(a, b *landingBranch) int { return a.spawned.Compare(b.spawned) })
	return branches, nil
}

// originOf returns the folder in which a worktree's owner was spawned, and when. Its name may have been used again.
func (t Team) originOf(name string, tree worktree.Tree) (folder string, spawned time.Time) {
	if m, err := t.Member(name); err == nil && m.Tree != nil {
		return m.Folder, m.JoinedAt
	}
	former, _ := t.FormerMembers() // without a record, the checkout will do
	for _, f := range slices.Backward(former) {
		if f.Name == name && f.Tree != nil {
			return f.Folder, f.JoinedAt
		}
	}
	meta, _ := t.Meta()
	if _, inside := spelling.Rel(tree.Repo, resolved(meta.Dir)); inside {
		return "", time.Time{}
	}
	return tree.Repo, time.Time{}
}

// survey takes the landing's turn, settles the branches that are not to be tried, and orders them all.
func (l *landing) survey(ctx context.Context) (err error) {
	failures := l.takeTurns(ctx)
	if l.tasks, err = l.Team.Tasks(); err != nil {
		return err
	}
	for _, b := range l.branches {
		l.examine(ctx, b, failures[b.Repo])
	}
	l.examineUnnamed(ctx)
	if ctx.Err() != nil {
		return cmp.Or(errors.Join(slices.Collect(maps.Values(failures))...), context.Cause(ctx))
	}
	l.branches = blockersFirst(l.branches)
	if !l.DryRun {
		l.stopIfInTheWay(ctx)
	}
	return nil
}

// examine reads a branch, and passes it over if its work is not finished.
func (l *landing) examine(ctx context.Context, b *landingBranch, noTurn error) {
	var onto string // where a pin says that it must go
	tip, err := b.tree.Landable(ctx)
	b.Tip, b.blockers, b.landed = tip, l.tasks.behind(b.Name), l.Team.landingNotes(b.Name).Landed
	if i := slices.IndexFunc(l.Pins, func(pin LandingPin) bool { return pin.Name == b.Name }); i >= 0 {
		b.Tip, onto = l.Pins[i].Commit, l.Pins[i].Onto
	}
	if b.lander = l.landers[b.Repo]; b.lander != nil {
		b.Onto = b.lander.Branch
	}
	if err == nil && noTurn == nil && onto != "" && onto != b.Onto {
		err = fmt.Errorf("it was to land on %s, which is no longer checked out", onto)
	}
	b.readAuthored(ctx)
	if err != nil {
		b.end(LandingStopped, err.Error())
		return
	}
	stat, err := b.tree.Stat(ctx)
	if err = cmp.Or(noTurn, err, b.refresh(ctx)); err != nil {
		l.fail(ctx, b, err)
	} else if why := l.tasks.whyPassOver(b.Name, stat.Changed); why != "" {
		b.end(LandingPassedOver, why)
	}
}

// examineUnnamed reads the branches outside the landing, so that unfinished work does not land on another's branch.
func (l *landing) examineUnnamed(ctx context.Context) {
	all, err := l.Team.branchesToLand([]string{All})
	diag.Ignore("list the team's branches", err) // those that were named could be read
	for _, b := range all {
		if slices.ContainsFunc(l.branches, func(named *landingBranch) bool { return named.Name == b.Name }) {
			continue
		}
		b.readAuthored(ctx)
		if why := l.tasks.unfinishedBy(b.Name); why != "" {
			b.end(LandingPassedOver, why)
		}
		l.unnamed = append(l.unnamed, b)
	}
}

func (b *landingBranch) readAuthored(ctx context.Context) {
	var err error
	b.authored, err = b.tree.Authored(ctx)
	diag.Ignore("read a branch's reflog", err) // the tasks still say what builds on what
}

// refresh finds what of the branch has not landed by now, if that can be known.
func (b *landingBranch) refresh(ctx context.Context) error {
	if b.Onto == "" || b.Tip == "" {
		return nil
	}
	commits, err := b.lander.Lacks(ctx, b.Tip)
	b.lacking = map[string]bool{}
	for _, commit := range commits {
		b.lacking[commit] = true
	}
	return err
}

// neededBy returns the branches whose work b builds on, and that has not landed by now.
func (l *landing) neededBy(ctx context.Context, b *landingBranch) (needed []*landingBranch, err error) {
	err = b.refresh(ctx)
	for _, other := range l.branches {
		if other.Outcome.Good() || !b.needs(other) {
			continue
		}
		err = cmp.Or(err, other.refresh(ctx))
		if b.needs(other) {
			needed = append(needed, other)
		}
	}
	for _, other := range l.unnamed {
		if b.holds(other) {
			needed = append(needed, other)
		}
	}
	return needed, err
}

// needs reports whether b builds on work of other's that has not landed: by its tasks, or by holding the commits.
func (b *landingBranch) needs(other *landingBranch) bool {
	blocks := func(task Task) bool {
		return task.Owner == other.Name && (other.hasYetToLand(task) || b.lacking[task.Notes.Commit])
	}
	return b != other && len(b.lacking) > 0 && (slices.ContainsFunc(b.blockers, blocks) || b.holds(other))
}

// hasYetToLand reports whether the work of one of its owner's tasks may be among the commits that have not landed.
func (b *landingBranch) hasYetToLand(task Task) bool {
	commit := task.Notes.Commit
	if commit == "" || commit == b.tree.Base { // its work, if any, was committed afterwards
		return b.lacking == nil || len(b.lacking) > 0 && !slices.Contains(b.landed, task.ID)
	}
	return b.lacking == nil || b.lacking[commit]
}

// holds reports whether b would bring commits that were made on other.
func (b *landingBranch) holds(other *landingBranch) bool {
	return slices.ContainsFunc(other.authored, func(commit string) bool { return b.lacking[commit] })
}

// blockersFirst takes each time the earliest branch that needs none of the rest. Of some that need each other, it takes the earliest.
func blockersFirst(rest []*landingBranch) (ordered []*landingBranch) {
	for len(rest) > 0 {
		i := slices.IndexFunc(rest, func(b *landingBranch) bool { return !slices.ContainsFunc(rest, b.needs) })
		if i < 0 {
			i = firstInCircle(rest)
		}
		ordered = append(ordered, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	return ordered
}

// firstInCircle follows the needs of branches that all have one, until it comes to a branch again.
func firstInCircle(branches []*landingBranch) int {
	i := 0
	for seen := map[int]bool{}; !seen[i]; i = slices.IndexFunc(branches, branches[i].needs) {
		seen[i] = true
	}
	return i
}

// stopIfInTheWay sees to it that nothing moves if the user's changes are in the way of any branch.
func (l *landing) stopIfInTheWay(ctx context.Context) {
	var names []string
	for _, b := range l.branches {
		if b.Outcome != "" || len(b.lacking) == 0 {
			continue
		}
		needed, _ := l.neededBy(ctx, b) // its turn reports a failure
		if slices.ContainsFunc(needed, func(other *landingBranch) bool { return other.Outcome == LandingPassedOver }) {
			continue // it will wait
		}
		if err := b.lander.CheckClear(ctx, b.Tip); err != nil {
			l.fail(ctx, b, err)
			names = append(names, b.Name)
		}
	}
	for _, b := range l.branches {
		if names != nil && b.Outcome == "" && len(b.lacking) > 0 {
			b.end(LandingWaits, "nothing moves while your changes are in the way of "+plain.List(names))
		}
	}
}

// behind returns every task that one of name's comes after, however far back.
func (l TaskList) behind(name string) (found []Task) {
	byID := map[string]Task{}
	for _, task := range l.Tasks {
		byID[task.ID] = task
	}
	for queue := l.Where(func(t Task) bool { return t.Owner == name }); len(queue) > 0; queue = queue[1:] {
		for _, id := range queue[0].BlockedBy {
			if blocker, unseen := byID[id]; unseen {
				delete(byID, id)
				found, queue = append(found, blocker), append(queue, blocker)
			}
		}
	}
	return found
}

// whyPassOver says what is unfinished on a teammate's branch, or "".
func (l TaskList) whyPassOver(name string, uncommitted []string) string {
	return plain.Reasons(l.unfinishedBy(name), plain.Labelled("uncommitted work: ", plain.List(uncommitted)))
}

// unfinishedBy names the tasks that are open on a teammate's branch: its own, and those that it failed or left.
func (l TaskList) unfinishedBy(name string) string {
	var open []string
	for _, task := range l.Tasks {
		if task.Status != tasks.Completed && cmp.Or(task.Owner, task.Notes.LastOwner) == name {
			open = append(open, fmt.Sprintf("%s (%s)", task.ID, plain.Short(task.Subject, 40)))
		}
	}
	return plain.Labelled("an open task: ", plain.ListFirst(3, open))
}
